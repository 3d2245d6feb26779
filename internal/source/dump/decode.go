package dump

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	core "k8s.io/api/core/v1"

	"github.com/podtriage/podtriage/cluster"
)

// pieceSize is how many bytes of items are decoded as one job.
const pieceSize = 1 << 20

// piece is a run of objects in JSON or YAML, the end of a list, or a log.
type piece struct {
	objects []jsontext.Value
	yaml    *yamlText
	// list is what is known so far of the list that the objects are items of, or nil.
	list      *typeMeta
	endOfList *typeMeta
	log       *containerLog
}

func (p piece) size() (size int) {
	for _, object := range p.objects {
		size += len(object)
	}
	if p.yaml != nil {
		size += p.yaml.Len()
	}
	if p.log != nil {
		size += len(p.log.tail)
	}
	return size
}

type emitter func(piece) error

// fileDecoder turns the pieces of one file into records.
type fileDecoder struct {
	*Reader
	file  file
	place place
	// kinds are those of which the file has an object or a list.
	kinds map[string]bool
	// lostObjects means that some were malformed, and have been left out.
	lostObjects bool
	// unnamed are the items that wait for the end of their list, and unnamedSize is their size.
	unnamed     []jsontext.Value
	unnamedSize int
	// err is the first fault of the whole file. Nothing after it is put into the state.
	err error
}

type decoded struct {
	records   []versioned
	referents []*cluster.Referent
	kinds     []string
	// unnamed are items that do not say their kind, of a list that has not said it yet.
	unnamed             []jsontext.Value
	manifests           []string
	needsScrubbedLabels bool
	endOfList           *typeMeta
	log                 *containerLog
	// malformed is about one object, and err about the whole file.
	malformed, err error
}

type versioned struct {
	cluster.Record
	isEvent bool
	version uint64
}

// emit has a piece decoded and put into the state. Its error is about an earlier piece.
func (f *fileDecoder) emit(p piece) error {
	var d decoded
	f.backlog.add(p.size(), func() { d = f.decode(p) }, func() {
		if f.err == nil {
			f.err = f.take(d)
		}
	})
	return f.err
}

func (f *fileDecoder) take(d decoded) error {
	for _, item := range d.unnamed {
		f.unnamed, f.unnamedSize = append(f.unnamed, item), f.unnamedSize+len(item)
	}
	if f.unnamedSize > maxUnnamed {
		return fmt.Errorf("over %d MiB of items come before their list says what kind they are", maxUnnamed>>20)
	}
	if d.endOfList != nil {
		list := typeMeta{d.endOfList.APIVersion, cmp.Or(d.endOfList.Kind, anyList.Kind)}
		d, f.unnamed, f.unnamedSize = f.decode(piece{objects: f.unnamed, list: &list}), nil, 0
		d.addKind(list.item())
	}
	return f.put(d)
}

func (f *fileDecoder) put(d decoded) error {
	switch {
	case d.err != nil:
		return d.err
	case d.malformed != nil && !f.file.inside:
		return d.malformed
	case d.malformed != nil && !f.lostObjects:
		f.lostObjects = true
		f.leftOut.damaged.add(f.file.name + ": " + d.malformed.Error())
	}
	for _, kind := range d.kinds {
		f.kinds[kind] = true
	}
	f.leftOut.nodes = f.leftOut.nodes || d.needsScrubbedLabels
	for _, name := range d.manifests {
		f.leftOut.manifests.add(name)
	}
	for _, record := range d.records {
		f.dates.newest = max(f.dates.newest, record.Newest)
		if record.isEvent || !f.file.inside || f.copies.admit(record.Ref, record.version) {
			f.State.Put(record.Record)
		}
	}
	for _, referent := range d.referents {
		f.Referents.add(referent)
	}
	if d.log != nil {
		f.putLog(d.log)
	}
	f.objects += len(d.records)
	if f.Progress != nil {
		f.Progress(f.objects)
	}
	return nil
}

