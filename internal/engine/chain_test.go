package engine_test

import (
	"fmt"
	"testing"

	"github.com/podtriage/podtriage/cluster"
	"github.com/podtriage/podtriage/internal/fixture"
	"github.com/podtriage/podtriage/internal/incident"
)

func TestALongChainOfVictimsIsOnePage(t *testing.T) {
	w := fixture.App("link-0").Crashing(137, "OOMKilled", second).With(fixture.Service("link-0", ""))
	for i := 1; i < 100; i++ {
		name := fmt.Sprint("link-", i)
		link := fixture.App(name).Given("PEER", fmt.Sprintf("link-%d:80", i-1)).Crashing(1, "Error", second)
		w.Beside(link.With(fixture.Service(name, "")))
	}
	start(t, incident.Policy{}, w.Objects()...).wait(minute).heard("link-0 critical under link-0")
}

func TestAVictimIsHeardAtOnceWhenItsRootIsSilenced(t *testing.T) {
	l := start(t, incident.Policy{}, dbOutage(func(*fixture.Workload) {})...).wait(5 * minute).heard("db critical under db")
	silenced := dbOutage(func(db *fixture.Workload) {
		db.Deployment.Annotations = map[string]string{cluster.SilenceAnnotation: "true"}
	})
	l.put(silenced...).wait(2 * second).heard("api critical under db")
}
