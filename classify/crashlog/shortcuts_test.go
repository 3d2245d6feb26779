package crashlog

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestReadBothGivesEachReading(t *testing.T) {
	for _, l := range corpus(t) {
		fatal, repeated := ReadBoth(l.Log)
		if !reflect.DeepEqual(fatal, Read(l.Log)) || !reflect.DeepEqual(repeated, ReadRunning(l.Log)) {
			t.Errorf("%s gives %+v and %+v", l.ID, fatal, repeated)
		}
	}
}

// A form that is tried only on the lines with its hints must find all that it would in the whole text.
func TestHintsHideNoCredential(t *testing.T) {
	var text strings.Builder
	for _, form := range hiding {
		fmt.Fprintf(&text, "İ Ⱥ\n"+form+"\n", "Qx7Zv9Wk")
	}
	var s searched
	s.set(text.String())
	found := 0
	for _, form := range formsInALine {
		got, want := s.inLines(nil, form), form.appendSpans(nil, s.text, 0)
		if !slices.Equal(got, want) {
			t.Errorf("%s finds %v, want %v", form.expr, got, want)
		}
		found += len(got)
	}
	if found == 0 {
		t.Error("no form finds anything")
	}
}

func TestIsOneOfTakesWholeWords(t *testing.T) {
	for word, want := range map[string]bool{"prod": true, "production": true, "dev": true, "de": false, "prod dev": false, "": false} {
		if isOneOf(word, "production prod dev") != want {
			t.Errorf("%q: want %t", word, want)
		}
	}
}
