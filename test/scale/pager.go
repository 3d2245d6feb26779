package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"sigs.k8s.io/yaml"
)

// pager is the packaged Prometheus and Alertmanager with the shipped rules and route, and the receiver of their pages.
type pager struct {
	mu sync.Mutex
	// pages holds the first notification of each group.
	pages map[string]page
}

type page struct {
	at time.Time
	// about has the labels of its first alert.
	about map[string]string
}

func startPager() (p *pager, stop func()) {
	const alertmanagerAddress = "127.0.0.1:9093"
	p = &pager{pages: map[string]page{}}
	receiver, folder := httptest.NewServer(p), must(os.MkdirTemp("", "pager"))
	write := func(name string, content []byte) string {
		check(os.WriteFile(filepath.Join(folder, name), content, 0o600))
		return filepath.Join(folder, name)
	}

	var route map[string]any
	check(yaml.Unmarshal(must(os.ReadFile("deploy/alertmanager.yaml")), &route))
	for _, each := range route["receivers"].([]any) {
		if each := each.(map[string]any); each["name"] == "page" {
			each["webhook_configs"] = []any{map[string]any{"url": receiver.URL}}
		}
	}
	program := "alertmanager"
	if _, err := exec.LookPath(program); err != nil {
		program = "prometheus-alertmanager" // Debian's name for it.
	}
	alertmanager := start(program, "--config.file="+write("alertmanager.yaml", must(yaml.Marshal(route))),
		"--storage.path="+folder, "--web.listen-address="+alertmanagerAddress, "--cluster.listen-address=")

	config := fmt.Appendf(nil, `{global: {scrape_interval: 15s, evaluation_interval: 15s}, rule_files: [%q],
  alerting: {alertmanagers: [{static_configs: [{targets: [%q]}]}]},
  scrape_configs: [{job_name: podtriage, honor_labels: true, static_configs: [{targets: [%q]}]}]}`,
		must(filepath.Abs("alerts/rules.yaml")), alertmanagerAddress, address)
	prometheus := start("prometheus", "--config.file="+write("prometheus.yaml", config),
		"--storage.tsdb.path="+filepath.Join(folder, "data"), "--web.listen-address="+prometheusAddress)
	await("Prometheus to be ready", func() bool { return get(prometheusAddress+"/-/ready", io.Discard) == nil })
	return p, func() {
		prometheus.stop()
		alertmanager.stop()
		receiver.Close()
		check(os.RemoveAll(folder))
	}
}

func (p *pager) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	var notification struct {
		GroupKey string
		Alerts   []struct{ Labels map[string]string }
	}
	check(json.NewDecoder(r.Body).Decode(&notification))
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, isUpdate := p.pages[notification.GroupKey]; !isUpdate {
		p.pages[notification.GroupKey] = page{time.Now(), notification.Alerts[0].Labels}
	}
}

// pagesAbout returns those about some namespaces.
func (p *pager) pagesAbout(namespaces []string) []page {
	p.mu.Lock()
	defer p.mu.Unlock()
	isOther := func(each page) bool { return !slices.Contains(namespaces, each.about["namespace"]) }
	return slices.DeleteFunc(slices.Collect(maps.Values(p.pages)), isOther)
}
