package policy

import (
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/judge"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/plan"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/workload"
)

// View is what a policy is given for one object.
type View struct {
	Group     *judge.Group
	Object    *manifest.Object
	Cluster   *Cluster
	Workloads []Workload
}

// Views returns a view of every rendered object, a cluster's together.
func Views(groups []*judge.Group) (views []View) {
	clusters := map[*plan.Cluster]*Cluster{}
	for _, group := range groups {
		if clusters[group.Cluster] == nil {
			clusters[group.Cluster] = describeCluster(group.Cluster.Inventory)
		}
		cluster := clusters[group.Cluster]
		workloads := map[*manifest.Object][]Workload{}
		for _, outcome := range group.Pass.Placement.Outcomes {
			object := outcome.Workload.Object
			if !object.Is("", "Service") { // the pods of a load balancer are not the user's to change
				workloads[object] = append(workloads[object], describeWorkload(outcome, group.Workload(outcome), cluster))
			}
		}
		for _, object := range group.Pass.Objects {
			if !group.IsNeighbour(object) {
				views = append(views, View{group, object, cluster, workloads[object]})
			}
		}
	}
	return views
}

// Workload is an item of data.schedlint.workloads; rego.Schema describes each field.
type Workload struct {
	Kind       string              `json:"kind"`
	Name       string              `json:"name"`
	Namespace  string              `json:"namespace"`
	Part       string              `json:"part"`
	Controller workload.Controller `json:"controller"`
	Hook       bool                `json:"hook"`
	Stateful   bool                `json:"stateful"`

	Path     string          `json:"path"`
	Metadata podMetadata     `json:"metadata"`
	Spec     *corev1.PodSpec `json:"spec"`

	Verdict  result.Verdict                            `json:"verdict"`
	Rollout  result.Rollout                            `json:"rollout"`
	Replicas int64                                     `json:"replicas"`
	Pools    []string                                  `json:"pools"`
	Zones    []string                                  `json:"zones"`
	Choices  map[string]map[string]result.List[string] `json:"choices"`
}

type podMetadata struct {
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
}

// Cluster is data.schedlint.cluster.
type Cluster struct {
	Name     string             `json:"name"`
	Version  string             `json:"version"`
	Provider inventory.Provider `json:"provider"`
	Pools    []*Pool            `json:"pools"`
}

// Pool is the inventory's pools of one name, as one.
type Pool struct {
	Name        string              `json:"name"`
	Min         int                 `json:"min"`
	Max         int                 `json:"max"`
	Zones       []string            `json:"zones"`
	Labels      map[string]string   `json:"labels"`
	Choices     map[string][]string `json:"choices"`
	Taints      []corev1.Taint      `json:"taints"`
	Allocatable corev1.ResourceList `json:"allocatable"`

	alike []*inventory.Pool
}

// describeCluster takes nil for a run with no inventory.
func describeCluster(cluster *inventory.Cluster) *Cluster {
	if cluster == nil {
		return &Cluster{Pools: []*Pool{}}
	}
	pools := lists.Map(lists.GroupBy(cluster.Pools, func(pool *inventory.Pool) string { return pool.Name }), describePool)
	slices.SortFunc(pools, func(a, b *Pool) int { return strings.Compare(a.Name, b.Name) })
	return &Cluster{Name: cluster.Name, Version: cluster.Version, Provider: cluster.Provider, Pools: pools}
}

