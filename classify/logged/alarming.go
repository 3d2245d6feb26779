package logged

import (
	"regexp"
	"slices"
	"strings"
)

var (
	alarmingWords = []string{
		"panic", "fatal", "error", "caused by", "traceback", "cannot", "failed", "denied", "refused", "not found",
		"out of memory", "segmentation",
	}
	typeEndings = []string{"exception", "error"}
	klogError   = regexp.MustCompile(`^[ef]\d{4} `)
)

// isAlarming reports whether a line tells of an error. One regular expression for all this takes ten times as long.
func isAlarming(line string) bool {
	lower := strings.ToLower(line)
	return slices.ContainsFunc(alarmingWords, func(word string) bool { return hasWordEnding(lower, word, false) }) ||
		slices.ContainsFunc(typeEndings, func(ending string) bool { return hasWordEnding(lower, ending, true) }) ||
		klogError.MatchString(lower)
}

// hasWordEnding looks for a word that is longer than the ending, or else for one that is just that.
func hasWordEnding(text, ending string, longer bool) bool {
	for end := 0; ; {
		i := strings.Index(text[end:], ending)
		if i < 0 {
			return false
		}
		start := end + i
		end = start + len(ending)
		if isInWord(text, start-1) == longer && !isInWord(text, end) {
			return true
		}
	}
}

func isInWord(text string, i int) bool {
	if i < 0 || i >= len(text) {
		return false
	}
	c := text[i]
	return c == '_' || ('0' <= c && c <= '9') || ('a' <= c && c <= 'z')
}
