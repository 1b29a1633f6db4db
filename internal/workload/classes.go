package workload

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/suggest"
	"github.com/schedlint/schedlint/internal/validate"
)

// systemPriorities are the classes that every cluster has. No other may start with "system-".
var systemPriorities = map[string]int32{"system-cluster-critical": 2000000000, "system-node-critical": 2000001000}

// globalDefault names the default PriorityClass. Of several, the lowest wins.
func (f *facts) globalDefault() (name string) {
	for _, candidate := range slices.Sorted(maps.Keys(f.priorityClasses)) {
		if class := f.priorityClasses[candidate].Value; class.GlobalDefault && (name == "" || class.Value < f.priorityClasses[name].Value.Value) {
			name = candidate
		}
	}
	return name
}

func (d *draft) admitPriority(f *facts) {
	spec, at := &d.Pod.Spec, source.Keys("priorityClassName")
	if d.hangsOn(at) || d.Existing && spec.Priority != nil {
		return
	}
	if spec.PriorityClassName == "" {
		spec.PriorityClassName = f.defaultPriority
	}
	name, policy := spec.PriorityClassName, corev1.PreemptLowerPriority
	priority, builtIn := systemPriorities[name]
	class, declared := f.priorityClasses[name]
	switch {
	case builtIn || name == "":
	case declared && (class.reading.Unread(source.Keys("value")) || class.reading.Unread(source.Keys("preemptionPolicy"))):
		d.unknown("the value of PriorityClass %s is not known", name)
		return
	case declared:
		priority, policy = class.Value.Value, ptr.Deref(class.Value.PreemptionPolicy, policy)
	case f.ClosedWorld || strings.HasPrefix(name, "system-"):
		known := slices.Concat(slices.Sorted(maps.Keys(f.priorityClasses)), slices.Sorted(maps.Keys(systemPriorities)))
		d.refuseMissing(at, "PriorityClass", name, known)
		return
	default:
		d.assume("PriorityClass %s exists", name)
		return
	}

	disagrees := func(field string, written, computed any) {
		if at := source.Keys(field); !d.unread(at) {
			fault := d.refusal(at, cause{class.Object, source.Keys("value")}, "%s is %v, but admission works it out from priorityClassName as %v; set it on a PriorityClass", field, written, computed)
			if fault.Doubtful = name == "" && !f.ClosedWorld; fault.Doubtful {
				d.unknown("its %s is refused unless a default PriorityClass has the same", field)
			}
			d.addRefusal(fault)
		}
	}
	if spec.Priority != nil && *spec.Priority != priority {
		disagrees("priority", *spec.Priority, priority)
	}
	if spec.PreemptionPolicy != nil && *spec.PreemptionPolicy != policy {
		disagrees("preemptionPolicy", *spec.PreemptionPolicy, policy)
	}
	spec.Priority, spec.PreemptionPolicy = &priority, &policy
}

func (d *draft) refuseMissing(at source.Path, kind, name string, known []string) {
	fault := d.refusal(at, cause{}, "there is no %s %q", kind, name)
	if meant, ok := suggest.Nearest(name, known); ok {
		fault.Written, fault.Meant = name, meant
		fault.Message += "; " + suggest.OneOf(name, known)
	}
	d.addRefusal(fault)
}

func (d *draft) admitRuntimeClass(f *facts) {
	at, name := source.Keys("runtimeClassName"), ptr.Deref(d.Pod.Spec.RuntimeClassName, "")
	class, declared := f.runtimeClasses[name]
	switch {
	case d.hangsOn(at):
		d.allowForAdditions()
	case name == "":
		d.admitOverhead(class)
	case !declared && f.ClosedWorld:
		d.refuseMissing(at, "RuntimeClass", name, slices.Sorted(maps.Keys(f.runtimeClasses)))
	case !declared:
		d.unknown("RuntimeClass %s is not declared, and may add a nodeSelector, tolerations and overhead", name)
		d.allowForAdditions()
	case class.reading.Unread(source.Keys("scheduling")) || class.reading.Unread(source.Keys("overhead")):
		d.unknown("what RuntimeClass %s adds is not known", name)
		d.allowForAdditions()
	default:
		d.admitOverhead(class)
		if scheduling := class.Value.Scheduling; scheduling != nil {
			d.mergeNodeSelector(scheduling.NodeSelector, validate.Conflict, func(key string) cause {
				return cause{class.Object, source.Keys("scheduling", "nodeSelector", key)}
			})
			for i, toleration := range scheduling.Tolerations {
				d.tolerate(toleration, cause{class.Object, source.Keys("scheduling", "tolerations").Index(i)})
			}
		}
	}
}

// admitOverhead takes a class that is zero for a pod that names none.
func (d *draft) admitOverhead(class Decoded[nodev1.RuntimeClass]) {
	var fixed corev1.ResourceList
	spec, at, by := &d.Pod.Spec, source.Keys("overhead"), cause{class.Object, source.Keys("overhead", "podFixed")}
	if class.Value != nil && class.Value.Overhead != nil {
		fixed = class.Value.Overhead.PodFixed.DeepCopy()
		roundUp(fixed)
	}
	differs := len(spec.Overhead) > 0 && !maps.EqualFunc(spec.Overhead, fixed, resource.Quantity.Equal)
	// Storing a template loses an empty map, but a Pod's reaches admission.
	if (differs || d.Controller == BarePod && spec.Overhead != nil && fixed == nil) && !d.unread(at) {
		d.refuse(at, by, "overhead is set by admission, and differs from what its RuntimeClass gives; leave it out")
	}
	if spec.Overhead = fixed; fixed != nil {
		d.added(at, by.object, by.path)
	}
}

// mergeNodeSelector adds labels to the pod's own. A different value for one of
// its keys is a fault of this class.
func (d *draft) mergeNodeSelector(labels map[string]string, class validate.Class, causeOf func(key string) cause) {
	spec := &d.Pod.Spec
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		at, by := source.Keys("nodeSelector", key), causeOf(key)
		switch own, present := spec.NodeSelector[key]; {
		case !present:
			if spec.NodeSelector == nil {
				spec.NodeSelector = map[string]string{}
			}
			spec.NodeSelector[key] = labels[key]
			d.added(at, by.object, by.path)
		case own != labels[key]:
			fault := d.refusal(at, by, "nodeSelector wants %s=%s, but %s sets %s=%s, so admission refuses the pod", key, own, by.object, key, labels[key])
			fault.Class = class
			d.addRefusal(fault)
		}
	}
}
