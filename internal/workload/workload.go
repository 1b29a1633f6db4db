// Package workload takes the pod templates out of objects, and makes of each the Pod that the scheduler would see.
//
// Start at reader.go. objects.go decodes each object on its own: builtin.go the built-in kinds, and custom.go those that
// the package operators, the user or shape.go describe. owners.go counts each pod once, and links.go joins the objects that
// complete each other. pod.go then makes the Pods, with loosen.go and the package admission.
package workload

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/schedlint/schedlint/internal/decode"
	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/kubeversion"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/selector"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/unknown"
	"github.com/schedlint/schedlint/internal/validate"
	"github.com/schedlint/schedlint/internal/workload/admission"
	"github.com/schedlint/schedlint/internal/workload/tracked"
)

// Controller is the behaviour that creates and replaces a workload's pods.
type Controller string

// The controllers. A ReplicationController is a ReplicaSet, a CronJob is a Job.
const (
	BarePod     Controller = "Pod"
	Deployment  Controller = "Deployment"
	ReplicaSet  Controller = "ReplicaSet"
	StatefulSet Controller = "StatefulSet"
	DaemonSet   Controller = "DaemonSet"
	Job         Controller = "Job"
	// Operator is a custom resource, whose updates are not modelled.
	Operator Controller = "Operator"
)

// Revision stands in for the hash in the revision labels that a controller
// adds to its pods. It is followed by a suffix that is unique to the workload.
const Revision = "current-revision-"

// Workload is one pod template and how many pods are made of it. It shares many of its fields with others, so none may be changed.
type Workload struct {
	Object *manifest.Object
	// Part tells apart the pod templates of one custom resource.
	Part       string
	Controller Controller
	// Tentative, if set, says why its pods may not be as described. They then take no room, and its findings are warnings.
	Tentative string
	// Existing is set for a workload that the inventory says is running. It
	// takes room, and gets no verdict.
	Existing bool
	// New is set if the inventory lists others of its kind in its namespace, and not this one.
	New bool
	// Phase says when it runs, if it is a hook.
	Phase Phase
	// ActsOnSelectedNodes is set if it makes pods only for the nodes that it selects, which may rightly be none.
	ActsOnSelectedNodes bool
	// HiddenLabels says that an operator may add labels that Pod does not show.
	HiddenLabels bool
	// Live is the existing workload that a rendered one replaces.
	Live *Workload

	// Pod is what the scheduler sees: with the controller's
	// labels and tolerations, defaults, admission, and matchLabelKeys merged.
	// Lists keep the template's order, and additions come last.
	Pod *podspec.Pod
	// Submitted is a DaemonSet's Pod before admission, by which its controller
	// chooses nodes. It is nil for any other workload.
	Submitted *podspec.Pod
	// Requests are those of Pod.
	Requests []fit.Request

	// Replicas is the number of pods wanted at once: the replica count, an
	// autoscaler's minimum, or a Job's parallelism. A DaemonSet has none.
	Replicas     int64
	ReplicasPath source.Path
	Autoscaler   *Autoscaler
	Update       *validate.Strategy
	// ClaimTemplates are a StatefulSet's; each pod gets a claim of its own from
	// each, and it overrides a volume of the same name.
	ClaimTemplates []corev1.PersistentVolumeClaim
	// FirstOrdinal and InOrder are a StatefulSet's numbering and OrderedReady policy.
	FirstOrdinal int
	InOrder      bool

	Faults []validate.Fault
	// Terms says which of Pod's required node terms can hold, and why not. For a DaemonSet it is about Submitted.
	// If none can, that is reported without an inventory, and not again with one.
	Terms *selector.Judgement
	// Unknowns are what the verdict depends on but is not given, such as a placeholder. The constraint that holds one is
	// left out of Pod, so what remains can still prove an error.
	Unknowns []unknown.Fact
	// Unlisted are the classes and the account that the pod names, and that probably do not exist.
	Unlisted    []unknown.Fact
	Assumptions []string

	origins *tracked.Origins
	written *nodeChoice
}

// nodeChoice is the fields of a pod template that choose nodes.
type nodeChoice struct {
	name        string
	selector    map[string]string
	affinity    *corev1.NodeAffinity
	tolerations []corev1.Toleration
}

func nodeChoiceOf(spec *corev1.PodSpec) *nodeChoice {
	choice := &nodeChoice{name: spec.NodeName, selector: maps.Clone(spec.NodeSelector), tolerations: slices.Clone(spec.Tolerations)}
	if spec.Affinity != nil {
		choice.affinity = spec.Affinity.NodeAffinity.DeepCopy()
	}
	return choice
}

func (c *nodeChoice) spec() *corev1.PodSpec {
	return &corev1.PodSpec{
		NodeName: c.name, NodeSelector: c.selector, Tolerations: c.tolerations, Affinity: &corev1.Affinity{NodeAffinity: c.affinity},
	}
}

// AsWritten returns the pod template's nodeName, nodeSelector, node affinity and tolerations, before anything is added.
func (w *Workload) AsWritten() *corev1.PodSpec { return w.written.spec() }

// Phase is when a hook's pods run, beside those of the rest of its target.
type Phase uint8

// The phases.
const (
	NoHook Phase = iota
	BeforeInstall
	OtherHook
	Test
)

