package dump_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/podtriage/podtriage/cause"
)

// yamlPods returns the items of a list. Each has a field set, which the parser is spared.
func yamlPods(count int) string {
	var items strings.Builder
	for i := range count {
		fmt.Fprintf(&items, "- kind: Pod\n  metadata:\n    managedFields:\n    - fieldsV1:\n        f:spec: {}\n    name: web-%d\n"+
			"    annotations:\n      a: %s\n  status:\n    phase: Running\n", i, strings.Repeat("x", 1000))
	}
	return items.String()
}

func TestAYAMLErrorNamesItsLineInTheFile(t *testing.T) {
	const fault = "a: b: c\n"
	for name, around := range map[string][2]string{
		"in a short list":     {"apiVersion: v1\nitems:\n" + yamlPods(2) + "  ", "kind: List\n"},
		"deep in a long list": {"apiVersion: v1\nitems:\n" + yamlPods(1500) + "  ", yamlPods(100) + "kind: List\n"},
		"after the items":     {"apiVersion: v1\nitems:\n" + yamlPods(2), "kind: List\n"},
		"in a later document": {toYAML(pod) + "---\nkind: Pod\n", ""},
		"after a log":         {toYAML(pod) + logs + "---\nkind: Pod\n", ""},
		"after a long line":   {"kind: " + strings.Repeat("x", 1<<20) + "\n---\nkind: Pod\n", ""},
	} {
		want := fmt.Sprintf("line %d: ", strings.Count(around[0], "\n")+1)
		text := around[0] + fault + around[1]
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %.200v, want %s", name, err, want)
		}
	}
}

func TestAnItemMayUseAnothersAnchor(t *testing.T) {
	state, err := read("kind: List\nitems:\n- kind: Pod\n  metadata: {name: a}\n  status: &s\n    phase: Running\n" +
		"- kind: Pod\n  metadata: {name: b}\n  status: *s\n")
	if err != nil || state.Count()["Pod"] != 2 {
		t.Errorf("got %v, %v", state.Count(), err)
	}
}

// Files are decoded side by side, and there are more of them here than can wait at once.
func TestManySmallFilesAreTakenInTheirOrder(t *testing.T) {
	files := tree{"z.json": encoded(crashing().Pod, "Pod"), "zz/shop/web-5d8f7-a/app.log": portTaken}
	earlier := strings.Replace(pod, `"web"`, `"web-5d8f7-a"`, 1)
	for i := range 600 {
		files[fmt.Sprintf("%d.yaml", i)] = toYAML(earlier)
	}
	files["300.yaml"] += "a: b: c\n"
	reader := mustLoad(t, files.tar())
	onlyFinding(t, reader, cause.PortInUse)
	if notes := reader.Skipped(); len(notes) != 1 || !strings.Contains(notes[0], "1 damaged file (300.yaml: ") {
		t.Errorf("got %q", notes)
	}
}

func BenchmarkReadYAML(b *testing.B) {
	text := "items:\n" + yamlPods(2000) + "kind: List\n"
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		mustLoad(b, text)
	}
}
