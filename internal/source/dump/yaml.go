package dump

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"sigs.k8s.io/yaml"
)

var (
	itemsKey = regexp.MustCompile(`^items:\s*(#.*)?\s*$`)
	// A code fence comes along when a dump is copied from a ticket.
	documentMarker = regexp.MustCompile("^(---|\\.\\.\\.|```\\w*)(\\s|$)")
)

// yamlSplitter cuts a list between its items by their indentation, since no YAML parser streams one.
type yamlSplitter struct {
	emit emitter
	// document holds the lines outside the list's items, and items those inside that have not been sent.
	document []byte
	items    yamlItems
	inItems, isList bool
	// dash is how each item's first line begins.
	dash      []byte
	documents int
	// isLong means that some of the list's items have been sent.
	isLong bool
	// lines counts those that have been read, and numbers has the place of each of the document's among them.
	lines int
	numbers lineNumbers
}

// yamlItems are some of a list's items, as they were written.
type yamlItems struct {
	text []byte
	// starts are where the second item and those after it begin.
	starts []int
	// linesBefore is how many the file has before the text.
	linesBefore int
}

// yamlPieceSize is small because the parser builds a tree many times the size of its text.
const yamlPieceSize = 32 << 10

func splitYAML(input *bufio.Reader, emit emitter) error {
	s := yamlSplitter{emit: emit}
	for continued := false; ; {
		line, readErr := input.ReadSlice('\n')
		var err error
		switch {
		case continued:
			s.add(line)
		case bytes.HasPrefix(line, logsBegin):
			err = errors.Join(s.endDocument(), s.logBlock(line, input))
		case bytes.HasPrefix(line, dumpEnd):
		default:
			err = s.line(line)
		}
		continued = errors.Is(readErr, bufio.ErrBufferFull)
		if !continued {
			s.lines++
		}
		switch {
		case err != nil:
			return err
		case len(s.document) > maxObject || len(s.items.text) > maxObject+pieceSize:
			return errTooLarge
		case errors.Is(readErr, io.EOF):
			if err := s.endDocument(); err != nil || s.documents > 0 {
				return err
			}
			return errEmpty
		case readErr != nil && !continued:
			return readErr
		}
	}
}

func (s *yamlSplitter) logBlock(header []byte, input *bufio.Reader) error {
	lines, err := emitLogBlock(header, input, s.emit)
	s.lines += lines
	return err
}

func (s *yamlSplitter) add(text []byte) {
	if !s.inItems {
		s.document = append(s.document, text...)
		s.numbers.add(s.lines + 1)
		return
	}
	if len(s.items.text) == 0 {
		s.items.linesBefore = s.lines
	}
	s.items.text = append(s.items.text, text...)
}

func (s *yamlSplitter) line(line []byte) error {
	indent := indentOf(line)
	content := line[indent:]
	switch {
	case indent > len(s.dash) && s.dash != nil:
	case len(bytes.TrimSpace(content)) == 0 || content[0] == '#':
	case indent == 0 && documentMarker.Match(line):
		return s.endDocument()
	case indent == 0 && itemsKey.Match(line):
		s.inItems, s.isList, s.dash = true, true, nil
		return nil
	case !s.inItems:
	case s.dash == nil && content[0] == '-':
		s.dash = bytes.Clone(line[:indent+1])
	case s.dash != nil && bytes.HasPrefix(line, s.dash):
		if err := s.nextItem(); err != nil {
			return err
		}
	case indent == 0:
		s.inItems = false
	}
	s.add(line)
	return nil
}

func (s *yamlSplitter) nextItem() error {
	// Small files stay in one piece, so that anchors work across their items.
	limit := pieceSize
	if s.isLong {
		limit = yamlPieceSize
	}
	if len(s.items.text) <= limit {
		s.items.starts = append(s.items.starts, len(s.items.text))
		return nil
	}
	s.isLong = true
	err := s.sendItems()
	s.items.text = make([]byte, 0, 2*yamlPieceSize)
	return err
}

func (s *yamlSplitter) sendItems() error {
	items := s.items
	s.items = yamlItems{}
	return s.emit(piece{yaml: &items, list: &typeMeta{}})
}

func (s *yamlSplitter) endDocument() error {
	document, numbers, isList := s.document, s.numbers, s.isList
	s.document, s.numbers, s.inItems, s.isList, s.isLong = nil, nil, false, false, false
	converted, err := yamlToJSON(document)
	if err != nil {
		return brokenYAML(renumber(err, numbers.inFile))
	}
	if !isList {
		if string(converted) == "null" {
			return nil
		}
		s.documents++
		return splitJSON(bufio.NewReader(bytes.NewReader(converted)), s.emit)
	}
	s.documents++
	// kubectl writes a list's kind after its items.
	list := typeOf(converted)
	// Go's client leaves out both the kind and the version, but not the metadata that follows the items.
	isUntyped := list == typeMeta{} && shapeOf(converted)["metadata"]
	if !list.isList() && !isUntyped {
		return errCutOff
	}
	if err := s.sendItems(); err != nil {
		return err
	}
	return s.emit(piece{endOfList: &list})
}

// toJSON converts the items one by one, or else together, since one may use another's anchor.
func (y *yamlItems) toJSON() (all []jsontext.Value, err error) {
	start := 0
	for _, end := range append(y.starts, len(y.text)) {
		items, err := itemsOf(yamlToJSON(y.text[start:end]))
		if err != nil {
			return y.together()
		}
		all, start = append(all, items...), end
	}
	return all, nil
}

func (y *yamlItems) together() ([]jsontext.Value, error) {
	items, err := itemsOf(yaml.YAMLToJSON(y.text))
	if err != nil {
		return nil, brokenYAML(renumber(err, func(line int) int { return y.linesBefore + line }))
	}
	return items, nil
}

func itemsOf(converted []byte, err error) (items []jsontext.Value, _ error) {
	if err == nil {
		err = json.Unmarshal(converted, &items, lenient)
	}
	return items, err
}

func brokenYAML(err error) error { return fmt.Errorf("%w, or it is cut off (%w)", errForeign, err) }
