package dump

import (
	"cmp"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

// pathMatcher matches the end of a path.
type pathMatcher struct {
	pattern *regexp.Regexp
	// literals are in every match. They rule out most of an archive's paths in a fraction of the time.
	literals []string
}

// pathPattern takes a regular expression, in which a word in angle brackets captures one name of a path.
func pathPattern(pattern string) pathMatcher {
	names := strings.NewReplacer(
		"?P<", "?P<", // A group that is written out stays as it is.
		"<namespace>", `(?P<namespace>[^/]+)`, "<group>", `(?P<group>[^/]+)`, "<resource>", `(?P<resource>[^/]+)`,
		"<pod>", `(?P<pod>[^/]+?)`, "<container>", `(?P<container>[^/.]+?)`,
	)
	m := pathMatcher{pattern: regexp.MustCompile("/" + names.Replace(pattern) + "$")}
	sequence, _ := syntax.Parse(m.pattern.String(), syntax.Perl) // It has just been compiled.
	for _, part := range sequence.Sub {
		if part.Op == syntax.OpLiteral {
			m.literals = append(m.literals, string(part.Rune))
		}
	}
	return m
}

func (m pathMatcher) mayMatch(path string) bool {
	return !slices.ContainsFunc(m.literals, func(literal string) bool { return !strings.Contains(path, literal) })
}

func (m pathMatcher) matches(path string) bool {
	return m.mayMatch(path) && m.pattern.MatchString(path)
}

// partsOf returns what the pattern captures, by name, or nil if it does not match.
func (m pathMatcher) partsOf(path string) map[string]string {
	if !m.mayMatch(path) {
		return nil
	}
	match := m.pattern.FindStringSubmatch(path)
	if match == nil {
		return nil
	}
	parts := map[string]string{}
	for i, name := range m.pattern.SubexpNames() {
		parts[name] = cmp.Or(parts[name], match[i])
	}
	return parts
}
