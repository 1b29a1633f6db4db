package fit

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/klog/v2"

	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/saturating"
	"github.com/schedlint/schedlint/internal/selector"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/suggest"
)

// Pod is a pod, read once so that it can be judged on many nodes.
type Pod struct {
	Spec      *corev1.PodSpec
	Selection Selection
	Requests  []Request
	// systems are the operating systems that a pinned pod claims to be for, which its kubelet checks.
	systems []selector.Requirement
}

// New reads a pod that has been defaulted and admitted.
func New(pod *podspec.Pod) *Pod {
	p := WithoutRequests(&pod.Spec)
	p.Requests = Requests(pod)
	if system, labelled := pod.Labels.Lookup(corev1.LabelOSStable); labelled && p.pinned() {
		p.systems = append(p.systems, selector.NewLabel(corev1.LabelOSStable, system, nil))
	}
	if pod.Spec.OS != nil && p.pinned() {
		p.systems = append(p.systems, selector.NewLabel(corev1.LabelOSStable, string(pod.Spec.OS.Name), source.Keys("os", "name")))
	}
	return p
}

// WithoutRequests returns a pod that only the labels and taints of a node can keep out.
func WithoutRequests(spec *corev1.PodSpec) *Pod {
	return &Pod{Spec: spec, Selection: SelectionOf(spec)}
}

// pinned reports whether the pod names its node, and so meets only the kubelet and not the scheduler.
func (p *Pod) pinned() bool { return p.Spec.NodeName != "" }

// Result is the judgement of one pod on one node.
type Result struct {
	Pod  *Pod
	Node Node
	// Fits is the whole answer. The rest are parts of it.
	Fits      Truth
	Matches   Truth
	Tolerates bool
	// Untainted is Tolerates with a cordon left out of account, as topology spread reads it.
	Untainted bool

	// empty is set for a pool that has no node.
	empty bool
}

// Check judges the pod on one node. It is cheap, since the reasons are worked out only on request.
func (p *Pod) Check(node Node) Result {
	result := Result{Pod: p, Node: node, Matches: p.Selection.Matches(node)}
	result.Untainted = !slices.ContainsFunc(node.Pool.Taints, p.keptOffBy)
	cordonedOff := node.Pool.Cordoned && p.keptOffBy(CordonTaint)
	result.Tolerates = result.Untainted && !cordonedOff
	wrongSystem := slices.ContainsFunc(p.systems, node.runsOtherThan)
	if result.Tolerates && !wrongSystem && p.HasRoom(node) {
		result.Fits = result.Matches
	}
	return result
}

// CheckPool judges the pod on the node of the pool that suits it best.
func (p *Pod) CheckPool(pool *inventory.Pool) Result {
	best := Result{Pod: p, Node: Node{Pool: pool}, empty: true}
	fewest := 0
	for _, node := range Nodes(pool, p.Selection.ByName()) {
		result := p.Check(node)
		if result.Matches == Yes {
			return result
		}
		reasons := len(p.Selection.Reasons(node))
		if best.empty || result.Matches > best.Matches || result.Matches == best.Matches && reasons < fewest {
			best, fewest = result, reasons
		}
	}
	return best
}

// CheckPools returns CheckPool for each pool.
func (p *Pod) CheckPools(pools []*inventory.Pool) []Result { return lists.Map(pools, p.CheckPool) }

// HasRoom is the part of Check that holds the pod's requests against what is left on the node.
func (p *Pod) HasRoom(node Node) bool {
	return lists.All(p.Requests, func(request Request) bool { return p.hasRoomFor(request, node) }) && p.oneTypeHasRoom(node)
}

func (p *Pod) hasRoomFor(request Request, node Node) bool {
	return request.Amount <= saturating.Sub(p.Allocatable(node.Pool, request.Resource), node.Taken[request.Resource])
}

// Allocatable returns how much of a resource a node of the pool has for this pod. A
// kubelet overlooks a request for an extended resource that its node does not list at all.
func (p *Pod) Allocatable(pool *inventory.Pool, name corev1.ResourceName) int64 {
	if p.pinned() && inventory.Extended(name) {
		if _, listed := pool.Allocatable[name]; !listed {
			return saturating.Unbounded
		}
	}
	return Allocatable(pool, name)
}

func (n Node) runsOtherThan(system selector.Requirement) bool {
	runs := n.read(system)
	return runs.State == Known && runs.Value != system.Values[0]
}

// CordonTaint is what a pod must tolerate to land on a cordoned node.
var CordonTaint = corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}

// keptOffBy reports whether the taint keeps the pod off a node. A kubelet minds only NoExecute.
func (p *Pod) keptOffBy(taint corev1.Taint) bool {
	minded := taint.Effect == corev1.TaintEffectNoExecute || taint.Effect == corev1.TaintEffectNoSchedule && !p.pinned()
	return minded && !Tolerates(p.Spec.Tolerations, taint)
}

// NearlyTolerates reports whether a toleration has the key of a taint, or one like it, and so was probably meant for it.
func NearlyTolerates(tolerations []corev1.Toleration, taint corev1.Taint) bool {
	return slices.ContainsFunc(tolerations, func(toleration corev1.Toleration) bool {
		_, isSimilar := suggest.Label(toleration.Key, []string{taint.Key})
		return !IsAutomatic(toleration) && (toleration.Key == taint.Key || isSimilar)
	})
}

// IsAutomatic reports a toleration of the kind that Kubernetes adds by itself.
func IsAutomatic(toleration corev1.Toleration) bool {
	return strings.HasPrefix(toleration.Key, "node.kubernetes.io/") && toleration.Operator == corev1.TolerationOpExists
}

// Tolerates reports whether one of the tolerations covers the taint. Gt and Lt
// are honoured: where they are not enabled, the pod is refused before this.
func Tolerates(tolerations []corev1.Toleration, taint corev1.Taint) bool {
	return schedulinghelper.TolerationsTolerateTaint(klog.Logger{}, tolerations, &taint, true)
}
