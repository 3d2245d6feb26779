package logged

import "testing"

func TestAlarmingLines(t *testing.T) {
	for line, want := range map[string]bool{
		"FATAL: no": true, "it was Not Found.": true, "errors=0, then an error": true, "threw IOException": true,
		"raise_for_error(": true, "E0102 10:00:00 main.go:1] no": true,
		"errors=0": false, "unfailed": false, "with one exception": false, "I0102 10:00:00 main.go:1] yes": false, "": false,
	} {
		if isAlarming(line) != want {
			t.Errorf("%q: want %t", line, want)
		}
	}
}
