package live

import (
	"io"
	"time"
)

const (
	// The pauses of a busy watch, and of a list for the exporter.
	watchPause, listPause = 200 * time.Millisecond, 2 * time.Millisecond
	// More bytes than this in a batch are a storm, in which a pause could fill the connection and make the server drop a watch.
	largestBatch = 512 << 10
	// A read that takes this long has waited for the server.
	hasWaited = 100 * time.Microsecond
)

// batchingReader lets a trickle of objects pile up in the connection before it reads on. Waking for each one can cost
// more CPU than decoding it.
type batchingReader struct {
	from  io.Reader
	pause time.Duration

	// caughtUp means that the last read had to wait.
	caughtUp bool
	// The present batch began at this time, and has had so many bytes.
	began time.Time
	bytes int
}

func (b *batchingReader) Read(into []byte) (int, error) {
	if b.caughtUp && time.Since(b.began) >= b.pause {
		isTrickle := b.bytes < largestBatch
		b.began, b.bytes = time.Now(), 0
		if isTrickle {
			time.Sleep(b.pause)
		}
	}
	asked := time.Now()
	n, err := b.from.Read(into)
	b.caughtUp = time.Since(asked) > hasWaited
	b.bytes += n
	return n, err
}
