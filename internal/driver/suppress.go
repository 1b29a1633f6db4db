package driver

import (
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/analyzers/run"
	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/plan"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/suppress"
)

// suppress leaves out the findings that the user has suppressed, and makes one
// of each suppression that does nothing.
func (d *Driver) suppress(deployments []*Deployment, groups []*Group, known []*analysis.Analyzer, rules []rule, findings []finding) (kept, unused []finding, suppressed int) {
	levels := map[string]result.Level{}
	for _, rule := range rules {
		levels[rule.ID] = rule.level
	}
	set := suppress.NewSet(known)
	d.addComments(set, deployments, findings)
	d.addAnnotations(set, groups)
	for i, entry := range d.plan.Config.Ignore {
		span := d.plan.Config.Span(source.Keys("ignore").Index(i).Key("rule"), source.Value)
		set.AddIgnore(entry, span, d.chanceOfIgnore(entry, span.File, deployments))
	}

	kept, suppressed = sift(findings, set.Suppresses)
	if level, on := levels[run.UnusedSuppression.ID]; on && len(d.plan.Faults) == 0 {
		for _, note := range set.Unused(func(id string) bool { return levels[id] != "" }) {
			unused = append(unused, finding{Finding: result.Finding{
				Rule: run.UnusedSuppression.ID, Level: level, Message: note.Text, Location: source.Location{Span: note.Span},
			}})
		}
	}
	return kept, unused, suppressed
}

// sift takes from each finding the subjects that hides picks. It returns the
// findings that are left with any, and how many the others would have merged to.
func sift(findings []finding, hides func(suppress.Candidate) bool) (kept []finding, hidden int) {
	var gone []finding
	for _, each := range findings {
		left := each
		left.Subjects, left.objects = nil, nil
		for i, object := range each.objects {
			if !hides(suppress.Candidate{Finding: &each.Finding, Subject: each.Subjects[i], Object: object}) {
				left.Subjects, left.objects = append(left.Subjects, each.Subjects[i]), append(left.objects, object)
			}
		}
		if len(left.objects) > 0 || len(each.objects) == 0 && !hides(suppress.Candidate{Finding: &each.Finding, Subject: result.Subject{Cluster: each.cluster}}) {
			kept = append(kept, left)
		} else {
			gone = append(gone, each)
		}
	}
	return kept, len(merge(gone))
}

func (d *Driver) addAnnotations(set *suppress.Set, groups []*Group) {
	var annotations []suppress.Annotation
	var questions []Question
	for _, group := range groups {
		for _, object := range group.Pass.Objects {
			for _, annotation := range suppress.Annotations(object) {
				annotations = append(annotations, annotation)
				questions = append(questions, Question{group, analysis.Site{Object: object, Path: annotation.Path}})
			}
		}
	}
	for i, location := range d.Trace(questions) {
		group := questions[i].Group
		set.AddAnnotation(annotations[i], location.Span, d.chanceAt(location.File, group.owners[annotations[i].Object].unit, group.Cluster))
	}
}

// chanceAt is for a suppression that is written in one of a unit's files.
func (d *Driver) chanceAt(file string, unit *Unit, cluster *plan.Cluster) suppress.Chance {
	if !d.plan.HasEveryCluster() || !d.plan.Reaches(file) || source.Within(d.plan.Env.Remotes.Store, file) && d.plan.Env.Remotes.Store != "" {
		return suppress.NoChance
	}
	return chanceIn(unit, cluster)
}

func chanceIn(unit *Unit, cluster *plan.Cluster) suppress.Chance {
	switch {
	case len(unit.Problems) > 0:
		return suppress.NoChance
	case cluster.Inventory == nil:
		return suppress.WithoutInventory
	}
	return suppress.FullChance
}

// chanceOfIgnore needs all the entry's clusters, and all the targets. Where the
// config lists no targets, one that holds the entry's workload will do.
func (d *Driver) chanceOfIgnore(entry config.Ignore, configFile string, deployments []*Deployment) suppress.Chance {
	chance, met := suppress.FullChance, false
	waiting := slices.Clone(entry.Clusters)
	if len(waiting) == 0 {
		waiting = d.plan.Config.ClusterNames()
	}
	for _, deployment := range deployments {
		cluster := deployment.Cluster
		if len(entry.Clusters) > 0 && !slices.Contains(entry.Clusters, cluster.Name) {
			continue
		}
		waiting = slices.DeleteFunc(waiting, func(name string) bool { return name == cluster.Name })
		for _, unit := range deployment.Units {
			chance = min(chance, chanceIn(unit, cluster))
			met = met || entry.Workload != "" && slices.ContainsFunc(unit.Objects, func(object *manifest.Object) bool {
				return suppress.Names(entry, result.Subject{Kind: object.Kind, Namespace: object.Namespace, Name: object.Name, Cluster: cluster.Name})
			})
		}
	}
	if len(waiting) == 0 && (d.plan.Reaches(filepath.Dir(configFile)) || met && len(d.plan.Config.Targets) == 0) {
		return chance
	}
	return suppress.NoChance
}
