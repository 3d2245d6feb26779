package crashlog

import (
	"slices"
	"strings"

	"github.com/podtriage/podtriage/cause"
)

// Read returns the error that ended the program, or nil if the log does not tell.
func Read(log string) *Fact { return fatalIn(parse(lastLines(log))) }

// ReadBoth returns what Read and ReadRunning do, for little more than the cost of one.
func ReadBoth(log string) (fatal, repeated *Fact) {
	entries := parse(lastLines(log))
	return fatalIn(entries), repeatedIn(entries)
}

func fatalIn(entries []*entry) *Fact {
	entries = inWrittenOrder(entries)
	last := ending(entries)
	m := rootCause(last)
	if m == nil {
		last = ending(withoutEpilogue(entries))
		m = rootCause(last)
	}
	if m == nil {
		return nil
	}
	return describe(m, last, entries)
}

var uncaught = &symptom{cause: cause.UncaughtException}

// rootCause goes back through the last errors, for as long as each is only a consequence of the one before.
func rootCause(last []*entry) *match {
	// best is the answer if nothing earlier explains it.
	var best *match
	retried := false
	for i, e := range last {
		m := diagnose(e)
		if m != nil && i > 0 && !explains(m, best, retried) {
			m = nil
		}
		if isClear(m) {
			return firstOf(m, last[i+1:])
		}
		if m != nil && (best == nil || best.symptom == uncaught) {
			best = m
		}
		retried = retried || (best != nil && isDependency(best.cause)) || blamesPeer(e)

		thrown := e.thrown()
		if best != nil || thrown == nil || isMinor(e) {
			continue
		}
		// A logger may leave out the trace, and then only the type tells a bug from a report.
		if !e.traced && !isDefect(thrown.kind, thrown.text) {
			continue
		}
		if isFromOutside(thrown.kind, thrown.text) {
			retried = true
			continue
		}
		if isLibraryRefusal(thrown) {
			continue
		}
		best = &match{uncaught, e, thrown}
		if isDefect(thrown.kind, thrown.text) || !wordsOf(thrown.text).has(consequence) {
			return phpWarningOr(best, last[i+1:])
		}
	}
	return best
}

// blamesPeer reports whether an error points back at earlier attempts to reach something.
func blamesPeer(e *entry) bool {
	if isMinor(e) {
		return false
	}
	return e.said().has(gaveUp) || (e.level == levelFatal && !e.traced && e.said().has(backends))
}

// consequence is said by an exception whose reason may have been logged just before it.
var consequence = phrases{
	"cannot|failed|failure|retries|attempts|giving up|gave up|timed out|timeout|exit|exited|aborted|halt|closed",
	"unavailable|not ready",
}

// explains reports whether an earlier error is the reason for the later ones, which came to no more than best.
func explains(earlier, best *match, retried bool) bool {
	remote := isDependency(earlier.cause) ||
		earlier.cause == cause.APIAccessDenied || earlier.cause == cause.APIKindMissing
	if best != nil && best.symptom != uncaught {
		if best.cause == cause.DependencyTLS && !isMinor(earlier.entry) {
			// A TLS library reports a certificate that it cannot read as its own failure.
			return true
		}
		if isDependency(best.cause) {
			return remote
		}
		return !remote && !isMinor(earlier.entry)
	}
	if isMinor(earlier.entry) {
		// Most warnings are outlived.
		return (remote && retried) || slices.Contains(seldomOutlived, earlier.cause)
	}
	return true
}

func isMinor(e *entry) bool { return e.level == levelInfo || e.level == levelWarning }

var seldomOutlived = []cause.ID{cause.DiskFull, cause.ReadOnlyFilesystem, cause.PortInUse, cause.PortPrivileged}

// firstOf prefers a full disk to the damage that follows from it, and a parser's first complaint to its later ones.
func firstOf(m *match, earlier []*entry) *match {
	damaged := m.cause == cause.DataIncompatible || m.cause == cause.FileMissing
	if !damaged && m.cause != cause.SettingInvalid {
		return m
	}
	for i, e := range earlier {
		other := diagnose(e)
		switch {
		case !isClear(other):
		case other.cause == cause.DiskFull:
			return other
		case i == 0 && m.cause == cause.DataIncompatible && isUnwritable(other.cause):
			// A lock that cannot be written is reported as one that cannot be had.
			return other
		case !damaged && isSetting(other.cause) && e.level == m.entry.level:
			m = other
		}
	}
	return m
}

func isUnwritable(id cause.ID) bool {
	return id == cause.FilePermission || id == cause.ReadOnlyFilesystem
}

// phpWarningOr prefers the warning just before an exception in PHP, whose functions warn and return
// false when they fail.
func phpWarningOr(m *match, earlier []*entry) *match {
	if len(earlier) == 0 || !strings.Contains(earlier[0].messages[0].text, " on line ") {
		return m
	}
	if warning := diagnose(earlier[0]); isClear(warning) {
		return warning
	}
	return m
}
