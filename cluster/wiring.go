package cluster

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	core "k8s.io/api/core/v1"
)

// WiringOf names the subject that stands for how a namespace's Services and workloads fit together.
// It counts as changed when a Service, a pod template or the labels of a workload's pods change, and not when a pod does.
func WiringOf(namespace string) Ref { return Ref{Namespace: namespace, Kind: KindService} }

// Wiring is the Services and long-running workloads of one namespace, each by name. The caller must not change it.
type Wiring struct {
	Services  []*Service
	Workloads []*Owner

	labels  map[*Owner][]Labels
	byLabel map[label][]*Owner
	// selectors holds the distinct selectors that match each workload, and withSelector the Services that have each.
	selectors    map[*Owner][]Labels
	withSelector map[Labels][]*Service
}

type label struct{ key, value string }

// Wiring returns that of a namespace, or nil if its Services are out of view.
func (v *View) Wiring(namespace string) *Wiring {
	build := func() *Wiring {
		return CachedIn(v, namespace, WiringOf(namespace), func(*View) *Wiring { return v.state.wiringOf(namespace) })
	}
	// A namespace that has been emptied must leave no verdict behind.
	if isOwn := v.Subject == WiringOf(namespace); (isOwn && len(build().Workloads) == 0) || !v.Synced(KindService, namespace) {
		return nil
	}
	for _, kind := range []string{KindService, KindDeployment, KindStatefulSet, KindDaemonSet, KindPod} {
		if v.Subject == WiringOf(namespace) {
			v.Synced(kind, namespace)
		} else {
			v.recordObjects(kind, namespace, "")
		}
	}
	return build()
}

// WantPodsIn records that the verdict depends on all the pods of a namespace.
func (v *View) WantPodsIn(namespace string) { v.recordObjects(KindPod, namespace, "") }

func (s *State) wiringOf(namespace string) *Wiring {
	w := &Wiring{
		Services: sortedIn[Service](s, Scope{KindService, namespace}),
		labels:   map[*Owner][]Labels{}, byLabel: map[label][]*Owner{},
		selectors: map[*Owner][]Labels{}, withSelector: map[Labels][]*Service{},
	}
	for owner := range s.owners.in(namespace) {
		if owner.Parent != nil {
			continue
		}
		if sets := labelSetsOf(owner); sets != nil {
			w.labels[owner] = sets
		}
	}
	w.Workloads = slices.SortedFunc(maps.Keys(w.labels), func(a, b *Owner) int { return a.Compare(b.Ref) })
	for _, workload := range w.Workloads {
		for _, set := range w.labels[workload] {
			for key, value := range set.All() {
				if listed := w.byLabel[label{key, value}]; len(listed) == 0 || listed[len(listed)-1] != workload {
					w.byLabel[label{key, value}] = append(listed, workload)
				}
			}
		}
	}
	for _, service := range w.Services {
		w.withSelector[service.Selector] = append(w.withSelector[service.Selector], service)
	}
	for selector := range w.withSelector {
		for _, workload := range w.Selected(selector) {
			w.selectors[workload] = append(w.selectors[workload], selector)
		}
	}
	return w
}

// Selecting returns the Services that select a workload, by name.
func (w *Wiring) Selecting(workload *Owner) (services []*Service) {
	selectors := w.selectors[workload]
	if len(selectors) == 1 {
		return w.withSelector[selectors[0]]
	}
	for _, selector := range selectors {
		services = append(services, w.withSelector[selector]...)
	}
	slices.SortFunc(services, func(a, b *Service) int { return a.Compare(b.Ref) })
	return services
}

// Service returns one by name, or nil.
func (w *Wiring) Service(name string) *Service {
	i, found := slices.BinarySearchFunc(w.Services, name, func(s *Service, name string) int { return strings.Compare(s.Name, name) })
	if !found {
		return nil
	}
	return w.Services[i]
}

// labelSetsOf gives the labels of a workload's template, and then those of its pods. It is nil for one that runs to completion.
func labelSetsOf(workload *Owner) []Labels {
	// Pods that each have labels of their own must not make this quadratic.
	const searched = 16
	var sets []Labels
	if controller := workload.Controller; controller != nil && !controller.Template.Spec.RunsToCompletion {
		sets = append(sets, controller.Template.Labels)
	}
	for pod := range workload.AllPods() {
		if canBeEndpoint(pod) && !slices.Contains(sets[max(len(sets)-searched, 0):], pod.Labels) {
			sets = append(sets, pod.Labels)
		}
	}
	return sets
}

func canBeEndpoint(pod *Pod) bool { return pod != nil && !pod.Finished() && !pod.Spec.RunsToCompletion }

