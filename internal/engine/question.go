package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/podtriage/podtriage/cluster"
)

// Question is about one object, a namespace or the cluster.
type Question struct {
	cluster.Ref
	// Selector, if set, narrows a namespace or the cluster to the workloads that match it.
	Selector labels.Selector
	// Copied are the keys of the labels that the compactor keeps of a workload, where it does not keep all.
	Copied []string
}

// Request is a question as it was typed. Each field may be empty.
type Request struct {
	Target, Namespace, Selector string
	// Everywhere wins over Namespace, as kubectl's -A does over -n.
	Everywhere bool
}

// Parse checks a request, and fills in the namespace if it names none.
func (r Request) Parse(defaultNamespace string) (Question, error) {
	namespace := cmp.Or(r.Namespace, defaultNamespace)
	if r.Everywhere {
		namespace = ""
	}
	ref, err := ParseQuestion(r.Target, namespace)
	if err != nil || r.Selector == "" {
		return Question{Ref: ref}, err
	}
	if r.Target != "" {
		return Question{}, errors.New("give KIND/NAME or a selector, not both")
	}
	selector, err := labels.Parse(r.Selector)
	if err != nil {
		return Question{}, fmt.Errorf("%q is not a label selector: %w. Write it like app=web,tier!=db", r.Selector, err)
	}
	if selector.Empty() {
		return Question{}, errors.New("the selector is blank: write it like app=web")
	}
	return Question{Ref: ref, Selector: selector}, nil
}

// ParseQuestion reads KIND/NAME as kubectl does. An empty target asks about the whole namespace.
// In the result, empty fields do not narrow the question, and a custom kind stays as it was typed.
func ParseQuestion(target, namespace string) (cluster.Ref, error) {
	if target == "" {
		return cluster.Ref{Namespace: namespace}, nil
	}
	typed, name, _ := strings.Cut(target, "/")
	if typed == "" || name == "" || strings.Contains(name, "/") {
		return cluster.Ref{}, fmt.Errorf("%q is not KIND/NAME: write it like deployment/web", target)
	}
	for _, kind := range cluster.Kinds() {
		bare := strings.TrimSuffix(strings.ToLower(typed), "."+kind.Group)
		if slices.Contains([]string{strings.ToLower(kind.Name), kind.Resource, kind.Short}, bare) {
			if !kind.Namespaced {
				namespace = ""
			}
			if kind.Name == cluster.KindNamespace {
				return cluster.Ref{Namespace: name}, nil
			}
			return cluster.Ref{Namespace: namespace, Kind: kind.Name, Name: name}, nil
		}
	}
	if strings.EqualFold(typed, cluster.KindPool) {
		return cluster.Ref{Kind: cluster.KindPool, Name: name}, nil
	}
	return cluster.Ref{Namespace: namespace, Kind: typed, Name: name}, nil
}
