package classify

import (
	"cmp"
	"slices"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/cluster"
)

// A webhook can say anything in its denial, so the webhook rules come first.
var admissionRules = rules[cause.ID]{
	when(cause.WebhookDenied, "admission webhook*denied the request", "admissionpolicy*denied request", "admission webhook*does not support dry run"),
	when(cause.WebhookUnreachable, "failed calling webhook", "failed calling admission webhook", "failed to call webhook"),
	when(cause.QuotaRequiresResources, "failed quota*must specify"),
	when(cause.QuotaExceeded, "exceeded quota", "insufficient quota"),
	when(cause.LimitRangeViolation, "usage per container", "usage per pod", "usage per persistentvolumeclaim", "limit to request ratio per"),
	when(cause.PodSecurityDenied, "violates podsecurity", "security context constraint", "pod security policy", "podsecuritypolicy"),
	when(cause.ServiceAccountMissing, "error looking up service account", "serviceaccount*not found", "service account*was not found"),
	when(cause.RuntimeHandlerMissing, "runtimeclass*not found"),
}

// refusedPods finds the controllers that want more pods than they have, and have been told why not.
func (q *inquiry) refusedPods() []*diagnosis {
	var found []*diagnosis
	for owner := range q.owner.Tree() {
		if owner.Controller != nil && owner.Parent != nil {
			found = append(found, q.refusal(owner))
		}
	}
	found = slices.DeleteFunc(found, func(d *diagnosis) bool { return d == nil })
	slices.SortFunc(found, func(a, b *diagnosis) int { return cmp.Or(cmp.Compare(b.last, a.last), cmp.Compare(b.since, a.since)) })
	// A Deployment repeats its ReplicaSet's condition, so it speaks only if that one has not.
	if len(found) == 0 && q.owner.Controller != nil {
		if d := q.refusal(q.owner); d != nil {
			found = append(found, d)
		}
	}
	return found
}

func (q *inquiry) refusal(owner *cluster.Owner) *diagnosis {
	controller := owner.Controller
	refusals := events(q.state.Events(owner.Ref, controller.UID)).of("FailedCreate", "ReplicaSetCreateError")
	condition := controller.Failure
	if owner.Kind == cluster.KindJob || condition != nil && condition.Reason == "FailedDelete" {
		condition = nil
	}
	if len(refusals) == 0 && condition == nil || controller.Deleting || controller.Suspended {
		return nil
	}
	missing, lastCreated := missingPods(owner)
	d := &diagnosis{pods: missing, refused: owner}
	var text string
	if condition != nil {
		text, d.since = condition.Message, condition.Since
	} else {
		refusals = refusals.since(lastCreated)
		d.since = max(refusals.first(), lastCreated)
	}
	// The condition keeps the first error, and events carry the later ones.
	if event := refusals.since(d.since).newest(); event != nil {
		text, d.last = event.Message, event.Last
	}
	if text == "" || missing <= 0 {
		return nil
	}
	d.cause = admissionRules.matchOr(withoutQuotedNames(text), cause.AdmissionUnknown)
	d.tell = func(s *story) {
		s.leadsTo("%s %s cannot create %s", owner.Kind, owner.Name, plural(missing, "pod"))
		tellRefusal(s, text)
	}
	return d
}

// missingPods counts the pods that a controller lacks, and gives the time of the last thing that it did create.
func missingPods(owner *cluster.Owner) (missing int, lastCreated cluster.Time) {
	if owner.Kind == cluster.KindCronJob {
		for _, job := range owner.Children {
			lastCreated = max(lastCreated, createdAt(job)+1)
		}
		return 1, max(lastCreated, owner.Controller.Succeeded)
	}
	active := 0
	for pod := range owner.AllPods() {
		active += count(pod.Active())
		lastCreated = max(lastCreated, pod.Created)
	}
	controller := owner.Controller
	if owner.Kind == cluster.KindDeployment && controller.Failure != nil {
		return int(controller.Desired - controller.Updated), lastCreated
	}
	return int(controller.Desired) - max(active, int(controller.Current)), lastCreated
}
