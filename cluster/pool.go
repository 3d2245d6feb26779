package cluster

import (
	"hash/maphash"
	"maps"
	"sync"
	"weak"
)

// Digest stands for a sequence of bytes. Its seed is random, so nobody can make two collide, or look one up.
type Digest uint64

var digestSeed = maphash.MakeSeed()

// DigestOf is the same for equal bytes, within one process.
func DigestOf(data []byte) Digest { return Digest(maphash.Bytes(digestSeed, data)) }

// pool hands out one value per digest, and holds on to none that has lost its last user.
type pool[T any] struct {
	mu    sync.Mutex
	known map[Digest]weak.Pointer[T]
	// tidyAt is the size at which the entries of lost values are next removed.
	tidyAt int
}

// share calls build only for a digest that is new.
func (p *pool[T]) share(key Digest, build func() *T) *T {
	p.mu.Lock()
	defer p.mu.Unlock()
	if shared := p.known[key].Value(); shared != nil {
		return shared
	}
	if p.known == nil {
		p.known = map[Digest]weak.Pointer[T]{}
	}
	if len(p.known) >= p.tidyAt {
		maps.DeleteFunc(p.known, func(_ Digest, value weak.Pointer[T]) bool { return value.Value() == nil })
		p.tidyAt = 2*len(p.known) + 64
	}
	shared := build()
	p.known[key] = weak.Make(shared)
	return shared
}

// size counts its values, and some that have been lost.
func (p *pool[T]) size() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.known)
}
