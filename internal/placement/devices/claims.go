// Package devices models dynamic resource allocation: what a pod's claims ask for, which devices of a node suit them, and
// how many of those a pod takes. It knows nothing of the solver; the plugin in package plugins does.
package devices

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/utils/ptr"

	"github.com/schedlint/schedlint/internal/decode"
	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/kubeversion"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/suggest"
	"github.com/schedlint/schedlint/internal/unknown"
	"github.com/schedlint/schedlint/internal/words"
	"github.com/schedlint/schedlint/internal/workload"
)

// Claim is one claim of a pod.
type Claim struct {
	// Title is what messages call it, and At the pod's field that names it.
	Title string
	At    manifest.Site
	// Key is namespace/name for a ResourceClaim, which all the pods that name it share. It is empty if each pod gets its own.
	Key       string
	Allocated bool
	// Extended is the resource whose request the claim stands for, on nodes that have no device plugin for it.
	Extended corev1.ResourceName
	// Doubt is set if what it asks for is not known.
	Doubt *unknown.Fact

	// requests holds the alternatives of each request.
	requests    [][]*option
	constraints []constraint
}

// option is a request, or one entry of its firstAvailable.
type option struct {
	// names are those by which a constraint may refer to it.
	names     []string
	className string
	// classSelectors come from its DeviceClass.
	classSelectors, selectors []selector
	count                     int
	all, admin                bool
	tolerations               []corev1.Toleration
	at                        func(keys ...string) manifest.Site
}

type selector struct {
	expression string
	at         manifest.Site
}

type constraint struct {
	requests  []string
	attribute string
	distinct  bool
	at        manifest.Site
}

// Catalog holds the classes, claims and templates of a set.
type Catalog struct {
	set     *workload.Set
	classes map[string]decode.Object[resourcev1.DeviceClassSpec]
	// classNames are in order.
	classNames []string
	// claims are keyed as Object.String spells them.
	claims map[string]decode.Object[workload.DeviceClaim]
}

// NewCatalog indexes a set.
func NewCatalog(set *workload.Set) *Catalog {
	c := &Catalog{set: set, classes: decode.ByName[resourcev1.DeviceClassSpec](set.Objects)}
	c.classNames = slices.Sorted(maps.Keys(c.classes))
	c.claims = map[string]decode.Object[workload.DeviceClaim]{}
	for _, claim := range decode.All[workload.DeviceClaim](set.Objects) {
		c.claims[claim.Object.String()] = claim
	}
	return c
}

// ClaimsOf returns the claims that a workload's pod lists, and then those that its requests for extended resources stand for.
func (c *Catalog) ClaimsOf(w *workload.Workload, requests []fit.Request) (claims []*Claim) {
	for i, entry := range w.Pod.Spec.ResourceClaims {
		claim := c.listed(w, entry, source.Keys("resourceClaims").Index(i))
		if claim.Key == "" || !slices.ContainsFunc(claims, func(other *Claim) bool { return other.Key == claim.Key }) {
			claims = append(claims, claim)
		}
	}
	for _, request := range requests {
		className := c.supplier(request.Resource)
		if className == "" || w.Pod.Spec.NodeName != "" {
			continue
		}
		at := w.Field(podspec.Requests.Largest(&w.Pod.Spec, request.Resource))
		claim := &Claim{Title: "its " + string(request.Resource) + " request", At: at, Extended: request.Resource}
		exactly := &resourcev1.ExactDeviceRequest{DeviceClassName: className, Count: request.Amount}
		claim.requests = [][]*option{{c.optionOf(claim, exactly, func(...string) manifest.Site { return at })}}
		claims = append(claims, claim)
	}
	return claims
}

// supplier returns the class that supplies an extended resource, or "". A class that a cluster holds has the field only if
// the feature is on there.
func (c *Catalog) supplier(resource corev1.ResourceName) string {
	isOn := c.set.Version.Has(kubeversion.DeviceClassResources)
	if name, isImplicit := strings.CutPrefix(string(resource), resourcev1.ResourceDeviceClassPrefix); isImplicit && isOn {
		return name
	}
	for _, name := range c.classNames {
		if class := c.classes[name]; ptr.Deref(class.Value.ExtendedResourceName, "") == string(resource) && (isOn || class.Existing) {
			return name
		}
	}
	return ""
}

