package volumes

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/unknown"
	"github.com/schedlint/schedlint/internal/validate"
	"github.com/schedlint/schedlint/internal/workload"
)

// Claim is one claim, or the like claims that each pod of a workload gets.
// Workloads that mount the same claim share one Claim.
type Claim struct {
	// Name is what messages call it.
	Name string
	// Object declares it, with its spec at Path. It is nil for an undeclared claim.
	Object *manifest.Object
	Path   source.Path
	// Rendered says that Object is deployed with the workloads, and is not in the cluster already.
	Rendered bool
	// Pods is how many pods get one each; it is 0 for a claim that pods share.
	Pods  int64
	Modes []corev1.PersistentVolumeAccessMode
	// Fleeting says that it goes when its pod does.
	Fleeting bool

	// Volumes are those that it can bind, and Provisioner the class that can
	// make one. With neither and no Obstacle, it asks nothing of a node.
	Volumes     []*Source
	Provisioner *Source
	// Delayed says that it is bound once its first pod has a node.
	Delayed bool
	// Stock is shared by the claims that choose among the same volumes, and can get no other.
	Stock *Stock
	// Ordinals are the claims of single StatefulSet pods that are declared.
	Ordinals map[int64]*Claim

	// Obstacle says why it can never be bound, and Field, below Path, is what to change.
	Obstacle, Field string
	// Reported is set when the obstacle is an object that the API server refuses.
	Reported bool
	// Doubt says why it will probably not be bound, although a volume that is not declared could serve it.
	Doubt      string
	Assumption string
	// Unlisted is set when its class is missing from those that the inventory lists.
	Unlisted *unknown.Fact

	// promised says that it names its volume, or is named by it.
	promised bool
}

// Stock is volumes, and how many claims want one of them.
type Stock struct {
	Volumes []*Source
	Demand  int64
}

// Mount is a claim, and where a workload asks for it.
type Mount struct {
	*Claim
	// At leads from the root of the workload's object to the claim's name or template.
	At source.Path
}

// Only reports whether this is the claim's one access mode.
func (c *Claim) Only(mode corev1.PersistentVolumeAccessMode) bool {
	return len(c.Modes) > 0 && slices.Min(c.Modes) == mode && slices.Max(c.Modes) == mode
}

// Sources returns all that can give it a volume.
func (c *Claim) Sources() []*Source {
	if c.Provisioner == nil {
		return c.Volumes
	}
	return append(slices.Clip(c.Volumes), c.Provisioner)
}

// Reaches judges whether a node can get some volume for the claim.
func (c *Claim) Reaches(node fit.Node, bound bool) fit.Truth {
	truth := fit.No
	for _, source := range c.Sources() {
		truth = max(truth, source.Reaches(node, bound))
		if truth == fit.Yes {
			break
		}
	}
	return truth
}

// Spans returns the label whose domain will hold a volume that is made for it, if any will.
func (c *Claim) Spans() string {
	if c.Provisioner == nil || len(c.Volumes) > 0 {
		return ""
	}
	return c.Provisioner.Spans
}

// Mounts returns the claims of each workload of a set.
func Mounts(set *workload.Set) [][]Mount {
	mounts := make([][]Mount, len(set.Workloads))
	var b *binder
	for i, w := range set.Workloads {
		if w.Rejected() || len(w.ClaimTemplates) == 0 && !slices.ContainsFunc(w.Pod.Spec.Volumes, hasClaim) {
			continue
		}
		if b == nil {
			b = newBinder(set)
		}
		mounts[i] = b.mountsOf(w)
	}
	if b != nil {
		b.share()
	}
	return mounts
}

func hasClaim(volume corev1.Volume) bool {
	return volume.PersistentVolumeClaim != nil || volume.Ephemeral != nil && volume.Ephemeral.VolumeClaimTemplate != nil
}

func (b *binder) mountsOf(w *workload.Workload) []Mount {
	var mounts []Mount
	for i := range w.ClaimTemplates {
		at := validate.SpecPath.Key("volumeClaimTemplates").Index(i)
		mounts = append(mounts, Mount{b.ofTemplate(w, &w.ClaimTemplates[i], at), at})
	}
	for i, volume := range w.Pod.Spec.Volumes {
		overrides := func(template corev1.PersistentVolumeClaim) bool { return template.Name == volume.Name }
		if !hasClaim(volume) || slices.ContainsFunc(w.ClaimTemplates, overrides) {
			continue
		}
		at := w.Field(source.Keys("volumes").Index(i)).Path
		if volume.Ephemeral != nil {
			template := volume.Ephemeral.VolumeClaimTemplate
			at = at.Key("ephemeral", "volumeClaimTemplate")
			claim := &Claim{Name: volume.Name, Object: w.Object, Path: at.Key("spec"), Pods: max(w.Replicas, 1), Fleeting: true}
			b.bind(claim, &corev1.PersistentVolumeClaim{ObjectMeta: template.ObjectMeta, Spec: template.Spec}, false)
			mounts = append(mounts, Mount{claim, at})
			continue
		}
		claim := b.named(types.NamespacedName{Namespace: w.Object.Namespace, Name: volume.PersistentVolumeClaim.ClaimName})
		if !slices.ContainsFunc(mounts, func(m Mount) bool { return m.Claim == claim }) {
			mounts = append(mounts, Mount{claim, at.Key("persistentVolumeClaim", "claimName")})
		}
	}
	return mounts
}

