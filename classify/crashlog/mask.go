package crashlog

import (
	"cmp"
	"slices"
	"strings"
)

const masked = "***"

// span is where a credential lies in a text.
type span struct{ start, end int }

// Mask hides the credentials in a text.
func Mask(text string) string {
	spans := credentialsIn(text)
	return hideRepeats(hide(text, spans), distinctive(text, spans, nil))
}

// maskerFor returns a Mask that also knows the credentials in the rest of a log, since an error may
// quote one on its own.
func maskerFor(entries []*entry) func(string) string {
	const maxSearched = 16
	var known []string
	searched := 0
	for _, e := range slices.Backward(entries) {
		text := e.messages[0].text
		if searched < maxSearched && containsAny(text, "@", "assw", "ASSW", "SECRET", "TOKEN", "_KEY") {
			known = distinctive(text, credentialsIn(text), known)
			searched++
		}
	}
	return func(text string) string { return hideRepeats(Mask(text), known) }
}

func credentialsIn(text string) []span {
	spans := slices.Concat(urlPasswords(text), secretValues(text))
	var s searched
	s.set(text)
	for _, form := range formsInALine {
		spans = s.inLines(spans, form)
	}
	for _, form := range formsAcrossLines {
		spans = s.inWhole(spans, form)
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	return spans
}

// hide replaces the spans, which are in order and may overlap.
func hide(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	var out strings.Builder
	done := 0
	for i, s := range spans {
		if i == 0 || s.start > done {
			out.WriteString(text[done:s.start])
			out.WriteString(masked)
		}
		done = max(done, s.end)
	}
	out.WriteString(text[done:])
	return out.String()
}

// distinctive adds to known the credentials that are safe to hide wherever they appear. A password
// such as "postgres" is not.
func distinctive(text string, spans []span, known []string) []string {
	const minLength = 8
	for _, s := range spans {
		secret := strings.Trim(text[s.start:s.end], `"'`)
		if len(secret) >= minLength && strings.ContainsAny(secret, "0123456789!#$%&+?@") {
			known = appendNew(known, secret)
		}
	}
	return known
}

func hideRepeats(text string, secrets []string) string {
	for _, secret := range secrets {
		text = strings.ReplaceAll(text, secret, masked)
	}
	return text
}
