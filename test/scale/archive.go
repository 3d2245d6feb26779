package main

import (
	"archive/tar"
	"archive/zip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"
)

// addFile puts one file into an archive.
type addFile func(name string, content []byte)

// timeArchive times `explain -f` on what three support tools would collect of a tenth of the pods, with their logs.
func timeArchive(c *cluster, folder string) {
	for _, each := range []struct {
		name   string
		layout func(namespace string, pods []*core.Pod, add addFile)
		pack   func(target string, fill func(addFile))
	}{
		{"must-gather.tar.gz", mustGather, packTar},
		{"troubleshoot.zip", troubleshoot, packZip},
		{"cluster-info", clusterInfo, packFolder},
	} {
		target, files, size := filepath.Join(folder, each.name), 0, 0
		each.pack(target, func(add addFile) {
			for namespace, pods := range c.archivedPods() {
				each.layout(namespace, pods, func(name string, content []byte) {
					files, size = files+1, size+len(content)
					add(name, content)
				})
			}
		})
		took, peak := runCommand(1, "bin/podtriage", "explain", "-f", target)
		report("explain -f, "+each.name, "%s, peak %d MiB, for %d MB in %d files", took, peak, size/1e6, files)
	}
}

// archivedPods returns the pods by namespace.
func (c *cluster) archivedPods() map[string][]*core.Pod {
	pods := map[string][]*core.Pod{}
	for i := range c.scaled(15_000) {
		namespace, workload, name := names(i)
		pod := c.podOf(workload, i)
		pod.Namespace, pod.Name = namespace, name
		setApart(pod, i)
		if crashesFromTheStart(i) {
			exit := crash(pod).Status.ContainerStatuses[0].LastTerminationState.Terminated
			exit.Reason, exit.ExitCode = "Error", 1
		}
		pods[namespace] = append(pods[namespace], pod)
	}
	return pods
}

// setApart gives a pod the IDs, addresses and times in which real replicas differ. Text that repeats is cheaper to read.
func setApart(pod *core.Pod, number int) {
	id := func(of string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(pod.Name+of))) }
	began := meta.NewTime(pod.CreationTimestamp.Add(-time.Duration(number) * time.Second))
	token, ip := "kube-api-access-"+id("token")[:5], fmt.Sprintf("10.%d.%d.%d", number>>16, number>>8&255, number&255)
	pod.UID, pod.ResourceVersion, pod.CreationTimestamp = types.UID(id("uid")[:36]), fmt.Sprint(1000+number), began
	pod.Spec.Volumes[0].Name = token
	pod.Status.StartTime, pod.Status.PodIP, pod.Status.PodIPs = &began, ip, []core.PodIP{{IP: ip}}
	for i := range pod.ManagedFields {
		pod.ManagedFields[i].Time = &began
	}
	for i := range pod.Status.Conditions {
		pod.Status.Conditions[i].LastTransitionTime = began
	}
	for i := range pod.Spec.Containers {
		status := &pod.Status.ContainerStatuses[i]
		pod.Spec.Containers[i].VolumeMounts[0].Name, status.VolumeMounts[0].Name = token, token
		status.ContainerID, status.State.Running.StartedAt = "containerd://"+id(status.Name), began
	}
}

// logOf returns 200 lines, which end with the error if the container has crashed.
func logOf(pod *core.Pod, container core.ContainerStatus) (log []byte) {
	for i := range 200 {
		log = fmt.Appendf(log, "2027-01-02T03:%02d:%02d.000000000Z INFO order %d of %s accepted\n", i/60, i%60, i*7919, pod.UID[:8])
	}
	if container.RestartCount > 0 {
		log = append(log, "2027-01-02T03:04:00.000000000Z FATAL open /data/orders.db: permission denied\n"...)
	}
	return log
}

func podList(pods []*core.Pod) any {
	return map[string]any{"apiVersion": "v1", "kind": "PodList", "items": pods}
}

// mustGather holds each pod twice: in its namespace's list, and beside its logs.
func mustGather(namespace string, pods []*core.Pod, add addFile) {
	root, list := path.Join("must-gather/namespaces", namespace), "apiVersion: v1\nitems:\n"
	for _, pod := range pods {
		for _, container := range pod.Status.ContainerStatuses {
			logs := path.Join(root, "pods", pod.Name, container.Name, container.Name, "logs")
			add(logs+"/current.log", logOf(pod, container))
			add(logs+"/previous.log", nil)
		}
		text := must(yaml.Marshal(pod))
		add(path.Join(root, "pods", pod.Name, pod.Name+".yaml"), text)
		list += "- " + strings.ReplaceAll(strings.TrimSpace(string(text)), "\n", "\n  ") + "\n"
	}
	add(root+"/core/pods.yaml", []byte(list+"kind: PodList\n"))
}

func troubleshoot(namespace string, pods []*core.Pod, add addFile) {
	const root = "support-bundle/cluster-resources/pods"
	add(path.Join(root, namespace+".json"), must(json.MarshalIndent(podList(pods), "", "  ")))
	for _, pod := range pods {
		for _, container := range pod.Status.ContainerStatuses {
			add(path.Join(root, "logs", namespace, pod.Name, container.Name+".log"), logOf(pod, container))
		}
	}
}

func clusterInfo(namespace string, pods []*core.Pod, add addFile) {
	add(namespace+"/pods.json", must(json.MarshalIndent(podList(pods), "", "    ")))
	for _, pod := range pods {
		var blocks []byte
		for _, container := range pod.Status.ContainerStatuses {
			title := fmt.Sprintf("logs for container %s of pod %s/%s ====\n", container.Name, namespace, pod.Name)
			blocks = fmt.Appendf(blocks, "==== START %s%s==== END %[1]s", title, logOf(pod, container))
		}
		add(path.Join(namespace, pod.Name, "logs.txt"), blocks)
	}
}

func packTar(target string, fill func(addFile)) {
	file := must(os.Create(target))
	compressed := gzip.NewWriter(file)
	archive := tar.NewWriter(compressed)
	fill(func(name string, content []byte) {
		check(archive.WriteHeader(&tar.Header{Name: name, Mode: 0o600, Size: int64(len(content))}))
		must(archive.Write(content))
	})
	check(archive.Close())
	check(compressed.Close())
	check(file.Close())
}

func packZip(target string, fill func(addFile)) {
	file := must(os.Create(target))
	archive := zip.NewWriter(file)
	fill(func(name string, content []byte) { must(must(archive.Create(name)).Write(content)) })
	check(archive.Close())
	check(file.Close())
}

func packFolder(target string, fill func(addFile)) {
	fill(func(name string, content []byte) {
		name = filepath.Join(target, name)
		check(os.MkdirAll(filepath.Dir(name), 0o700))
		check(os.WriteFile(name, content, 0o600))
	})
}
