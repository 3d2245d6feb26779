package report

import (
	"regexp"
	"slices"
	"strings"

	"github.com/podtriage/podtriage/cluster"
)

var (
	alarming   = regexp.MustCompile(`(?i)\b(panic|fatal|error|caused by|traceback|cannot|failed|denied|refused|not found|out of memory|segmentation)\b|\w(Exception|Error)\b|^[EF]\d{4} `)
	colorCodes = regexp.MustCompile(`\x1b\[[0-9;]*m`)
)

// TellingLines picks from a log its last few lines, and the last few alarming ones before them.
func TellingLines(log string) []string {
	const lastLines, alarmingLines, lineLength = 3, 4, 400
	var picked []string
	for _, line := range slices.Backward(strings.Split(colorCodes.ReplaceAllString(log, ""), "\n")) {
		line = strings.TrimSpace(line)
		if line != "" && !slices.Contains(picked, line) && len(picked) < lastLines+alarmingLines && (len(picked) < lastLines || alarming.MatchString(line)) {
			picked = append(picked, line)
		}
	}
	slices.Reverse(picked)
	for i, line := range picked {
		picked[i] = cluster.Printable(line, lineLength)
	}
	return picked
}
