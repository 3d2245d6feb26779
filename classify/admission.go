package classify

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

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

var (
	webhookName    = regexp.MustCompile(`webhook "([^"]+)"|AdmissionPolicy '([^']+)'`)
	quotaName      = regexp.MustCompile(`(?:exceeded|failed) quota: ([^,: ]+)`)
	quotaNumbers   = regexp.MustCompile(`requested: (\S+), used: (\S+), limited: (\S+)`)
	quotaDemands   = regexp.MustCompile(`must specify (.+)`)
	limitRangeRule = regexp.MustCompile(`(minimum|maximum) (\S+) usage per (\w+) is ([\w.]*\w)(?:, but (limit|request) is ([\w.]*\w))?`)
	securityLevel  = regexp.MustCompile(`violates PodSecurity "([^"]+)"`)
	securityDetail = regexp.MustCompile(`\([^)]*\)`)
	accountName    = regexp.MustCompile(`serviceaccount "([^"]+)" not found|service account [^/ ]+/([^: ]+)`)
	missingClass   = regexp.MustCompile(`no (PriorityClass) with name (\S+) was found|(RuntimeClass) "([^"]+)" not found`)
)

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
	d := &diagnosis{pods: missing}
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

func tellRefusal(s *story, text string) {
	switch s.Cause {
	case cause.WebhookDenied, cause.AdmissionUnknown:
		// A policy or a validation error can echo the pod's variables.
		s.quote("Refusal", text)
	default:
		s.note("Refusal: %s", text)
	}
	switch s.Cause {
	case cause.QuotaExceeded:
		tellQuotaExceeded(s, text)
	case cause.QuotaRequiresResources:
		s.say("%s refuses the pod: it must specify %s.", capitalized(named("ResourceQuota", capture(quotaName, text))), capture(quotaDemands, text))
	case cause.LimitRangeViolation:
		tellLimitRange(s, text)
	case cause.PodSecurityDenied:
		tellPodSecurity(s, text)
	case cause.WebhookDenied:
		name := capture(webhookName, text)
		s.say("The pod is denied by %s.", named("admission webhook or policy", name))
		s.advise("Change the pod template as the denial asks. This prints it:")
		s.Fix.Command = s.kubectl("get", "events", "--field-selector", "reason=FailedCreate")
	case cause.WebhookUnreachable:
		name := capture(webhookName, text)
		summary := "The API server cannot call " + named("admission webhook", name) + ": " + networkFault(text) + "."
		s.say("%s", summary)
		s.share("Webhook", name, summary)
		s.advise("Restore the service behind the webhook. If it was uninstalled, delete its configuration, which this finds:")
		s.Fix.Command = shell("kubectl", "get", "mutatingwebhookconfigurations,validatingwebhookconfigurations", "-o",
			"custom-columns=NAME:.metadata.name,WEBHOOKS:.webhooks[*].name,SERVICE:.webhooks[*].clientConfig.service.name")
		if s.Shared != nil {
			s.Shared.Fix = s.Fix
		}
	case cause.ServiceAccountMissing:
		name := capture(accountName, text)
		s.say("%s does not exist in namespace %s.", capitalized(named("ServiceAccount", name)), s.Namespace)
		if name != "" {
			s.advise("Create it, unless serviceAccountName is a typo.")
			s.Fix.Command = s.thenRetry(s.kubectl("create", "serviceaccount", name))
		}
	default:
		if m := missingClass.FindStringSubmatch(text); m != nil {
			s.say("The pod names %s %s, which does not exist.", m[1]+m[3], m[2]+m[4])
			s.advise("Create the %s, or correct its name in the pod template.", m[1]+m[3])
			return
		}
		s.say("The API server refuses to create the pod.")
		if mentions(text, "timeout", "deadline exceeded") {
			s.say("The request timed out, which often means a slow admission webhook.")
		}
		s.Fix.Command = s.kubectl("get", "events", "--field-selector", "reason=FailedCreate")
	}
}

