package solve

import (
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/saturating"
)

// Witness is a state in which a pod waits and no node admits it. Classes are
// those of the first problem, and groups and rules are given by their tags. That of an outage
// in a fleet has no Placements, and its Obstacles no Groups: no finding tells them, and there may be many thousands.
type Witness struct {
	// Placed counts the waiting group's pods; in a rollout, those of the new revision.
	Placed int64
	// Placements say where its pods are, and those of the first few groups in its way that are not pre-placed.
	Placements []Placement
	Obstacles  []Obstacle
	// Lost is a class of the lost domain or node, and Displaced the group's pods that were there.
	Lost      int
	Displaced int64
	// Packed is set in a fleet, where the group fails only beside the requests of groups that no rule links to it.
	// Hostile adds that it did not fail with the nodes about level.
	Packed, Hostile bool
}

// Placement is the pods of one group on some nodes of one class.
type Placement struct {
	Group, Class int
	// New is set for pods of a new revision.
	New         bool
	Pods, Nodes int64
}

// Obstacle is the nodes that one rule or resource closes to the waiting pod.
type Obstacle struct {
	// Rule is negative when it is Resource that runs out.
	Rule, Resource int
	Nodes          int64
	// Groups are those whose pods are in the way.
	Groups []int
}

func (f *filter) witnessOf(g int) *Witness {
	group := f.state.groups[g]
	f.count(g)
	reasonOn := func(set nodeSet) reason {
		_, blamed := f.check(g, set)
		return blamed
	}
	usable := lists.Where(f.state.sets, func(set nodeSet) bool { return !set.lost && has(group.Classes, set.class) })
	var obstacles []Obstacle
	shown := []int{group.Tag}
	for _, sets := range lists.GroupBy(usable, reasonOn) {
		blamed := reasonOn(sets[0])
		// A node that a daemon has already reached is not one that it waits for.
		if blamed == feasible || blamed >= 0 && group.Rules[blamed].Tag < 0 {
			continue
		}
		var nodes int64
		for _, set := range sets {
			nodes = saturating.Add(nodes, set.nodes)
		}
		obstacle := group.obstacle(blamed, nodes)
		obstacle.Groups = f.state.holders(group, blamed, sets)
		pending := lists.Where(obstacle.Groups, func(tag int) bool { return !f.state.groups[f.state.problem.Find(tag)].PrePlaced })
		obstacles = append(obstacles, obstacle)
		shown = append(shown, pending[:min(len(pending), maxShown)]...)
	}
	return &Witness{Placed: f.state.placed[g], Placements: f.state.placements(shown), Obstacles: obstacles}
}

// maxShown bounds the groups, for each obstacle, whose places a witness tells.
const maxShown = 8

// obstacle describes so many nodes that are closed to a pod of the group for one reason.
func (g *Group) obstacle(blamed reason, nodes int64) Obstacle {
	if blamed >= 0 {
		return Obstacle{Rule: g.Rules[blamed].Tag, Nodes: nodes}
	}
	return Obstacle{Rule: -1, Resource: int(^blamed), Nodes: nodes}
}

// holders returns the tags of the groups whose pods close some nodes to a pod of the group for one reason.
func (s *state) holders(group *Group, blamed reason, closed []nodeSet) []int {
	var tags []int
	if blamed >= 0 {
		for _, peer := range group.Rules[blamed].Peers {
			if s.placed[peer] > 0 {
				tags = append(tags, s.groups[peer].Tag)
			}
		}
	} else {
		for _, set := range closed {
			tags = slices.Grow(tags, len(set.pods))
			for _, held := range set.pods {
				if holder := s.groups[held.group]; holder.Request[^blamed] > 0 {
					tags = append(tags, holder.Tag)
				}
			}
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}

// placements hands the nodes of each merged class back to the classes that it came from.
func (s *state) placements(tags []int) []Placement {
	var placements []Placement
	unused := make(map[int][]part)
	for _, set := range slices.Backward(s.sets) {
		if _, begun := unused[set.class]; !begun {
			unused[set.class] = slices.Clone(s.problem.originsOf(set.class))
		}
		for nodes := set.nodes; nodes > 0 && len(unused[set.class]) > 0; {
			origin := &unused[set.class][0]
			taken := min(nodes, origin.nodes)
			for _, held := range set.pods {
				s.steps++
				if group := s.groups[held.group]; !group.PrePlaced && slices.Contains(tags, group.Tag) {
					isNew := held.group >= len(s.problem.Groups)
					placements = append(placements, Placement{group.Tag, origin.class, isNew, held.pods * taken, taken})
				}
			}
			nodes -= taken
			origin.nodes -= taken
			if origin.nodes == 0 {
				unused[set.class] = unused[set.class][1:]
			}
		}
	}
	return placements
}
