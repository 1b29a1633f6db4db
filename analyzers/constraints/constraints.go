// Package constraints holds the rules on constraints that Kubernetes accepts,
// and that cannot do what was meant on any cluster.
package constraints

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/placement/proof"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/selector"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/words"
	"github.com/schedlint/schedlint/internal/workload"
)

// chooser is what has required node terms: a workload or a PersistentVolume.
type chooser struct {
	object *manifest.Object
	name   string
	terms  selector.Judgement
	// site finds a path of one of the terms.
	site func(source.Path) analysis.Site
	// level is that of a finding which leaves it no node at all.
	level result.Level
}

// related points at requirements, each with the same words before it.
func (c chooser) related(lead string, requirements []selector.Requirement) (related []analysis.Related) {
	for _, r := range requirements {
		related = append(related, analysis.Related{At: c.site(r.ValuePath()), Text: lead + r.String()})
	}
	return related
}

// choosers returns the rendered workloads and volumes that have such terms.
func choosers(pass *analysis.Pass) []chooser {
	var all []chooser
	for _, outcome := range pass.Placement.Outcomes {
		if w := outcome.Workload; w.Terms.Impossible() || len(w.Terms.Live) > 0 {
			all = append(all, chooser{w.Object, w.String(), *w.Terms, w.Field, outcome.Level()})
		}
	}
	for _, volume := range renderedVolumes(pass) {
		site := func(path source.Path) analysis.Site { return analysis.Site{Object: volume.Object, Path: path} }
		terms := selector.Judge(nil, selector.VolumeTerms(volume.Value))
		all = append(all, chooser{volume.Object, volume.Object.String(), terms, site, volumeLevel(pass, volume.Object)})
	}
	return all
}

// volumeLevel is that of a volume which no node can use. Once the pods have
// been placed, it is an error only if one of them needed it.
func volumeLevel(pass *analysis.Pass, volume *manifest.Object) result.Level {
	if pass.Cluster == nil || len(pass.Placement.Outcomes) == 0 {
		return result.Error
	}
	for _, outcome := range pass.Placement.Caused(proof.SecondaryFailure) {
		if outcome.Level() == result.Error && slices.Contains(outcome.Cause.(*proof.Secondary).Volumes, volume) {
			return result.Error
		}
	}
	return result.Warning
}

func renderedVolumes(pass *analysis.Pass) []workload.Decoded[corev1.PersistentVolume] {
	return lists.Where(pass.Set.Volumes, func(volume workload.Decoded[corev1.PersistentVolume]) bool {
		return !volume.Existing && volume.Value.Spec.NodeAffinity != nil && volume.Value.Spec.NodeAffinity.Required != nil
	})
}

// listed spells requirements as "a, b and c".
func listed(requirements []selector.Requirement) string {
	return words.ListOf(requirements, selector.Requirement.String, 6)
}
