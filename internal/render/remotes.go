package render

import (
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"strings"

	"github.com/schedlint/schedlint/internal/source"
)

// Remote is a chart or git repository that lives elsewhere.
type Remote struct {
	// URL is a chart repository (https:// or oci://), or a git repository.
	URL string
	// Chart is the chart's name, and empty for a git repository.
	Chart string
	// Version is a chart's version or range, or a git ref. Empty means the
	// newest chart or the default branch.
	Version string
}

// Address is the URL with the chart's name, as the config's dependencies: spells it.
func (r Remote) Address() string {
	if r.Chart == "" {
		return r.URL
	}
	return strings.TrimSuffix(r.URL, "/") + "/" + r.Chart
}

// Remotes says where the copies of remote things are on this machine.
type Remotes struct {
	// Store is the folder that schedlint deps fills.
	Store string
	// Mapped takes a Remote's Address to a folder of the user's.
	Mapped map[string]string
}

// StorePath is where schedlint deps keeps a remote: a chart as an archive, a
// git repository as a folder.
func (r Remotes) StorePath(remote Remote) string {
	sum := sha256.Sum256([]byte(remote.Address() + "\x00" + remote.Version))
	name := hex.EncodeToString(sum[:16])
	if remote.Chart != "" {
		name += ".tgz"
	}
	return filepath.Join(r.Store, name)
}

// Find returns the local copy of a remote, if there is one.
func (e Env) Find(remote Remote) (path string, ok bool) {
	if folder, mapped := e.Remotes.Mapped[remote.Address()]; mapped {
		return folder, true
	}
	path = e.Remotes.StorePath(remote)
	return path, e.Remotes.Store != "" && e.Tree.Stat(path) != source.Missing
}