// Selected returns the workloads whose template or pods a selector matches. An empty one matches none, as in a Service.
func (w *Wiring) Selected(selector Labels) []*Owner {
	var fewest []*Owner
	for key, value := range selector.All() {
		candidates := w.byLabel[label{key, value}]
		if candidates == nil {
			return nil
		}
		if fewest == nil || len(candidates) < len(fewest) {
			fewest = candidates
		}
	}
	return slices.DeleteFunc(slices.Clone(fewest), func(workload *Owner) bool {
		return !slices.ContainsFunc(w.labels[workload], func(set Labels) bool { return set.Contains(selector) })
	})
}

// Named returns the workload of a name, or nil.
func (w *Wiring) Named(name string) *Owner {
	for _, kind := range []string{KindDeployment, KindStatefulSet, KindDaemonSet, KindReplicationController, "Rollout"} {
		i, found := slices.BinarySearchFunc(w.Workloads, Ref{Kind: kind, Name: name}, func(workload *Owner, wanted Ref) int {
			return Ref{Kind: workload.Kind, Name: workload.Name}.Compare(wanted)
		})
		if found {
			return w.Workloads[i]
		}
	}
	return nil
}

// Selects reports whether the pod is behind the Service, Ready or not.
func (s *Service) Selects(pod *Pod) bool {
	isTheOne := s.OnlyPod == "" || pod.Name == s.OnlyPod || strings.HasSuffix(pod.Name, "-"+s.OnlyPod)
	return canBeEndpoint(pod) && isTheOne && s.Selector != (Labels{}) && pod.Labels.Contains(s.Selector)
}

// Service returns a Service, or nil.
func (v *View) Service(ref Ref) *Service {
	v.recordObjects(KindService, ref.Namespace, ref.Name)
	return get[Service](v.state, KindService, ref.Namespace, ref.Name)
}

// ServicesAnywhere returns the Services of all namespaces that have a name, or a cluster IP.
func (v *View) ServicesAnywhere(nameOrIP string) []*Service {
	type key struct{}
	v.recordObjects(KindService, "", "")
	return Cached(v, key{}, func(*View) map[string][]*Service {
		index := map[string][]*Service{}
		byRef := func(a, b *Service) int { return a.Compare(b.Ref) }
		for _, service := range slices.SortedFunc(maps.Values(maps.Collect(all[Service](v.state, KindService))), byRef) {
			index[service.Name] = append(index[service.Name], service)
			index[service.ClusterIP] = append(index[service.ClusterIP], service)
		}
		return index
	})[nameOrIP]
}

// NamespaceLabels returns a namespace's labels, and whether it is in view.
func (v *View) NamespaceLabels(namespace string) (Labels, bool) {
	v.recordObjects(KindNamespace, "", namespace)
	if tags := v.state.NamespaceTags(namespace); tags != nil {
		return tags.Selectable, true
	}
	return Labels{}, false
}

// As returns a view of another subject, whose reads count as this one's once done is called.
func (v *View) As(subject Ref) (other *View, done func()) {
	other = v.state.View(subject, v.clock)
	return other, func() { v.absorb(other) }
}

func (c *Compactor) namespace(in *core.Namespace) *Tags {
	tags := c.tags(&in.ObjectMeta)
	if tags == nil {
		tags = &Tags{}
	}
	labels := map[string]string{core.LabelMetadataName: in.Name}
	maps.Copy(labels, in.Labels)
	tags.Selectable = LabelsOf(labels)
	return tags
}

// controllerRewired notes a change to a controller that bears on Services. Either version may be nil.
func (s *State) controllerRewired(ref Ref, old, now *Controller) {
	if ref.Kind == KindJob || ref.Kind == KindCronJob || ref.Kind == KindRevision {
		return
	}
	if old == nil || now == nil || old.Template != now.Template || (old.Desired == 0) != (now.Desired == 0) {
		s.touch(WiringOf(ref.Namespace))
	}
}

// podRewired notes a pod that is the first or last of its kind among its replicas. Either version may be nil.
// Both must still be listed under their owners.
func (s *State) podRewired(old, now *Pod) {
	// A workload whose pods all differ is searched once a tick, and not once a pod.
	if s.isTouched(WiringOf(cmp.Or(old, now).Namespace())) {
		return
	}
	alike := func(a, b *Pod) bool { return canBeEndpoint(b) && a.Labels == b.Labels && a.Spec == b.Spec }
	for _, pod := range []*Pod{old, now} {
		if canBeEndpoint(pod) && !slices.ContainsFunc(pod.Owner.Pods, func(other *Pod) bool { return other != pod && alike(pod, other) }) {
			s.touch(WiringOf(pod.Namespace()))
		}
	}
}
