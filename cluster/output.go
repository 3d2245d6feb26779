package cluster

import (
	"fmt"
	"strings"
	"sync"
)

// MaxOutput is how much of the end of a log is looked at, in bytes.
const MaxOutput = 128 << 10

// maxTermination is the kubelet's own limit on a termination message.
const maxTermination = 4096

// Output is the end of a container's log, or its termination message, with its lines intact. The workload wrote all of it,
// so like a Message it is not a string. Only Interpret gives access to it, and only package logged may call that.
type Output struct {
	text    string
	once    sync.Once
	meaning any
}

// NewOutput keeps the end of a text. It returns nil for one that is blank.
func NewOutput(text string) *Output {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return &Output{text: lastLines(text, MaxOutput)}
}

// lastLines drops the line that the limit would cut, since half a credential cannot be recognised and masked.
func lastLines(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	_, whole, _ := strings.Cut(text[len(text)-limit:], "\n")
	return whole
}

// terminations lets replicas, and the versions of one pod, share a message and the work of interpreting it.
var terminations pool[Output]

func terminationOutput(message string) *Output {
	if message == "" {
		return nil
	}
	text := lastLines(message, maxTermination)
	return terminations.share(DigestOf([]byte(text)), func() *Output { return &Output{text: strings.Clone(text)} })
}

// Interpret runs read on the text the first time that it is called, and from then on keeps only the result.
// It is safe for concurrent use.
func Interpret[T any](o *Output, read func(text string) T) T {
	o.once.Do(func() { o.meaning, o.text = read(o.text), "" })
	meaning, _ := o.meaning.(T) // It is missing if read has panicked.
	return meaning
}

// Format keeps every verb of fmt from printing the text.
func (o *Output) Format(state fmt.State, _ rune) { _, _ = fmt.Fprint(state, Withheld) }