func (c *Catalog) listed(w *workload.Workload, entry corev1.PodResourceClaim, path source.Path) *Claim {
	wanted := manifest.Object{Kind: "ResourceClaimTemplate", Namespace: w.Object.Namespace}
	wanted.Name = ptr.Deref(entry.ResourceClaimTemplateName, "")
	claim := &Claim{At: w.Field(path.Key("resourceClaimTemplateName"))}
	if entry.ResourceClaimName != nil {
		wanted.Kind, wanted.Name = "ResourceClaim", *entry.ResourceClaimName
		claim.At, claim.Key = w.Field(path.Key("resourceClaimName")), wanted.Namespace+"/"+wanted.Name
	}
	claim.Title = wanted.Kind + " " + wanted.Name
	declared, found := c.claims[wanted.String()]
	if !found {
		var known []string
		for _, other := range c.claims {
			if other.Object.Kind == wanted.Kind && other.Object.Namespace == wanted.Namespace {
				known = append(known, other.Object.Name)
			}
		}
		claim.missing(claim.At, wanted.String(), wanted.Name, known)
	} else if isReadable(claim, declared, declared.Value.Path) {
		c.readSpec(claim, declared)
	}
	return claim
}

// doubt keeps the first thing that is not known.
func (c *Claim) doubt(kind unknown.Kind, at manifest.Site, format string, args ...any) {
	c.Doubt = cmp.Or(c.Doubt, factAt(kind, at, format, args...))
}

func factAt(kind unknown.Kind, at manifest.Site, format string, args ...any) *unknown.Fact {
	return &unknown.Fact{Kind: kind, Object: at.Object, Path: at.Path, Reason: fmt.Sprintf(format, args...)}
}

const maxNames = 6

func (c *Claim) missing(at manifest.Site, title, name string, known []string) {
	fact := factAt(unknown.Undeclared, at, "%s is neither in the inventory nor rendered", title)
	fact.Missing = title
	slices.Sort(known)
	if len(known) > 0 {
		fact.Remedy = "add it to the inventory, or use one that is there: " + words.List(known, maxNames)
	}
	if meant, near := suggest.Nearest(name, known); near {
		fact.Written, fact.Meant = name, meant
	}
	c.Doubt = cmp.Or(c.Doubt, fact)
}

func isReadable[T any](claim *Claim, declared decode.Object[T], path source.Path) bool {
	switch {
	case declared.Refused():
		claim.doubt(unknown.Reported, claim.At, "the API server refuses %s", declared.Object)
	case declared.Report.IsUnknown(path) || len(declared.Report.Faults) > 0:
		claim.doubt(unknown.Placeholder, claim.At, "%s holds a placeholder, or a field that cannot be read", declared.Object)
	default:
		return true
	}
	return false
}

// siteIn points into a rendered object, and otherwise at the pod, since what the cluster holds is not this change's to edit.
func siteIn[T any](claim *Claim, declared decode.Object[T], path source.Path) func(keys ...string) manifest.Site {
	return func(keys ...string) manifest.Site {
		if declared.Existing {
			return claim.At
		}
		return manifest.Site{Object: declared.Object, Path: path.Key(keys...)}
	}
}

