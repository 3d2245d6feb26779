package words

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// MaxNearCandidates is how many names are searched for a typo. Among more, one is nearly always close by chance.
const MaxNearCandidates = 200

// Nearest returns the candidate that was most likely meant, or "". It is only a guess: see IsSlip.
func Nearest(typed string, candidates []string) string {
	best, bestDistance := "", min((len(typed)+1)/3, 3)+1
	for _, candidate := range candidates {
		// Each letter that one has more than the other is an edit.
		if extra := utf8.RuneCountInString(candidate) - utf8.RuneCountInString(typed); max(extra, -extra) >= bestDistance {
			continue
		}
		distance := levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(candidate))
		if candidate != typed && distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// IsSlip reports whether two names differ only as a slip of the fingers makes them: in case, in punctuation,
// in the order of their letters, or by one letter inside a word. Names such as pool-a and pool-b, amd64 and arm64,
// or m5.large and m5.xlarge are near each other too, but were chosen to mean different things.
func IsSlip(typed, meant string) bool {
	if strings.ContainsFunc(typed+meant, unicode.IsDigit) {
		return strings.EqualFold(typed, meant)
	}
	shorter, longer := lettersOf(typed), lettersOf(meant)
	if len(shorter) > len(longer) {
		shorter, longer = longer, shorter
	}
	if len(shorter) == len(longer) {
		slices.Sort(shorter)
		slices.Sort(longer)
		return slices.Equal(shorter, longer)
	}
	oneApart := levenshtein.ComputeDistance(string(shorter), string(longer)) == 1
	return oneApart && len(shorter) >= 3 && shorter[0] == longer[0] && shorter[len(shorter)-1] == longer[len(longer)-1]
}

func lettersOf(name string) []rune {
	return slices.DeleteFunc([]rune(strings.ToLower(name)), func(r rune) bool { return !unicode.IsLetter(r) })
}
