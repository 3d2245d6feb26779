package dump

import (
	"io"
	"strings"
	"time"

	meta "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podtriage/podtriage/cluster"
)

// dates are the signs of when a dump was taken.
type dates struct {
	// newest is the latest past moment that any object mentions.
	newest cluster.Time
	// began is when a must-gather says that it began, and written when a support archive's last file of objects was written.
	began, written cluster.Time
}

// Clock tells when the dumps were taken. That is only a lower bound, unless a support archive dates itself.
func (r *Reader) Clock() cluster.Clock {
	// A kubelet reports every five minutes. A file that is much younger than all that it holds has been copied since.
	const plausible = 10 * time.Minute
	d := r.dates
	switch {
	case d.began != 0 && r.coverage.tools[mustGather]:
		return cluster.Clock{Now: max(d.newest, d.began)}
	case d.written >= d.newest && d.written != 0 && d.written.Sub(d.newest) <= plausible:
		return cluster.Clock{Now: d.written}
	}
	return cluster.Clock{Now: d.newest, LowerBound: true}
}

// timestampFile has a line for the start of a must-gather and one for its end, as Go prints a time.
const timestampFile = "timestamp"

func (d *dates) readTimestamps(content io.Reader) error {
	text, err := io.ReadAll(io.LimitReader(content, 256))
	if err != nil {
		return err
	}
	words := strings.Fields(string(text))
	began, err := time.Parse("2006-01-02 15:04:05 -0700", strings.Join(words[:min(len(words), 3)], " "))
	if err != nil {
		return errNoKind
	}
	d.began = max(d.began, cluster.At(began))
	return nil
}

// deletedAt is when an object was asked to go, or zero. Its deletionTimestamp is the end of the grace period, which may
// not have come yet.
func deletedAt(object meta.Object) cluster.Time {
	deadline, grace := object.GetDeletionTimestamp(), object.GetDeletionGracePeriodSeconds()
	if deadline == nil || grace == nil || *grace < 0 {
		return 0
	}
	return cluster.At(time.Unix(deadline.Unix()-*grace, 0))
}
