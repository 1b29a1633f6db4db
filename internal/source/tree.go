package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// ErrOutside is the cause of a read that a link or ".." led out of the roots.
var ErrOutside = errors.New("lies outside the working folder, the paths on the command line and their git repositories, so it is not read")

// Scope says which files a run may read.
type Scope struct {
	// Base is the folder that reported paths are relative to.
	Base string
	// Roots are the files and folders that may be read, with links resolved.
	Roots  []string
	Limits Limits
}

// Display returns path as reports spell it: relative to Base, with slashes.
func (s Scope) Display(path string) string {
	if relative, err := filepath.Rel(s.Base, path); err == nil && filepath.IsAbs(path) {
		path = relative
	}
	return filepath.ToSlash(path)
}

// Within reports whether path is root or lies below it.
func Within(root, path string) bool {
	rest, ok := strings.CutPrefix(path, root)
	return ok && (rest == "" || os.IsPathSeparator(rest[0]) || strings.HasSuffix(root, string(filepath.Separator)))
}

// Kind is what a path leads to, links followed.
type Kind uint8

// The kinds of thing at a path.
const (
	Missing Kind = iota
	File
	Folder
	// Unreadable is a device or pipe, or anything outside the roots.
	// ReadFile says which.
	Unreadable
)

// Entry is one name in a folder.
type Entry struct {
	Name string
	Kind Kind
	Link bool
}

// Tree is the one door to the user's files. Everything that a render reads
// or looks for goes through it, so it can confine reads to the scope and tell
// the cache what a result depends on. It takes absolute paths, and is safe
// for concurrent use.
type Tree struct {
	Scope
	// OnRead, if set, is shown each file that is read.
	OnRead func(path string, data []byte)

	realFolders sync.Map // folder → the same with links resolved
	journal     *journal
}

// NewTree returns a Tree confined to scope.
func NewTree(scope Scope) *Tree { return &Tree{Scope: scope} }

// Resolve returns path with every link followed.
func (t *Tree) Resolve(path string) (string, error) {
	resolved, _, err := t.resolve(path)
	t.journal.record(question{resolveOperation, path}, resolved, err)
	return resolved, err
}

// Stat says what is at path.
func (t *Tree) Stat(path string) (kind Kind) {
	defer func() { t.journal.record(question{statOperation, path}, kind, nil) }()
	_, info, err := t.resolve(path)
	switch {
	case errors.Is(err, ErrOutside):
		return Unreadable
	case err != nil:
		return Missing
	}
	return kindOf(info.Mode())
}

// ReadFile returns the bytes of a regular file.
func (t *Tree) ReadFile(path string) ([]byte, error) {
	return t.read(question{readFileOperation, path})
}

// ReadGitConfig returns the config of the repository at top. ReadFile refuses
// all of git's own folder, since a CI checkout keeps its token there.
func (t *Tree) ReadGitConfig(top string) ([]byte, error) {
	return t.read(question{readGitConfigOperation, filepath.Join(top, ".git", "config")})
}

func (t *Tree) read(asked question) (data []byte, err error) {
	defer func() { t.journal.record(asked, data, err) }()
	path := asked.Path
	resolved, info, err := t.resolve(path)
	switch {
	case err != nil:
		return nil, err
	case asked.Operation == readFileOperation && strings.Contains(strings.ToLower(filepath.ToSlash(resolved)), "/.git/"):
		return nil, t.failure(path, errors.New("is in git's own folder, so it is not read"))
	case !info.Mode().IsRegular():
		return nil, t.failure(path, errors.New("is not a regular file"))
	case info.Size() > t.Limits.FileSize:
		return nil, t.failure(path, fmt.Errorf("is larger than %d bytes (limits.fileSize)", t.Limits.FileSize))
	}
	if data, err = os.ReadFile(resolved); err == nil && t.OnRead != nil {
		t.OnRead(path, data)
	}
	return data, t.failure(path, err)
}

// ReadDir lists a folder in name order.
func (t *Tree) ReadDir(path string) (entries []Entry, err error) {
	defer func() { t.journal.record(question{readDirOperation, path}, entries, err) }()
	resolved, info, err := t.resolve(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, t.failure(path, errors.New("is not a folder"))
	}
	listing, err := os.ReadDir(resolved)
	if err != nil {
		return nil, t.failure(path, err)
	}
	entries = make([]Entry, len(listing))
	for i, item := range listing {
		entries[i] = Entry{Name: item.Name(), Kind: kindOf(item.Type()), Link: item.Type()&fs.ModeSymlink != 0}
		if entries[i].Link {
			entries[i].Kind = t.Stat(filepath.Join(path, item.Name()))
		}
	}
	return entries, nil
}

func kindOf(mode fs.FileMode) Kind {
	switch {
	case mode.IsRegular():
		return File
	case mode.IsDir():
		return Folder
	}
	return Unreadable
}

func (t *Tree) resolve(path string) (string, fs.FileInfo, error) {
	folder, err := t.realFolder(filepath.Dir(path))
	if err != nil {
		return "", nil, t.failure(path, err)
	}
	resolved := filepath.Join(folder, filepath.Base(path))
	info, err := os.Lstat(resolved)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		if resolved, err = filepath.EvalSymlinks(resolved); err == nil {
			info, err = os.Stat(resolved)
		}
	}
	if err == nil && !slices.ContainsFunc(t.Roots, func(root string) bool { return Within(root, resolved) }) {
		err = ErrOutside
	}
	return resolved, info, t.failure(path, err)
}

func (t *Tree) realFolder(folder string) (string, error) {
	if known, ok := t.realFolders.Load(folder); ok {
		return known.(string), nil
	}
	resolved, err := filepath.EvalSymlinks(folder)
	if err == nil {
		t.realFolders.Store(folder, resolved)
	}
	return resolved, err
}

// failure names the file as the user knows it, and keeps the cause for errors.Is.
func (t *Tree) failure(path string, err error) error {
	if err == nil {
		return nil
	}
	if fromOS, ok := errors.AsType[*fs.PathError](err); ok {
		err = fromOS.Err
	}
	return fmt.Errorf("%s: %w", t.Display(path), err)
}
