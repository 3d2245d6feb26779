package dump

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

// Document is one YAML or JSON document of a manifest. Unlike a dump, a manifest is small, and its lines matter.
type Document struct {
	// Line is that of the first line of Text in its file.
	Line int
	Text []byte
	JSON jsontext.Value
}

// maxManifest bounds one file of manifests.
const maxManifest = 4 * maxObject

// Unreadable is the error for a path that cannot be opened.
func Unreadable(path string, err error) error { return unreadable(path, err) }

// Documents splits a manifest, and leaves out the documents that are empty. Its errors are those that a dump would get.
func Documents(input io.Reader) ([]Document, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(input, unicode.BOMOverride(transform.Nop)), maxManifest+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxManifest {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxManifest>>20)
	}
	if !jsonStart.Match(text) {
		return yamlDocuments(text)
	}
	documents, err := jsonDocuments(text)
	if err == nil {
		return documents, nil
	}
	// YAML can begin as JSON does.
	if documents, yamlErr := yamlDocuments(text); yamlErr == nil {
		return documents, nil
	}
	return nil, err
}

var (
	jsonStart = regexp.MustCompile(`^\s*\{\s*"`)
	errorLine = regexp.MustCompile(`^yaml: line (\d+): `)
)

func jsonDocuments(text []byte) (documents []Document, err error) {
	decoder := jsontext.NewDecoder(bytes.NewReader(text), lenient)
	for line, start := 1, int64(0); ; start = decoder.InputOffset() {
		value, err := decoder.ReadValue()
		var syntax *jsontext.SyntacticError
		switch {
		case errors.Is(err, io.EOF):
			return documents, nil
		case errors.As(err, &syntax) && !errors.Is(err, io.ErrUnexpectedEOF):
			// The decoder's own words quote the text, which may be a Secret's.
			return nil, fmt.Errorf("its JSON is broken at line %d", 1+bytes.Count(text[:syntax.ByteOffset], []byte("\n")))
		case err != nil:
			return nil, worded(err)
		}
		written := text[start:decoder.InputOffset()]
		documents = append(documents, Document{line, written, value.Clone()})
		line += bytes.Count(written, []byte("\n"))
	}
}

func yamlDocuments(text []byte) (documents []Document, err error) {
	all, number := []Document{{Line: 1}}, 0
	for line := range bytes.Lines(text) {
		number++
		last := &all[len(all)-1]
		if marker := documentMarker.Find(line); marker == nil {
			last.Text = append(last.Text, line...)
		} else {
			all = append(all, Document{Line: number, Text: append(bytes.Clone(bytes.TrimSpace(line[len(marker):])), '\n')})
		}
	}
	for _, document := range all {
		document.JSON, err = yaml.YAMLToJSON(document.Text)
		if err != nil {
			return nil, brokenYAML(document.locate(err))
		}
		if document.JSON.Kind() != 'n' {
			documents = append(documents, document)
		}
	}
	return documents, nil
}

// locate counts an error's line from the start of the file. An error with no line can quote a value, so it is not repeated.
func (d Document) locate(err error) error {
	line, problem, found := cutLine(err)
	if !found {
		return fmt.Errorf("the document at line %d has a bad alias, tag or key, such as a {{ template }}", d.Line)
	}
	return fmt.Errorf("line %d: %s", d.Line+line-1, problem)
}

// The errors for input that holds no objects.
var (
	ErrForeign = errForeign
	ErrEmpty   = errEmpty
)

// Decode decodes an object as strictly as the API server does. It returns nil for a kind that the state does not hold.
// The path of a field that the kind does not have is returned too, if there is one.
func Decode(raw jsontext.Value) (object meta.Object, unknownField string, err error) {
	t := typeOf(raw)
	if !t.isRead() {
		return nil, "", nil
	}
	object = t.newObject()
	var semantic *json.SemanticError
	err = json.Unmarshal(raw, object, objectOptions, json.RejectUnknownMembers(true))
	if errors.Is(err, json.ErrUnknownName) && errors.As(err, &semantic) {
		object, unknownField = t.newObject(), string(semantic.JSONPointer)
		err = json.Unmarshal(raw, object, objectOptions)
	}
	return object, unknownField, err
}
