package collector

import "github.com/podtriage/podtriage/internal/engine"

var namespaceFamilies = []Family{
	{
		Name: "podtriage_claims", Labels: []string{"namespace", "storage_class", "phase"},
		Help: "PersistentVolumeClaims, by class and binding state.",
		collect: func(s *engine.Snapshot, emit emit) {
			for _, c := range s.Claims {
				emit(float64(c.Claims), c.Namespace, c.Class, string(c.Phase))
			}
		},
	},
	{
		Name: "podtriage_quota_used_ratio", Labels: []string{"namespace", "quota", "resource"},
		Help: "Share of a ResourceQuota's limit that is used.",
		collect: func(s *engine.Snapshot, emit emit) {
			for _, q := range s.Quotas {
				emit(q.Ratio, q.Namespace, q.Name, string(q.Resource))
			}
		},
	},
}
