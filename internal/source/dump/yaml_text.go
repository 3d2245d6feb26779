package dump

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// yamlText is a document of a file, or some of a list's items.
type yamlText struct {
	bytes.Buffer
	lines    lineNumbers
	areItems bool
	// cuts are where one item ends and the next begins.
	cuts []int
}

// isOneObject holds for a document that is plainly neither empty nor a list.
func (y *yamlText) isOneObject() bool {
	hasKey := func(key string) bool {
		return bytes.HasPrefix(y.Bytes(), []byte(key)) || bytes.Contains(y.Bytes(), []byte("\n"+key))
	}
	return hasKey("kind:") && !hasKey("items:")
}

// objects converts items one by one, or else together, since one may use another's anchor.
func (y *yamlText) objects() (all []jsontext.Value, err error) {
	if !y.areItems {
		converted, err := y.toJSON()
		return []jsontext.Value{converted}, err
	}
	start := 0
	for _, end := range append(y.cuts, y.Len()) {
		var items []jsontext.Value
		converted, err := yamlToJSON(y.Bytes()[start:end])
		if err != nil || json.Unmarshal(converted, &items, lenient) != nil {
			return y.itemsTogether()
		}
		all, start = append(all, items...), end
	}
	return all, nil
}

func (y *yamlText) itemsTogether() (items []jsontext.Value, err error) {
	converted, err := y.toJSON()
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(converted, &items, lenient); err != nil {
		return nil, brokenYAML(err)
	}
	return items, nil
}

// toJSON counts the line of an error from the start of the file.
func (y *yamlText) toJSON() (jsontext.Value, error) {
	converted, err := yamlToJSON(y.Bytes())
	if err == nil {
		return converted, nil
	}
	if line, problem, found := cutLine(err); found {
		err = fmt.Errorf("yaml: line %d: %s", y.lines.inFile(line), problem)
	}
	return nil, brokenYAML(err)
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
	*n = append(*n, lineRun{line, line})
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
