package admission

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/schedlint/schedlint/internal/decode"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/unknown"
	"github.com/schedlint/schedlint/internal/validate"
	"github.com/schedlint/schedlint/internal/workload/tracked"
)

// limitRanger is the plugin LimitRanger. It holds the LimitRanges of each namespace.
type limitRanger map[string][]decode.Object[corev1.LimitRange]

// limitItem is one item of a LimitRange, and where it is written.
type limitItem struct {
	corev1.LimitRangeItem
	at tracked.Field
}

func (l limitRanger) items(r *Request, of corev1.LimitType) (items []limitItem) {
	for _, limits := range l[r.Namespace] {
		if limits.Report.IsUnknown(validate.SpecPath) {
			r.Unreadable(fieldOf(limits, "spec"), "what %s sets is not known", limits.Object)
			r.hiddenResources = true
			continue
		}
		for i, item := range limits.Value.Spec.Limits {
			if item.Type == of {
				items = append(items, limitItem{item, fieldOf(limits, "spec", "limits").Index(i)})
			}
		}
	}
	return items
}

// limitDefault is the amount that a LimitRange gives a container that has none.
type limitDefault struct {
	amount resource.Quantity
	by     tracked.Field
	// disputed is set when another LimitRange gives a different one. Which of them wins is not defined.
	disputed bool
}

type limitDefaults map[corev1.ResourceName]*limitDefault

// add takes each resource from the first of an item's fields that has it.
func (defaults limitDefaults) add(item limitItem, fields ...string) {
	lists := map[string]corev1.ResourceList{
		"defaultRequest": item.DefaultRequest, "default": item.Default, "max": item.Max, "min": item.Min,
	}
	taken := map[corev1.ResourceName]bool{}
	for _, field := range fields {
		for name, amount := range lists[field] {
			if earlier := defaults[name]; earlier == nil {
				defaults[name] = &limitDefault{amount: amount, by: item.at.Key(field, string(name))}
			} else if !taken[name] && !amount.Equal(earlier.amount) {
				earlier.disputed = true
			}
			taken[name] = true
		}
	}
}

func (defaults limitDefaults) fill(r *Request, at source.Path, list *corev1.ResourceList) {
	for name, fallback := range defaults {
		if _, present := (*list)[name]; !present && fallback.disputed {
			r.AddUnknown(unknown.Fact{
				Path: r.Locate(at), Reason: "LimitRanges of its namespace give different defaults",
				Remedy: "give the container its own requests and limits, or make the LimitRanges agree",
			})
			r.hiddenResources = true
		} else if tracked.SetIfAbsent(list, name, fallback.amount) {
			r.Added(at.Key(string(name)), fallback.by)
		}
	}
}

// setDefaults fills in the containers' limits and requests. An operator may have filled them first, so its pods get none.
func (l limitRanger) setDefaults(r *Request) {
	if len(l[r.Namespace]) == 0 {
		return
	}
	r.hiddenResources = r.Operated
	limits, requests := limitDefaults{}, limitDefaults{}
	for _, item := range l.items(r, corev1.LimitTypeContainer) {
		limits.add(item, "default", "max")
		requests.add(item, "defaultRequest", "default", "max", "min")
	}
	for at, container := range podspec.Containers(&r.Spec) {
		if r.Operated || r.DependsOn(at.Key("resources")) {
			r.hiddenResources = true
			continue
		}
		limits.fill(r, at.Key("resources", "limits"), &container.Resources.Limits)
		requests.fill(r, at.Key("resources", "requests"), &container.Resources.Requests)
		for _, name := range podspec.ResourceNames(container.Resources.Requests) {
			request := container.Resources.Requests[name]
			if limit, limited := container.Resources.Limits[name]; limited && request.Cmp(limit) > 0 && limits[name] != nil {
				const format = "container %s requests %s %s, above the default limit of %s that %s gives it; give it a limit of its own"
				by := limits[name].by
				r.refuse(podspec.Requests.Path(at, name), by, format, container.Name, &request, name, &limit, by.Object)
			}
		}
	}
}

// enforce holds each container, and the pod, to the bounds.
func (l limitRanger) enforce(r *Request) {
	for _, item := range l.items(r, corev1.LimitTypeContainer) {
		for at, container := range podspec.Containers(&r.Spec) {
			if !r.IsUnknown(at.Key("resources")) {
				usage{container.Resources, "container " + container.Name, at}.check(r, item)
			}
		}
	}
	for _, item := range l.items(r, corev1.LimitTypePod) {
		if r.hiddenResources || r.IsUnknown(source.Keys("resources")) {
			return
		}
		total, options := usage{name: "the pod"}, resourcehelper.PodResourcesOptions{ExcludeOverhead: true}
		total.Requests = resourcehelper.PodRequests(podspec.AsPod(&r.Spec), options)
		total.Limits = resourcehelper.PodLimits(podspec.AsPod(&r.Spec), options)
		total.check(r, item)
	}
}

// usage is what one container asks for, or the whole pod if container is nil.
type usage struct {
	corev1.ResourceRequirements
	name      string
	container source.Path
}

func (u usage) path(r *Request, amounts podspec.Amounts, name corev1.ResourceName) source.Path {
	if u.container == nil {
		return blame(&r.Spec, amounts, name)
	}
	return amounts.Path(u.container, name)
}

func (u usage) check(r *Request, item limitItem) {
	// bound tries a minimum or maximum on the amount that must be given, and then on the other.
	bound := func(key, word string, bounds corev1.ResourceList, beyond int, needed, other podspec.Amounts) {
		for _, name := range podspec.ResourceNames(bounds) {
			for _, amounts := range []podspec.Amounts{needed, other} {
				allowed, has := bounds[name], ""
				noun := strings.TrimSuffix(string(amounts), "s")
				if amount, given := amounts.Of(u.ResourceRequirements)[name]; given && amount.Cmp(allowed) == beyond {
					has = fmt.Sprintf("a %s %s of %s", name, noun, &amount)
				} else if !given && amounts == needed && !r.hiddenResources {
					has = fmt.Sprintf("no %s %s", name, noun)
				}
				if has != "" {
					by := item.at.Key(key, string(name))
					r.refuse(u.path(r, amounts, name), by, "%s has %s, but %s sets a %s of %s", u.name, has, by.Object, word, &allowed)
					break
				}
			}
		}
	}
	bound("min", "minimum", item.Min, -1, podspec.Requests, podspec.Limits)
	bound("max", "maximum", item.Max, +1, podspec.Limits, podspec.Requests)
	for _, name := range podspec.ResourceNames(item.MaxLimitRequestRatio) {
		request, limit := u.Requests[name], u.Limits[name]
		ratio := item.MaxLimitRequestRatio[name]
		at, by := u.path(r, podspec.Limits, name), item.at.Key("maxLimitRequestRatio", string(name))
		switch lacksOne := request.IsZero() || limit.IsZero(); {
		case lacksOne && !r.hiddenResources:
			r.refuse(at, by, "%s needs a %s request and limit above 0, since %s bounds their ratio", u.name, name, by.Object)
		case !lacksOne && milli(limit)/milli(request)*1000 > milli(ratio):
			const format = "%s has a %s limit of %s on a request of %s, but %s allows a ratio of at most %s"
			r.refuse(at, by, format, u.name, name, &limit, &request, by.Object, &ratio)
		}
	}
}

// milli gives the number that the LimitRanger divides, which it too does in floating point.
func milli(amount resource.Quantity) float64 {
	if amount.Value() > resource.MaxMilliValue {
		return float64(amount.Value()) * 1000
	}
	return float64(amount.MilliValue())
}
