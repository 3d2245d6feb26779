package crashlog

import "slices"

// withoutEpilogue returns the entries up to the last error that the program itself called fatal, or nil.
//
// A large server logs many lines on its way down, and some look like work, or like a request to stop.
// They do not count, unless one shows that the server came up after all.
func withoutEpilogue(entries []*entry) []*entry {
	const maxShutdown = 200
	start := max(0, len(entries)-maxShutdown)
	// This saves reading the words of a log that holds no error.
	if !slices.ContainsFunc(entries[start:], func(e *entry) bool { return e.level >= levelError }) {
		return nil
	}
	for i, e := range slices.Backward(entries[start:]) {
		switch {
		case e.ignored:
		case e.before(entries[len(entries)-1].header, maxExit) || isAtWork(e):
			return nil
		case isCalledFatal(e) && diagnose(e) != nil:
			return entries[:start+i+1]
		}
	}
	return nil
}

func isCalledFatal(e *entry) bool {
	isFatal := e.level == levelFatal || (e.level >= levelError && e.said().has(final))
	return isFatal && !isAboutRequest(e) && !isShrugged(e)
}
