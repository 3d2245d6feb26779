package dump

import (
	"fmt"
	"strconv"
	"strings"
)

// renumber counts the line of the library's error from the start of the file, of which the library saw only a part.
func renumber(err error, inFile func(line int) int) error {
	line, problem, found := cutLine(err)
	if !found {
		return err
	}
	return fmt.Errorf("yaml: line %d: %s", inFile(line), problem)
}

// cutLine takes an error of the library apart.
func cutLine(err error) (line int, problem string, found bool) {
	match := errorLine.FindStringSubmatch(err.Error())
	if match == nil {
		return 0, "", false
	}
	line, _ = strconv.Atoi(match[1]) // The pattern admits only digits.
	return line, strings.TrimPrefix(err.Error(), match[0]), true
}

// lineNumbers tell where the lines of a text were in its file.
type lineNumbers []lineRun

// lineRun is some lines that followed each other.
type lineRun struct{ first, last int }

func (n *lineNumbers) add(line int) {
	runs := *n
	if len(runs) > 0 && line <= runs[len(runs)-1].last+1 {
		runs[len(runs)-1].last = line
		return
	}
	*n = append(runs, lineRun{line, line})
}

func (n lineNumbers) inFile(line int) int {
	for i, run := range n {
		length := run.last - run.first + 1
		if line <= length || i == len(n)-1 {
			return run.first + line - 1
		}
		line -= length
	}
	return line
}
