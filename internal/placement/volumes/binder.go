package volumes

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/types"
	volumehelper "k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/suggest"
	"github.com/schedlint/schedlint/internal/unknown"
	"github.com/schedlint/schedlint/internal/words"
	"github.com/schedlint/schedlint/internal/workload"
)

// binder does for the claims of one set what the volume controller would.
type binder struct {
	set     *workload.Set
	volumes map[string]*Source
	// classes holds nil for one that makes no volumes.
	classes map[string]*Source
	// free holds, by class, the volumes that no claim has, and kept the others by their claim.
	free map[string][]*Source
	kept map[types.NamespacedName]*Source
	// ordinals holds the numbers that end claims' names, by the rest of the name.
	ordinals map[types.NamespacedName][]int64
	byName   map[types.NamespacedName]*Claim
	claims   []*Claim
	// listsVolumes is set if the inventory has some, and so probably has all.
	listsVolumes bool
}

func newBinder(set *workload.Set) *binder {
	b := &binder{
		set: set, volumes: make(map[string]*Source), free: make(map[string][]*Source), kept: make(map[types.NamespacedName]*Source),
		ordinals: make(map[types.NamespacedName][]int64), byName: make(map[types.NamespacedName]*Claim), classes: make(map[string]*Source),
	}
	for name, class := range set.StorageClasses {
		b.classes[name] = classSource(class.Object, class.Value, set.AttachRequired)
	}
	asked := make(map[string]bool)
	for name, claim := range set.Claims {
		asked[claim.Value.Spec.VolumeName] = true
		b.noteOrdinal(name)
	}
	for i, declared := range set.Volumes {
		volume := volumeSource(declared, set.AttachRequired)
		volume.number = i
		b.listsVolumes = b.listsVolumes || declared.Existing
		b.volumes[declared.Object.Name] = volume
		if reference := declared.Value.Spec.ClaimRef; reference != nil {
			name := types.NamespacedName{Namespace: reference.Namespace, Name: reference.Name}
			// A rendered claim replaces the one that the volume is bound to, and keeps its identity.
			volume.volume.Spec.ClaimRef = &corev1.ObjectReference{Namespace: name.Namespace, Name: name.Name}
			b.kept[name] = volume
			b.noteOrdinal(name)
		} else if !asked[declared.Object.Name] {
			class := volumehelper.GetPersistentVolumeClass(declared.Value)
			b.free[class] = append(b.free[class], volume)
		}
	}
	return b
}

func (b *binder) noteOrdinal(name types.NamespacedName) {
	dash := strings.LastIndexByte(name.Name, '-')
	digits := name.Name[dash+1:]
	if ordinal, err := strconv.ParseInt(digits, 10, 32); dash > 0 && err == nil && strconv.FormatInt(ordinal, 10) == digits {
		name.Name = name.Name[:dash]
		b.ordinals[name] = append(b.ordinals[name], ordinal)
	}
}

// bind finds what can give a claim its volume.
func (b *binder) bind(claim *Claim, value *corev1.PersistentVolumeClaim, existing bool) {
	claim.Modes, b.claims = value.Spec.AccessModes, append(b.claims, claim)
	kept := b.kept[types.NamespacedName{Namespace: value.Namespace, Name: value.Name}]
	switch {
	case value.Spec.VolumeName != "":
		b.bindByName(claim, value, existing)
	case kept != nil && kept.suits(value):
		claim.Volumes, claim.promised = []*Source{kept}, true
	default:
		b.bindByClass(claim, value, existing)
	}
	if len(claim.Volumes) > 0 {
		claim.Volumes = slices.DeleteFunc(claim.Volumes, func(volume *Source) bool { return volume.refused })
		if len(claim.Sources()) == 0 {
			claim.Obstacle, claim.Reported = "the API server refuses its volume", true
		}
	}
}

