package dump

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	yaml3 "go.yaml.in/yaml/v3"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/podtriage/podtriage/internal/fixture"
)

// awkward are the pieces of which random strings and lines are made.
var awkward = []string{
	"name", "registry.example.com/web:1", "yes", "No", "null", "FALSE", "~", "0x1F", "0123", "1e3", "1_000", "10.0.0.1", ".inf",
	"2027-01-02T03:04:05Z", "12:30:45", "longer:", "a: b", "key: longer", ": ", ":", "- ", "-", "? ", " #", "#", " ", "  ", "\n",
	"\n\n", "\n  ", "\r", "\t", `"`, "'", `""`, `\`, "|", "|+", "|2", ">-", "[", "]", "{", "}", ",", "&a ", "*a", "<<: ", "!!str ",
	"!!binary ", "---", "...", "%", "<", "é", "\u2028", "\u0085", "\x00", "gap[0]", "gap[1]", strings.Repeat("some words ", 9),
}

var awkwardText = rapid.Map(rapid.SliceOfN(rapid.SampledFrom(awkward), 0, 4), func(parts []string) string {
	return strings.Join(parts, "")
})

func randomTree(depth int) *rapid.Generator[any] {
	scalars := []*rapid.Generator[any]{awkwardText.AsAny(), awkwardText.AsAny(), rapid.Int().AsAny(), rapid.Bool().AsAny()}
	if depth == 0 {
		return rapid.OneOf(scalars...)
	}
	keys, inner := rapid.OneOf(rapid.StringMatching(`[a-e]{1,2}`), awkwardText), randomTree(depth-1)
	return rapid.OneOf(rapid.MapOfN(keys, inner, 0, 4).AsAny(), rapid.SliceOfN(inner, 0, 3).AsAny(), rapid.OneOf(scalars...))
}

// checkAgainstLibrary converts a text twice, so that the second time is from memory.
func checkAgainstLibrary(t interface{ Fatalf(string, ...any) }, text string) {
	want, wantErr := yaml.YAMLToJSON([]byte(text))
	for range 2 {
		got, err := yamlToJSON([]byte(text))
		if (err == nil) != (wantErr == nil) || !bytes.Equal(got, want) {
			t.Fatalf("%q\n got %s, %v\nwant %s, %v", text, got, err, want, wantErr)
		}
	}
}

func TestRandomObjectsConvertAsByTheLibrary(t *testing.T) {
	trees := randomTree(4)
	fixture.Property(t, func(t *rapid.T) {
		tree := map[string]any{"spec": trees.Draw(t, "tree")}
		var indented bytes.Buffer
		encoder := yaml3.NewEncoder(&indented)
		encoder.SetIndent(rapid.IntRange(2, 5).Draw(t, "indent"))
		_ = encoder.Encode(tree)           // Whatever it writes will do.
		asKubectl, _ := yaml.Marshal(tree) // So here.
		for _, text := range []string{indented.String(), string(asKubectl)} {
			checkAgainstLibrary(t, text)
			checkAgainstLibrary(t, strings.ReplaceAll(text, "\n", "\r\n"))
			at := rapid.IntRange(0, len(text)).Draw(t, "at")
			checkAgainstLibrary(t, text[:at])
			checkAgainstLibrary(t, text[:at]+awkwardText.Draw(t, "slip")+text[at:])
		}
	})
}

func TestRandomLinesConvertAsByTheLibrary(t *testing.T) {
	starts := rapid.SampledFrom([]string{"a: ", "b: ", "c: ", "d:", "e:", "- ", "- a: ", "-  b: ", "1: ", "# ", ""})
	line := rapid.Custom(func(t *rapid.T) string {
		return strings.Repeat(" ", rapid.IntRange(0, 4).Draw(t, "indent")) + starts.Draw(t, "start") + awkwardText.Draw(t, "rest")
	})
	fixture.Property(t, func(t *rapid.T) {
		for range 20 {
			checkAgainstLibrary(t, strings.Join(rapid.SliceOfN(line, 1, 5).Draw(t, "lines"), "\n"))
		}
	})
}

func TestMisleadingIndentationConvertsAsByTheLibrary(t *testing.T) {
	for _, text := range []string{
		"1: |\n  name: in a block\n",
		"1: |\n  fieldsV1:\n    in: a block\n",
		"1: 'quoted\n  name: still'\n",
		"a: \"quoted\nname: still\"\n",
		"1: {\n  a: b,\n  c: d\n  }\n",
		"1: gap[0]\n2: |\n  name: forged\n",
		"1: &a one\nb: &a two\n3: *a\n",
		"a: &a {x: y}\nb: *a\n",
		"a: first\na: second\n",
		"a: # why\n- b\n",
		"a: |+\n  kept\n\n\nb: c\n",
		"a: one\rb: two\n",
		"a: one\u2028b: two\n",
		"a: False\nb: 0123456\nc: longer:\n",
	} {
		checkAgainstLibrary(t, text)
	}
}

func TestReplicasShareOneTemplate(t *testing.T) {
	const replica = "- metadata:\n    annotations:\n      network: |-\n        mac: %d\n    managedFields:\n    - fieldsV1:\n" +
		"        k:{\"ip\":\"10.0.0.%[1]d\"}: {}\n    name: web-%[1]d\n  args:\n  - '%[1]d and\n    more: words'\n"
	const want = `[{"args":["%d and more: words"],"metadata":{"annotations":{"network":"mac: %[1]d"},` +
		`"managedFields":[{"fieldsV1":null}],"name":"web-%[1]d"}}]`
	var c converter
	for i, newline := range []string{"\n", "\n", "\r\n", "\r\n"} {
		got, ok := c.fromTemplate([]byte(strings.ReplaceAll(fmt.Sprintf(replica, i), "\n", newline)))
		if !ok || string(got) != fmt.Sprintf(want, i) || len(c.templates.results) != i/2+1 {
			t.Errorf("replica %d gives %s, with %d templates", i, got, len(c.templates.results))
		}
	}
}

func TestMemoIsBounded(t *testing.T) {
	var m memo[int]
	for i := range 100 {
		m.get(fmt.Appendf(nil, "%100000d", i), func([]byte) int { return i })
	}
	if len(m.results) > 20 {
		t.Errorf("it holds %d texts of 100 kB", len(m.results))
	}
}

func FuzzYAMLToJSON(f *testing.F) {
	f.Add("- a: longer\n  b: |\n    c: d\n  e:\n  - 'f\n    g'\n  - [1, 2]\n")
	f.Fuzz(func(t *testing.T, text string) {
		if !strings.Contains(text, "fieldsV1") {
			checkAgainstLibrary(t, text)
		}
	})
}
