package update

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/decode"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/placement/problem"
	"github.com/schedlint/schedlint/internal/placement/solve"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/workload"
)

const oldPart = "old pods"

// IsOld reports a workload that stands for the pods of the earlier revision. Its fields are not in the present files.
func IsOld(w *workload.Workload) bool { return w.Part == oldPart }

// oldPods returns a workload that stands for the pods of the earlier revision, so many of them.
func oldPods(before *workload.Workload, count int64) *workload.Workload {
	old := *before
	old.Part, old.Replicas, old.Autoscaler, old.Live = oldPart, count, nil, nil
	old.Pod = before.Pod.DeepCopy()
	// The controller labels them with another hash, and matchLabelKeys has copied that into their selectors.
	rename := func(value string) string {
		if strings.HasPrefix(value, workload.Revision) {
			return value + "-old"
		}
		return value
	}
	for i, label := range old.Pod.Labels {
		old.Pod.Labels[i].Value = rename(label.Value)
	}
	for _, term := range podspec.Terms(&old.Pod.Spec) {
		if term.LabelSelector == nil {
			continue
		}
		for i, requirement := range term.LabelSelector.MatchExpressions {
			term.LabelSelector.MatchExpressions[i].Values = lists.Map(requirement.Values, rename)
		}
	}
	return &old
}

// transition is the problem of the moment at which some updates begin: their old pods run, and their new ones take no room yet.
type transition struct {
	problem *problem.Problem
	pairs   map[*Update]pair
	// earlier holds, by tag, how many pods the other workloads surely have at that moment, if that is not all.
	earlier map[int]int64
	// failed holds the tags of the workloads that cannot run.
	failed map[int]bool
}

// pair is the pods of one workload in both revisions.
type pair struct{ old, next *problem.PodSet }

// waitingPods is the plugin that keeps the new pods of each update out of the first placement.
type waitingPods struct {
	problem.NoPhases
	// replaces maps the tag of the new pods to that of the old.
	replaces map[int]int
}

func (w waitingPods) Filter(b *problem.Builder) {
	for next, old := range w.replaces {
		b.PodSets[next].ConsumesNoCapacity, b.PodSets[next].Replaces = true, b.PodSets[old]
	}
}

func (c Change) newTransition(updates []*Update, favourable bool) *transition {
	set := *c.Set
	// A quota would count both revisions in full; judgeQuota counts what an update really needs.
	set.Objects = lists.Where(set.Objects, func(object decode.AnyObject) bool { return !isQuota(object) })
	set.Workloads = nil
	updateOf := map[*workload.Workload]*Update{}
	for _, u := range updates {
		updateOf[u.Now.Workload] = u
	}
	replaces := map[int]int{}
	for _, w := range c.Set.Workloads {
		if u := updateOf[w]; u != nil {
			set.Workloads = append(set.Workloads, u.old)
			replaces[len(set.Workloads)] = len(set.Workloads) - 1
		}
		if before := c.Former[w]; w.Update.Type == workload.OnDelete && before != nil && isRunning(before) {
			w = oldPods(before.Workload, min(before.Workload.Replicas, w.Replicas)) // they stay until someone deletes them
		}
		set.Workloads = append(set.Workloads, w)
	}
	t := &transition{pairs: map[*Update]pair{}, earlier: map[int]int64{}, failed: map[int]bool{}}
	t.problem = c.Planner.Build(&set, waitingPods{replaces: replaces}, favourable)
	for _, pods := range t.problem.PodSets {
		now, before := c.Placed.Of(pods.Workload), c.Former[pods.Workload]
		// A DaemonSet's new pods may leave no room for a workload, whose pods are there all the same.
		keepsRunning := updates[0].Now.Workload.Controller == workload.DaemonSet && before != nil && isRunning(before) &&
			before.Workload.Replicas == pods.Replicas && placedAlike(before.Workload.Pod, pods.Workload.Pod)
		switch {
		case pods.Replaces != nil:
			t.pairs[updateOf[pods.Workload]] = pair{pods.Replaces, pods}
		case now == nil || pods.Wanted == 0 || keepsRunning:
		case now.Verdict == result.Pending && !pods.PrePlaced || now.Verdict == result.Rejected:
			t.failed[pods.Tag] = true
		case before == nil || !placedAlike(before.Workload.Pod, pods.Workload.Pod):
			t.earlier[pods.Tag] = 0
		case before.Wanted < now.Wanted && !pods.IsDaemonSet():
			t.earlier[pods.Tag] = before.Wanted
		}
	}
	return t
}

