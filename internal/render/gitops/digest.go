package gitops

import (
	"crypto/sha256"
	"encoding/json"

	"github.com/schedlint/schedlint/internal/render"
)

type digest [sha256.Size]byte

func digestOf(values ...any) digest {
	encoded, _ := json.Marshal(values) // plain data always encodes
	return sha256.Sum256(encoded)
}

// lineageOf is the same for each render of one release by one chain of parents.
func lineageOf(target render.Target) digest {
	var chain []string
	for ; target.Release != nil; target = *target.Release.Parent {
		chain = append(chain, target.Name, target.Path)
	}
	return digestOf(chain, target)
}

// textOf is the same wherever one declaration is rendered alike.
func textOf(target render.Target) digest {
	return digestOf(target.Path, target.Name, target.Release.JSON)
}

// contentOf is the same for two releases that must render alike.
func contentOf(release *node) digest {
	var used [][]byte
	for _, each := range release.Target.Release.Uses {
		used = append(used, []byte(each.Name), each.JSON)
	}
	root := release.root.Target
	return digestOf(textOf(release.Target), used, root.KubeVersion, root.APIVersions, root.Vars, root.Unrestricted)
}
