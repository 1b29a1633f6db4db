package proof

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/placement/layout"
	"github.com/schedlint/schedlint/internal/placement/volumes"
	"github.com/schedlint/schedlint/internal/words"
)

func (c claim) volume() string {
	mount := c.Constraint.Mount
	if mount == nil {
		return fmt.Sprintf("a node can mount the %s for one pod only, and %s", c.Constraint.Name, Obstacles(c.w, c.Failure))
	}
	name := "the claim " + mount.Name
	switch c.Constraint.Limit {
	case placement.Unbound:
		return name + " cannot be bound: " + cmp.Or(mount.Obstacle, "its chart creates it only after this pre-install hook has run")
	case placement.Unreachable:
		return fmt.Sprintf("%s %s, and the pod fits only nodes of %s that do not meet that", name, Reach(mount.Claim), layout.PoolNames(c.Pools))
	case placement.OnePod:
		return name + " is ReadWriteOncePod, so only one pod can have it at a time"
	case placement.Scarce:
		return fmt.Sprintf("each pod needs a volume of its own for %s, and those that suit it and are within reach serve %d", name, c.most)
	case placement.Blind:
		return "the volume for " + name + " is chosen with no regard to whether the pod can reach it"
	}
	return fmt.Sprintf("all its pods must be where the one volume of %s is, and at best %s", name, Obstacles(c.w, c.Failure))
}

// Reach says where a claim's volume can be: "is bound to PersistentVolume a, which needs zone=b".
func Reach(claim *volumes.Claim) string {
	source := claim.Sources()[0]
	var needs []string
	for _, requirement := range slices.Concat(source.Affinity.Requirements(), source.Zones) {
		needs = append(needs, requirement.String())
	}
	needed := cmp.Or(words.List(needs, maxNames), "a term that matches no node")
	switch {
	case len(claim.Sources()) > 1:
		return fmt.Sprintf("can get one of %s, such as %s, which needs %s", Count(int64(len(claim.Sources())), "volume"), source.Object, needed)
	case source == claim.Provisioner:
		return fmt.Sprintf("gets its volume from %s, which allows only %s", source.Object, needed)
	}
	return fmt.Sprintf("binds %s, which needs %s", source.Object, needed)
}
