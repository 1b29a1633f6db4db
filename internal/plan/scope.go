package plan

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/source"
)

// newEnv confines reading to the working folder, the paths on the command
// line, the git repositories that hold those, and the store of remote things.
func newEnv(request Request) (render.Env, error) {
	working, err := os.Getwd()
	if err != nil {
		return render.Env{}, err
	}
	if working, err = filepath.EvalSymlinks(working); err != nil {
		return render.Env{}, err
	}
	base := cmp.Or(gitRoot(working), working)
	scope := source.Scope{Base: base, Roots: []string{base}, Limits: source.DefaultLimits()}
	allow := func(root string) {
		if root != "" && !slices.ContainsFunc(scope.Roots, func(known string) bool { return source.Within(known, root) }) {
			scope.Roots = append(scope.Roots, root)
		}
	}
	for _, path := range namedPaths(request) {
		if resolved, err := filepath.EvalSymlinks(absolute(working, path)); err == nil {
			allow(cmp.Or(gitRoot(resolved), resolved))
		}
	}
	if store, err := filepath.EvalSymlinks(request.Store); err == nil && request.Store != "" {
		allow(store)
	} else {
		allow(request.Store) // deps is about to make it
	}
	return render.Env{Tree: source.NewTree(scope), WorkingFolder: working, Remotes: render.Remotes{Store: request.Store}}, nil
}

func namedPaths(request Request) []string {
	paths := slices.Concat(request.Paths, request.Nodes, request.Helm.ValueFiles, request.Policies, request.Data, request.OtherPaths, []string{request.Config})
	for _, flag := range request.Helm.SetFile {
		for pair := range strings.SplitSeq(flag, ",") {
			_, path, _ := strings.Cut(pair, "=")
			paths = append(paths, path)
		}
	}
	return paths
}

// gitRoot returns the top of the repository that holds path, or "".
func gitRoot(path string) string {
	for ; ; path = filepath.Dir(path) {
		if _, err := os.Lstat(filepath.Join(path, ".git")); err == nil {
			return path
		}
		if path == filepath.Dir(path) {
			return ""
		}
	}
}
