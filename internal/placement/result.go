package placement

import (
	"slices"
	"sync"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/placement/problem"
	"github.com/schedlint/schedlint/internal/placement/proof"
	"github.com/schedlint/schedlint/internal/placement/scoring"
	"github.com/schedlint/schedlint/internal/workload"
)

// Result holds an Outcome for each workload of a set that is not an existing one, in the set's order.
type Result struct {
	Outcomes []*Outcome
	// FullPools are those on which the scheduler will probably leave pods Pending, though no proof says so.
	FullPools []*scoring.FullPool

	byObject  map[*manifest.Object][]*Outcome
	secondary secondaryIndex
	// build returns the problem of the same workloads under other options.
	build   func(problem.Options) *problem.Problem
	outages sync.Map
	// oneOutage keeps the problems of two outages from being in memory at once.
	oneOutage sync.Mutex
}

func indexByObject(outcomes []*Outcome) map[*manifest.Object][]*Outcome {
	byObject := make(map[*manifest.Object][]*Outcome, len(outcomes))
	for _, o := range outcomes {
		byObject[o.Workload.Object] = append(byObject[o.Workload.Object], o)
	}
	return byObject
}

// Of returns the outcome of a workload, or nil for an existing one.
func (r *Result) Of(w *workload.Workload) *Outcome {
	for _, o := range r.byObject[w.Object] {
		if o.Workload == w {
			return o
		}
	}
	return nil
}

// OfObjects returns the outcomes of the workloads in these objects. A custom resource may hold several.
func (r *Result) OfObjects(objects ...*manifest.Object) (outcomes []*Outcome) {
	for _, object := range objects {
		outcomes = append(outcomes, r.byObject[object]...)
	}
	return outcomes
}

// Caused returns the outcomes whose cause is of this kind.
func (r *Result) Caused(kind proof.Kind) []*Outcome {
	return lists.Where(r.Outcomes, func(o *Outcome) bool { return o.Kind() == kind })
}

// Contests returns the outcomes of Caused in groups, one for each finding. Workloads that compete for the same room are one
// group, and any other is alone. Within a group, errors come before warnings.
func (r *Result) Contests(kind proof.Kind) [][]*Outcome {
	contests := lists.GroupBy(r.Caused(kind), func(o *Outcome) any {
		if o.Contest() == nil {
			return o
		}
		return o.Contest()
	})
	for _, contest := range contests {
		slices.SortStableFunc(contest, func(a, b *Outcome) int { return b.Level().Rank() - a.Level().Rank() })
	}
	return contests
}

// secondaryIndex leads from a workload that fails to the causes that name it, and from those to the workloads that have them.
// On a full pool, one cause may name thousands and be shared by thousands.
type secondaryIndex struct {
	causes    map[*workload.Workload][]*proof.Secondary
	followers map[*proof.Secondary][]*workload.Workload
}

func indexSecondary(outcomes []*Outcome) secondaryIndex {
	index := secondaryIndex{map[*workload.Workload][]*proof.Secondary{}, map[*proof.Secondary][]*workload.Workload{}}
	for _, o := range outcomes {
		cause, isSecondary := o.Cause.(*proof.Secondary)
		if !isSecondary {
			continue
		}
		if index.followers[cause] == nil {
			for _, leader := range cause.Workloads {
				index.causes[leader] = append(index.causes[leader], cause)
			}
		}
		index.followers[cause] = append(index.followers[cause], o.Workload)
	}
	return index
}

// Followers returns the workloads that fail, or may, only because one of these does. The caller must not change the list.
func (r *Result) Followers(leaders ...*Outcome) (followers []*workload.Workload) {
	var causes []*proof.Secondary
	for _, leader := range leaders {
		causes = append(causes, r.secondary.causes[leader.Workload]...)
	}
	if len(causes) == 1 {
		return r.secondary.followers[causes[0]]
	}
	for _, cause := range lists.Distinct(causes) {
		followers = append(followers, r.secondary.followers[cause]...)
	}
	return followers
}