func (b *binder) named(name types.NamespacedName) *Claim {
	if known := b.byName[name]; known != nil {
		return known
	}
	claim := &Claim{Name: name.Name}
	b.byName[name] = claim
	switch declared, found := b.set.Claims[name]; {
	case !found && b.set.ClosedWorld:
		claim.Obstacle = "there is no such claim in the namespace " + name.Namespace
	case !found:
		claim.Assumption = "PersistentVolumeClaim " + name.String() + " exists"
	case declared.Refused():
		claim.Obstacle, claim.Reported = "the API server refuses it", true
	default:
		claim.Object, claim.Path, claim.Rendered = declared.Object, validate.SpecPath, !declared.Held
		value := new(*declared.Value)
		value.Namespace = name.Namespace
		b.bind(claim, value, declared.Existing)
		if declared.Held {
			claim.Doubt = "" // the cluster has it, so it may well be bound
		}
	}
	return claim
}

// ofTemplate reads a StatefulSet's template, and those of its claims that are
// declared, or that a volume is kept for.
func (b *binder) ofTemplate(w *workload.Workload, template *corev1.PersistentVolumeClaim, at source.Path) *Claim {
	claim := &Claim{Name: template.Name, Object: w.Object, Path: at.Key("spec"), Pods: max(w.Replicas, 1)}
	prefix := types.NamespacedName{Namespace: w.Object.Namespace, Name: template.Name + "-" + w.Object.Name}
	var own []*Source
	for _, ordinal := range slices.Compact(slices.Sorted(slices.Values(b.ordinals[prefix]))) {
		if ordinal < int64(w.FirstOrdinal) || ordinal >= int64(w.FirstOrdinal)+claim.Pods {
			continue
		}
		name := types.NamespacedName{Namespace: prefix.Namespace, Name: prefix.Name + "-" + strconv.FormatInt(ordinal, 10)}
		one := &Claim{Name: name.Name, Object: w.Object, Path: claim.Path}
		if _, declared := b.set.Claims[name]; declared {
			one = b.named(name)
		} else {
			value := new(*template)
			value.Namespace, value.Name = name.Namespace, name.Name
			b.bind(one, value, false)
		}
		if claim.Ordinals == nil {
			claim.Ordinals = make(map[int64]*Claim)
		}
		claim.Ordinals[ordinal-int64(w.FirstOrdinal)] = one
		if one.promised {
			own = append(own, one.Volumes...)
		}
	}
	switch {
	case int64(len(own)) == claim.Pods:
		claim.Modes, claim.Volumes, claim.Stock = template.Spec.AccessModes, own, &Stock{Volumes: own, Demand: claim.Pods}
	case len(claim.Ordinals) > 0:
		claim.Modes = template.Spec.AccessModes
		claim.Assumption = fmt.Sprintf("the claims made from %s that are not declared can be bound", template.Name)
	default:
		b.bind(claim, template, false)
	}
	return claim
}

// share lets the claims that want the same volumes compete for them.
func (b *binder) share() {
	stocks := make(map[string]*Stock)
	for _, claim := range b.claims {
		if len(claim.Volumes) == 0 {
			continue
		}
		numbers := fmt.Sprint(lists.Map(claim.Volumes, func(volume *Source) int { return volume.number }))
		if stocks[numbers] == nil {
			stocks[numbers] = &Stock{Volumes: claim.Volumes}
		}
		claim.Stock = stocks[numbers]
		claim.Stock.Demand += max(claim.Pods, 1)
	}
	for _, claim := range b.claims {
		if claim.Stock != nil {
			b.ration(claim)
		}
	}
}

func (b *binder) ration(claim *Claim) {
	stock := claim.Stock
	enough := stock.Demand <= int64(len(stock.Volumes))
	switch {
	case enough && !claim.Delayed:
		// The controller hands out the smallest first, before any pod has a node.
		bySize := slices.SortedStableFunc(slices.Values(stock.Volumes), func(x, y *Source) int { return cmp.Compare(x.size(), y.size()) })
		largest := bySize[stock.Demand-1].size()
		stock.Volumes = slices.DeleteFunc(bySize, func(s *Source) bool { return s.size() > largest })
		claim.Volumes, claim.Provisioner = stock.Volumes, nil
	case claim.Provisioner != nil:
		claim.Stock = nil
	case !enough && !b.set.ClosedWorld && !claim.promised:
		claim.Volumes, claim.Stock = nil, nil
		claim.Assumption = fmt.Sprintf("more volumes exist for the claim %s than are declared", claim.Name)
	}
}
