package crowding

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/workload"
)

// At starts a finding about a workload, on the field of its cause that a
// person would change, with the other side and the nearest pool related.
func At(w *workload.Workload, cause placement.Cause) analysis.Diagnostic {
	diagnostic := analysis.Diagnostic{Subjects: []*manifest.Object{w.Object}, At: siteOf(w, cause)}
	relate := func(at analysis.Site, text string) {
		diagnostic.Related = append(diagnostic.Related, analysis.Related{At: at, Text: text})
	}
	c := cause.Constraint
	if c.Owner != w && c.Owner.Existing {
		// What the cluster already holds is not this change's to edit.
		relate(diagnostic.At, "declared by "+c.Owner.String())
		diagnostic.At = analysis.InPod(w, nil).OnKey()
	}
	if c.Mount != nil && c.Limit == placement.Unreachable {
		for _, source := range c.Mount.Sources()[:min(len(c.Mount.Sources()), maxRelated)] {
			if needs := slices.Concat(source.Affinity.Requirements(), source.Zones); len(needs) > 0 {
				relate(analysis.Site{Object: source.Object, Path: needs[0].Path}, source.Object.String()+" needs "+needs[0].String())
			}
		}
	}
	if len(cause.Pools) > 0 {
		relate(analysis.AtSpan(cause.Pools[0].Span), cause.Pools[0].Name+": one pod fits here")
	}
	return diagnostic
}

func siteOf(w *workload.Workload, cause placement.Cause) analysis.Site {
	c := cause.Constraint
	object, path := c.Field()
	switch {
	case c.Resource == corev1.ResourcePods && c.Owner == w:
		return Replicas(w)
	case c.Kind == placement.Spread && cause.Keyless < cause.Nodes && len(cause.Domains) > 0:
		path = path.Key(spreadField(cause))
	case c.Kind == placement.PodAffinity && cause.Keyless < cause.Nodes && !cause.CountsItself:
		return analysis.Site{Object: object, Path: path.Key("labelSelector")}.OnKey()
	case c.Key != "":
		path = path.Key("topologyKey")
	case c.Mount != nil && c.Mount.Field != "" && c.Limit == placement.Unbound && (c.Mount.Rendered || c.Mount.Object == object):
		object, path = c.Mount.Object, c.Mount.Path.Key(c.Mount.Field)
	}
	return analysis.Site{Object: object, Path: path}
}

func spreadField(cause placement.Cause) string {
	if cause.DomainCount() < cause.Constraint.MinDomains {
		return "minDomains"
	}
	return "whenUnsatisfiable"
}

// Replicas returns the site of what sets a workload's number of pods.
func Replicas(w *workload.Workload) analysis.Site {
	switch {
	case w.Autoscaler != nil:
		return analysis.Site{Object: w.Autoscaler.Object, Path: w.Autoscaler.MinPath}
	case w.ReplicasPath != nil:
		return analysis.Site{Object: w.Object, Path: w.ReplicasPath}
	}
	return analysis.InPod(w, nil).OnKey()
}
