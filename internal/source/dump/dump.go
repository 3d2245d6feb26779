// Package dump reads what kubectl and support tools write: JSON or YAML with logs, from files, folders, archives or a
// stream. It holds little in memory, and writes nothing to disk.
package dump

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/podtriage/podtriage/cluster"
)

// Command makes a dump that holds everything that podtriage reads.
const Command = "kubectl get pods,events,nodes,deploy,rs,rc,sts,ds,controllerrevisions,jobs,cronjobs,pvc,pv,sc,quota,limits,svc,netpol,hpa,pdb -A -o json > dump.json"

// Limits on input. Both decoders also refuse nesting deeper than 10,000 levels.
const (
	// maxObject is ten times what etcd stores by default.
	maxObject = 16 << 20
	// maxUnnamed bounds the items that wait for a list which gives their kind only at its end.
	maxUnnamed = 256 << 20
)

var (
	errTooLarge = fmt.Errorf("an object is larger than the limit of %d MiB", maxObject>>20)
	errCutOff   = errors.New("it is cut off")
	errForeign  = errors.New("it is not Kubernetes JSON or YAML")
	// errNoKind is errForeign for a file that is whole, so that nothing is lost if a folder's is left out.
	errNoKind = fmt.Errorf("%w", errForeign)
	errEmpty  = errors.New("it is empty")
)

// Reader fills a state from dumps.
type Reader struct {
	State     *cluster.State
	Compactor *cluster.Compactor
	// Progress, if set, is told the number of objects read so far.
	Progress func(objects int)
	// Referents, if set, receives the objects that pods name and that the state does not hold.
	Referents *Referents

	objects  int
	dates    dates
	coverage coverage
	copies   copies
	logs     heldLogs
	leftOut  leftOut
	backlog  *backlog
	// text and tail are used for one file after another, since an archive holds thousands.
	text *bufio.Reader
	tail bytes.Buffer
}

// ReadAll reads files, folders, archives, and "-" for stdin, as one cluster. A later path's object replaces an earlier one's.
func (r *Reader) ReadAll(paths []string, stdin io.Reader) error {
	r.backlog = startBacklog()
	defer r.backlog.stop()
	names := slices.Clone(paths)
	for i, path := range paths {
		r.copies.nextPath()
		var err error
		if path == "-" {
			names[i] = "standard input"
			err = r.readSource(file{name: names[i]}, stdin)
		} else {
			err = r.readPath(path)
		}
		if err != nil {
			return err
		}
		r.backlog.catchUp()
	}
	if err := r.checkNotEmpty(); err != nil {
		return badDump(strings.Join(names, ", "), err)
	}
	r.putHeldLogs()
	if r.leftOut.nodes {
		r.dropScrubbedNodes()
	}
	// Only now, or every pod would count as newly seen.
	for _, scope := range r.coverage.scopes(r.State) {
		r.State.SetSyncStatus(scope, cluster.Synced)
	}
	return nil
}

// checkNotEmpty keeps input with nothing to diagnose from passing for a healthy cluster.
func (r *Reader) checkNotEmpty() error {
	held := r.State.Count()
	for range r.State.Owners() {
		return nil
	}
	switch left := r.leftOut; {
	case held[cluster.KindClaim] > 0 || held[cluster.KindNode] > 0:
		return nil
	case left.damaged.count > 0:
		return errors.New(left.damaged.first)
	case left.manifests.count > 0:
		return fmt.Errorf("it is a manifest, not a dump: %s has no status, so nothing shows how it runs", left.manifests.first)
	case held[cluster.KindQuota] > 0:
		return nil
	}
	return errors.New("it holds no pods, workloads, claims or nodes")
}

func badDump(name string, err error) error {
	return fmt.Errorf("cannot read %s: %w. Make a dump with: %s", name, err, Command)
}

func unreadable(path string, err error) error {
	return fmt.Errorf("cannot read %s: %w. Check the path and its permissions", path, errors.Unwrap(err))
}

func (r *Reader) readPath(path string) error {
	opened, err := os.Open(path)
	if err != nil {
		return unreadable(path, err)
	}
	defer opened.Close()
	info, err := opened.Stat()
	if err != nil {
		return unreadable(path, err)
	}
	// The folders above can tell the layout too.
	absolute, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	if info.IsDir() {
		return r.readFolder(path, absolute)
	}
	return r.readSource(file{name: path, path: filepath.ToSlash(absolute)}, opened)
}

// readSource reads a file or stream that the user has named.
func (r *Reader) readSource(f file, content io.Reader) error {
	err := r.unpack(f, content)
	var advised advisedError
	switch {
	case err == nil:
		return nil
	case errors.As(err, &advised):
		return fmt.Errorf("cannot read %s: %w", f.name, advised)
	}
	return badDump(f.name, err)
}

// advisedError ends with its own next step, which is not to make another dump.
type advisedError string

func (e advisedError) Error() string { return string(e) }

// readText reads the objects of one file, and any logs between them.
func (r *Reader) readText(f file, content io.Reader) error {
	if r.text == nil {
		r.text = bufio.NewReaderSize(nil, 256<<10)
	}
	r.text.Reset(transform.NewReader(content, unicode.BOMOverride(transform.Nop)))
	head, err := r.text.Peek(512)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	split := splitYAML
	if bytes.IndexAny(bytes.TrimSpace(head), "{[") == 0 {
		split = splitJSON
	}
	d := &fileDecoder{Reader: r, file: f, place: placeOf(f.path), kinds: map[string]bool{}}
	isOurs := d.place.kind != "" || looksLikeObjects(head)
	// Older troubleshoot.sh bundles write an empty list so.
	isEmptyList := d.place.isList && string(bytes.TrimSpace(head)) == "null"
	var splitErr error
	if !isEmptyList {
		splitErr = split(r.text, d.emit)
	}
	if f.inside && splitErr == nil {
		// The next file need not wait for this one.
		r.backlog.then(func() { r.leftOut.note(f, d.end(nil, isOurs)) })
		return nil
	}
	r.backlog.catchUp()
	return d.end(splitErr, isOurs)
}

// end follows a file's last piece, and returns what is wrong with the file.
func (f *fileDecoder) end(splitErr error, isOurs bool) error {
	err := cmp.Or(f.err, splitErr)
	if err != nil && f.file.inside && !isOurs {
		return errNoKind
	}
	if err != nil {
		return err
	}
	f.coverage.add(f.place, f.kinds, !f.lostObjects)
	if f.place.tool != noTool {
		f.dates.written = max(f.dates.written, cluster.At(f.file.modified))
	}
	return nil
}

// looksLikeObjects tells a damaged dump from a foreign file, by its first lines.
func looksLikeObjects(head []byte) bool {
	return bytes.Contains(head, []byte("apiVersion")) || bytes.Contains(head, []byte(`"metadata"`))
}

// dumpEnd begins the closing words of `kubectl cluster-info dump`.
var dumpEnd = []byte("Cluster info dumped to ")
