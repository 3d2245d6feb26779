package dump

import (
	"bytes"
	"slices"
)

// gap stands for a value in an outline. YAML does not allow the byte itself.
const gap = 0

// outline is block YAML with its values taken out, which leaves the same text for all replicas:
//
//	metadata:
//	  name: <gap>
//
// It goes by indentation alone, so it is only a guess. A template has the library confirm it.
type outline struct {
	text   []byte
	values []outlineValue
}

// outlineValue is what follows a key's colon or an item's dash, with all the lines that are indented under it.
type outlineValue struct {
	text []byte
	// column is that of the key or dash.
	column int
	isItem bool
	// isUnread marks the sets in managedFields, which are never read and can be half of an object.
	isUnread bool
}

// canOutline fails for text in which spaces and newlines alone do not show the indentation.
func canOutline(text []byte) bool {
	has := func(part string) bool { return bytes.Contains(text, []byte(part)) }
	if slices.ContainsFunc([]string{string(rune(gap)), "\t", "\u0085", "\u2028", "\u2029", "\ufeff"}, has) {
		return false
	}
	return bytes.Count(text, []byte("\r")) == bytes.Count(text, []byte("\r\n"))
}

// set replaces the outline with that of a text, in the same memory.
func (o *outline) set(text []byte) {
	o.text, o.values = o.text[:0], o.values[:0]
	for len(text) > 0 {
		line := firstLine(text)
		value, found := valueIn(line)
		if !found {
			o.text, text = append(o.text, line...), text[len(line):]
			continue
		}
		start, end := len(line)-len(value.text), len(line)+indentedUnder(value.column, text[len(line):])
		value.text, text = text[start:end], text[end:]
		o.text, o.values = append(append(o.text, line[:start]...), ' ', gap, '\n'), append(o.values, value)
	}
}

// valueIn finds the value that begins in a line.
func valueIn(line []byte) (value outlineValue, found bool) {
	column, dash := indentOf(line), -1
	for bytes.HasPrefix(line[column:], []byte("- ")) {
		dash = column
		column += 1 + indentOf(line[column+1:])
	}
	key, rest, hasKey := cutKey(line[column:])
	switch {
	case hasKey && isBlank(rest):
		return outlineValue{text: rest, column: column, isUnread: true}, string(key) == "fieldsV1"
	case hasKey:
		return outlineValue{text: rest, column: column}, true
	case dash >= 0 && !isBlank(line[column:]):
		return outlineValue{text: line[dash+1:], column: dash, isItem: true}, true
	}
	return value, false
}

// cutKey cuts a key that is one word, and its colon.
func cutKey(line []byte) (key, rest []byte, found bool) {
	word := line[:wordLength(line)]
	key, hasColon := bytes.CutSuffix(word, []byte(":"))
	rest = line[len(word):]
	return key, rest, hasColon && isLetter(word[0]) && (isBlank(rest) || rest[0] == ' ')
}

// indentedUnder returns the length of the first lines that are blank or begin to the right of a column.
func indentedUnder(column int, text []byte) (length int) {
	for length < len(text) {
		rest := text[length:]
		indent := indentOf(rest)
		if indent <= column && !isBlank(rest[indent:]) {
			break
		}
		length += len(firstLine(rest))
	}
	return length
}

// word returns a value that is plainly a string, and needs no escape in YAML or JSON. Most are.
func (v outlineValue) word() (word []byte, found bool) {
	text := bytes.Trim(v.text, " \r\n")
	if len(text) < 2 {
		return nil, false
	}
	first, last := text[0], text[len(text)-1]
	if first == last && (first == '"' || first == '\'') {
		word = text[1 : len(text)-1]
		return word, wordLength(word) == len(word)
	}
	// No number or time begins with a letter, and no word for a boolean or null is that long.
	isString := isLetter(first) && len(text) > len("false")
	return text, isString && last != ':' && wordLength(text) == len(text)
}

// appendAlone appends a YAML document that has nothing but the value, at the indentation that it had.
func (v outlineValue) appendAlone(to []byte) []byte {
	for range v.column {
		to = append(to, ' ')
	}
	if v.isItem {
		return append(append(to, '-'), v.text...)
	}
	return append(append(to, "v:"...), v.text...)
}

// unwrap takes the value out of the JSON of that document.
func (v outlineValue) unwrap(converted []byte) []byte {
	if v.isItem {
		return converted[len("[") : len(converted)-1]
	}
	return converted[len(`{"v":`) : len(converted)-1]
}

var inWord = func() (set [256]bool) {
	for _, c := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./:@=+-" {
		set[c] = true
	}
	return set
}()

func wordLength(text []byte) (length int) {
	for length < len(text) && inWord[text[length]] {
		length++
	}
	return length
}

func indentOf(text []byte) (spaces int) {
	for spaces < len(text) && text[spaces] == ' ' {
		spaces++
	}
	return spaces
}

func firstLine(text []byte) []byte {
	if end := bytes.IndexByte(text, '\n'); end >= 0 {
		return text[:end+1]
	}
	return text
}

// isBlank reports whether the rest of a line has only spaces.
func isBlank(line []byte) bool {
	rest := line[indentOf(line):]
	return len(rest) == 0 || rest[0] == '\n' || rest[0] == '\r'
}

func isLetter(c byte) bool { return ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z') }
