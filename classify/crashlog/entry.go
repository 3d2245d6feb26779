package crashlog

import (
	"slices"
	"strings"
)

// entry is one thing that a program reported: a line with those that continue it, or an exception with its causes.
type entry struct {
	header
	// messages are the links of the chain, outermost first. There is always one.
	messages []*message
	fields   []string
	// source holds the lines of code that Python and Node.js quote in a trace.
	source []string
	// traced entries have a stack trace, or are what a runtime prints in its place.
	traced bool
	// ignored entries only look like errors, as a program's usage text does.
	ignored bool
	// report entries go on until another begins, whatever the indent of their lines.
	report bool
	// wording is worked out by said, for the few entries that are looked at.
	wording words
	// diagnosis is what diagnose has found, once isDiagnosed.
	diagnosis   *match
	isDiagnosed bool
}

// message is one link of an entry.
type message struct {
	// kind is the type of an exception.
	kind string
	text string
	// frames are innermost first.
	frames []string
	// handled marks a Python exception during whose handling the next was raised. The later one says more.
	handled bool
	// lines counts those that were joined into text.
	lines int
}

const (
	maxMessageLines = 12
	maxFrames       = 64
	maxChain        = 16
)

func (m *message) String() string {
	if m.kind == "" || m.text == "" {
		return m.kind + m.text
	}
	return m.kind + ": " + m.text
}

func (m *message) extend(line string) {
	if m.lines < maxMessageLines && len(m.text) < maxMessageBytes {
		m.text = strings.TrimSpace(m.text + " " + shorten(line, maxMessageBytes))
		m.lines++
	}
}

func (e *entry) last() *message { return e.messages[len(e.messages)-1] }

func (e *entry) addCause(m *message) {
	if len(e.messages) == maxChain {
		e.messages = slices.Delete(e.messages, 1, 2)
	}
	e.messages = append(e.messages, m)
}

// byDepth returns the messages, with the likeliest to hold the root cause first.
func (e *entry) byDepth() []*message {
	var causes, handled []*message
	for _, m := range e.messages {
		if m.handled || len(handled) > 0 {
			handled = append(handled, m)
		} else {
			causes = append(causes, m)
		}
	}
	slices.Reverse(causes)
	return append(causes, handled...)
}

// thrown returns the innermost exception, or nil.
func (e *entry) thrown() *message {
	for _, m := range e.byDepth() {
		if m.kind != "" {
			return m
		}
	}
	return nil
}
