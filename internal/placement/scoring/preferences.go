package scoring

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/placement/layout"
	"github.com/schedlint/schedlint/internal/placement/peers"
	"github.com/schedlint/schedlint/internal/placement/plugins"
	"github.com/schedlint/schedlint/internal/placement/problem"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/selector"
	"github.com/schedlint/schedlint/internal/workload"
)

// The scheduler's defaults.
const (
	defaultNodeSkew, defaultZoneSkew = 3, 5
	// hardAffinityWeight is how much a pod's required affinity draws the pods that it selects.
	hardAffinityWeight = 1
	// A container that requests no cpu or no memory is scored as if it requested this.
	defaultMillicores, defaultMemory = 100, 200 << 20
)

// preferences are what the scores read of a pod.
type preferences struct {
	// requested is as the filter has it, and nonZero has the defaults filled in.
	requested, nonZero cpuAndMemory
	// byClass is the score for preferred node affinity and PreferNoSchedule taints. It is nil if there are none.
	byClass []int64
	spreads []softSpread
	// spreadsByDefault says that the pod declares no spread. A node that lacks a key is then still scored.
	spreadsByDefault bool
	attractions      []attraction
}

type softSpread struct {
	*counter
	maxSkew int64
}

// attraction adds its weight, which is negative for an anti-affinity, for each counted pod in a node's domain.
type attraction struct {
	*counter
	weight int64
}

// ReadsMoreLabels reports whether a pod's scores read node labels that only a problem with Explained keeps apart.
func ReadsMoreLabels(pods *problem.PodSet) bool {
	readsOtherKey := func(t podspec.Term) bool {
		return !t.Hard && t.TopologyKey != corev1.LabelHostname && t.TopologyKey != corev1.LabelTopologyZone
	}
	return len(selector.Preferences(pods.Spec())) > 0 || slices.ContainsFunc(podspec.Terms(pods.Spec()), readsOtherKey)
}

// readPreferences fills in those of every group.
func readPreferences(m *model, index *peers.Index) {
	for _, g := range m.groups {
		requests := g.Workload.Requests
		g.requested = cpuAndMemory{plugins.AmountOf(requests, corev1.ResourceCPU), plugins.AmountOf(requests, corev1.ResourceMemory)}
		g.nonZero = nonZeroRequests(g)
		readSpreads(m, index, g)
	}
	readNodePreferences(m)
	readAttractions(m, index)
}

func nonZeroRequests(g *group) cpuAndMemory {
	lacksRequest := func(c corev1.Container) bool {
		return c.Resources.Requests.Cpu().IsZero() || c.Resources.Requests.Memory().IsZero()
	}
	if !slices.ContainsFunc(g.Spec().Containers, lacksRequest) && !slices.ContainsFunc(g.Spec().InitContainers, lacksRequest) {
		return g.requested
	}
	requests := resourcehelper.PodRequests(podspec.AsPod(g.Spec()), resourcehelper.PodResourcesOptions{
		NonMissingContainerRequests: corev1.ResourceList{
			corev1.ResourceCPU:    *resource.NewMilliQuantity(defaultMillicores, resource.DecimalSI),
			corev1.ResourceMemory: *resource.NewQuantity(defaultMemory, resource.BinarySI),
		},
	})
	return cpuAndMemory{requests.Cpu().MilliValue(), requests.Memory().Value()}
}

func readSpreads(m *model, index *peers.Index, g *group) {
	add := func(selected []int, key string, maxSkew int32) {
		g.spreads = append(g.spreads, softSpread{m.counterBy(key, selected), int64(maxSkew)})
	}
	declared := g.Spec().TopologySpreadConstraints
	for _, spread := range declared {
		if spread.WhenUnsatisfiable == corev1.ScheduleAnyway {
			match := index.Select(corev1.PodAffinityTerm{LabelSelector: spread.LabelSelector}, g.Workload.Object.Namespace)
			add(match.Sure, spread.TopologyKey, spread.MaxSkew)
		}
	}
	if len(declared) == 0 && g.Wanted > 1 && !g.IsDaemonSet() && g.Workload.Controller != workload.BarePod {
		own := []int{g.Tag}
		g.spreadsByDefault = true
		add(own, corev1.LabelHostname, defaultNodeSkew)
		add(own, corev1.LabelTopologyZone, defaultZoneSkew)
	}
}

func readNodePreferences(m *model) {
	isSoft := func(taint corev1.Taint) bool { return taint.Effect == corev1.TaintEffectPreferNoSchedule }
	hasSoftTaint := func(class *layout.Class) bool { return slices.ContainsFunc(class.Node.Pool.Taints, isSoft) }
	anySoftTaint := slices.ContainsFunc(m.problem.Layout.Classes, hasSoftTaint)
	type identity struct {
		usable *classList
		spec   string
	}
	known := make(map[identity][]int64)
	for _, g := range m.groups {
		spec := corev1.PodSpec{Tolerations: g.Spec().Tolerations}
		if len(selector.Preferences(g.Spec())) > 0 {
			spec.Affinity = &corev1.Affinity{NodeAffinity: g.Spec().Affinity.NodeAffinity}
		} else if !anySoftTaint {
			continue
		}
		signature, _ := spec.Marshal() // it has no field that can fail
		id := identity{g.usable, string(signature)}
		if known[id] == nil {
			known[id] = make([]int64, len(m.problem.Layout.Classes))
			for i, score := range fit.Scores(&spec, lists.Map(g.Classes, m.problem.Node)) {
				known[id][g.Classes[i]] = score.Total
			}
		}
		g.byClass = known[id]
	}
}

// readAttractions adds each preferred term twice: it draws its owners to the pods that it selects, and those pods to its owners.
// A required affinity only does the second.
func readAttractions(m *model, index *peers.Index) {
	type term struct {
		selected *peers.Match
		key      string
		weight   int64
	}
	var terms []term
	owners := make(map[term][]int)
	own := func(g *group, written corev1.PodAffinityTerm, weight int64) term {
		t := term{index.Select(written, g.Workload.Object.Namespace), written.TopologyKey, weight}
		terms = append(terms, t)
		owners[t] = append(owners[t], g.Tag)
		return t
	}
	attract := func(g *group, to []int, t term) {
		g.attractions = append(g.attractions, attraction{m.counterBy(t.key, to), t.weight})
	}
	for _, g := range m.groups {
		for kind, affinity := range podspec.Affinities(g.Spec()) {
			sign := int64(-1)
			if kind == podspec.Affinity {
				sign = 1
				for _, required := range affinity.RequiredDuringSchedulingIgnoredDuringExecution {
					own(g, required, hardAffinityWeight)
				}
			}
			for _, preferred := range affinity.PreferredDuringSchedulingIgnoredDuringExecution {
				t := own(g, preferred.PodAffinityTerm, sign*int64(preferred.Weight))
				attract(g, t.selected.Sure, t)
			}
		}
	}
	for _, t := range lists.Distinct(terms) {
		for _, tag := range t.selected.Sure {
			if g := m.byTag[tag]; g != nil {
				attract(g, owners[t], t)
			}
		}
	}
}