func isQuota(object decode.AnyObject) bool {
	_, is := object.(decode.Object[corev1.ResourceQuota])
	return is
}

// canJudge is false where either revision cannot be placed on the present nodes, or depends on something that is not known.
func (p pair) canJudge() bool {
	return p.old.Running() && p.old.Failure == nil && p.next.Active() && len(p.next.Unknowns) == 0
}

// pods holds, by tag, the number of pods that a group has in place of its own.
type pods map[int]int64

// afterOthers is the cluster once all else in the change has been deployed.
func (t *transition) afterOthers(u *Update) pods {
	counts := pods{}
	for other, p := range t.pairs {
		if other != u && !p.old.IsDaemonSet() {
			counts[p.old.Tag], counts[p.next.Tag] = 0, p.next.Goal
		}
	}
	return counts
}

// withoutOthers is the cluster with only the pods that are surely there while some updates run, in whatever order the change is deployed.
func (t *transition) withoutOthers(updates ...*Update) pods {
	counts := pods{}
	maps.Copy(counts, t.earlier)
	for other, p := range t.pairs {
		if !slices.Contains(updates, other) {
			counts[p.old.Tag] = 0
		}
	}
	return counts
}

// onlyFreesRoom reports whether leaving pods out cannot make a rule of the others harder to meet.
func (t *transition) onlyFreesRoom(u *Update, counts pods) bool {
	absent := func(tag int) bool {
		_, isFewer := counts[tag]
		replaced := t.problem.PodSets[tag].Replaces
		return isFewer || replaced != nil && tag != t.pairs[u].next.Tag
	}
	for _, each := range t.problem.PodSets {
		needsAbsent := func(rule *solve.Rule) bool {
			return rule.Kind != solve.Limit && slices.ContainsFunc(rule.Peers, absent)
		}
		takesPart := each == t.pairs[u].next || each.Wanted > 0 && !absent(each.Tag)
		if takesPart && slices.ContainsFunc(each.Rules, needsAbsent) {
			return false
		}
	}
	return true
}

// solverFor returns the part of the problem that bears on one update, and the question whether that finishes.
func (t *transition) solverFor(u *Update, counts pods) (*solve.Problem, solve.Question) {
	old, next := t.pairs[u].old, t.pairs[u].next
	question := solve.Question{Ask: solve.Replace, Tag: old.Tag, Next: next.Tag, Update: next.Update, Goal: next.Goal}
	if next.Workload.Controller == workload.StatefulSet {
		question.Goal = old.Goal // any further pods are new ones, and take no volume over
	}
	all := lists.Indexes(t.problem.PodSets, func(each *problem.PodSet) bool { return !t.failed[each.Tag] })
	whole := t.problem.Solver.Select(all, func(group *solve.Group) {
		count, isChanged := counts[group.Tag]
		switch replaced := t.problem.PodSets[group.Tag].Replaces; {
		case group.Tag == next.Tag && !keepsClaims(old, next):
			group.VolumeTopologies = nil
		case group.Tag == next.Tag:
		case group.Tag == old.Tag && old.IsDaemonSet():
			// On a node that only one revision selects, no pod is replaced.
			group.Classes = lists.Where(group.Classes, func(class int) bool { return slices.Contains(next.Classes, class) })
			group.Wanted, group.Spare = t.problem.NodesOf(group.Classes), 1
			question.Goal = group.Wanted
		case isChanged && group.PrePlaced:
			group.Classes, group.Wanted, group.Spare = nil, 0, 0
		case isChanged && replaced != nil:
			group.Wanted, group.Spare, group.Tier = count, 0, replaced.Tier
		case isChanged:
			group.Wanted, group.Spare = count, 0
		default:
			group.Spare = 0
		}
	})
	components := whole.Components(true)
	own := []int{components[whole.Find(old.Tag)], components[whole.Find(next.Tag)]}
	return whole.Select(lists.Indexes(components, func(component int) bool { return slices.Contains(own, component) }), nil), question
}
