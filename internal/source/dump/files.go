package dump

import (
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// file is one that the user has named, or one inside a folder or an archive.
type file struct {
	// name is for messages. path, which has slashes, is for matching against layouts.
	name, path string
	modified   time.Time
	// inside means that the user has not named it, so a fault in it is only noted.
	inside bool
	open   func() (io.ReadCloser, error)
	// layers counts the archives and compressions around it. They share the budget.
	layers int
	budget *budget
}

func (r *Reader) readFolder(root, absolute string) error {
	var members []file
	folder := os.DirFS(root)
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && name == ".":
			return unreadable(root, err)
		case err != nil:
			r.leftOut.damaged.add(err.Error())
			return fs.SkipDir
		case entry.IsDir() && name != "." && isHidden(name):
			return fs.SkipDir
		}
		// This follows a link to a file, and passes over a broken one.
		if info, err := fs.Stat(folder, name); err == nil && info.Mode().IsRegular() {
			members = append(members, file{
				name: name, path: path.Join(filepath.ToSlash(absolute), name), modified: info.ModTime(), inside: true,
				open: func() (io.ReadCloser, error) { return folder.Open(name) },
			})
		}
		return nil
	})
	if err != nil {
		return err
	}
	return r.readMembers(members)
}

// readMembers takes the logs last, so that it opens only those of containers in trouble.
func (r *Reader) readMembers(members []file) error {
	var logs []file
	for _, member := range members {
		if isLogFile(member.path) {
			logs = append(logs, member)
		} else if err := r.readMember(member); err != nil {
			return err
		}
	}
	r.backlog.catchUp()
	for _, log := range logs {
		if r.isNeedless(log.path) {
			continue
		}
		if err := r.readMember(log); err != nil {
			return err
		}
	}
	return nil
}

// readMember notes what is wrong with a file. It fails only if the archive around it has exceeded a limit.
func (r *Reader) readMember(f file) error {
	var err error
	switch {
	case isHidden(f.name), otherKinds.matches(f.path):
	case isLogFile(f.path):
		err = r.holdLogFile(f)
	case path.Base(f.name) == timestampFile:
		err = f.read(r.dates.readTimestamps)
	case mayHoldObjects(f.name):
		err = f.read(func(content io.Reader) error { return r.unpack(f, content) })
	default:
		err = errNoKind
	}
	if f.budget != nil && f.budget.err != nil {
		return f.budget.err
	}
	r.leftOut.note(f, err)
	return nil
}

func isHidden(name string) bool { return strings.HasPrefix(path.Base(name), ".") }

func (f file) read(read func(io.Reader) error) error {
	content, err := f.open()
	if err != nil {
		return err
	}
	defer content.Close()
	return read(content)
}

var (
	objectsFile = regexp.MustCompile(`(?i)\.(json|ya?ml)(\.gz)?$`)
	// People wrap a dump or an archive to attach it somewhere. Archives that lie deeper are copies of a node's files.
	wrappedFile = regexp.MustCompile(`(?i)^([^/]+/)?[^/]+\.(txt|tar|tgz|tar\.gz|zip)$`)
)

func mayHoldObjects(name string) bool {
	// A must-gather keeps Insights archives there, which are hours older than itself.
	isStale := strings.HasPrefix(name, "insights-data/")
	return objectsFile.MatchString(name) || (wrappedFile.MatchString(name) && !isStale)
}
