package classify_test

import (
	"time"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/internal/fixture"
)

func probeScenes() []scene {
	const (
		get       = "{httpGet: {path: /live, port: 8080}}"
		declared  = "ports: [{containerPort: 8080}], "
		elsewhere = "ports: [{containerPort: 80}], "
		refused   = `Get "http://192.0.2.9:8080/live": dial tcp 192.0.2.9:8080: connect: connection refused`
	)
	killed := func(container, output string, code int32, lasted time.Duration) *fixture.Workload {
		return web().Container(container).Crashing(code, "Error", lasted).
			Event("Unhealthy", "Liveness probe failed: "+output, 6*minute).Event("Killing", "Container app failed liveness probe, will be restarted", 6*minute)
	}
	unready := func(container, output string, since time.Duration) *fixture.Workload {
		return web().Container(container).Running(since, false).Event("Unhealthy", "Readiness probe failed: "+output, 2*second)
	}
	// sibling has been Ready for long, after a start of 95 seconds.
	sibling := func(container string) func(*fixture.Workload) {
		return func(w *fixture.Workload) {
			other := web().Container(container).Pod
			other.Name, other.Status.Conditions[0].LastTransitionTime = "web-5d8f7-b", fixture.Ago(10*minute-95*second)
			w.With(other)
		}
	}
	both := declared + "livenessProbe: " + get + ", readinessProbe: " + get
	return []scene{
		expect("with the measured start-up", killed(both, refused, 143, 31*second).Edit(sibling(both)), cause.ProbeTooEarly, "budget is 30s", "taken 95s", `"startupProbe":{"httpGet":{"path":"/live","port":8080}`, "warning"),
		expect("a startup probe", web().Container("startupProbe: "+get).Crashing(137, "Error", 60*second).Event("Unhealthy", "Startup probe failed: "+refused, 50*second),
			cause.ProbeTooEarly, `"startupProbe":{"failureThreshold":30}`),
		expect("a probe with a token is not copied", killed(declared+`livenessProbe: {httpGet: {path: "/live?token=hunter2", port: 8080}}`, refused, 0, 30*second), cause.ProbeTooEarly, "tcpSocket", "!hunter2"),
		expect("its events have expired", web().Container("livenessProbe: "+get).Crashing(143, "Error", 30*second), cause.ProbeTooEarly),
		expect("undeclared", killed(elsewhere+"livenessProbe: "+get, refused, 137, 60*second), cause.ProbeWrongPort, "8080", `"port":80}`),
		expect("an undeclared port that answered for a while", killed(elsewhere+"livenessProbe: "+get, refused, 137, 5*minute), cause.LivenessFailing),
		expect("an undeclared port that works on a replica", unready(elsewhere+"readinessProbe: "+get, refused, 50*second).Edit(sibling(elsewhere+"readinessProbe: "+get)), healthy),
		expect("an unknown name, on a Ready pod", web().Container("livenessProbe: {httpGet: {port: admin}}").Event("Unhealthy", `Liveness probe errored: strconv.Atoi: parsing "admin": invalid syntax`, minute),
			cause.ProbeWrongPort, "admin", "warning"),
		expect("outweighs the refusals of each restart", killed("livenessProbe: "+get+", readinessProbe: {httpGet: {path: /ready, port: 8080}}", "HTTP probe failed with statuscode: 404", 0, 30*second).
			Event("Unhealthy", "Liveness probe failed: "+refused, minute), cause.ProbeWrongPath, "/live", `"path":"/ready"`),
		expect("plain HTTP to a TLS port", unready("readinessProbe: {httpGet: {port: 8443}}", "HTTP probe failed with statuscode: 400", 5*minute), cause.ProbeWrongScheme, `"scheme":"HTTPS"`),
		expect("a redirect", unready("readinessProbe: "+get, `Get "https://192.0.2.9/live": dial tcp 192.0.2.9:443: connect: connection refused`, 5*minute), cause.ProbeWrongScheme, "redirected"),
		expect("exec", killed("livenessProbe: {exec: {command: [check]}}", `command timed out: "check" timed out after 1s`, 137, 5*minute), cause.ProbeTimeout, `"timeoutSeconds":10`),
		expect("through a shell", unready("readinessProbe: {exec: {command: [sh, -c, x]}}", "sh: 1: curl: not found", minute), cause.ProbeCommandMissing, "runs curl"),
		expect("a shell's output stays private", unready("readinessProbe: {exec: {command: [sh, -c, x]}}", "sh: hunter2: not found", minute), cause.ProbeCommandMissing, "!hunter2"),
		expect("it traps SIGTERM and exits 1", web().Container("livenessProbe: "+get).Crashing(1, "Error", 3*minute).
			Event("Unhealthy", "Liveness probe failed: HTTP probe failed with statuscode: 500", 22*second).Event("Killing", "Container app failed liveness probe, will be restarted", 22*second), cause.LivenessFailing, "HTTP 500"),
		expect("it exits by itself while probes fail", web().Container("livenessProbe: "+get).Crashing(1, "Error", 25*second).Event("Unhealthy", "Liveness probe failed: "+refused, 25*second), cause.AppError),
		expect("failures that carry over from earlier runs", web().Container("livenessProbe: "+get).Crashing(1, "Error", 7*second).
			Event("Unhealthy", "Liveness probe failed: "+refused, 21*second).Event("Killing", "Container app failed liveness probe, will be restarted", 21*second), cause.AppError),
		expect("too short a run for an old kill to explain", killed("livenessProbe: "+get, refused, 0, second), cause.ExitsImmediately),
		expect("a script's 404 is the app's business", unready("readinessProbe: {exec: {command: [check]}}", "statuscode: 404", 5*minute), cause.ReadinessFailing, "wait=5m"),
		expect("it was ready before", unready("readinessProbe: "+get, "HTTP probe failed with statuscode: 503", 10*minute).Edit(func(w *fixture.Workload) {
			w.Pod.Status.Conditions[0].LastTransitionTime = fixture.Ago(5 * second)
		}), cause.ReadinessFailing, "HTTP 503", "wait=2m"),
		expect("a closed gate", web().Spec("readinessGates: [{conditionType: example.com/in-pool}]").Edit(func(w *fixture.Workload) { w.Pod.Status.Conditions[0].Status = "False" }), cause.ReadinessFailing, "example.com/in-pool"),
		expect("warming up", unready("readinessProbe: "+get, refused, 20*second), healthy),
		expect("within a long startup budget", web().Container("startupProbe: {httpGet: {port: 80}, failureThreshold: 120}").Running(10*minute, false).Event("Unhealthy", "Startup probe failed: "+refused, second), healthy),
		expect("a blip on a Ready pod", web().Container("livenessProbe: "+get).Event("Unhealthy", "Liveness probe failed: context deadline exceeded", minute), healthy),
	}
}
