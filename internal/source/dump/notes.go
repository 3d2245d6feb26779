package dump

import (
	"errors"
	"fmt"

	"github.com/podtriage/podtriage/classify/words"
	"github.com/podtriage/podtriage/cluster"
)

// leftOut is what has been passed over.
type leftOut struct {
	foreign, damaged, manifests, logs tally
	// nodes means that all Node objects are, since a pod selects by a label that has been scrubbed from them.
	nodes bool
}

// note records what is wrong with a file of a folder or an archive, if anything is.
func (l *leftOut) note(f file, err error) {
	switch {
	case errors.Is(err, errNoKind):
		l.foreign.add(f.name)
	case err != nil:
		l.damaged.add(f.name + ": " + err.Error())
	}
}

// tally counts things, and keeps one as an example.
type tally struct {
	count int
	// first is so by the alphabet, since an archive's order is arbitrary.
	first string
}

func (t *tally) add(example string) {
	const maxExample = 300
	example = cluster.Printable(example, maxExample)
	if t.count == 0 || example < t.first {
		t.first = example
	}
	t.count++
}

// of reads "1 file (a.txt)" or "3 files (such as a.txt)".
func (t tally) of(noun string) string {
	if t.count == 1 {
		return fmt.Sprintf("1 %s (%s)", noun, t.first)
	}
	return fmt.Sprintf("%s (such as %s)", words.Plural(t.count, noun), t.first)
}

// Incomplete reports whether objects were lost to damage or there are no pods, so that finding nothing does not prove health.
func (r *Reader) Incomplete() bool {
	return r.leftOut.damaged.count > 0 || !r.coverage.seen[cluster.KindPod]
}

// Skipped says what was passed over, in one line for each reason.
func (r *Reader) Skipped() (notes []string) {
	for _, each := range []struct {
		tally
		noun, format string
	}{
		{r.leftOut.damaged, "damaged file", "Could not read all of %s, so findings may be missing."},
		{r.leftOut.manifests, "object", "Skipped %s with no status: a manifest does not show how it runs."},
		{r.leftOut.foreign, "file", "Skipped %s with no Kubernetes objects or container logs."},
		{r.leftOut.logs, "log", "Skipped %s for lack of memory. Unpack the archive to have all read."},
	} {
		if each.count > 0 {
			notes = append(notes, fmt.Sprintf(each.format, each.of(each.noun)))
		}
	}
	if r.leftOut.nodes {
		notes = append(notes, "Skipped the nodes: a pending pod selects by a label whose values the archive hides.")
	}
	return notes
}

// Notes add what the dumps lack to what was Skipped.
func (r *Reader) Notes() []string {
	notes := r.Skipped()
	switch {
	case r.coverage.tools[insights]:
		notes = append(notes, "An Insights archive holds only some pods, mostly OpenShift's own that have failed, "+
			"and its events name no object. A must-gather shows more.")
	case !r.coverage.seen[cluster.KindPod]:
		notes = append(notes, "The dump has no pods, so most faults cannot show. A full dump: "+Command)
	case !r.coverage.seen[cluster.KindEvent]:
		notes = append(notes, "The dump has no events, so some causes cannot be told apart. A full dump: "+Command)
	}
	return notes
}