func (b *binder) bindByName(claim *Claim, value *corev1.PersistentVolumeClaim, existing bool) {
	name := value.Spec.VolumeName
	volume, declared := b.volumes[name]
	claim.Field = "volumeName"
	if !declared {
		if b.set.ClosedWorld {
			claim.Obstacle = "there is no PersistentVolume " + name
		} else {
			claim.Assumption = "PersistentVolume " + name + " exists"
		}
		return
	}
	reference := volume.volume.Spec.ClaimRef
	// A claim that names its volume is not held to its selector; one that names no class may yet get the default.
	unselective := new(*value)
	unselective.Spec.Selector = nil
	if !volumehelper.PersistentVolumeClaimHasClass(value) && !b.set.ClosedWorld {
		unselective.Spec.StorageClassName = new(volumehelper.GetPersistentVolumeClass(volume.volume))
	}
	switch {
	case reference != nil && claim.Pods == 0 && (reference.Namespace != value.Namespace || reference.Name != value.Name):
		claim.Obstacle = fmt.Sprintf("PersistentVolume %s is kept for the claim %s/%s", name, reference.Namespace, reference.Name)
	case reference == nil && !existing && !volume.suits(unselective):
		claim.Obstacle = fmt.Sprintf("PersistentVolume %s differs from it in size, class, access modes or volume mode", name)
	default:
		claim.Volumes, claim.promised = []*Source{volume}, true
	}
}

func (b *binder) bindByClass(claim *Claim, value *corev1.PersistentVolumeClaim, existing bool) {
	suits := func(volume *Source) bool { return volume.suits(value) }
	if !volumehelper.PersistentVolumeClaimHasClass(value) && !b.set.ClosedWorld {
		if !slices.ContainsFunc(b.free[""], suits) {
			claim.Unlisted = b.unlistedClass(claim, "", existing)
		}
		if claim.Unlisted == nil {
			claim.Assumption = "a default StorageClass exists"
		}
		return
	}
	name := volumehelper.GetPersistentVolumeClaimClass(value)
	claim.Volumes = lists.Where(b.free[name], suits)
	class, declared := b.set.StorageClasses[name]
	refused := declared && class.Refused()
	if declared && !refused {
		claim.Provisioner = b.classes[name]
		claim.Delayed = ptr.Deref(class.Value.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer
	}
	if len(claim.Sources()) > 0 {
		return
	}
	claim.Field = "storageClassName"
	switch {
	case refused:
		claim.Obstacle, claim.Reported = "the API server refuses its class", true
	case !b.set.ClosedWorld && !declared && name != "":
		claim.Unlisted = b.unlistedClass(claim, name, existing)
		if claim.Unlisted == nil {
			claim.Assumption = "StorageClass " + name + " exists"
		}
	case !b.set.ClosedWorld && !existing && name == "":
		claim.Doubt = `storageClassName: "" turns provisioning off, and no declared volume suits it`
	case !b.set.ClosedWorld && !existing && b.listsVolumes:
		claim.Doubt = "StorageClass " + name + " makes no volume, and none of those in the inventory is free and suits it"
	case !b.set.ClosedWorld:
		claim.Assumption = "a volume exists for the claim " + claim.Name
	case declared:
		claim.Obstacle = "no free volume suits it, and StorageClass " + name + " makes none"
	case name == "":
		claim.Obstacle = "no free volume suits it, and it has no StorageClass"
	default:
		claim.Obstacle = "no free volume suits it, and there is no StorageClass " + name
	}
}

// maxClasses is how many StorageClasses a message names.
const maxClasses = 6

// unlistedClass describes a claim's missing StorageClass, or with an empty name, the missing default.
// It returns nil if the inventory says nothing about StorageClasses, or the claim is not the user's to edit.
func (b *binder) unlistedClass(claim *Claim, name string, existing bool) *unknown.Fact {
	if !b.set.ListsStorageClasses || existing {
		return nil
	}
	known := slices.Sorted(maps.Keys(b.set.StorageClasses))
	fact := &unknown.Fact{Kind: unknown.Unlisted, Object: claim.Object, Path: claim.Path.Key("storageClassName")}
	if len(known) == 0 {
		fact.Reason = "a claim needs the default StorageClass, and the inventory shows a cluster that has no class"
		if name != "" {
			fact.Missing = "StorageClass " + name
			fact.Reason = "a claim needs " + fact.Missing + ", and the inventory shows a cluster that has no class"
		}
		fact.Remedy = "install a provisioner with its StorageClass, or do without the claim; if the cluster has classes, capture them too"
		return fact
	}
	if name == "" {
		fact.Reason = "a claim names no StorageClass, and none is marked as the default"
		fact.Remedy = "set storageClassName, or mark a class with the annotation storageclass.kubernetes.io/is-default-class; " +
			"the classes are " + words.List(known, maxClasses)
		return fact
	}
	fact.Missing = "StorageClass " + name
	fact.Reason = fact.Missing + " is neither in the inventory nor rendered"
	fact.Remedy = "add it to the inventory, or use one that is there: " + words.List(known, maxClasses)
	if meant, near := suggest.Nearest(name, known); near {
		fact.Written, fact.Meant = name, meant
	}
	return fact
}