func (f *fileDecoder) decode(p piece) (d decoded) {
	d.endOfList, d.log = p.endOfList, p.log
	if p.yaml != nil {
		p.objects, d.err = p.yaml.objects()
	}
	for i := 0; i < len(p.objects) && d.err == nil; i++ {
		object := p.objects[i]
		t := typeOf(object)
		listIsUnnamed := p.list != nil && p.list.Kind == ""
		switch {
		case t.isList():
			d.err = f.decodeNested(&d, object, t)
		case t.Kind == "" && listIsUnnamed && object.Kind() == '{':
			d.unnamed = append(d.unnamed, object)
		default:
			d.err = f.decodeItem(&d, object, t, *cmp.Or(p.list, &anyList))
		}
	}
	return d
}

// decodeNested takes a list within a list, as `jq -s` makes, and no deeper.
func (f *fileDecoder) decodeNested(d *decoded, raw jsontext.Value, list typeMeta) error {
	var nested struct {
		Items []jsontext.Value `json:"items"`
	}
	if err := json.Unmarshal(raw, &nested, lenient); err != nil {
		return err
	}
	d.addKind(list.item())
	for _, item := range nested.Items {
		t := typeOf(item)
		if t.isList() {
			return fmt.Errorf("%w: its lists are nested more than two deep", errForeign)
		}
		if err := f.decodeItem(d, item, t, list); err != nil {
			return err
		}
	}
	return nil
}

// decodeItem takes an object's type from itself, or else from its list, its file's place or its shape.
func (f *fileDecoder) decodeItem(d *decoded, raw jsontext.Value, t, list typeMeta) error {
	if t.Kind == "" {
		t = list.item()
	}
	if t.Kind != "" {
		f.decodeObject(d, raw, t)
		return nil
	}
	switch s := shapeOf(raw); {
	case s["metadata"]:
		f.decodeObject(d, raw, guessType(s, f.place.kind))
	case s.has(insightsEventFields):
		event, err := insightsEvent(raw)
		if err != nil {
			return err
		}
		d.records = append(d.records, versioned{Record: f.Compactor.Compact(event), isEvent: true})
	default:
		return errNoKind
	}
	return nil
}

func (f *fileDecoder) decodeObject(d *decoded, raw jsontext.Value, t typeMeta) {
	if !t.isRead() {
		f.decodeReferent(d, raw, t)
		return
	}
	object, err := t.unmarshal(raw)
	pod, isPod := object.(*core.Pod)
	switch {
	case err != nil:
		d.malformed = cmp.Or(d.malformed, fmt.Errorf("%s %q is malformed: %w", t.Kind, object.GetName(), err))
		return
	// The API server gives every pod a phase, and kubectl prints it near the end.
	case isPod && pod.Status.Phase == "" && !pod.CreationTimestamp.IsZero():
		d.malformed = cmp.Or(d.malformed, fmt.Errorf("pod %q has no status, so the file is cut off or is a manifest", pod.Name))
		return
	case isManifest(t.Kind, object, raw), isPod && pod.Status.Phase == "":
		d.manifests = append(d.manifests, t.Kind+" "+object.GetName())
		return
	// troubleshoot.sh runs pods of its own, and keeps them as they were when it stopped waiting.
	case isPod && f.file.inside && pod.Labels["troubleshoot-role"] != "":
		return
	}
	if isPod && f.place.tool == insights && selectsByScrubbedLabel(pod) {
		d.needsScrubbedLabels = true
	}
	record := versioned{Record: f.Compactor.Compact(object), isEvent: t.Kind == cluster.KindEvent}
	record.Newest = max(record.Newest, deletedAt(object))
	record.version, _ = strconv.ParseUint(object.GetResourceVersion(), 10, 64) // Without versions, the later copy wins.
	d.records = append(d.records, record)
	d.addKind(t)
}

func (d *decoded) addKind(t typeMeta) {
	if t.isRead() && !slices.Contains(d.kinds, t.Kind) {
		d.kinds = append(d.kinds, t.Kind)
	}
}
