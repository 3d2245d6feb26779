package dump

import (
	"cmp"

	"github.com/podtriage/podtriage/cluster"
)

// tool is what wrote a support archive.
type tool int

const (
	noTool tool = iota
	// mustGather is also `oc adm inspect`.
	mustGather
	insights
	troubleshoot
)

// place is what a file's path says about its objects.
type place struct {
	tool tool
	// kind is empty if the path does not name one that we read.
	kind, namespace string
	// isList means that the file holds every object of the kind in the namespace, or in the cluster if it has none.
	isList bool
}

// layouts are tried in order.
var layouts = []struct {
	tool   tool
	isList bool
	path   pathMatcher
}{
	{troubleshoot, true, pathPattern(`cluster-resources/<resource>/<namespace>\.json`)},
	{troubleshoot, true, pathPattern(`cluster-resources/<resource>\.json`)},
	{mustGather, false, pathPattern(`namespaces/<namespace>/pods/<pod>/[^/]+\.yaml`)},
	{mustGather, true, pathPattern(`namespaces/<namespace>/<group>/<resource>\.yaml`)},
	{mustGather, false, pathPattern(`namespaces/<namespace>/<group>/<resource>/[^/]+\.yaml`)},
	{mustGather, true, pathPattern(`cluster-scoped-resources/<group>/<resource>\.yaml`)},
	{mustGather, false, pathPattern(`cluster-scoped-resources/<group>/<resource>/[^/]+\.yaml`)},
	{insights, false, pathPattern(`config/(?P<resource>pod|pdbs)/<namespace>/[^/]+\.json`)},
	{insights, false, pathPattern(`config/(storage/)?(?P<resource>node|persistentvolumes|storageclasses)/[^/]+\.json`)},
	{insights, false, pathPattern(`conditional/namespaces/<namespace>/(?P<resource>pods)/<pod>/[^/]+\.json`)},
}

// otherResourceNames are the tools' own names for resources.
var otherResourceNames = map[string]string{
	"pod": "pods", "node": "nodes", "pvcs": "persistentvolumeclaims", "pvs": "persistentvolumes",
	"storage-classes": "storageclasses", "resource-quota": "resourcequotas", "network-policy": "networkpolicies",
	"pod-disruption-budgets": "poddisruptionbudgets", "pdbs": "poddisruptionbudgets",
}

// otherKinds matches the bulkiest objects that we do not read. Redaction often leaves their YAML broken, too.
var otherKinds = pathPattern(`(cluster-resources/custom-resources/.+|config/configmaps/.+|` +
	`(namespaces/[^/]+|cluster-scoped-resources)/(core/(configmaps|secrets)|[^/]+\.(openshift\.io|coreos\.com)|` +
	`(apiextensions|rbac\.authorization)\.k8s\.io)[/.].+)`)

func placeOf(path string) place {
	for _, layout := range layouts {
		parts := layout.path.partsOf(path)
		if parts == nil {
			continue
		}
		p := place{tool: layout.tool, namespace: parts["namespace"]}
		resource := cmp.Or(otherResourceNames[parts["resource"]], parts["resource"])
		for _, kind := range cluster.Kinds() {
			inGroup := parts["group"] == "" || parts["group"] == cmp.Or(kind.Group, "core")
			if kind.Resource == resource && inGroup && kind.Namespaced == (p.namespace != "") {
				p.kind, p.isList = kind.Name, layout.isList
				break
			}
		}
		return p
	}
	return place{}
}
