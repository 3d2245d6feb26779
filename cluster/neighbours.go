package cluster

import "iter"

// PodsIn yields the pods of a namespace, in no order.
func (v *View) PodsIn(namespace string) iter.Seq[*Pod] {
	v.WantPodsIn(namespace)
	return func(yield func(*Pod) bool) {
		for owner := range v.state.owners.in(namespace) {
			for _, pod := range owner.Pods {
				if !yield(pod) {
					return
				}
			}
		}
	}
}

// PodsBeside returns the unfinished pods of a pod's node, in no order. The caller must not change the slice.
func (v *View) PodsBeside(pod *Pod) []*Pod {
	if pod.node == nil {
		return nil
	}
	v.WantPodsOn(pod.node)
	// A read of one node's pods covers what they hold, but not their status and events.
	if v.state.Synced(KindPod, "") {
		v.WantPodsIn("")
	}
	return pod.node.Pods
}
