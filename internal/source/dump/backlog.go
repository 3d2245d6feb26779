package dump

import (
	"runtime"
	"sync"
)

// backlog decodes on every core, across files too, since most of an archive's are too small to share out.
// The results are taken in the order of the input, and by the goroutine that reads it, so the state needs no lock.
type backlog struct {
	todo    chan *job
	workers sync.WaitGroup
	// waiting are the jobs whose results have not been taken, oldest first, and size is that of their input.
	waiting       []*job
	size, maxSize int
}

type job struct {
	size       int
	work, take func()
	done       chan struct{}
}

const maxJobs = 256

func startBacklog() *backlog {
	// More would only wait for the goroutine that reads.
	workers := min(runtime.GOMAXPROCS(0), 6)
	b := &backlog{todo: make(chan *job, maxJobs), maxSize: (workers + 2) * pieceSize}
	for range workers {
		b.workers.Go(func() {
			for j := range b.todo {
				j.work()
				close(j.done)
			}
		})
	}
	return b
}

// add has work done soon, and take called in its turn.
func (b *backlog) add(size int, work, take func()) {
	for len(b.waiting) == maxJobs || b.size > b.maxSize {
		b.takeOldest()
	}
	j := &job{size, work, take, make(chan struct{})}
	b.waiting, b.size = append(b.waiting, j), b.size+size
	b.todo <- j
}

// then has take called after all that has been added so far.
func (b *backlog) then(take func()) { b.add(0, func() {}, take) }

// catchUp takes every result. It must come before any look at the state.
func (b *backlog) catchUp() {
	for len(b.waiting) > 0 {
		b.takeOldest()
	}
}

func (b *backlog) takeOldest() {
	j := b.waiting[0]
	b.waiting[0] = nil
	b.waiting, b.size = b.waiting[1:], b.size-j.size
	<-j.done
	j.take()
}

func (b *backlog) stop() {
	close(b.todo)
	b.workers.Wait()
}
