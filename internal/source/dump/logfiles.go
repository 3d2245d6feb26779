package dump

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/podtriage/podtriage/cluster"
)

// logBlocksFile holds the logs of one pod, in a folder from `kubectl cluster-info dump`.
const logBlocksFile = "logs.txt"

func isLogFile(name string) bool {
	return path.Base(name) == logBlocksFile || strings.HasSuffix(name, ".log") || strings.HasSuffix(name, ".log.1")
}

// logLayouts say whose log a file is. The first that leads to a pod wins.
var logLayouts = []pathMatcher{
	// must-gather
	pathPattern(`<namespace>/pods/<pod>/<container>/(.+/)?(current|(?P<previous>previous))(\.insecure)?\.log`),
	// HyperShift, which joins the container's name to the pod's
	pathPattern(`<namespace>/core/pods/logs/<pod>(?P<previous>-previous)?\.log`),
	// Insights
	pathPattern(`config/pod/<namespace>/logs/<pod>/<container>_(current|(?P<previous>previous))\.log`),
	pathPattern(`<namespace>/pods/<pod>/containers/<container>/logs(?P<previous>-previous)?/last-\d+-lines\.log`),
	// troubleshoot.sh, and many scripts
	pathPattern(`(<namespace>/)?<pod>/<container>((?P<previous>-previous\.log|\.log\.1)|\.log)`),
	pathPattern(`(<namespace>/)?<pod>(?P<previous>-previous)?\.log`),
}

// In an Insights archive, filteredLog holds only the lines that match some pattern, and so not a program's last words.
var filteredLog = pathPattern(`namespaces/<namespace>/pods/<pod>/<container>/(current|previous)\.log`)

// logAt works out from its path whose log a file is. It fails if the pod has not been read.
func (r *Reader) logAt(path string) (cluster.DumpedLog, bool) {
	for _, layout := range logLayouts {
		parts := layout.partsOf(path)
		if parts == nil {
			continue
		}
		log := cluster.DumpedLog{
			Namespace: parts["namespace"], Pod: parts["pod"], Container: parts["container"], Previous: parts["previous"] != "",
		}
		// Older troubleshoot.sh bundles have a collector's name in place of the namespace.
		byCollector := r.coverage.tools[troubleshoot] && !strings.Contains(path, "/cluster-resources/")
		if known := r.copies.namespacesOf[log.Pod]; len(known) == 1 && byCollector {
			log.Namespace = known[0]
		}
		if completed, found := r.State.CompleteLogName(log); found {
			return completed, true
		}
	}
	return cluster.DumpedLog{}, false
}

// isNeedless reports whether a log file is known by its path to be about containers that are well.
func (r *Reader) isNeedless(name string) bool {
	if path.Base(name) != logBlocksFile {
		log, found := r.logAt(name)
		return found && !r.State.NeedsLog(log)
	}
	folder := path.Dir(name)
	pod := r.State.Pod(path.Base(path.Dir(folder)), path.Base(folder))
	return pod != nil && !slices.ContainsFunc(pod.Spec.Containers, func(c cluster.ContainerInfo) bool {
		return r.State.NeedsLog(cluster.DumpedLog{Namespace: pod.Namespace(), Pod: pod.Name, Container: c.Name})
	})
}

// Limits on the logs that wait for their pods, which in a tar archive may come later.
const (
	heldLogsBatch = 32 << 20
	maxHeldLogs   = 512 << 20
)

// heldLogs are the ends of logs that have not been put into the state yet.
type heldLogs struct {
	logs []heldLog
	// size is of them all, and unclaimed of those that had no pod when they were last gone through.
	size, unclaimed int
}

func (h *heldLogs) add(log heldLog) {
	h.logs = append(h.logs, log)
	h.size += len(log.path) + len(log.tail)
}

type heldLog struct {
	// path says whose log it is, unless the log has named its container itself.
	path string
	containerLog
}

func (r *Reader) holdLogFile(f file) error {
	if path.Base(f.path) == logBlocksFile {
		return f.read(func(content io.Reader) error {
			for log := range logBlocks(bufio.NewReader(content)) {
				r.hold(f, heldLog{containerLog: *log})
			}
			return nil
		})
	}
	return f.read(func(content io.Reader) error {
		tail, err := r.tailOf(content)
		if err == nil {
			r.hold(f, heldLog{f.path, containerLog{tail: tail}})
		}
		return err
	})
}

func (r *Reader) hold(f file, log heldLog) {
	if len(log.tail) == 0 {
		return
	}
	if r.logs.size > maxHeldLogs {
		r.backlog.catchUp()
		if _, hasPod := r.nameOf(log); !hasPod {
			r.leftOut.logs.add(f.name)
			return
		}
	}
	r.logs.add(log)
	if r.logs.size > r.logs.unclaimed+heldLogsBatch {
		r.putHeldLogs()
	}
}

func (r *Reader) nameOf(log heldLog) (name cluster.DumpedLog, hasPod bool) {
	if log.path != "" {
		return r.logAt(log.path)
	}
	return log.DumpedLog, r.State.Pod(log.Namespace, log.Pod) != nil
}

// putHeldLogs puts those whose pods have been read, and keeps the rest.
func (r *Reader) putHeldLogs() {
	r.backlog.catchUp()
	var claimed []heldLog
	var rest heldLogs
	for _, log := range r.logs.logs {
		name, hasPod := r.nameOf(log)
		switch {
		case r.coverage.tools[insights] && filteredLog.matches(log.path):
		case !hasPod:
			rest.add(log)
		case r.State.NeedsLog(name):
			log.DumpedLog = name
			claimed = append(claimed, log)
		}
	}
	rest.unclaimed = rest.size
	r.logs = rest
	slices.SortStableFunc(claimed, previousLast)
	for _, log := range claimed {
		if r.State.NeedsLog(log.DumpedLog) {
			r.putLog(&containerLog{DumpedLog: log.DumpedLog, tail: withoutTimestamps(log.tail)})
		}
	}
}

// previousLast lets a container's previous log replace its current one. If it has restarted since its pod was read,
// the current one is of a run that has not ended.
func previousLast(a, b heldLog) int {
	rank := map[bool]int{false: 0, true: 1}
	return cmp.Or(
		strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Pod, b.Pod),
		rank[a.Previous]-rank[b.Previous], strings.Compare(a.path, b.path),
	)
}

// tailOf returns the last whole lines of a log, as many as an output holds.
func (r *Reader) tailOf(content io.Reader) ([]byte, error) {
	if seeker, canSeek := content.(io.Seeker); canSeek {
		_, _ = seeker.Seek(-cluster.MaxOutput-1, io.SeekEnd) // A file that is shorter is read from its start.
	}
	tail := &r.tail
	tail.Reset()
	for {
		n, err := tail.ReadFrom(io.LimitReader(content, 4*cluster.MaxOutput))
		if err != nil {
			return nil, err
		}
		tail.Next(max(tail.Len()-cluster.MaxOutput-1, 0))
		if n == 0 {
			break
		}
	}
	lines := tail.Bytes()
	// Half a credential cannot be recognised and masked.
	if len(lines) > cluster.MaxOutput {
		_, lines, _ = bytes.Cut(lines, []byte("\n"))
	}
	return bytes.Clone(lines), nil
}

// kubeletTimestamp is what `kubectl logs --timestamps` puts before each line. Old kubelets drop its trailing zeros.
var kubeletTimestamp = regexp.MustCompile(`(?m)^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{7,9}(Z|[+-]\d\d:\d\d) `)

func withoutTimestamps(log []byte) []byte { return kubeletTimestamp.ReplaceAll(log, nil) }
