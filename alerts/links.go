package alerts

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/podtriage/podtriage/cause"
)

// links say where an alert leads. Each is a template for the end of an address. An alert about no finding has none for that.
type links struct{ finding, runbook, dashboard string }

// workloadDashboard leads to the Triage dashboard for a shared fault, which belongs to no one workload.
const workloadDashboard = `{{with $labels.namespace}}workload?var-namespace={{.}}&var-workload={{urlquery $labels.workload}}&` +
	`{{else}}triage?{{end}}{{with $labels.cluster}}var-cluster={{urlquery .}}{{end}}`

// findingPage leaves the namespace as it is, since the name of one needs no escaping.
func findingPage(id cause.ID) string {
	return `finding?namespace={{` + namespaceText + `}}&kind={{urlquery $labels.workload_kind}}` +
		`&workload={{urlquery $labels.workload}}&cause=` + string(id)
}

func (o Options) withLinks(to links, annotations map[string]string) map[string]string {
	if base := strings.TrimRight(o.PodtriageURL, "/"); base != "" {
		annotations["runbook_url"] = base + "/runbooks/" + to.runbook
		if to.finding != "" {
			annotations["finding_url"] = base + "/" + to.finding
		}
	}
	if base := strings.TrimRight(o.GrafanaURL, "/"); base != "" {
		annotations["dashboard_url"] = base + "/d/podtriage-" + to.dashboard
	}
	return annotations
}

// CheckURL accepts an empty address, and one that links can be built on. It may hold templates, as a fleet's does.
func CheckURL(address string) error {
	if address == "" || strings.Contains(address, "{{") {
		return nil
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return err
	}
	isWeb := parsed.Scheme == "http" || parsed.Scheme == "https"
	if !isWeb || parsed.Host == "" || strings.ContainsAny(address, "?#") {
		return fmt.Errorf("%q is not an address such as https://podtriage.example.com", address)
	}
	return nil
}
