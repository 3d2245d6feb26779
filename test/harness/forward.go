//go:build e2e

package harness

import (
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"
)

// Forwarder is a TCP proxy whose connections can be cut or silenced.
type Forwarder struct {
	// Silent makes it drop every byte while it keeps connections open, as a dead route does.
	Silent atomic.Bool

	mu   sync.Mutex
	open []net.Conn
}

// Forward proxies from one address to another until the test ends.
func Forward(t testing.TB, from, to string) *Forwarder {
	f, socket := &Forwarder{}, Must(net.Listen("tcp", from))(t)
	t.Cleanup(func() {
		socket.Close()
		f.Cut()
	})
	go func() {
		for {
			client, err := socket.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", to)
			if err != nil {
				client.Close()
				continue
			}
			f.mu.Lock()
			f.open = append(f.open, client, server)
			f.mu.Unlock()
			go f.copy(client, server)
			go f.copy(server, client)
		}
	}()
	return f
}

// copy never resumes after it has dropped bytes, since the stream would be corrupt.
func (f *Forwarder) copy(to, from net.Conn) {
	for buffer := make([]byte, 32<<10); ; {
		n, err := from.Read(buffer)
		if f.Silent.Load() {
			_, _ = io.Copy(io.Discard, from)
			return
		}
		if _, writeErr := to.Write(buffer[:n]); err != nil || writeErr != nil {
			to.Close()
			return
		}
	}
}

// Cut closes every open connection.
func (f *Forwarder) Cut() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, connection := range f.open {
		connection.Close()
	}
	f.open = nil
}
