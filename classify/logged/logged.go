// Package logged is the one place where a log or a termination message is read as text.
package logged

import (
	"regexp"
	"slices"
	"strings"

	"github.com/podtriage/podtriage/classify/crashlog"
	"github.com/podtriage/podtriage/cluster"
)

// Story is all that is kept of a log.
type Story struct {
	// Fatal is the error that ended the program, if it ended by itself. Repeated is the one that it kept logging, if it did not.
	Fatal, Repeated *crashlog.Fact
	// Lines are worth showing when there is no fact. Their credentials are masked.
	Lines []cluster.Message
}

// Of parses an output the first time that it is given. The output may be nil.
func Of(output *cluster.Output) Story {
	if output == nil {
		return Story{}
	}
	return cluster.Interpret(output, func(text string) Story {
		fatal, repeated := crashlog.ReadBoth(text)
		return Story{Fatal: own(fatal), Repeated: own(repeated), Lines: tellingLines(text)}
	})
}

// Parse returns a log as an output that has been parsed already, so that the work is not done under a lock.
func Parse(text string) (output *cluster.Output) {
	output = cluster.NewOutput(text)
	// A log that the parser panics on tells nothing. It must not end the process.
	defer func() { _ = recover() }()
	Of(output)
	return output
}

// maxLine bounds a line or a field, in bytes.
const maxLine = 400

// own makes a fact's text printable and bounded, and copies it so that the fact does not keep the whole log in memory.
func own(fact *crashlog.Fact) *crashlog.Fact {
	if fact == nil {
		return nil
	}
	texts := []*string{
		&fact.Subject, &fact.Detail, &fact.Host, &fact.User, &fact.Path, &fact.Variable,
		&fact.Access.Verb, &fact.Access.Group, &fact.Access.Resource, &fact.Access.Kind, &fact.Access.Namespace,
	}
	for i := range fact.Lines {
		texts = append(texts, &fact.Lines[i])
	}
	for _, text := range texts {
		*text = strings.Clone(cluster.Printable(crashlog.Mask(*text), maxLine))
	}
	return fact
}

var colorCodes = regexp.MustCompile(`\x1b\[[0-9;]*m`)

// tellingLines picks from a log its last few lines, and the last few alarming ones before them.
func tellingLines(log string) (picked []cluster.Message) {
	const lastLines, alarmingLines, searchedLines = 3, 4, 200
	log = lastOf(log, searchedLines)
	// Replacing copies the log even if it has no colours.
	if strings.Contains(log, "\x1b") {
		log = colorCodes.ReplaceAllString(log, "")
	}
	// They are masked together, since a private key spans many.
	masked := crashlog.Mask(log)
	for _, line := range slices.Backward(strings.Split(masked, "\n")) {
		if len(picked) == lastLines+alarmingLines {
			break
		}
		line = strings.TrimSpace(line)
		if line == "" || (len(picked) >= lastLines && !isAlarming(line)) {
			continue
		}
		if message := cluster.WorkloadMessage(strings.Clone(cluster.Printable(line, maxLine))); !slices.Contains(picked, message) {
			picked = append(picked, message)
		}
	}
	slices.Reverse(picked)
	return picked
}

// lastOf returns the end of a text, of at most so many lines.
func lastOf(text string, lines int) string {
	start := len(text)
	for range lines {
		if start = strings.LastIndexByte(text[:start], '\n'); start < 0 {
			break
		}
	}
	return text[start+1:]
}