// The types of a workload's Update. Only Rolling has amounts.
const (
	// NoUpdate is a workload with no rollout to judge.
	NoUpdate = ""
	Rolling  = "RollingUpdate"
	Recreate = "Recreate"
	OnDelete = "OnDelete"
	// UnknownUpdate is a strategy that holds a placeholder.
	UnknownUpdate = "unknown"
)

// String names the workload as messages do: "Deployment shop/api".
func (w *Workload) String() string {
	if w.Part != "" {
		return w.Object.String() + " (" + w.Part + ")"
	}
	return w.Object.String()
}

// Rejected reports whether the API server refuses the object or its pods.
func (w *Workload) Rejected() bool {
	return slices.ContainsFunc(w.Faults, validate.Fault.Refuses)
}

// Unprovable reports whether nothing can be proved about where the pods go, as under another scheduler. They take no room.
func (w *Workload) Unprovable() bool {
	return slices.ContainsFunc(w.Unknowns, func(fact unknown.Fact) bool { return fact.BlocksProof })
}

// Field returns where a field of Pod.Spec is written, or would be. That may be another object, such
// as the RuntimeClass that added it.
func (w *Workload) Field(inSpec source.Path) manifest.Site {
	found := w.origins.Find(inSpec)
	return manifest.Site{Object: found.Object, Path: found.Path}
}

// Set is what is deployed together, with what the cluster already holds.
type Set struct {
	// Workloads holds the rendered ones in the order of their objects, then the existing ones.
	Workloads []*Workload
	// Objects holds every object that bears on the pods of others. decode.All returns those of one type.
	Objects []decode.AnyObject

	Volumes        []Decoded[corev1.PersistentVolume]
	Claims         map[types.NamespacedName]Decoded[corev1.PersistentVolumeClaim]
	StorageClasses map[string]Decoded[storagev1.StorageClass]
	Budgets        []Decoded[policyv1.PodDisruptionBudgetSpec]
	// OperatorBudgets are those that operators make for the rendered custom resources.
	OperatorBudgets []*OperatorBudget
	// ListsStorageClasses is set when the inventory has one, even if a rendered one replaces it, or is a capture.
	ListsStorageClasses bool
	// AttachRequired says, for each declared CSIDriver, whether its volumes are attached to a node.
	AttachRequired map[string]bool
	// Namespaces holds the labels of each declared Namespace, its name label included.
	Namespaces map[string]podspec.Labels

	// Faulty holds the rendered objects that have faults, workloads included.
	Faulty []Faulty

	ClosedWorld bool
	Version     kubeversion.Version
}

// Decoded is an object in its Go type.
type Decoded[T any] = decode.Object[T]

// Faulty is an object and what is wrong with it.
type Faulty struct {
	Object *manifest.Object
	Faults []validate.Fault
}

// newSet takes the cluster as it will be, and as it was.
func newSet(cluster, held admission.Cluster) *Set {
	set := &Set{
		Volumes: decode.All[corev1.PersistentVolume](cluster.Objects),
		Budgets: decode.All[policyv1.PodDisruptionBudgetSpec](cluster.Objects),
		Claims:  cluster.Storage.Claims, StorageClasses: cluster.Storage.Classes,
		ListsStorageClasses: len(held.Storage.Classes) > 0 || held.IsCapture(),
		AttachRequired:      map[string]bool{}, Namespaces: map[string]podspec.Labels{},
		Objects: cluster.Objects, ClosedWorld: cluster.ClosedWorld, Version: cluster.Version,
	}
	for name := range held.Storage.Claims {
		if claim, kept := set.Claims[name]; kept {
			claim.Held = true
			set.Claims[name] = claim
		}
	}
	for name, driver := range decode.ByName[storagev1.CSIDriverSpec](cluster.Objects) {
		set.AttachRequired[name] = *driver.Value.AttachRequired
	}
	for name, namespace := range decode.ByName[corev1.Namespace](cluster.Objects) {
		set.Namespaces[name] = podspec.LabelsOf(namespace.Value.Labels).With(podspec.Label{Key: corev1.LabelMetadataName, Value: name})
	}
	return set
}

// AsIfMended returns the set as it would be if the API server took the workloads that it refuses for their fields, and
// the objects of those. What is refused is left out of their pods and they take no room, so they fail only for another
// fault, which would remain however the fields were mended.
func (s *Set) AsIfMended() (*Set, map[*manifest.Object]bool) {
	mended, objects := *s, map[*manifest.Object]bool{}
	mended.Workloads = slices.Clone(s.Workloads)
	for i, w := range s.Workloads {
		others := slices.DeleteFunc(slices.Clone(w.Faults), func(fault validate.Fault) bool {
			return fault.Refuses() && (fault.Class == validate.UnknownField || fault.Class == validate.Invalid)
		})
		if len(others) < len(w.Faults) {
			refused := unknown.Fact{Kind: unknown.Reported, Object: w.Object, Reason: "it has a field that is refused"}
			accepted := *w
			accepted.Faults, accepted.Unknowns = others, append([]unknown.Fact{refused}, w.Unknowns...)
			mended.Workloads[i], objects[w.Object] = &accepted, true
		}
	}
	return &mended, objects
}
