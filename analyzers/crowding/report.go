package crowding

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/placement/plugins"
	"github.com/schedlint/schedlint/internal/placement/proof"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/saturating"
	"github.com/schedlint/schedlint/internal/words"
	"github.com/schedlint/schedlint/internal/workload"
)

// maxRelated bounds the other places that one finding points at.
const maxRelated = 5

// ReportCause returns the Run of the rule that reports one kind of constraint.
func ReportCause(kind proof.Kind) func(*analysis.Pass) {
	return func(pass *analysis.Pass) {
		var jobs []Finding
		for _, outcomes := range pass.Placement.Contests(kind) {
			var diagnostic analysis.Diagnostic
			if outcomes[0].Contest() == nil {
				diagnostic = describeAlone(pass, outcomes[0])
			} else {
				diagnostic = describeContest(pass, outcomes)
			}
			diagnostic.Level = outcomes[0].Level()
			if others := pass.Placement.Followers(outcomes[0]); len(others) > 0 {
				diagnostic.Notes = append(diagnostic.Notes, "it may also keep out "+proof.Names(others))
			}
			if o := outcomes[0]; o.Contest() == nil && o.Workload.Controller == workload.Job && o.AsGiven.Verdict == result.Pending {
				jobs = append(jobs, FindingOf(diagnostic, caseOf(o)))
			} else {
				pass.Report(diagnostic)
			}
		}
		ReportFolded(pass, jobs, func(result.Level) string { return "can place no pod on " + pass.Cluster.Title() })
	}
}

func caseOf(o *placement.Outcome) proof.Case {
	c := proof.Case{Crowding: o.Cause.(*proof.Crowding), Workload: o.Workload, Wanted: max(o.Wanted, 1), Placed: o.Placed}
	if o.Workload.Controller == workload.Job {
		c.Wanted = 1
	}
	return c
}

func describeAlone(pass *analysis.Pass, o *placement.Outcome) analysis.Diagnostic {
	effect := fmt.Sprintf("can place only %d of its %d pods", o.Placed, o.Wanted)
	switch {
	case o.Wanted == 0:
		effect = "wants no pods now, but could place none"
	case o.AsGiven.Verdict == result.AtRisk:
		effect = "may leave pods Pending"
	case o.Placed == 0:
		effect = "can place no pod"
	}
	c := caseOf(o)
	diagnostic, remedies := At(c), c.Constraint.Remedies(c)
	diagnostic.Message = fmt.Sprintf("%s %s on %s: %s", o.Workload, effect, pass.Cluster.Title(), c.Why())
	if o.Placed > 0 && o.Placed < o.Wanted && o.Workload.Controller != workload.DaemonSet {
		remedies = append(remedies, "run at most "+words.Count(o.Placed, "replica"))
		RelateReplicas(&diagnostic, o)
	}
	diagnostic.Notes = []string{Either(remedies)}
	return diagnostic
}

func describeContest(pass *analysis.Pass, outcomes []*placement.Outcome) analysis.Diagnostic {
	// Of workloads that compete for a resource, the finding is on the one that asks the most.
	resource := caseOf(outcomes[0]).Constraint.Declared().Resource
	demand := func(o *placement.Outcome) int64 {
		return saturating.Mul(o.Wanted, plugins.AmountOf(o.Workload.Requests, resource))
	}
	c := caseOf(slices.MaxFunc(outcomes, func(a, b *placement.Outcome) int { return cmp.Compare(demand(a), demand(b)) }))
	diagnostic := At(c)
	losers := []*workload.Workload{c.Workload}
	for _, o := range outcomes {
		other := caseOf(o)
		if other.Workload == c.Workload {
			continue
		}
		losers, diagnostic.Subjects = append(losers, o.Workload), append(diagnostic.Subjects, o.Workload.Object)
		if len(diagnostic.Related) < maxRelated && other.Constraint.Declared().Owner != c.Constraint.Declared().Owner {
			diagnostic.Relate(other.Constraint.Site(other), o.Workload.String()+" competes for the same room at")
		}
	}
	effect, winners := "cannot all be placed", c.Contest.Winners
	switch {
	case len(losers) == 1 && (c.Contest.Preempts || len(winners) == 0):
		effect = "is left with a Pending pod"
	case len(losers) == 1:
		effect = "cannot place all its pods beside " + proof.Subject(winners)
	case len(winners) > 0 && !c.Contest.Preempts:
		effect += " beside " + proof.Subject(winners)
	case len(losers) == 2:
		effect = "cannot both be placed"
	}
	diagnostic.Message = fmt.Sprintf("%s %s on %s: %s", proof.Subject(losers), effect, pass.Cluster.Title(), c.WhyContested())
	diagnostic.Notes = []string{Either(c.Constraint.Remedies(c))}
	return diagnostic
}

// At starts a finding about a workload, on the field that a person would change, with what it conflicts with and the pools related.
func At(c proof.Case) analysis.Diagnostic {
	diagnostic := analysis.Diagnostic{Subjects: []*manifest.Object{c.Workload.Object}, At: c.Constraint.Site(c)}
	if owner := c.Constraint.Declared().Owner; owner != c.Workload && owner.Existing {
		// What the cluster already holds is not this change's to edit.
		diagnostic.MoveTo(c.Workload.Field(nil).OnKey(), owner.String()+" declares the constraint at")
	}
	diagnostic.Related = append(diagnostic.Related, c.Related[:min(len(c.Related), maxRelated)]...)
	if len(c.Pools) > 0 {
		span := c.Pools[0].Span
		if c.Constraint.Declared().Resource != "" {
			span = c.Pools[0].TypeSpan()
		}
		diagnostic.Relate(analysis.AtSpan(span), describeRoom(c))
	}
	return diagnostic
}

// describeRoom says how many pods the pools hold. Where that is not what stops the workload, it says what the number leaves out.
func describeRoom(c proof.Case) string {
	pools := fmt.Sprintf("%s (%s)", proof.PoolNames(c.Pools), words.Count(c.Nodes, "node"))
	isTheLimit := c.Room < c.Wanted && c.Placed == c.Room && c.Contest == nil
	resource := c.Constraint.Declared().Resource
	hasNoNodeLeft := c.Order != nil && len(c.Order.Obstacles) == 0
	switch {
	case c.Room > 0 && isTheLimit:
		return fmt.Sprintf("%s: room for %s", pools, words.Count(c.Room, "pod"))
	case c.Room > 0 && c.Room < saturating.Unbounded && resource != "" && !hasNoNodeLeft:
		return fmt.Sprintf("%s: room for %d of its pods before other workloads are placed, counting only %s", pools, c.Room, resource)
	}
	return proof.ThePools(c.Pools[:1]) + " is declared at"
}

// RelateReplicas points at what sets a workload's number of pods.
func RelateReplicas(diagnostic *analysis.Diagnostic, o *placement.Outcome) {
	text := "the workload wants "
	if o.Workload.Autoscaler != nil {
		text = "its autoscaler keeps at least "
	}
	diagnostic.Relate(proof.Replicas(o.Workload), text+words.Count(o.Wanted, "pod"))
}

// Either makes a note of the remedies: "do this, that, or the other".
func Either(remedies []string) string {
	if last := len(remedies) - 1; last > 0 {
		return strings.Join(remedies[:last], ", ") + ", or " + remedies[last]
	}
	return strings.Join(remedies, "")
}
