package workload

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/valyala/fastjson"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/decode"
	"github.com/schedlint/schedlint/internal/kubeversion"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/placeholder"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/validate"
	"github.com/schedlint/schedlint/internal/workload/admission"
	"github.com/schedlint/schedlint/internal/workload/operators"
)

// entry is one decoded object.
type entry struct {
	object   *manifest.Object
	existing bool
	// decoder holds the faults of all but a custom resource's pods, which have a decoder each.
	decoder decode.Decoder
	// An object has pod templates, or is declared for the pods of others, or only passes ownership on.
	templates []*template
	declared  decode.AnyObject
	owners    []identity
	// value points to the Go type of an object of a built-in kind.
	value any
	// generated is set when the server makes up its name.
	generated bool
}

// faults returns those of a rendered object. A field that several of its pod templates share gives one.
func (e *entry) faults() (faults []validate.Fault) {
	if !e.existing && len(e.templates) == 0 {
		return e.decoder.Report.Faults
	}
	seen := map[string]bool{}
	for _, t := range e.templates {
		for _, fault := range t.Faults {
			if key := fault.Path.String() + " " + fault.Message; !seen[key] {
				seen[key] = true
				faults = append(faults, fault)
			}
		}
	}
	return faults
}

// objectDecoder turns objects into entries, each from nothing but its own JSON.
type objectDecoder struct {
	version     kubeversion.Version
	lenient     bool
	userLayouts operators.Table
	// serviceLB is nil unless the cluster runs it.
	serviceLB     *serviceLB
	claimsEnabled bool
}

// kindReader fills an entry from the root of its object.
type kindReader func(*entry, node)

// decodeAll returns an entry for each object of a kind that is read.
func (d objectDecoder) decodeAll(objects []*manifest.Object, existing bool) []*entry {
	entries := parallel.Map(parallel.Worthwhile(len(objects)), objects, func(o *manifest.Object) *entry { return d.decode(o, existing) })
	return slices.DeleteFunc(entries, func(e *entry) bool { return e == nil })
}

func (e *entry) bearsOnPods() bool {
	return len(e.templates) > 0 || e.declared != nil || len(e.owners) > 0
}

var parsers fastjson.ParserPool

func (d objectDecoder) decode(object *manifest.Object, existing bool) *entry {
	read := d.readerFor(object)
	if read == nil {
		return nil
	}
	e := d.decodeWith(read, object, existing)
	for _, t := range e.templates {
		t.startPod()
	}
	return e
}

func (d objectDecoder) decodeWith(read kindReader, object *manifest.Object, existing bool) *entry {
	e := &entry{object: object, existing: existing}
	e.decoder = decode.Decoder{Report: &validate.Report{Version: d.version}, Lenient: d.lenient, Placeholders: placeholder.Manifest}
	e.decoder.ClaimsEnabled = d.claimsEnabled
	e.decoder.MayDrop = object.Origin.Lenient
	if object.Origin.Renderer == manifest.Helm {
		e.decoder.Placeholders &^= placeholder.Braces
	}
	parser := parsers.Get()
	defer parsers.Put(parser)
	root, err := parser.ParseBytes(object.JSON)
	if err != nil { // the JSON is our own, so it is only too deep
		e.addTemplate(Operator, nil, nil).pod.GiveUp(nil, "it is nested too deeply to be read")
		return e
	}
	root.Del("sops") // decryption removes it
	e.generated = len(root.GetStringBytes("metadata", "name")) == 0
	e.owners = ownersOf(object, root)
	if isServiceLBDaemonSet(object) {
		e.owners = append(e.owners, serviceOf(object, node{value: root}))
	}
	read(e, node{value: root})
	return e
}

func (d objectDecoder) readerFor(object *manifest.Object) kindReader {
	kind := groupKind(object.Group(), object.Kind)
	switch builtIn := builtInMeant(object); {
	case builtIn != "":
		return func(e *entry, root node) { readBuiltIn(e, root, builtIn) }
	case otherKinds[kind] != nil:
		return otherKinds[kind]
	case kind == "Service" && d.serviceLB != nil:
		return d.serviceLB.read
	case d.userLayouts[kind] != nil:
		return readLayouts(d.userLayouts[kind])
	case IsCustom(object) && operators.For(object.Group(), object.Kind) != nil:
		return readLayouts(operators.For(object.Group(), object.Kind))
	case mayHoldPods(object):
		return readByShape
	case IsCustom(object) && bytes.Contains(object.JSON, []byte(`"ownerReferences":`)):
		return func(*entry, node) {} // it may stand between a workload and the one that made it
	}
	return nil
}

