package classify_test

import (
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/internal/fixture"
)

func jobScenes() []scene {
	ended := func(condition, reason string) string {
		return `status: {conditions: [{type: ` + condition + `, status: "True", reason: "` + reason + `", lastTransitionTime: "2027-01-01T11:59:00Z"}]}`
	}
	failed, complete := ended("Failed", "BackoffLimitExceeded"), ended("Complete", "")
	pod := func(job string) *fixture.Workload { return web().OwnedBy("batch/v1", "Job", job) }
	cronJob := object("CronJob/report", "spec: {jobTemplate: {spec: {template: {spec: {containers: [{name: app}]}}}}}")
	run := func(name, fields string) meta.Object {
		return fixture.OwnedBy(object("Job/"+name, fields), "batch/v1", "CronJob", "report")
	}
	oom := func() *fixture.Workload {
		return pod("report-1").Container("resources: {limits: {memory: 1Gi}}").Exited(137, "OOMKilled")
	}
	generated := func(w *fixture.Workload) { w.Pod.GenerateName = "ci-step-" }
	return []scene{
		expect("a Job that has given up warns", pod("migrate").Exited(2, "Error").With(object("Job/migrate", failed)), cause.AppError, "warning shop/Job/migrate", "wait=1s"),
		expect("a Job that is retrying does not alert", pod("migrate").Exited(2, "Error").With(object("Job/migrate", "")), cause.AppError, "info"),
		expect("a Job that succeeded on retry", pod("migrate").Exited(2, "Error").With(object("Job/migrate", complete)), healthy),
		expect("a suspended Job", web().With(object("Job/later", "spec: {suspend: true}")), healthy),
		expect("a Job", web().With(object("Job/slow", "spec: {activeDeadlineSeconds: 600}, "+ended("Failed", "DeadlineExceeded"))), cause.DeadlineExceeded, "600"),
		expect("a CronJob's latest run", oom().With(cronJob, run("report-1", failed)), cause.OOMKilled, "warning shop/CronJob/report", `patch cronjob/report -p '{"spec":{"jobTemplate"`),
		expect("a CronJob that has succeeded since", oom().With(cronJob, run("report-1", failed), run("report-2", complete)), healthy),
		expect("a CronJob's stuck run", pod("report-2").Waiting("ErrImagePull", "manifest unknown").With(cronJob, run("report-1", complete), run("report-2", "")), cause.ImageNotFound, "warning shop/CronJob/report"),
		expect("a CronJob whose Jobs are cleaned up", web().With(cronJob, fixture.Event("CronJob", cronJob, "SawCompletedJob", "Saw completed job: report-1, condition: Failed", minute)), cause.AppError, "pods are gone"),
		expect("a CI step is shown but does not alert", web().OwnedBy("", "", "").Exited(1, "Error").Edit(generated), cause.AppError, "info shop/Pod/ci-step "),
		expect("Jobs fold by generateName", pod("sync-x7k2p").Exited(1, "Error").With(object("Job/sync-x7k2p", "metadata: {generateName: sync-}, "+failed)), cause.AppError, "shop/Job/sync "),
	}
}
