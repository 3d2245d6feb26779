package live

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"

	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	"github.com/podtriage/podtriage/cluster"
)

// listThreeAtOnce lists ten pages of one pod each. The server sends no page's last byte until it has been asked for the next,
// which a client that reads one at a time would never do. It cuts the broken page short.
func listThreeAtOnce(t *testing.T, broken int) (pods int64, err error) {
	const pages = 10
	var asked [pages]chan struct{}
	for i := range asked {
		asked[i] = make(chan struct{})
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		number, _ := strconv.Atoi(r.FormValue("continue")) // Zero for the first.
		close(asked[number])
		list := core.PodList{Items: []core.Pod{{ObjectMeta: meta.ObjectMeta{Name: strconv.Itoa(number)}}}}
		if number+1 < pages {
			list.Continue = strconv.Itoa(number + 1)
		}
		page := wireForm(&list)
		const heldBack = 10
		must(w.Write(page[:len(page)-heldBack]))
		if number+1 < pages && http.NewResponseController(w).Flush() == nil {
			select {
			case <-asked[number+1]:
			case <-r.Context().Done():
			}
		}
		if number != broken {
			_, _ = w.Write(page[len(page)-heldBack:]) // The client may have given up.
		}
	}))
	defer server.Close()
	q := queryFor(cluster.KindPod, "")
	q.pagesAtOnce = 3
	var count atomic.Int64
	err = must(NewClient(&rest.Config{Host: server.URL}, &cluster.Compactor{})).list(t.Context(), q, nil, func(cluster.Record) { count.Add(1) })
	return count.Load(), err
}

func TestPagesAreReadSideBySide(t *testing.T) {
	if pods, err := listThreeAtOnce(t, -1); pods != 10 || err != nil {
		t.Errorf("got %d pods, and %v", pods, err)
	}
	if pods, err := listThreeAtOnce(t, 4); err == nil {
		t.Errorf("a list with a broken page gives %d pods, and no error", pods)
	}
}

func TestPodsAheadFollowsThePages(t *testing.T) {
	const pages = 3
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		number, _ := strconv.Atoi(r.FormValue("continue"))
		list := core.PodList{Items: make([]core.Pod, 1)}
		if ahead := pages - number - 1; ahead > 0 {
			list.Continue, list.RemainingItemCount = strconv.Itoa(number+1), new(int64(ahead))
		}
		must(w.Write(wireForm(&list)))
	}))
	defer server.Close()
	client := must(NewClient(&rest.Config{Host: server.URL}, &cluster.Compactor{}))
	var seen []int64
	err := client.list(t.Context(), queryFor(cluster.KindPod, ""), nil, func(cluster.Record) { seen = append(seen, client.PodsAhead()) })
	if err != nil || !slices.Equal(seen, []int64{2, 1, 0}) {
		t.Errorf("got %v, and %v", seen, err)
	}
}

func wireForm(list *core.PodList) []byte {
	return append(bytes.Clone(protobufMagic), must((&runtime.Unknown{Raw: must(list.Marshal())}).Marshal())...)
}
