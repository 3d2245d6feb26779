package cluster

import (
	"iter"
	"slices"
	"strings"

	apps "k8s.io/api/apps/v1"
)

// Labels is a set of labels. Equal sets compare equal. It can be given to a selector.
type Labels struct {
	// encoded has a line of key=value for each label, in the order of the keys.
	encoded string
}

// LabelsOf leaves out the labels that differ between the pods of a StatefulSet or a Job.
func LabelsOf(all map[string]string) Labels {
	keys := make([]string, 0, 16)
	for key := range all {
		if !IsPerPodLabel(key) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	encoded := make([]byte, 0, 512)
	for _, key := range keys {
		encoded = append(append(append(append(encoded, name(key)...), '='), name(all[key])...), '\n')
	}
	return Labels{string(encoded)}
}

// IsPerPodLabel reports whether a controller gives each pod its own value of this label.
func IsPerPodLabel(key string) bool {
	return key == apps.StatefulSetPodNameLabel || key == apps.PodIndexLabel || key == "batch.kubernetes.io/job-completion-index"
}

// All yields each key and value, in the order of the keys.
func (l Labels) All() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for line := range strings.Lines(l.encoded) {
			key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
			if !yield(key, value) {
				return
			}
		}
	}
}

// Lookup returns a label's value, and whether the label is there.
func (l Labels) Lookup(key string) (string, bool) {
	for have, value := range l.All() {
		if have == key {
			return value, true
		}
	}
	return "", false
}

// Get returns a label's value, or nothing.
func (l Labels) Get(key string) string {
	value, _ := l.Lookup(key)
	return value
}

// Has reports whether the label is there.
func (l Labels) Has(key string) bool {
	_, found := l.Lookup(key)
	return found
}

// Contains reports whether each of the other set's labels is in this one, with the same value.
func (l Labels) Contains(other Labels) bool {
	// Both are in order, so one pass will do.
	wanted := other.encoded
	for line := range strings.Lines(l.encoded) {
		wanted = strings.TrimPrefix(wanted, line)
	}
	return wanted == ""
}

// String writes the set as kubectl's -l takes it.
func (l Labels) String() string {
	var pairs []string
	for key, value := range l.All() {
		pairs = append(pairs, key+"="+value)
	}
	return strings.Join(pairs, ",")
}
