//go:build e2e

// Package harness runs the built binary against real parts: an API server, Prometheus and Alertmanager.
package harness

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Path returns the path of a file in the repository.
func Path(t testing.TB, name string) string {
	t.Helper()
	return Must(filepath.Abs(filepath.Join("..", "..", name)))(t)
}

// Must fails the test on an error: Must(f())(t).
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// Check fails the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually retries until the condition returns nil, and otherwise fails with its last error.
func Eventually(t testing.TB, within time.Duration, condition func() error) {
	t.Helper()
	deadline := time.Now().Add(within)
	for pause := 100 * time.Millisecond; ; pause = min(2*pause, 2*time.Second) {
		err := condition()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("after %s: %v", within, err)
		}
		time.Sleep(pause)
	}
}

// Unless returns an error if the condition does not hold.
func Unless(holds bool, format string, args ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(format, args...)
}

// Every calls a function repeatedly until the test ends.
func Every(t testing.TB, period time.Duration, do func()) {
	done := make(chan struct{})
	t.Cleanup(func() { <-done })
	go func() {
		defer close(done)
		for t.Context().Err() == nil {
			do()
			select {
			case <-t.Context().Done():
			case <-time.After(period):
			}
		}
	}()
}

var (
	portMu sync.Mutex
	// Ports lie below the range that the kernel hands to clients, so one stays free across a restart.
	nextPort = 20000 + os.Getpid()%100*100
)

// FreeAddress returns a loopback address that nothing listens on.
func FreeAddress() string {
	portMu.Lock()
	defer portMu.Unlock()
	for {
		nextPort++
		if socket, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", nextPort)); err == nil {
			socket.Close()
			return socket.Addr().String()
		}
	}
}

// Get returns the body of a 200 response.
func Get(url string) (string, error) {
	response, err := (&http.Client{Timeout: 30 * time.Second}).Get(url)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), errors.Join(err, Unless(response.StatusCode == http.StatusOK, "GET %s: %s: %.300s", url, response.Status, body))
}

// Write puts text into a new temporary file.
func Write(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	Check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// Run runs a command to its end and returns its standard output.
func Run(command *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%.2000s%.2000s", command, err, out, stderr.String())
	}
	return string(out), err
}

// Process is a server that can be stopped and started again. It is killed when the test ends.
type Process struct {
	t       testing.TB
	args    []string
	logPath string
	command *exec.Cmd
}

// Start starts a process.
func Start(t testing.TB, args ...string) *Process {
	p := &Process{t: t, args: args, logPath: filepath.Join(t.TempDir(), "log")}
	p.Start()
	t.Cleanup(func() {
		if p.command != nil {
			p.Stop(syscall.SIGKILL)
		}
		if log := p.Log(); t.Failed() {
			t.Logf("the end of the log of %s:\n%s", args[0], log[max(len(log)-1500, 0):])
		}
	})
	return p
}

// Start starts the process again.
func (p *Process) Start() {
	log := Must(os.OpenFile(p.logPath, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600))(p.t)
	defer log.Close()
	p.command = exec.Command(p.args[0], p.args[1:]...)
	p.command.Stdout, p.command.Stderr = log, log
	Check(p.t, p.command.Start())
}

// Stop signals the process and returns its exit code.
func (p *Process) Stop(signal os.Signal) int {
	command := p.command
	p.command = nil
	_ = command.Process.Signal(signal) // If it has died already, its exit code says so.
	_ = command.Wait()
	return command.ProcessState.ExitCode()
}

// Log returns all that the process has printed.
func (p *Process) Log() string { return string(Must(os.ReadFile(p.logPath))(p.t)) }
