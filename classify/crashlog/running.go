package crashlog

import (
	"slices"
	"strings"
	"time"

	"github.com/podtriage/podtriage/cause"
)

var (
	// retrying is said between two attempts.
	retrying = phrases{
		"waiting|retry|retrying|sleeping|reconnecting|trying again|try again|attempt|not ready|unavailable|backoff",
		"not yet",
	}
	waiting = phrases{
		"waiting for|waiting on|wait for|is unavailable|not ready|not yet available|not available|not up|still waiting",
	}
	// probed is a request in an access log. A program that waits for its database still answers its probes.
	probed = phrases{"kube probe|get PATH|head PATH"}

	stillWaiting = &symptom{cause: cause.DependencyUnreachable, vague: true}
	awaited      = &pattern{expr: `(?i)wait(?:ing)? (?:for|on) (?:the |service |host )*["']?([a-z][\w.-]*\w)|` +
		`([a-z][\w.-]*\w) (?:is )?(?:still )?(?:unavailable|not (?:yet )?(?:ready|available|up))`}
)

// ReadRunning is Read for a program that still runs and is not Ready. It returns the error that the
// log keeps ending with.
func ReadRunning(log string) *Fact { return repeatedIn(parse(lastLines(log))) }

func repeatedIn(entries []*entry) *Fact {
	last := troubleAtEnd(entries)
	var vague, wait *match
	waits := 0
	for _, e := range last {
		m := diagnose(e)
		switch {
		case m != nil && !isLasting(m):
		case isClear(m):
			return describe(m, last, entries)
		case m != nil && vague == nil:
			vague = m
		case isWait(e):
			waits++
			if wait == nil {
				wait = &match{stillWaiting, e, e.messages[0]}
			}
		}
	}
	if vague != nil {
		return describe(vague, last, entries)
	}
	if wait == nil {
		return nil
	}
	// One "waiting for" is any normal start, unless it names an address.
	fact := describe(wait, last, entries)
	if fact == nil {
		return nil
	}
	if waits == 1 && (fact.Port == 0 || isTracedProbe(wait.entry)) {
		return nil
	}
	if fact.Subject == "" {
		fact.nameAwaited()
	}
	return fact
}

// nameAwaited takes the peer from "waiting for db". It is a host only if nothing suggests that it is prose.
func (f *Fact) nameAwaited() {
	name := awaited.find(f.Detail)
	if len(name) > maxName {
		return
	}
	f.Subject = name
	if name == strings.ToLower(name) && name != "database" && !strings.Contains(f.Detail, "the "+name) {
		f.Host = name
	}
}

// isWait reports whether an entry says that the program waits for a peer, and not for work or for itself.
func isWait(e *entry) bool {
	notPeers := phrases{
		"for connections|for requests|for messages|for jobs|for work|for tasks|for events|for changes|caches",
		"cache sync|for file|PATH|for application|lock|lease|leader|migration|migrations|signal|for new|for next",
		"for incoming|for input",
	}
	w := e.said()
	return (w.has(waiting) && !w.has(notPeers)) || isTracedProbe(e)
}

// isTracedProbe recognises a loop around netcat, which is silent but for the shell's trace.
func isTracedProbe(e *entry) bool { return strings.HasPrefix(e.messages[0].text, "+ nc -") }

func isOpenPort(e *entry) bool { return strings.HasSuffix(e.messages[0].text, ") open") }

// isLasting reports whether a symptom can keep a program from being Ready. Warnings about settings seldom do.
func isLasting(m *match) bool {
	if m.entry.level >= levelError || m.entry.said().has(retrying) {
		return true
	}
	return !isSetting(m.cause) &&
		m.cause != cause.FileMissing && m.cause != cause.ModuleMissing && m.cause != cause.HostLimit
}

// troubleAtEnd returns the entries since the program last showed that it works, last first.
func troubleAtEnd(entries []*entry) []*entry {
	// maxPause is the longest that a program waits between two attempts.
	const maxOthers, maxPause = 3, 6 * time.Minute
	var found []*entry
	others := 0
	for _, e := range slices.Backward(entries[max(0, len(entries)-maxEpilogue):]) {
		w := e.said()
		switch {
		case e.before(entries[len(entries)-1].header, maxPause) || isOpenPort(e):
			return found
		case isTracedProbe(e):
		case e.ignored || isEcho(e) || isShrugged(e):
			continue
		case e.level <= levelInfo && w.has(probed):
			continue
		case e.level >= levelWarning || w.has(failing) || w.has(retrying):
		case isAtWork(e):
			return found
		case e.level == levelInfo || diagnose(e) == nil:
			others++
		}
		if others > maxOthers || len(found) == maxEnding {
			break
		}
		found = append(found, e)
	}
	return found
}