// IsCustom reports whether an object is a custom resource. It goes by the dot, which no group of built-in workloads has.
func IsCustom(object *manifest.Object) bool { return strings.Contains(object.Group(), ".") }

// groupKind spells a kind as kubectl does: "Rollout.argoproj.io".
func groupKind(group, kind string) string { return strings.TrimSuffix(kind+"."+group, ".") }

// otherKinds are those that hold no pod, and bear on the pods of others.
var otherKinds = map[string]kindReader{
	"PersistentVolume":                        readVolume,
	"PersistentVolumeClaim":                   readWhole[corev1.PersistentVolumeClaim],
	"Namespace":                               readWhole[corev1.Namespace],
	"LimitRange":                              readWhole[corev1.LimitRange],
	"ResourceQuota":                           readWhole[corev1.ResourceQuota],
	"ServiceAccount":                          func(e *entry, _ node) { declare(e, &corev1.ServiceAccount{}) },
	"StorageClass.storage.k8s.io":             readStorageClass,
	"CSIDriver.storage.k8s.io":                readCSIDriver,
	"PodDisruptionBudget.policy":              readDisruptionBudget,
	"RuntimeClass.node.k8s.io":                readWhole[nodev1.RuntimeClass],
	"PriorityClass.scheduling.k8s.io":         readWhole[schedulingv1.PriorityClass],
	"DeviceClass.resource.k8s.io":             readDeviceClass,
	"DeviceTaintRule.resource.k8s.io":         readDeviceTaintRule,
	"ResourceClaim.resource.k8s.io":           readDeviceClaim,
	"ResourceClaimTemplate.resource.k8s.io":   readDeviceClaim,
	"ResourceSlice.resource.k8s.io":           readResourceSlice,
	"ComputeClass.cloud.google.com":           func(e *entry, _ node) { declare(e, &admission.ComputeClass{}) },
	"HorizontalPodAutoscaler.autoscaling":     hpa.read,
	"ScaledObject.keda.sh":                    scaledObject.read,
	"ServingRuntime.serving.kserve.io":        readServingRuntime,
	"ClusterServingRuntime.serving.kserve.io": readServingRuntime,
}

// decodeAs reads and validates a whole object.
func decodeAs[T any](e *entry, root node) *T {
	value := new(T)
	e.decoder.Decode(root.value, nil, value)
	validate.Object(e.decoder.Report, value)
	e.value = value
	any(value).(metav1.Object).SetNamespace(e.object.Namespace)
	return value
}

func declare[T any](e *entry, value *T) {
	e.declared = decode.Object[T]{Object: e.object, Value: value, Existing: e.existing, Report: e.decoder.Report}
}

func readWhole[T any](e *entry, root node) { declare(e, decodeAs[T](e, root)) }

func readDisruptionBudget(e *entry, root node) {
	spec := decodeAs[policyv1.PodDisruptionBudget](e, root).Spec
	if spec.Selector != nil { // a list is smaller than a map
		spec.Selector = &metav1.LabelSelector{MatchExpressions: podspec.Requirements(spec.Selector)}
	}
	declare(e, &spec)
}

func readVolume(e *entry, root node) {
	volume := decodeAs[corev1.PersistentVolume](e, root)
	if e.decoder.Report.IsUnknown(admission.VolumeAffinityPath) {
		volume.Spec.NodeAffinity = nil
	}
	declare(e, volume)
}

func readStorageClass(e *entry, root node) {
	class := decodeAs[storagev1.StorageClass](e, root)
	if e.decoder.Report.IsUnknown(admission.TopologiesPath) {
		class.AllowedTopologies = nil
	}
	defaulted := *class
	defaulted.VolumeBindingMode = cmp.Or(class.VolumeBindingMode, new(storagev1.VolumeBindingImmediate))
	declare(e, &defaulted)
}

func readCSIDriver(e *entry, root node) {
	declare(e, &storagev1.CSIDriverSpec{AttachRequired: new(!root.at("spec.attachRequired").is(fastjson.TypeFalse))})
}

// tolerantRuntime is a ServingRuntime of KServe that has tolerations.
type tolerantRuntime struct{}

func readServingRuntime(e *entry, root node) {
	if root.at("spec.tolerations").isSet() || root.at("spec.workerSpec.tolerations").isSet() {
		declare(e, &tolerantRuntime{})
	}
}
