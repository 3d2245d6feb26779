package report

import (
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

// StyleFor uses colour and wrapping on a terminal only.
func StyleFor(out *os.File) Style {
	width, _, err := term.GetSize(int(out.Fd()))
	if err != nil {
		return Style{}
	}
	return Style{Color: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb", Width: min(width, 120)}
}

// Progress shows a count on a terminal once a read has taken a while. It is safe for concurrent use.
type Progress struct {
	out   *os.File
	mu    sync.Mutex
	next  time.Time
	shown bool
}

// NewProgress returns a Progress that writes to out if that is a terminal.
func NewProgress(out *os.File) *Progress {
	if !term.IsTerminal(int(out.Fd())) {
		return &Progress{}
	}
	return &Progress{out: out, next: time.Now().Add(time.Second)}
}

// Read reports the number of objects read so far.
func (p *Progress) Read(objects int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.out != nil && time.Now().After(p.next) {
		p.next, p.shown = time.Now().Add(200*time.Millisecond), true
		_, _ = fmt.Fprintf(p.out, "\rRead %d objects…", objects)
	}
}

// Done clears the line.
func (p *Progress) Done() {
	if p.shown {
		_, _ = fmt.Fprintf(p.out, "\r%40s\r", "")
	}
}
