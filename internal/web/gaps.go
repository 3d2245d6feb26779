package web

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/podtriage/podtriage/classify/words"
	"github.com/podtriage/podtriage/cluster"
	"github.com/podtriage/podtriage/internal/engine"
)

const (
	askTheCluster = "Leave out --exporter to read the cluster itself"
	// maxViewAge is many ticks. A view that is older, and still called fresh, is that of an engine that has stopped.
	maxViewAge = 30 * time.Second
	maxListed  = 8
)

// cannotAnswer fails for a question on which the exporter has nothing at all.
func cannotAnswer(watch engine.WatchStatus, question cluster.Ref) error {
	watched := watchedNamespaces(watch)
	switch {
	case !watch.Ready && !watch.Reachable:
		return errors.New("the exporter is not ready: its API server has not answered it yet. " + askTheCluster)
	case !watch.Ready:
		return errors.New("the exporter is not ready: it is still reading the cluster. Try again shortly, or leave out --exporter")
	case watched != nil && question.Namespace != "" && !slices.Contains(watched, question.Namespace):
		return fmt.Errorf("the exporter does not watch namespace %s, only %s. Check -n, or leave out --exporter",
			question.Namespace, words.List(watched, maxListed))
	}
	for _, source := range watch.Sources {
		coversQuestion := source.Namespace == "" || source.Namespace == question.Namespace
		if source.Kind == cluster.KindPod && source.Health == engine.Forbidden && coversQuestion {
			return errors.New("the exporter may not list pods there. " + askTheCluster)
		}
	}
	return nil
}

// watchedNamespaces is nil if the exporter watches all.
func watchedNamespaces(watch engine.WatchStatus) (namespaces []string) {
	for _, source := range watch.Sources {
		if source.Kind == cluster.KindPod && source.Namespace != "" {
			namespaces = append(namespaces, source.Namespace)
		}
	}
	return namespaces
}

// gapsIn says what the exporter lacks for a question, in words that follow "it". While it is blind, no findings do not
// mean health. What is merely unseen only refines a diagnosis, and many installs do without it.
func gapsIn(s *engine.Snapshot, question cluster.Ref) (blind, unseen string) {
	var reasons []string
	age := duration.HumanDuration(s.ViewAge())
	switch {
	case s.Watch.Fresh && s.Watch.Behind:
		reasons = append(reasons, "sees changes to pods at least "+age+" late")
	case !s.Watch.Fresh || s.ViewAge() > maxViewAge:
		reasons = append(reasons, "has had no fresh view of the cluster for "+age)
	}
	if watched := watchedNamespaces(s.Watch); watched != nil && question.Namespace == "" {
		reasons = append(reasons, "watches no namespace but "+words.List(watched, maxListed))
	}
	var needed, optional []engine.Source
	for _, source := range s.Watch.Sources {
		switch {
		case source.Health == engine.Current || !bearsOn(source, question):
		case source.Optional && source.Kind != question.Kind:
			optional = append(optional, source)
		default:
			needed = append(needed, source)
		}
	}
	return strings.Join(append(reasons, whyUnseen(needed)...), ", and "), strings.Join(whyUnseen(optional), ", and ")
}

// bearsOn leaves out usage, which many clusters do not serve and on which no failure depends.
func bearsOn(source engine.Source, question cluster.Ref) bool {
	if source.Kind == cluster.KindNodeMetrics {
		return false
	}
	return source.Namespace == "" || question.Namespace == "" || source.Namespace == question.Namespace
}

func whyUnseen(sources []engine.Source) (reasons []string) {
	var forbidden, failing []string
	for _, source := range sources {
		if source.Health == engine.Forbidden {
			forbidden = append(forbidden, sourceName(source))
		} else {
			failing = append(failing, sourceName(source))
		}
	}
	if forbidden != nil {
		reasons = append(reasons, "may not list "+words.List(forbidden, maxListed))
	}
	if failing != nil {
		reasons = append(reasons, "has no current view of "+words.List(failing, maxListed))
	}
	return reasons
}

func sourceName(source engine.Source) string {
	return strings.TrimPrefix(source.Namespace+"/"+source.Kind, "/")
}
