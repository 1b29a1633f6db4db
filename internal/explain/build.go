package explain

import (
	"slices"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/driver"
	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/plan"
	"github.com/schedlint/schedlint/internal/source"
)

// Options say how much is explained. What is not asked for is not computed.
type Options struct {
	// Workloads are names or patterns; with none, every workload is taken.
	Workloads []string
	// Detailed fills in each Workload's Detail, and Usage each Pool's.
	Detailed, Usage bool
	Jobs            int
}

// Build explains a survey. It fails only on a name that no workload has.
func Build(d *driver.Driver, survey *driver.Survey, options Options) (*Explanation, error) {
	if err := checkNames(options.Workloads, survey.Result.Workloads); err != nil {
		return nil, err
	}
	sheets := parallel.Map(options.Jobs, survey.Groups, func(group *driver.Group) *sheet { return newSheet(group, options) })
	addSources(d, sheets)
	addFindings(d, sheets)
	explanation := &Explanation{Run: survey.Result}
	for _, planned := range survey.Clusters {
		own := slices.DeleteFunc(slices.Clone(sheets), func(s *sheet) bool { return s.group.Cluster != planned })
		explanation.Clusters = append(explanation.Clusters, newCluster(d, planned, own, options))
	}
	return explanation, nil
}

// sheet is the rows of one group, while they are worked out.
type sheet struct {
	group *driver.Group
	// explainer is nil when there is no inventory, or no row.
	explainer *placement.Explainer
	rows      []*Workload
	members   []driver.Member
	// questions are the fields whose lines are wanted, each for one of sources.
	questions []driver.Question
	sources   []*Source
}

func newSheet(group *driver.Group, options Options) *sheet {
	s := &sheet{group: group}
	var outcomes []*placement.Outcome
	for _, outcome := range group.Pass.Placement.Outcomes {
		if row := group.Workload(outcome); chosen(options.Workloads, row.Subject) {
			outcomes, s.rows = append(outcomes, outcome), append(s.rows, &Workload{Workload: row})
			s.members = append(s.members, driver.Member{Group: group, Object: outcome.Workload.Object})
		}
	}
	if len(outcomes) > 0 {
		s.explainer = group.Pass.Placement.Explainer()
	}
	for i, outcome := range outcomes {
		row := s.rows[i]
		fits := s.fill(row, outcome)
		if options.Detailed {
			row.Detail = s.detail(outcome, fits)
		}
	}
	return s
}

// trace asks for a site's line, which addSources writes to into.
func (s *sheet) trace(site analysis.Site, into *Source) {
	s.questions, s.sources = append(s.questions, driver.Question{Group: s.group, Site: site}), append(s.sources, into)
}

// addSources traces in one batch, so that each target is asked once.
func addSources(d *driver.Driver, sheets []*sheet) {
	var questions []driver.Question
	var sources []*Source
	for _, s := range sheets {
		questions, sources = append(questions, s.questions...), append(sources, s.sources...)
	}
	for i, location := range d.Trace(questions) {
		*sources[i] = sourceAt(d, location)
	}
}

func sourceAt(d *driver.Driver, at source.Location) Source {
	return Source{d.Display(at.File), at.Line, at.Column, at.EndColumn, at.Approximate, d.Excerpt(at.Span)}
}

func addFindings(d *driver.Driver, sheets []*sheet) {
	var members []driver.Member
	for _, s := range sheets {
		members = append(members, s.members...)
	}
	reasons := d.Reasons(members)
	for _, s := range sheets {
		for i, row := range s.rows {
			row.Findings = reasons[s.members[i]]
		}
	}
}

func newCluster(d *driver.Driver, planned *plan.Cluster, sheets []*sheet, options Options) Cluster {
	cluster := Cluster{Name: planned.Name, HasInventory: planned.Inventory != nil}
	var groups []*driver.Group
	var explainer *placement.Explainer
	for _, s := range sheets {
		cluster.Workloads, groups = append(cluster.Workloads, s.rows...), append(groups, s.group)
		if len(s.rows) > 0 {
			explainer = s.explainer
		}
	}
	slices.SortStableFunc(cluster.Workloads, func(a, b *Workload) int { return a.Compare(b.Subject) })
	if explainer == nil {
		return cluster
	}
	for _, named := range explainer.Pools {
		at := sourceAt(d, source.Location{Span: named.Pools[0].Span})
		cluster.Pools = append(cluster.Pools, Pool{Name: named.Name, Min: countOf(named.Min), Max: countOf(named.Max), Source: at, Usage: []Usage{}})
	}
	if options.Usage {
		if len(groups) > 1 {
			explainer = d.AsOne(groups).Pass.Placement.Explainer()
		}
		addUsage(cluster.Pools, explainer.Usage())
	}
	return cluster
}

func addUsage(pools []Pool, usage [][]placement.Usage) {
	for i, ofPool := range usage {
		for _, u := range ofPool {
			allocatable := Count(u.Allocatable)
			if u.Allocatable >= fit.Unlimited {
				allocatable = Unbounded
			}
			// A device that the pool lacks and nothing requests of it says nothing.
			if allocatable > 0 || u.Daemons+u.Confined+u.Shared > 0 {
				pools[i].Usage = append(pools[i].Usage, Usage{string(u.Resource), allocatable, u.Daemons, u.Confined, u.Shared})
			}
		}
	}
}
