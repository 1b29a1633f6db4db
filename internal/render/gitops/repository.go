package gitops

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/source"
)

// repository is where a release takes its files from.
type repository struct {
	// remote has no URL where no target declares the source.
	remote render.Remote
	// bootstrap is set for the source that Flux itself was installed from.
	bootstrap bool
	// folder is the part of the repository that the release sees as the whole.
	folder string
}

// confined joins a path to a root as the controllers do, with no way out of it.
func confined(root, name string) string {
	return filepath.Join(root, filepath.FromSlash(path.Clean("/"+name)))
}

// open returns the top of a repository on this machine. It takes a path that
// the release needs from it, which helps to tell whether it is the work tree.
func (j *job) open(from repository, needed string, at source.Path) (root string, err error) {
	if isUnfilled(needed) {
		return "", j.elsewhere(at, "the path %s holds a variable with no value; set it under vars: in the config", needed)
	}
	inFull := path.Join(from.folder, path.Clean("/"+needed))
	if _, mapped := j.env.Remotes.Mapped[from.remote.Address()]; !mapped {
		if root, found := j.workTree(from, inFull); found {
			return confined(root, from.folder), nil
		}
	}
	if from.remote.URL == "" {
		return "", j.elsewhere(at, "no target declares its source, and %s is not in this repository", needed)
	}
	root, err = j.fetched(from.remote, at)
	return confined(root, from.folder), err
}

// find returns a file or folder of a repository, with the repository's top.
func (j *job) find(from repository, name string, at source.Path) (found, root string, err error) {
	if root, err = j.open(from, name, at); err != nil {
		return "", "", err
	}
	if found = confined(root, name); j.env.Tree.Stat(found) == source.Missing {
		return "", "", j.broken(at, "its repository has no %s", name)
	}
	return found, root, nil
}

// workTree decides whether a repository is the one at hand. The git remotes
// settle that where there are any; else it is enough that the path exists.
func (j *job) workTree(from repository, needed string) (root string, found bool) {
	holds := func(folder string) bool { return j.env.Tree.Stat(confined(folder, needed)) != source.Missing }
	presumed := from.bootstrap || from.remote.URL == ""
	isTop := path.Clean("/"+needed) == "/"
	folders := j.foldersAbove()
	if top := folders[len(folders)-1]; j.isGitRoot(top) {
		remotes := j.gitRemotes(top)
		address := normalURL(from.remote.URL)
		isFork := slices.ContainsFunc(remotes, func(remote string) bool { return path.Base(remote) == path.Base(address) })
		switch {
		case holds(top) && (presumed || isFork || len(remotes) == 0 && !isTop):
			return top, true
		case slices.Contains(remotes, address) && slices.Contains([]string{"", "HEAD", "main", "master"}, from.remote.Version):
			return top, true // the path has been moved or misspelt
		case len(remotes) > 0 && !presumed:
			// Another repository, unless the user works in a copy of it inside this one.
			return j.env.WorkingFolder, j.env.WorkingFolder != top && !isTop && holds(j.env.WorkingFolder)
		}
	}
	if isTop {
		return j.env.WorkingFolder, presumed
	}
	if at := slices.IndexFunc(folders, holds); at >= 0 {
		return folders[at], true
	}
	return "", false
}

// foldersAbove returns the folders that hold the root target, from the nearest
// up to the top of its git repository or of what may be read.
func (j *job) foldersAbove() (folders []string) {
	folder := j.root.Path
	if j.env.Tree.Stat(folder) != source.Folder {
		folder = filepath.Dir(folder)
	}
	if j.root.Path == source.Stdin || j.env.Tree.Stat(folder) != source.Folder {
		folder = j.env.WorkingFolder
	}
	for {
		folders = append(folders, folder)
		parent := filepath.Dir(folder)
		if parent == folder || j.isGitRoot(folder) || j.env.Tree.Stat(parent) != source.Folder {
			return folders
		}
		folder = parent
	}
}

func (j *job) isGitRoot(folder string) bool {
	return j.env.Tree.Stat(filepath.Join(folder, ".git")) != source.Missing
}

// gitRemotes returns the normal URLs in a repository's own git config.
func (j *job) gitRemotes(top string) (urls []string) {
	config, _ := j.env.Tree.ReadGitConfig(top)
	inRemote := false
	for line := range strings.Lines(string(config)) {
		key, value, _ := strings.Cut(line, "=")
		if key = strings.TrimSpace(key); strings.HasPrefix(key, "[") {
			inRemote = strings.HasPrefix(key, "[remote ")
		} else if url := strings.Trim(value, " \t\r\n\""); inRemote && key == "url" && !filepath.IsAbs(url) && !strings.HasPrefix(url, "file:") {
			urls = append(urls, normalURL(url))
		}
	}
	return urls
}

// normalURL spells the https and ssh addresses of one repository alike.
func normalURL(url string) string {
	url = regexp.MustCompile(`^(?:\w+://)?(?:[^@/]*@)?([^:/]*)(?::\d+/|[:/]+)`).ReplaceAllString(strings.ToLower(url), "$1/")
	return strings.TrimSuffix(strings.TrimSuffix(url, "/"), ".git")
}
