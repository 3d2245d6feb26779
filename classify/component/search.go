package component

import (
	"index/suffixarray"
	"slices"

	"github.com/podtriage/podtriage/cluster"
)

// nameIndex finds the workloads whose namespace or name holds a text. Each pod can name a scheduler of its own,
// which is too many for a pass over all workloads each.
type nameIndex struct {
	workloads []*cluster.Owner
	// starts is where the line of each workload begins in the text.
	starts []int
	text   *suffixarray.Index
}

type nameIndexKey struct{}

func indexNames(v *cluster.View) *nameIndex {
	index := &nameIndex{workloads: slices.Collect(v.Workloads())}
	var text []byte
	for _, workload := range index.workloads {
		index.starts = append(index.starts, len(text))
		text = append(text, workload.Namespace+"/"+workload.Name+"\n"...)
	}
	index.text = suffixarray.New(text)
	return index
}

// holding returns the workloads in no order, and one twice if it holds the part twice.
func (index *nameIndex) holding(part string) (workloads []*cluster.Owner) {
	for _, offset := range index.text.Lookup([]byte(part), -1) {
		next, _ := slices.BinarySearch(index.starts, offset+1)
		workloads = append(workloads, index.workloads[next-1])
	}
	return workloads
}
