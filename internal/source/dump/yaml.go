package dump

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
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
	document, items *yamlText
	inItems, isList bool
	// dash is how each item's first line begins.
	dash      []byte
	documents int
	// isLong means that some of the list's items have been sent.
	isLong bool
	// lines counts those that have been read.
	lines int
}

// yamlPieceSize is small because the parser builds a tree many times the size of its text.
const yamlPieceSize = 32 << 10

func splitYAML(input *bufio.Reader, emit emitter) error {
	s := yamlSplitter{emit: emit, document: &yamlText{}, items: &yamlText{areItems: true}}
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
		case s.document.Len() > maxObject || s.items.Len() > maxObject+pieceSize:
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
	to := s.document
	if s.inItems {
		to = s.items
	}
	to.Write(text)
	to.lines.add(s.lines + 1)
}

func (s *yamlSplitter) line(line []byte) error {
	indent := indentOf(line)
	content := line[indent:]
	switch {
	case s.dash != nil && indent >= len(s.dash): // Most lines lie inside an item.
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
	if s.items.Len() <= limit {
		s.items.cuts = append(s.items.cuts, s.items.Len())
		return nil
	}
	s.isLong = true
	err := s.sendItems()
	s.items.Grow(yamlPieceSize * 3 / 2)
	return err
}

func (s *yamlSplitter) sendItems() error {
	items := s.items
	s.items = &yamlText{areItems: true}
	return s.emit(piece{yaml: items, list: &typeMeta{}})
}

func (s *yamlSplitter) endDocument() error {
	document, isList := s.document, s.isList
	s.document, s.inItems, s.isList, s.isLong = &yamlText{}, false, false, false
	if !isList && document.isOneObject() {
		s.documents++
		return s.emit(piece{yaml: document})
	}
	converted, err := document.toJSON()
	if err != nil {
		return err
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

func brokenYAML(err error) error { return fmt.Errorf("%w, or it is cut off (%w)", errForeign, err) }
