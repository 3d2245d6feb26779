package crashlog

import (
	"iter"
	"strings"
)

// phrases are alternatives, separated by "|" or by being in different strings. A "*" stands for a few words, or none.
type phrases []string

const maxGapBytes = 72

func (w words) has(ps phrases) bool {
	starts := w.starts()
	for _, alternatives := range ps {
		for phrase := range eachPhrase(alternatives) {
			if starts.mayHold(phrase) && w.hasPhrase(phrase) {
				return true
			}
		}
	}
	return false
}

// eachPhrase is strings.SplitSeq, in half the time for parts this short.
func eachPhrase(alternatives string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for {
			end := strings.IndexByte(alternatives, '|')
			if end < 0 {
				yield(alternatives)
				return
			}
			if !yield(alternatives[:end]) {
				return
			}
			alternatives = alternatives[end+1:]
		}
	}
}

// wordStarts is a small set of the first two bytes of words. It rules out most phrases without a search.
type wordStarts [256]bool

func (w words) starts() (starts wordStarts) {
	for i := 2; i < len(w); i++ {
		if w[i-2] == ' ' {
			starts[pairHash(w[i-1], w[i])] = true
		}
	}
	return starts
}

func (s *wordStarts) mayHold(phrase string) bool {
	return len(phrase) < 2 || s[pairHash(phrase[0], phrase[1])]
}

func pairHash(a, b byte) byte { return a*29 + b }

// beginWith reports whether one of the phrases, which must have no gaps, comes first.
func (w words) beginWith(ps phrases) bool {
	for _, alternatives := range ps {
		for phrase := range eachPhrase(alternatives) {
			if rest, ok := strings.CutPrefix(string(w[1:]), phrase); ok && strings.HasPrefix(rest, " ") {
				return true
			}
		}
	}
	return false
}

func (w words) hasPhrase(phrase string) bool {
	first, gapped := phrase, ""
	if star := strings.IndexByte(phrase, '*'); star > 0 {
		first, gapped = phrase[:star-1], phrase[star+2:]
	}
	for rest, found := after(string(w), first, len(w)); found; rest, found = after(rest, first, len(w)) {
		if followedBy(rest, gapped) {
			return true
		}
	}
	return false
}

func followedBy(text, gapped string) bool {
	if gapped == "" {
		return true
	}
	for part := range strings.SplitSeq(gapped, " * ") {
		var found bool
		if text, found = after(text, part, maxGapBytes); !found {
			return false
		}
	}
	return true
}

// after returns what follows the first whole-word occurrence of part, if that starts within the given distance.
func after(text, part string, within int) (string, bool) {
	for from := 0; ; {
		i := strings.Index(text[from:min(len(text), within+len(part))], part)
		if i < 0 {
			return "", false
		}
		start, end := from+i, from+i+len(part)
		if start > 0 && text[start-1] == ' ' && end < len(text) && text[end] == ' ' {
			return text[end:], true
		}
		from = start + 1
	}
}