// describePool keeps the labels and taints that every node has, and the
// largest amount of each resource.
func describePool(alike []*inventory.Pool) *Pool {
	first := alike[0]
	pool := &Pool{
		Name: first.Name, Zones: []string{}, Choices: map[string][]string{}, Allocatable: corev1.ResourceList{},
		Labels: orEmpty(maps.Clone(first.Labels)), Taints: append([]corev1.Taint{}, first.Taints...), alike: alike,
	}
	for _, each := range alike {
		pool.Min += each.Min
		pool.Max = min(pool.Max+each.Max, math.MaxInt32) // what policies see for a pool with no bound
		pool.Zones = append(pool.Zones, each.Zones...)
		maps.DeleteFunc(pool.Labels, func(key, value string) bool { return !hasLabel(each, key, value) })
		pool.Taints = slices.DeleteFunc(pool.Taints, func(taint corev1.Taint) bool {
			return !slices.ContainsFunc(each.Taints, func(other corev1.Taint) bool { return taint.MatchTaint(&other) })
		})
		for name, amount := range each.Allocatable {
			if amount.Cmp(pool.Allocatable[name]) > 0 {
				pool.Allocatable[name] = amount
			}
		}
	}
	for _, each := range alike {
		for key, value := range each.Labels {
			if _, common := pool.Labels[key]; !common {
				pool.Choices[key] = append(pool.Choices[key], value)
			}
		}
		for key, choice := range each.Choices {
			if choice.Values != nil {
				pool.Choices[key] = append(pool.Choices[key], choice.Values...)
			}
		}
	}
	for key, values := range pool.Choices {
		pool.Choices[key] = sortedSet(values)
	}
	pool.Zones = sortedSet(pool.Zones)
	return pool
}

// describeWorkload returns one workload, with the verdicts that reports show.
func describeWorkload(outcome *placement.Outcome, shown result.Workload, cluster *Cluster) Workload {
	w := outcome.Workload
	specPath := w.Field(nil).Path
	described := Workload{
		Kind: w.Object.Kind, Name: w.Object.Name, Namespace: w.Object.Namespace, Part: w.Part, Controller: w.Controller,
		Hook: w.Phase != workload.NoHook, Stateful: isStateful(w),
		Path:     specPath.String(),
		Metadata: podMetadata{w.Pod.Labels.Map(), orEmpty(w.Pod.Annotations)}, Spec: specWithoutGuesses(w),
		Verdict: shown.Verdict, Rollout: shown.Rollout, Replicas: outcome.Wanted,
		Pools: append([]string{}, outcome.Pools...), Zones: append([]string{}, outcome.Zones...),
		Choices: map[string]map[string]result.List[string]{},
	}
	for _, pool := range cluster.Pools {
		if len(pool.Choices) > 0 && slices.Contains(outcome.Pools, pool.Name) {
			described.Choices[pool.Name] = pool.choicesLeft(fit.New(w.Pod))
		}
	}
	return described
}

// specWithoutGuesses leaves out the toleration of every taint that stands in for those which something may yet add.
func specWithoutGuesses(w *workload.Workload) *corev1.PodSpec {
	spec, written := w.Pod.Spec, len(w.AsWritten().Tolerations)
	spec.Tolerations = nil
	for i, toleration := range w.Pod.Spec.Tolerations {
		isGuess := toleration.Key == "" && i >= written && w.Field(source.Keys("tolerations").Index(i)).Object == w.Object
		if !isGuess {
			spec.Tolerations = append(spec.Tolerations, toleration)
		}
	}
	return &spec
}

// choicesLeft returns the values of a pool's varying labels that the pod can land on.
func (p *Pool) choicesLeft(pod *fit.Pod) map[string]result.List[string] {
	left := map[string]result.List[string]{}
	for key, values := range p.Choices {
		left[key] = lists.Where(values, func(value string) bool {
			return slices.ContainsFunc(p.alike, func(pool *inventory.Pool) bool { return fitsWith(pod, pool, key, value) })
		})
	}
	return left
}

func fitsWith(pod *fit.Pod, pool *inventory.Pool, key, value string) bool {
	if !hasLabel(pool, key, value) && !slices.Contains(pool.Choices[key].Values, value) {
		return false
	}
	return slices.ContainsFunc(fit.Nodes(pool, pod.Selection.ByName()), func(node fit.Node) bool {
		node.Picks = map[string]*string{key: &value}
		return pod.Check(node).Fits != fit.No
	})
}

func hasLabel(pool *inventory.Pool, key, value string) bool {
	own, has := pool.Labels[key]
	return has && own == value
}

func isStateful(w *workload.Workload) bool {
	return w.Controller == workload.StatefulSet ||
		slices.ContainsFunc(w.Pod.Spec.Volumes, func(volume corev1.Volume) bool { return volume.PersistentVolumeClaim != nil })
}

func sortedSet(values []string) []string {
	slices.Sort(values)
	return slices.Compact(values)
}

func orEmpty(labels map[string]string) map[string]string {
	if labels == nil {
		return map[string]string{}
	}
	return labels
}
