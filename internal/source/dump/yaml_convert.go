package dump

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"sigs.k8s.io/yaml"
)

// yamlToJSON gives what the library's YAMLToJSON does, but may leave a fieldsV1 null.
//
// The library takes most of a millisecond for a pod, and a dump has many that differ only in their values. So it is given
// each outline once, and each value that is not plainly a string. Whatever it does not confirm, it is given whole.
func yamlToJSON(text []byte) ([]byte, error) {
	c := converters.Get().(*converter)
	defer converters.Put(c)
	if converted, ok := c.fromTemplate(text); ok {
		return converted, nil
	}
	return yaml.YAMLToJSON(text)
}

var converters = sync.Pool{New: func() any { return &converter{} }}

// converter remembers what the library has made of outlines and values. It is for one goroutine at a time.
type converter struct {
	templates memo[*template]
	values    memo[[]byte]

	outline outline
	alone   []byte
}

func (c *converter) fromTemplate(text []byte) (converted []byte, ok bool) {
	if !canOutline(text) {
		return nil, false
	}
	c.outline.set(text)
	t := c.templates.get(c.outline.text, newTemplate)
	if t == nil {
		return nil, false
	}
	converted = make([]byte, 0, len(text))
	for _, part := range t.parts {
		converted, ok = c.appendValue(append(converted, part.before...), c.outline.values[part.value])
		if !ok {
			return nil, false
		}
	}
	return append(converted, t.end...), true
}

// appendValue fails for a value that does not stand alone, such as an alias or half of a quoted string.
func (c *converter) appendValue(to []byte, value outlineValue) (appended []byte, ok bool) {
	if value.isUnread {
		return append(to, "null"...), true
	}
	if word, found := value.word(); found {
		return append(append(append(to, '"'), word...), '"'), true
	}
	c.alone = value.appendAlone(c.alone[:0])
	converted := c.values.get(c.alone, func(alone []byte) []byte {
		converted, _ := yaml.YAMLToJSON(alone) // The whole text will give the error, with its line.
		return converted
	})
	if converted == nil {
		return nil, false
	}
	return append(to, value.unwrap(converted)...), true
}

// template is the JSON of an outline, cut at its gaps.
type template struct {
	parts []templatePart
	end   []byte
}

type templatePart struct {
	before []byte
	// value is an index into the outline's values. JSON has them in another order.
	value int
}

// marker, a number and "]" fill a gap for the library. The brackets make it an error inside flow style, where
// indentation means nothing.
const marker = "gap["

// newTemplate returns nil unless each gap comes back from the library once, as a whole string.
// One that lay inside a longer string does not.
func newTemplate(outline []byte) *template {
	// An alias may be of an anchor that has been taken out.
	if bytes.Contains(outline, []byte("*")) {
		return nil
	}
	around := bytes.Split(outline, []byte{gap})
	marked, gaps := slices.Clone(around[0]), len(around)-1
	for i, after := range around[1:] {
		marked = append(fmt.Appendf(marked, "%s%d]", marker, i), after...)
	}
	converted, err := yaml.YAMLToJSON(marked)
	if err != nil || bytes.Count(converted, []byte(marker)) != gaps {
		return nil
	}
	t, isFilled := &template{end: converted}, make([]bool, gaps)
	for range gaps {
		before, rest, _ := bytes.Cut(t.end, []byte(`"`+marker))
		number, after, _ := bytes.Cut(rest, []byte(`]"`))
		i, err := strconv.Atoi(string(number))
		if err != nil || i < 0 || i >= gaps || isFilled[i] {
			return nil
		}
		t.parts, t.end, isFilled[i] = append(t.parts, templatePart{before, i}), after, true
	}
	return t
}

// memo remembers a function's results, and forgets them all when it is full.
type memo[T any] struct {
	results map[string]T
	size    int
}

func (m *memo[T]) get(text []byte, compute func([]byte) T) T {
	// A result is a few times the size of its text.
	const maxSize, entrySize = 1 << 20, 64
	result, known := m.results[string(text)]
	if known {
		return result
	}
	if m.results == nil || m.size > maxSize {
		*m = memo[T]{results: map[string]T{}}
	}
	result = compute(text)
	m.results[string(text)] = result
	m.size += len(text) + entrySize
	return result
}
