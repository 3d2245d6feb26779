package collector

import "github.com/podtriage/podtriage/internal/engine"

var counterFamilies = []Family{
	{
		Name: "podtriage_container_restarts_total", Labels: []string{"namespace", "workload_kind", "workload", "container", "cause"},
		Help: "Container restarts, by the cause of the exit before them.",
		collect: func(s *engine.Snapshot, emit emit) {
			for _, c := range s.Counters {
				if c.Cause != "" {
					emit(float64(c.Value), c.Namespace, c.Kind, c.Name, c.Container, string(c.Cause))
				}
			}
		},
	},
	{
		Name: "podtriage_container_exits_total", Labels: []string{"namespace", "workload_kind", "workload", "container", "code", "reason"},
		Help: "Container exits, other than those of finished work and of pods being deleted.",
		collect: func(s *engine.Snapshot, emit emit) {
			for _, c := range s.Counters {
				if c.Cause == "" {
					emit(float64(c.Value), c.Namespace, c.Kind, c.Name, c.Container, c.Code, c.Reason)
				}
			}
		},
	},
	{
		Name: "podtriage_restarts_silenced", Labels: []string{"namespace", "workload_kind", "workload"},
		Help: "Present for a workload that has restart counters and whose annotation silences the restart-rate alert.",
		collect: func(s *engine.Snapshot, emit emit) {
			for _, workload := range s.SilencedRestarts {
				emit(1, workload.Namespace, workload.Kind, workload.Name)
			}
		},
	},
}
