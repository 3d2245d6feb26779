// Package cluster holds a compact copy of a Kubernetes cluster: only what diagnosis reads, with
// replicas sharing one description and events folded into bounded evidence.
package cluster

import (
	"hash/fnv"
	"math"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// The kinds that the state holds.
const (
	KindPod                   = "Pod"
	KindNode                  = "Node"
	KindEvent                 = "Event"
	KindNamespace             = "Namespace"
	KindClaim                 = "PersistentVolumeClaim"
	KindVolume                = "PersistentVolume"
	KindClass                 = "StorageClass"
	KindQuota                 = "ResourceQuota"
	KindLimitRange            = "LimitRange"
	KindDeployment            = "Deployment"
	KindReplicaSet            = "ReplicaSet"
	KindReplicationController = "ReplicationController"
	KindStatefulSet           = "StatefulSet"
	KindDaemonSet             = "DaemonSet"
	KindRevision              = "ControllerRevision"
	KindJob                   = "Job"
	KindCronJob               = "CronJob"
	KindService               = "Service"
	KindNetworkPolicy         = "NetworkPolicy"
	KindAutoscaler            = "HorizontalPodAutoscaler"
	KindBudget                = "PodDisruptionBudget"
	KindNodeMetrics           = "NodeMetrics"
	// KindPool is no API kind: it names the nodes that share a pool label.
	KindPool = "NodePool"
)

// Ref names an object. Namespace is empty for one that has none.
type Ref struct{ Namespace, Kind, Name string }

func (r Ref) String() string {
	if r.Namespace == "" {
		return r.Kind + "/" + r.Name
	}
	return r.Namespace + "/" + r.Kind + "/" + r.Name
}

// Compare orders refs by namespace, kind and name.
func (r Ref) Compare(other Ref) int {
	switch {
	case r.Namespace != other.Namespace:
		return strings.Compare(r.Namespace, other.Namespace)
	case r.Kind != other.Kind:
		return strings.Compare(r.Kind, other.Kind)
	}
	return strings.Compare(r.Name, other.Name)
}

// Time is a moment in Unix seconds, the API's own precision. Zero means never or unknown.
// It has no sign, so use Add and Sub for arithmetic.
type Time uint32

// At converts a time.Time. Runtimes write the epoch for a container that never started; that too is zero.
func At(t time.Time) Time { return fromUnix(t.Unix()) }

func fromUnix(seconds int64) Time { return Time(min(max(seconds, 0), math.MaxUint32)) }

func atPointer(t *meta.Time) Time {
	if t == nil {
		return 0
	}
	return At(t.Time)
}

// Add returns the moment d later.
func (t Time) Add(d time.Duration) Time { return fromUnix(int64(t) + int64(d/time.Second)) }

// Sub returns the time from earlier to t.
func (t Time) Sub(earlier Time) time.Duration {
	return time.Duration(int64(t)-int64(earlier)) * time.Second
}

// Std converts to a time.Time in UTC.
func (t Time) Std() time.Time { return time.Unix(int64(t), 0).UTC() }

// Earliest returns the first of the moments that are known, or zero.
func Earliest(times ...Time) Time {
	var first Time
	for _, t := range times {
		if t != 0 && (first == 0 || t < first) {
			first = t
		}
	}
	return first
}

// UID is a hash of an object's UID. Zero means that it has none, as in a manifest.
// It is short: it tells apart the objects that have had one name, and not all those of a cluster.
type UID uint32

func hashUID(uid types.UID) UID {
	if uid == "" {
		return 0
	}
	return max(UID(digest(string(uid))), 1)
}

func digest(parts ...string) uint64 {
	hash := fnv.New64a()
	for _, part := range parts {
		_, _ = hash.Write([]byte(part))
		_, _ = hash.Write([]byte{0})
	}
	return hash.Sum64()
}

// Limits on text from the cluster, in bytes.
const (
	maxName    = 253
	maxMessage = 1536
)

// Printable makes text safe for a label, page or terminal: valid UTF-8, on one line, with no control
// characters, and at most limit bytes. A long text loses its middle, since errors end with their cause.
func Printable(text string, limit int) string {
	if !isPlainASCII(text) {
		text = strings.Map(printableRune, text)
	}
	if len(text) <= limit {
		return text
	}
	const gap = " … "
	half := (limit - len(gap)) / 2
	return strings.ToValidUTF8(text[:half]+gap+text[len(text)-half:], "")
}

// isPlainASCII is much cheaper than looking at runes, and nearly always true.
func isPlainASCII(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

func printableRune(r rune) rune {
	switch {
	case unicode.IsSpace(r):
		return ' '
	case !unicode.IsPrint(r):
		return utf8.RuneError
	}
	return r
}

func name(text string) string         { return Printable(text, maxName) }
func cleanMessage(text string) string { return Printable(strings.TrimSpace(text), maxMessage) }