func tellQuotaExceeded(s *story, text string) {
	name, m := capture(quotaName, text), quotaNumbers.FindStringSubmatch(text)
	if m == nil {
		s.say("No ResourceQuota in the namespace admits the pod. A priority class can require one with its scope.")
		s.advise("Create a ResourceQuota with the scope that the refusal names, or use another priority class.")
		return
	}
	s.say("ResourceQuota %s has no room: the pod needs %s, with %s used of %s.", name, m[1], m[2], m[3])
	requested, used := quantities(m[1]), quantities(m[2])
	hard := map[string]any{}
	for resourceName, each := range requested {
		hard[string(resourceName)] = cluster.Format(resourceName, used[resourceName]+each*int64(s.Pods))
	}
	if name == "" || len(hard) == 0 {
		return
	}
	s.advise("Raise the quota to hold the missing pods, or lower requests in the namespace.")
	s.Fix.Command = s.thenRetry(s.kubectl("patch", "resourcequota", name, "-p", jsonAt(hard, "spec", "hard")))
}

// quantities parses "limits.cpu=2,pods=1".
func quantities(text string) map[core.ResourceName]int64 {
	values := map[core.ResourceName]int64{}
	for pair := range strings.SplitSeq(text, ",") {
		name, number, _ := strings.Cut(pair, "=")
		if value, ok := parseAmount(core.ResourceName(name), number); ok {
			values[core.ResourceName(name)] = value
		}
	}
	return values
}

// plainQuantity leaves out exponents, with which a few bytes can cost the quantity parser minutes.
var plainQuantity = regexp.MustCompile(`^\d{1,18}(\.\d{1,9})?([mkMGTP]|[KMGTP]i)?$`)

func parseAmount(name core.ResourceName, text string) (int64, bool) {
	if !plainQuantity.MatchString(text) {
		return 0, false
	}
	quantity, err := resource.ParseQuantity(text)
	return cluster.ValueOf(name, quantity), err == nil
}

func tellLimitRange(s *story, text string) {
	m := limitRangeRule.FindStringSubmatch(text)
	if m == nil {
		s.say("A LimitRange refuses the pod: a limit is too many times its request.")
		return
	}
	bound, name, scope, allowed, field, actual := m[1], core.ResourceName(m[2]), m[3], m[4], m[5], m[6]
	if field == "" {
		s.say("A LimitRange sets a %s of %s %s per %s, and the pod sets none.", bound, allowed, name, scope)
		return
	}
	s.say("A LimitRange sets a %s of %s %s per %s, but the %s is %s.", bound, allowed, name, scope, field, actual)
	template := s.template()
	if template == nil || scope != "Container" {
		return
	}
	for _, c := range slices.Concat(template.InitContainers, template.Containers) {
		value := map[string]core.ResourceList{"limit": c.Resources.Limits, "request": c.Resources.Requests}[field][name]
		if value.String() == actual {
			s.advise("Set the %s %s of container %s to %s. The LimitRange bounds each container; a larger ResourceQuota would not help.", name, field, c.Name, allowed)
			s.patchContainer(c.Name, allowed, "resources", field+"s", string(name))
			return
		}
	}
}

func tellPodSecurity(s *story, text string) {
	level := capture(securityLevel, text)
	if level == "" {
		s.say("No security context constraint or policy that the service account may use admits the pod.")
		s.advise("Remove the fixed user, group or privilege that the refusal lists, or grant the service account a constraint that allows it.")
		return
	}
	_, violations, _ := strings.Cut(text, level+`": `)
	violations = strings.TrimSpace(strings.ReplaceAll(securityDetail.ReplaceAllString(violations, ""), " ,", ","))
	s.say("The namespace enforces Pod Security %s, which the pod violates: %s.", level, violations)
	template := s.template()
	settable := []string{"allowPrivilegeEscalation != false", "unrestricted capabilities", "runAsNonRoot != true", "seccompProfile"}
	if template == nil || slices.ContainsFunc(strings.Split(violations, ", "), func(v string) bool { return !slices.Contains(settable, v) }) {
		return
	}
	s.advise("Give each container the restricted securityContext. The image must have a non-root user.")
	context := map[string]any{
		"allowPrivilegeEscalation": false, "runAsNonRoot": true,
		"capabilities": map[string]any{"drop": []string{"ALL"}}, "seccompProfile": map[string]any{"type": "RuntimeDefault"},
	}
	change := map[string]any{}
	for field, containers := range map[string][]core.Container{"containers": template.Containers, "initContainers": template.InitContainers} {
		var patches []any
		for _, c := range containers {
			patches = append(patches, map[string]any{"name": c.Name, "securityContext": context})
		}
		if patches != nil {
			change[field] = patches
		}
	}
	s.patch(change, "each container's securityContext")
}
