package fit

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/klog/v2"

	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/source"
)

// Pod is a pod, read once so that it can be judged on many nodes.
type Pod struct {
	Spec      *corev1.PodSpec
	Selection Selection
	Requests  []Request
}

// New reads a pod that has been defaulted and admitted.
func New(pod *corev1.Pod) *Pod {
	return &Pod{Spec: &pod.Spec, Selection: SelectionOf(&pod.Spec), Requests: Requests(pod)}
}

// Kind is the test that a node fails.
type Kind uint8

// The kinds of reason.
const (
	// Unmatched is a Requirement that does not hold, or with none, an empty term.
	Unmatched Kind = iota
	// Tainted is a Taint that is not tolerated. A cordon reads as CordonTaint.
	Tainted
	// TooSmall is a Request above what is Allocatable.
	TooSmall
	// NoNodes is a pool whose size is zero.
	NoNodes
)

// Reason is one thing that keeps a pod off a node, or with Open, that may.
type Reason struct {
	Kind Kind
	// Path leads from the pod spec to the field, which may be absent.
	Path source.Path
	Open bool

	Requirement *Requirement
	// Has is what the node has under the requirement's key.
	Has         Label
	Taint       corev1.Taint
	Request     Request
	Allocatable int64
}

// Result is the judgement of one pod on one empty node.
type Result struct {
	Node Node
	// Fits is the whole answer, and the next three are its parts.
	Fits      Truth
	Matches   Truth
	Tolerates bool
	HasRoom   bool
	// Reasons holds every test that fails, in the order of the parts. When no
	// term matches, it holds what fails in each.
	Reasons []Reason
}

// Check judges the pod on one empty node.
func (p *Pod) Check(node Node) Result {
	result := Result{Node: node, Matches: p.Selection.Matches(node), Tolerates: true, HasRoom: true}
	if result.Matches != Yes {
		result.Reasons = p.Selection.Reasons(node)
	}
	for _, taint := range Untolerated(p.Spec, node.Pool) {
		result.Tolerates = false
		result.Reasons = append(result.Reasons, Reason{Kind: Tainted, Path: source.Keys("tolerations"), Taint: taint})
	}
	for _, request := range p.Requests {
		allocatable := Allocatable(node.Pool, request.Resource)
		if request.Amount > allocatable && !p.kubeletOverlooks(request, node.Pool) {
			result.HasRoom = false
			result.Reasons = append(result.Reasons,
				Reason{Kind: TooSmall, Path: RequestPath(p.Spec, request.Resource), Request: request, Allocatable: allocatable})
		}
	}
	if result.Tolerates && result.HasRoom {
		result.Fits = result.Matches
	}
	return result
}

// kubeletOverlooks reports a pinned pod's request for an extended resource
// that the node does not advertise at all.
func (p *Pod) kubeletOverlooks(request Request, pool *inventory.Pool) bool {
	_, listed := pool.Allocatable[request.Resource]
	return p.Spec.NodeName != "" && !listed && inventory.Extended(request.Resource)
}

// CheckPool judges the pod on the node of the pool that suits it best.
func (p *Pod) CheckPool(pool *inventory.Pool) Result {
	best := Result{Node: Node{Pool: pool}, Reasons: []Reason{{Kind: NoNodes}}}
	for i, node := range Nodes(pool, p.Selection.ByName()) {
		result := p.Check(node)
		if i == 0 || result.Matches > best.Matches || result.Matches == best.Matches && len(result.Reasons) < len(best.Reasons) {
			best = result
		}
		if best.Matches == Yes {
			break
		}
	}
	return best
}

// MatchesPool judges the node of the pool that suits the selection best.
func (s Selection) MatchesPool(pool *inventory.Pool) Truth {
	best := No
	for _, node := range Nodes(pool, s.ByName()) {
		if best = max(best, s.Matches(node)); best == Yes {
			break
		}
	}
	return best
}

// Reasons returns the requirements that do not surely hold on the node: those
// of the selector, and unless some term holds, those of every term.
func (s Selection) Reasons(node Node) []Reason {
	reasons := unmatched(s.Selector, 0, node)
	var ofTerms []Reason
	for _, term := range s.Terms {
		failing := []Reason{{Kind: Unmatched, Path: term.Path}}
		if len(term.Requirements) > 0 {
			failing = unmatched(slices.Concat(s.Selector, term.Requirements), len(s.Selector), node)
		}
		if len(failing) == 0 {
			return reasons
		}
		ofTerms = append(ofTerms, failing...)
	}
	return append(reasons, ofTerms...)
}

func unmatched(requirements []Requirement, from int, node Node) []Reason {
	var reasons []Reason
	for i := from; i < len(requirements); i++ {
		if truth := holdsAmong(requirements, i, node); truth != Yes {
			r := &requirements[i]
			reasons = append(reasons, Reason{Kind: Unmatched, Path: r.Path, Open: truth == Maybe, Requirement: r, Has: r.Subject(node)})
		}
	}
	return reasons
}

// CordonTaint is what a pod must tolerate to land on a cordoned node.
var CordonTaint = corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}

// Untolerated returns the taints that keep the pod off the pool's nodes. A pod
// with a nodeName meets only the kubelet, which minds only NoExecute.
func Untolerated(spec *corev1.PodSpec, pool *inventory.Pool) []corev1.Taint {
	taints := pool.Taints
	if pool.Cordoned && !slices.ContainsFunc(taints, func(taint corev1.Taint) bool { return taint.MatchTaint(&CordonTaint) }) {
		taints = append(slices.Clip(taints), CordonTaint)
	}
	var untolerated []corev1.Taint
	for _, taint := range taints {
		blocks := taint.Effect == corev1.TaintEffectNoExecute || taint.Effect == corev1.TaintEffectNoSchedule && spec.NodeName == ""
		if blocks && !Tolerates(spec.Tolerations, taint) {
			untolerated = append(untolerated, taint)
		}
	}
	return untolerated
}

// Tolerates reports whether one of the tolerations covers the taint. Gt and Lt
// are honoured: where they are not enabled, the pod is refused before this.
func Tolerates(tolerations []corev1.Toleration, taint corev1.Taint) bool {
	return schedulinghelper.TolerationsTolerateTaint(klog.Logger{}, tolerations, &taint, true)
}
