package dump

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Tenants' text reaches dumps, and checking names for duplicates costs a third of the time.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// splitJSON reads a stream of documents, with logs between them if it comes from cluster-info dump.
func splitJSON(input *bufio.Reader, emit emitter) error {
	source := &meteredReader{source: input}
	s := jsonSplitter{decoder: jsontext.NewDecoder(source, lenient), source: source, emit: emit}
	for {
		var err error
		if s.decoder.PeekKind() != 0 {
			err = worded(s.document())
		} else if _, err = s.decoder.ReadToken(); errors.Is(err, io.EOF) {
			return nil
		} else {
			err = s.readText()
		}
		source.used = 0
		if err != nil {
			return err
		}
	}
}

type jsonSplitter struct {
	decoder *jsontext.Decoder
	source  *meteredReader
	emit    emitter
}

// readText takes a block of logs, or fails if the text is anything else.
func (s *jsonSplitter) readText() error {
	s.source.pushBack(s.decoder.UnreadBuffer())
	s.source.unmetered = true
	rest := bufio.NewReader(s.source)
	line, _ := rest.Peek(256) // A shorter rest is compared as it is.
	var err error
	line = bytes.TrimSpace(line)
	switch {
	case bytes.HasPrefix(line, logsBegin):
		err = s.logBlock(rest)
	case bytes.HasPrefix(line, dumpEnd):
		_, err = io.Copy(io.Discard, rest)
	default:
		err = fmt.Errorf("%w: there is other text after the JSON", errForeign)
	}
	unread, _ := rest.Peek(rest.Buffered())
	s.source.pushBack(unread)
	s.source.unmetered, s.source.used = false, 0
	s.decoder.Reset(s.source, lenient)
	return err
}

// logBlock passes over the blank lines before the block.
func (s *jsonSplitter) logBlock(input *bufio.Reader) error {
	for {
		line, err := input.ReadSlice('\n')
		if err != nil {
			return errCutOff
		}
		if header := bytes.TrimSpace(line); len(header) > 0 {
			_, err := emitLogBlock(header, input, s.emit)
			return err
		}
	}
}

// document streams a list item by item, and takes anything else whole.
func (s *jsonSplitter) document() error {
	switch s.decoder.PeekKind() {
	case '[':
		return s.items(anyList)
	case '{':
	case 'n':
		return errNoKind
	default:
		return errForeign
	}
	if _, err := s.decoder.ReadToken(); err != nil {
		return err
	}
	object, isList := []byte("{"), false
	for s.decoder.PeekKind() != '}' {
		name, err := s.decoder.ReadValue()
		if err != nil {
			return err
		}
		name = name.Clone()
		if string(name) == `"items"` && s.decoder.PeekKind() == '[' {
			isList, err = true, s.items(typeOf(closed(object)))
		} else {
			var value jsontext.Value
			value, err = s.decoder.ReadValue()
			object = append(append(append(append(object, name...), ':'), value...), ',')
		}
		if err != nil {
			return err
		}
	}
	if _, err := s.decoder.ReadToken(); err != nil {
		return err
	}
	if isList {
		return s.emit(piece{endOfList: new(typeOf(closed(object)))})
	}
	return s.emit(piece{objects: []jsontext.Value{closed(object)}})
}

func closed(members []byte) jsontext.Value {
	return slices.Concat(bytes.TrimSuffix(members, []byte(",")), []byte("}"))
}

func (s *jsonSplitter) items(list typeMeta) error {
	if _, err := s.decoder.ReadToken(); err != nil {
		return err
	}
	next, size := piece{list: &list}, 0
	for s.decoder.PeekKind() != ']' {
		item, err := s.decoder.ReadValue()
		if err != nil {
			return err
		}
		s.source.used = 0
		next.objects = append(next.objects, item.Clone())
		size += len(item)
		if size > pieceSize {
			if err := s.emit(next); err != nil {
				return err
			}
			next, size = piece{list: &list}, 0
		}
	}
	if _, err := s.decoder.ReadToken(); err != nil {
		return err
	}
	return s.emit(next)
}

func worded(err error) error {
	var syntax *jsontext.SyntacticError
	switch {
	case errors.Is(err, errTooLarge):
		return errTooLarge
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errCutOff
	case errors.As(err, &syntax):
		return fmt.Errorf("its JSON is broken at byte %d: %w", syntax.ByteOffset, syntax.Err)
	}
	return err
}

// meteredReader stops the decoder from buffering an object past the limit, and takes back what it read ahead.
type meteredReader struct {
	source    io.Reader
	pending   []byte
	used      int
	unmetered bool
}

func (m *meteredReader) pushBack(data []byte) { m.pending = slices.Concat(data, m.pending) }

func (m *meteredReader) Read(into []byte) (n int, err error) {
	if m.used > maxObject && !m.unmetered {
		return 0, errTooLarge
	}
	into = into[:min(len(into), 64<<10)]
	if len(m.pending) > 0 {
		n = copy(into, m.pending)
		m.pending = m.pending[n:]
	} else {
		n, err = m.source.Read(into)
	}
	m.used += n
	return n, err
}
