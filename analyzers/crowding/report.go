// Package crowding holds the rules that judge all the pods of all the
// workloads together. Each only words what the placement engine proved.
package crowding

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/placement/proof"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/workload"
)

// maxRelated bounds the other places that one finding points at.
const maxRelated = 5

// ReportCause returns the Run of the rule that speaks for one kind of cause.
func ReportCause(kind placement.CauseKind) func(*analysis.Pass) {
	return func(pass *analysis.Pass) {
		followers := pass.Placement.Followers()
		for _, outcomes := range pass.Placement.Contests(kind) {
			diagnostic := describe(pass, outcomes)
			if others := followers[outcomes[0].Workload]; len(others) > 0 {
				diagnostic.Notes = append(diagnostic.Notes, "it may also keep out "+proof.Names(others))
			}
			pass.Report(diagnostic)
		}
	}
}

func describe(pass *analysis.Pass, outcomes []*placement.Outcome) analysis.Diagnostic {
	first := outcomes[0]
	w, cause := first.Workload, first.Cause
	if cause.Contest != nil && cause.Constraint.Kind == placement.Capacity {
		first = slices.MaxFunc(outcomes, heavier(cause.Constraint.Resource))
		w, cause = first.Workload, first.Cause
	}
	diagnostic := At(w, cause)
	diagnostic.Level = outcomes[0].Level()
	ways := proof.WaysOut(w, cause)
	if cause.Contest != nil {
		describeContest(&diagnostic, pass, first, outcomes)
		diagnostic.Notes = append(diagnostic.Notes, Either(ways))
		return diagnostic
	}
	pods := max(first.Wanted, 1)
	if w.Controller == workload.Job {
		pods = 1
	}
	diagnostic.Message = fmt.Sprintf("%s %s on %s: %s", w, effect(first), pass.Cluster.Name, proof.Why(w, pods, first.Placed, cause))
	if first.Placed > 0 && w.Controller != workload.DaemonSet {
		ways = append(ways, "run at most "+proof.Count(first.Placed, "replica"))
		diagnostic.Related = append(diagnostic.Related, analysis.Related{At: Replicas(w), Text: "wants " + proof.Count(first.Wanted, "pod")})
	}
	diagnostic.Notes = append(diagnostic.Notes, Either(ways))
	return diagnostic
}

func effect(o *placement.Outcome) string {
	switch {
	case o.Wanted == 0:
		return "has no replicas, and could place none"
	case o.Verdict == result.AtRisk:
		return "may leave pods Pending"
	case o.Placed == 0:
		return "can place no pod"
	}
	return fmt.Sprintf("can place only %d of its %d pods", o.Placed, o.Wanted)
}

// heavier orders workloads by all that they ask of a resource.
func heavier(resource corev1.ResourceName) func(a, b *placement.Outcome) int {
	weight := func(o *placement.Outcome) float64 {
		return float64(o.Wanted) * float64(proof.Requested(o.Workload, resource))
	}
	return func(a, b *placement.Outcome) int { return cmp.Compare(weight(a), weight(b)) }
}

func describeContest(diagnostic *analysis.Diagnostic, pass *analysis.Pass, first *placement.Outcome, outcomes []*placement.Outcome) {
	contest := first.Cause.Contest
	losers := []*workload.Workload{first.Workload}
	for _, o := range outcomes {
		if o == first {
			continue
		}
		losers, diagnostic.Subjects = append(losers, o.Workload), append(diagnostic.Subjects, o.Workload.Object)
		if site := siteOf(o.Workload, o.Cause); len(diagnostic.Related) < maxRelated && o.Cause.Constraint.Owner != first.Cause.Constraint.Owner {
			diagnostic.Related = append(diagnostic.Related, analysis.Related{At: site, Text: o.Workload.String() + " competes"})
		}
	}
	effect := "cannot all be placed"
	switch {
	case len(losers) == 1 && (contest.Evicted || len(contest.Winners) == 0):
		effect = "is left with a Pending pod"
	case len(losers) == 1:
		effect = "cannot place all its pods beside " + proof.Names(contest.Winners)
	case len(contest.Winners) > 0 && !contest.Evicted:
		effect += " beside " + proof.Names(contest.Winners)
	case len(losers) == 2:
		effect = "cannot both be placed"
	}
	diagnostic.Message = fmt.Sprintf("%s %s on %s: %s", proof.Names(losers), effect, pass.Cluster.Name, proof.Contest(first))
}

// Either makes a note of the ways out: "do this, that, or the other".
func Either(ways []string) string {
	if last := len(ways) - 1; last > 0 {
		return strings.Join(ways[:last], ", ") + ", or " + ways[last]
	}
	return strings.Join(ways, "")
}
