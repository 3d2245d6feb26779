package crashlog

import (
	"slices"
	"strings"
)

// searched is a text in which the forms of credentials are looked for. A regular expression takes a millisecond for
// a log of 200 lines, so each is tried only where one of its hints is.
type searched struct {
	// lower has small letters for A to Z, and so the same length.
	text, lower string
	// triples has a mark for each run of three bytes in lower, which rules out most hints without a search.
	triples [4096]bool
}

func (s *searched) set(text string) {
	var lower strings.Builder
	lower.Grow(len(text))
	for _, c := range []byte(text) {
		if isUpper(c) {
			c += 'a' - 'A'
		}
		lower.WriteByte(c)
	}
	s.text, s.lower = text, lower.String()
	for i := range len(s.lower) - 2 {
		s.triples[tripleAt(s.lower, i)] = true
	}
}

func tripleAt(text string, i int) uint {
	return (uint(text[i])*961 + uint(text[i+1])*31 + uint(text[i+2])) % 4096
}

func (s *searched) has(hint string) bool {
	for i := range len(hint) - 2 {
		if !s.triples[tripleAt(hint, i)] {
			return false
		}
	}
	return strings.Contains(s.lower, hint)
}

// inWhole appends the credentials of a form that may span lines.
func (s *searched) inWhole(spans []span, form credentialForm) []span {
	if !slices.ContainsFunc(form.hints, s.has) {
		return spans
	}
	return form.appendSpans(spans, s.text, 0)
}

// inLines appends the credentials of a form that lies within a line.
func (s *searched) inLines(spans []span, form credentialForm) []span {
	if !slices.ContainsFunc(form.hints, s.has) {
		return spans
	}
	offset := 0
	for line := range strings.Lines(s.lower) {
		if containsAny(line, form.hints...) {
			spans = form.appendSpans(spans, s.text[offset:offset+len(line)], offset)
		}
		offset += len(line)
	}
	return spans
}

// appendSpans appends what the form captures in a part of a text, which begins at the offset.
func (f credentialForm) appendSpans(spans []span, part string, offset int) []span {
	for _, m := range f.regexp().FindAllStringSubmatchIndex(part, -1) {
		for i := 2; i < len(m); i += 2 {
			if m[i] < m[i+1] {
				spans = append(spans, span{offset + m[i], offset + m[i+1]})
			}
		}
	}
	return spans
}
