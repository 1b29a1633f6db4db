package driver

import (
	"slices"

	"github.com/schedlint/schedlint/analyzers"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/plan"
	"github.com/schedlint/schedlint/internal/result"
)

// Survey is a run as far as its verdicts, for a command that explains them.
type Survey struct {
	Clusters []*plan.Cluster
	Groups   []*Group
	// Result has no findings but those about what could not be checked.
	Result *result.Result
}

// Survey renders and judges, and runs no rule.
func (d *Driver) Survey() *Survey {
	deployments := d.Render()
	groups := d.Judge(deployments)
	return &Survey{Clusters: d.plan.Clusters, Groups: groups, Result: d.conclude(deployments, groups, nil, nil)}
}

// Member is an object in one group.
type Member struct {
	Group  *Group
	Object *manifest.Object
}

// Reasons returns what the rules in Go say of each member, gravest first. A
// finding is a verdict's reason whether or not the user wants it reported, so
// none is suppressed, merged with others, or turned off.
func (d *Driver) Reasons(members []Member) map[Member][]result.Finding {
	reasons := make(map[Member][]result.Finding, len(members))
	var groups []*Group
	for _, member := range members {
		reasons[member], groups = nil, append(groups, member.Group)
	}
	rules := d.chooseRules(analyzers.All)
	for _, analyzer := range analyzers.All {
		if d.plan.Config.Rules[analyzer.ID] == result.Off && analyzer.Level == result.Error {
			rules = append(rules, rule{analyzer, analyzer.Level})
		}
	}
	reports := slices.DeleteFunc(d.analyze(slices.Compact(groups), rules), func(r report) bool {
		return !slices.ContainsFunc(r.objects(), func(object *manifest.Object) bool {
			_, asked := reasons[Member{r.group, object}]
			return asked
		})
	})
	slices.SortStableFunc(reports, func(a, b report) int { return b.Level.Rank() - a.Level.Rank() })
	for i, found := range d.locate(reports) {
		shown := d.present([]result.Finding{found.Finding})[0]
		for _, object := range found.objects {
			member := Member{reports[i].group, object}
			reasons[member] = append(reasons[member], shown)
		}
	}
	return reasons
}

// AsOne judges groups of one cluster as if they were deployed together. Of
// the objects that several of them render, it takes the first.
func (d *Driver) AsOne(groups []*Group) *Group {
	if len(groups) == 1 {
		return groups[0]
	}
	all, taken := &Unit{}, map[string]bool{}
	for _, group := range groups {
		for _, object := range group.Pass.Objects {
			if name := object.String(); !taken[name] {
				all.Objects, taken[name] = append(all.Objects, object), true
			}
		}
	}
	return d.Judge([]*Deployment{{Cluster: groups[0].Cluster, Units: []*Unit{all}}})[0]
}

// Display spells a path as reports do.
func (d *Driver) Display(path string) string { return d.plan.Env.Tree.Display(path) }
