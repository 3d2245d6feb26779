package live

import (
	"io"
	"time"
)

// batchingReader lets a trickle of data pile up in the connection before it reads on. Waking for each change costs
// several times as much CPU as decoding it.
type batchingReader struct {
	from  io.Reader
	pause time.Duration

	// caughtUp means that the last read had to wait. sincePause counts the bytes read since the last pause.
	caughtUp   bool
	sincePause int
}

func (b *batchingReader) Read(into []byte) (int, error) {
	const (
		// A read that takes this long has waited for the server.
		waited = 200 * time.Microsecond
		// A larger batch is a storm, in which a pause could fill the connection and make the server drop the watch.
		largestBatch = 512 << 10
	)
	if b.caughtUp {
		if b.sincePause < largestBatch {
			time.Sleep(b.pause)
		}
		b.sincePause = 0
	}
	began := time.Now()
	n, err := b.from.Read(into)
	b.caughtUp = time.Since(began) > waited
	b.sincePause += n
	return n, err
}
