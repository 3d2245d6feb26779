package live

import (
	"io"
	"testing"
	"testing/synctest"
	"time"
)

// connection holds what has been sent until it is read, as a socket does.
type connection chan []byte

func (c connection) Read(into []byte) (int, error) {
	data, open := <-c
	if !open {
		return 0, io.EOF
	}
	return copy(into, data), nil
}

// heldBack sends changes of 4 kB for two seconds of a fake clock. It returns how many at most were unread in the last of them.
func heldBack(t *testing.T, perSecond int) (most int) {
	synctest.Test(t, func(t *testing.T) {
		const size = 4000
		sent := make(connection, perSecond)
		go func() {
			defer close(sent)
			for i := range 2 * perSecond {
				time.Sleep(time.Second / time.Duration(perSecond))
				sent <- make([]byte, size)
				if i > perSecond {
					most = max(most, len(sent))
				}
			}
		}()
		if read, err := io.Copy(io.Discard, &batchingReader{from: sent, pause: watchPause}); err != nil || read != int64(2*size*perSecond) {
			t.Errorf("read %d bytes: %v", read, err)
		}
	})
	return most
}

func TestATrickleIsReadInBatchesAndAStormAtOnce(t *testing.T) {
	if trickle, storm := heldBack(t, 100), heldBack(t, 1000); trickle < 15 || trickle > 25 || storm > 1 {
		t.Errorf("%d changes of a trickle piled up, and %d of a storm", trickle, storm)
	}
}
