package cluster_test

import (
	"fmt"
	"slices"
	"testing"

	meta "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podtriage/podtriage/cluster"
	"github.com/podtriage/podtriage/internal/fixture"
)

func TestALongChainOfOwnersIsCutIntoWorkloads(t *testing.T) {
	for length, workloads := range map[int]int{10: 1, 11: 2, 30: 3} {
		chain := []meta.Object{fixture.Object("ReplicaSet/link-0", "")}
		for i := 1; i < length; i++ {
			link := fixture.Object(fmt.Sprint("ReplicaSet/link-", i), "")
			chain = append(chain, fixture.OwnedBy(link, "apps/v1", "ReplicaSet", chain[i-1].GetName()))
		}
		for _, order := range []string{"top first", "bottom first"} {
			roots := map[*cluster.Owner]bool{}
			for owner := range fixture.Fill(cluster.NewState(), chain...).Owners() {
				roots[owner.Root()] = true
			}
			if len(roots) != workloads {
				t.Errorf("%d links, %s: want %d workloads, got %d", length, order, workloads, len(roots))
			}
			slices.Reverse(chain)
		}
	}
}
