package crashlog

import (
	"slices"
	"strings"
	"time"
)

// These bound how far from the end an error can be, in entries and in time.
const (
	maxEpilogue = 80
	maxAsides   = 8
	maxEnding   = 16
	// maxExit is the longest that a program takes to go, once it has failed.
	maxExit = 2 * time.Minute
)

// said is the wording of an entry's outermost message.
func (e *entry) said() words {
	if e.wording == "" {
		e.wording = wordsOf(e.messages[0].String())
	}
	return e.wording
}

// ending returns the entries that may tell why the program ended, last first. They are the last error that the program
// did not outlive, and the errors and warnings that lead up to it.
func ending(entries []*entry) []*entry {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.ignored || isEcho(e) })
	last := lastError(entries)
	if last < 0 {
		return nil
	}
	found := []*entry{entries[last]}
	asides := 0
	for _, e := range slices.Backward(entries[max(0, last-maxEpilogue):last]) {
		w := e.said()
		switch {
		case len(found) == maxEnding || asides > maxAsides || e.before(entries[last].header, maxExit):
			return found
		case isStopRequest(e) && !entries[last].traced:
			// What fails on the way out is not why it left.
			return nil
		case isShrugged(e) || isAboutRequest(e):
		case e.level >= levelWarning || (e.level == levelNone && !isAtWork(e)):
			found = append(found, e)
		case w.has(failing) || (w.has(retrying) && isClear(diagnose(e))):
			if w.has(retrying) || (w.has(backends) && anySays(found, backends)) {
				found = append(found, e)
			}
		case w.has(leaving):
		case anySays(found, aboutOthers) && !w.has(recovered):
			asides++
		case isAtWork(e) || !anySays(found, failing, leaving):
			return found
		default:
			asides++
		}
	}
	return found
}

func anySays(entries []*entry, lists ...phrases) bool {
	return slices.ContainsFunc(entries, func(e *entry) bool { return slices.ContainsFunc(lists, e.said().has) })
}

// isEcho recognises a command that a shell or npm traced, and the options that a JVM repeats.
func isEcho(e *entry) bool {
	return e.level <= levelInfo && hasAnyPrefix(e.messages[0].text, "+ ", "++ ", "> ", "Picked up ")
}

func isShrugged(e *entry) bool {
	if e.level == levelFatal || (e.traced && e.messages[0].kind != "") {
		return false
	}
	if e.said().has(shrugged) {
		return true
	}
	if !e.said().has(telemetry) {
		return false
	}
	// A missing setting or a taken port can end a program, whatever it is for.
	m := diagnose(e)
	return isMinor(e) || m == nil || isDependency(m.cause)
}

// isAboutRequest reports whether an error ended one request or session, and not the server.
func isAboutRequest(e *entry) bool {
	w := e.said()
	// A client quotes the server's error with its code.
	isServer := e.timed && e.level >= levelError && !w.hasPhrase("sqlstate")
	return w.has(requestFailed) || (isServer && w.beginWith(sessionFailed))
}

func isStopRequest(e *entry) bool {
	w := e.said()
	// A supervisor names the signal that ended its child, or that it sends to the others.
	isSupervisor := w.has(phrases{"exited|sending"})
	return e.level <= levelWarning && w.has(toldToStop) && !w.has(failing) && !isSupervisor
}

func isAtWork(e *entry) bool {
	// A longer line is advice, as in "check that the server is listening on that port".
	const maxBytes = 100
	if e.level > levelInfo {
		return false
	}
	w := e.said()
	isProse := !e.timed && e.level == levelNone && len(w) > maxBytes && !w.has(probed)
	if isProse {
		return false
	}
	return (w.has(alive) || w.beginWith(progress)) && !w.has(failing) && !w.has(leaving) && !w.has(advice)
}

// isSuccess recognises a line such as "retrying ... ok".
func isSuccess(e *entry) bool { return strings.HasSuffix(string(e.said()), " ok ") && isHarmless(e) }

// lastError returns the index of the last error that only a way out follows, or -1.
func lastError(entries []*entry) int {
	// chatter counts the entries between it and the start of the way out. Any number may follow a fatal error.
	const maxChatter = 3
	chatter, left, logged := 0, false, false
	for i := len(entries) - 1; i >= max(0, len(entries)-maxEpilogue); i-- {
		e := entries[i]
		w := e.said()
		switch {
		case e.before(entries[len(entries)-1].header, maxExit) || isStopRequest(e):
			return -1
		case isShrugged(e) || isAboutRequest(e):
			chatter++
			logged = logged || e.header != header{}
		case e.level == levelFatal:
			return i
		case isError(e, i == len(entries)-1):
			outlived := chatter > maxChatter || (chatter > 0 && !left)
			// Exit handlers print a few lines after a trace.
			if outlived && !w.has(final) && (logged || !e.traced) {
				return -1
			}
			return i
		case (isAtWork(e) || isSuccess(e)) && (!left || w.has(alive)):
			return -1
		case w.has(leaving):
			chatter, left = 0, true
		case isChatter(e):
			chatter++
			logged = logged || e.header != header{}
		}
	}
	return -1
}

// isChatter tells the program's next entry from the advice that follows an error.
func isChatter(e *entry) bool {
	w := e.said()
	if e.level > levelInfo || w.has(failing) || w.has(retrying) {
		return false
	}
	if e.level == levelInfo || e.timed {
		return !w.has(advice)
	}
	first, _, _ := strings.Cut(string(w[1:]), " ")
	isStep := strings.HasSuffix(first, "ing") ||
		hasAnySuffix(string(w), "ed ", " written ", " done ", " complete ", " ready ", " ok ")
	return isStep && strings.Count(string(w), " ") <= 8 && !w.has(advice)
}

// isError reports whether an entry is an error, whatever level it was given.
func isError(e *entry, isLast bool) bool {
	w := e.said()
	switch e.level {
	case levelError:
		return true
	case levelNone:
		return e.traced || w.has(failing) || diagnose(e) != nil
	case levelInfo:
		// Go's log.Fatal comes out as INFO under slog, and client-go logs a lost lease so.
		return isLast && w.has(failing) && !w.has(retrying) && !w.has(alive) && isClear(diagnose(e))
	}
	if isLast && e.traced && e.messages[0].kind != "" {
		return true
	}
	return w.has(leaving) && isClear(diagnose(e))
}

func isClear(m *match) bool { return m != nil && !m.vague }
