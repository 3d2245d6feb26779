package cluster

import (
	"runtime"
	"testing"
)

func TestAPoolKeepsOnlyWhatIsInUse(t *testing.T) {
	var values pool[[64]byte]
	build := func() *[64]byte { return new([64]byte) }
	inUse := values.share(0, build)
	for i := range 20_000 {
		if i%1000 == 0 {
			runtime.GC()
		}
		values.share(Digest(i+1), build)
	}
	if values.share(0, build) != inUse || values.size() > 4000 {
		t.Errorf("it has %d entries, or has lost the one in use", values.size())
	}
}

func TestSeenSpecsDoNotPileUp(t *testing.T) {
	var seen seenSpecs
	oneSpec := Template{Spec: &SharedSpec{}}
	for i := range 20_000 {
		seen.remember(Digest(i), oneSpec, 1)
	}
	if known, found := seen.recall(19_999); !found || known != oneSpec || len(seen.byDigest) > 5000 {
		t.Errorf("it has %d entries, and the last among them: %v", len(seen.byDigest), found)
	}
}
