package crashlog

import (
	"slices"
	"strings"
)

// These bound the work, whatever a container wrote.
const (
	maxLogBytes = 256 << 10
	maxLines    = 500
	// maxMessageBytes is how much of one message is read. A line of JSON may be longer, as only some
	// fields are messages.
	maxMessageBytes = 1200
)

// lastLines returns the end of a log as a terminal would show it, less blank lines and what the
// runtime adds to each line.
func lastLines(log string) []string {
	log = log[max(0, len(log)-maxLogBytes):]
	log = dropCutCredential(log)

	var lines []string
	var partial strings.Builder
	for line := range strings.SplitSeq(log[startOfLastLines(log):], "\n") {
		line, continues := stripRuntimePrefix(line)
		if continues {
			partial.WriteString(line)
			continue
		}
		if partial.Len() > 0 {
			line = partial.String() + line
			partial.Reset()
		}
		lines = append(lines, stripProcessName(printable(line)))
	}
	lines = append(lines, printable(partial.String()))
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	unwrapTracebacks(lines)
	return lines
}

func startOfLastLines(log string) int {
	end := len(log)
	for range maxLines {
		end = strings.LastIndexByte(log[:end], '\n')
		if end < 0 {
			return 0
		}
	}
	return end + 1
}

// dropCutCredential drops the start of a log that begins inside a URL's password, where Mask could not recognise it.
func dropCutCredential(log string) string {
	end := strings.IndexAny(log, " \t\n")
	if end < 0 {
		end = len(log)
	}
	at := strings.LastIndexByte(log[:end], '@')
	if at < 0 || containsAny(log[:at], "://", `{"`) {
		return log
	}
	return log[at+1:]
}

// stripRuntimePrefix removes the time that `kubectl logs --timestamps` adds, and the stream and tag of
// the CRI log format. The tag says whether the runtime split a long line here.
func stripRuntimePrefix(line string) (rest string, continues bool) {
	stamp, rest, _ := strings.Cut(line, " ")
	if !isTimestamp(stamp) {
		return line, false
	}
	if hasAnyPrefix(rest, "stdout F", "stderr F", "stdout P", "stderr P") {
		const tagEnd = len("stdout F")
		return strings.TrimPrefix(rest[tagEnd:], " "), rest[tagEnd-1] == 'P'
	}
	// The kubelet always prints nine decimals. A shorter time is the program's own, and marks the start of an entry.
	if len(stamp) < len("2006-01-02T15:04:05.000000000Z") || !isNumber(stamp[20:29]) {
		return line, false
	}
	return rest, false
}

func isTimestamp(word string) bool {
	return len(word) >= len("2006-01-02T15:04:05Z") && isNumber(word[:4]) &&
		word[4] == '-' && word[10] == 'T' && word[13] == ':'
}

// printable removes colours, control characters, and text that a carriage return has overwritten.
func printable(line string) string {
	if isPlainASCII(line) {
		return strings.TrimRight(line, " ")
	}
	line = strings.TrimRight(line, "\r")
	line = line[strings.LastIndexByte(line, '\r')+1:]
	line = strings.ToValidUTF8(line, "?")
	if !strings.ContainsFunc(line, isControl) {
		return strings.TrimRight(line, " \t")
	}
	var out strings.Builder
	for i := 0; i < len(line); i++ {
		switch {
		case strings.HasPrefix(line[i:], "\x1b["):
			i += 2
			for i < len(line) && line[i] < '@' {
				i++
			}
		case !isControl(rune(line[i])):
			out.WriteByte(line[i])
		}
	}
	return strings.TrimRight(out.String(), " \t")
}

func isPlainASCII(line string) bool {
	for i := range len(line) {
		if line[i] < ' ' || line[i] > '~' {
			return false
		}
	}
	return true
}

func isControl(r rune) bool { return (r < ' ' && r != '\t') || r == 0x7f }

// shorten keeps both ends of a long text, since wrapped errors put the cause last. It cuts only between words.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	const gap = " ... "
	keep := (limit - len(gap)) / 2
	head := text[:max(0, strings.LastIndexByte(text[:keep+1], ' '))]
	_, tail, _ := strings.Cut(text[len(text)-(limit-len(gap)-len(head))-1:], " ")
	return strings.TrimSpace(head + gap + tail)
}
