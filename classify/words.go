package classify

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/podtriage/podtriage/cluster"
)

const mebibyte = 1 << 20

// list joins the first few items, and counts the rest.
func list(items []string, most int) string {
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

func sortedSet(items []string) []string {
	slices.Sort(items)
	return slices.Compact(items)
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// named appends a name if there is one: "Secret db", or just "a Secret".
func named(noun, name string) string {
	if name == "" {
		return "a " + noun
	}
	return noun + " " + name
}

func span(d time.Duration) string { return duration.HumanDuration(d) }

func memory(bytes int64) string { return amount(core.ResourceMemory, bytes) }

// amount drops the fraction of a mebibyte that node sizes have.
func amount(name core.ResourceName, value int64) string {
	if (name == core.ResourceMemory || name == core.ResourceEphemeralStorage) && value > 64*mebibyte && value%1_000_000 != 0 {
		value -= value % mebibyte
	}
	return cluster.Format(name, value)
}

func roundUp(value, unit int64) int64 { return (value + unit - 1) / unit * unit }

func percent(part, whole int64) int64 { return int64(100 * float64(part) / float64(max(whole, 1))) }

// maxNearCandidates is how many names are searched for a typo. Among more, one is nearly always close by chance.
const maxNearCandidates = 200

// nearest returns the candidate that is most likely what a typo meant, or "".
func nearest(typed string, candidates []string) string {
	best, bestDistance := "", min((len(typed)+1)/3, 3)+1
	for _, candidate := range candidates {
		if distance := levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(candidate)); candidate != typed && distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

func (c container) String() string {
	if c.Init {
		return "init container " + c.Name
	}
	return "container " + c.Name
}

// title is String for the start of a sentence.
func (c container) title() string { return capitalized(c.String()) }

func capitalized(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

var networkFaults = rules[string]{
	when("its certificate has expired", "certificate has expired"),
	when("its certificate is for another name", "certificate is valid for", "certificate is not valid for", "ip sans", "legacy common name"),
	when("its certificate is signed by an unknown authority", "unknown authority"),
	when("it speaks plain HTTP", "http response to https client", "does not look like a tls handshake"),
	when("the connection times out", "tls handshake timeout"),
	when("the TLS handshake fails", "x509", "tls:"),
	when("its Service has no endpoints", "no endpoints available"),
	when("its Service does not exist", `service "*" not found`),
	when("the proxy in between fails", "proxyconnect"),
	when("its name does not resolve", "no such host", "lookup ", "name resolution"),
	when("the connection is refused", "connection refused", "actively refused"),
	when("there is no route to it", "no route to host", "network is unreachable"),
	when("the connection times out", "timeout", "timed out", "deadline exceeded"),
	when("the connection is dropped", "connection reset", "eof", "broken pipe"),
	when("it answers with a server error", " 500", " 502", " 503", " 504", "unavailable", "bad gateway"),
}

// networkFault words a connection error in our own terms.
func networkFault(text string) string {
	return networkFaults.matchOr(withoutQuotedNames(text), "the request fails")
}

// afterLast returns what follows the last separator, or the whole text if there is none.
func afterLast(text, separator string) string {
	parts := strings.Split(text, separator)
	return parts[len(parts)-1]
}