func (c *Catalog) readSpec(claim *Claim, declared decode.Object[workload.DeviceClaim]) {
	spec := declared.Value
	claim.Allocated = spec.Allocated
	for i, request := range spec.Requests {
		path := spec.Path.Key("requests").Index(i)
		var options []*option
		for j, sub := range request.FirstAvailable {
			exactly := &resourcev1.ExactDeviceRequest{
				DeviceClassName: sub.DeviceClassName, Selectors: sub.Selectors, AllocationMode: sub.AllocationMode, Count: sub.Count,
				Tolerations: sub.Tolerations, Capacity: sub.Capacity, DerivedAttributes: sub.DerivedAttributes,
			}
			o := c.optionOf(claim, exactly, siteIn(claim, declared, path.Key("firstAvailable").Index(j)))
			o.names = []string{request.Name, request.Name + "/" + sub.Name}
			options = append(options, o)
		}
		if (request.Exactly == nil) == (len(options) == 0) {
			claim.doubt(unknown.NotModelled, siteIn(claim, declared, path)(), "a request needs either exactly or firstAvailable")
		} else if request.Exactly != nil {
			if !spec.Flat {
				path = path.Key("exactly")
			}
			options = []*option{c.optionOf(claim, request.Exactly, siteIn(claim, declared, path))}
			options[0].names = []string{request.Name}
		}
		claim.requests = append(claim.requests, options)
	}
	for i, written := range spec.Constraints {
		claim.constraints = append(claim.constraints, constraint{
			requests: written.Requests, distinct: written.DistinctAttribute != nil,
			attribute: string(ptr.Deref(cmp.Or(written.MatchAttribute, written.DistinctAttribute), "")),
			at:        siteIn(claim, declared, spec.Path.Key("constraints").Index(i))(),
		})
	}
}

func (c *Catalog) optionOf(claim *Claim, request *resourcev1.ExactDeviceRequest, at func(...string) manifest.Site) *option {
	o := &option{
		className: request.DeviceClassName, count: int(cmp.Or(request.Count, 1)), at: at,
		all: request.AllocationMode == resourcev1.DeviceAllocationModeAll, admin: ptr.Deref(request.AdminAccess, false),
		selectors: selectorsOf(claim, request.Selectors, at("selectors")),
		tolerations: lists.Map(request.Tolerations, func(t resourcev1.DeviceToleration) corev1.Toleration {
			operator, effect := corev1.TolerationOperator(t.Operator), corev1.TaintEffect(t.Effect)
			return corev1.Toleration{Key: t.Key, Operator: operator, Value: t.Value, Effect: effect}
		}),
	}
	switch isCounted := cmp.Or(request.AllocationMode, "ExactCount") == resourcev1.DeviceAllocationModeExactCount; {
	case request.Capacity != nil:
		claim.doubt(unknown.NotModelled, at("capacity"), "it asks for a share of a device's capacity")
	case len(request.DerivedAttributes) > 0:
		claim.doubt(unknown.NotModelled, at("derivedAttributes"), "it derives attributes of its devices")
	case o.count < 0 || !isCounted && !o.all:
		claim.doubt(unknown.NotModelled, at(), "a request needs a positive count, or the allocationMode All")
	}
	class, found := c.classes[o.className]
	if !found {
		claim.missing(at("deviceClassName"), "DeviceClass "+o.className, o.className, c.classNames)
	} else if isReadable(claim, class, source.Keys("spec")) {
		o.classSelectors = selectorsOf(claim, class.Value.Selectors, siteIn(claim, class, source.Keys("spec"))("selectors"))
	}
	return o
}

func selectorsOf(claim *Claim, written []resourcev1.DeviceSelector, list manifest.Site) (selectors []selector) {
	for i, each := range written {
		at := list
		if list.Object != claim.At.Object {
			at.Path = list.Path.Index(i).Key("cel", "expression")
		}
		selectors = append(selectors, selector{ptr.Deref(each.CEL, resourcev1.CELDeviceSelector{}).Expression, at})
	}
	return selectors
}

// Expressions returns all the selectors that a claim is judged by.
func (c *Claim) Expressions() (expressions []string) {
	for _, o := range slices.Concat(c.requests...) {
		for _, each := range slices.Concat(o.classSelectors, o.selectors) {
			expressions = append(expressions, each.expression)
		}
	}
	return expressions
}

// MayComeWithDriver reports whether a class is rendered beside a DaemonSet, as it is in a driver's own chart.
func (c *Catalog) MayComeWithDriver(className string) bool {
	mayBeDriver := func(w *workload.Workload) bool {
		return !w.Existing && w.Controller == workload.DaemonSet && len(w.Pod.Spec.ResourceClaims) == 0
	}
	return !c.classes[className].Existing && slices.ContainsFunc(c.set.Workloads, mayBeDriver)
}
