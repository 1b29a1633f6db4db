// Package quota says which pods and claims a ResourceQuota counts, and how much of it each one uses.
package quota

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/schedlint/schedlint/internal/decode"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/validate"
)

// Quota is a decoded ResourceQuota.
type Quota = decode.Object[corev1.ResourceQuota]

// Covers reports whether a pod of the quota's namespace is surely within all its scopes.
func Covers(q Quota, pod *podspec.Pod) bool {
	if q.Report.IsUnknown(validate.SpecPath.Key("scopes")) || q.Report.IsUnknown(validate.SpecPath.Key("scopeSelector")) {
		return false
	}
	return lists.All(scopesOf(q.Value), func(scope corev1.ScopedResourceSelectorRequirement) bool { return isWithin(pod, scope) })
}

// CoversAll reports whether a quota has no scope. One that has counts only pods, or the claims of a VolumeAttributesClass.
func CoversAll(q Quota) bool { return len(scopesOf(q.Value)) == 0 }

// CoversPriority reports whether one of a quota's scopes is about priority classes, and may take in that of the pod.
func CoversPriority(q Quota, pod *podspec.Pod) bool {
	mayCover := func(scope corev1.ScopedResourceSelectorRequirement) bool {
		return scope.ScopeName == corev1.ResourceQuotaScopePriorityClass && isWithin(pod, scope)
	}
	return slices.ContainsFunc(scopesOf(q.Value), mayCover) || q.Report.IsUnknown(validate.SpecPath.Key("scopeSelector"))
}

func scopesOf(q *corev1.ResourceQuota) (scopes []corev1.ScopedResourceSelectorRequirement) {
	for _, name := range q.Spec.Scopes {
		scopes = append(scopes, corev1.ScopedResourceSelectorRequirement{ScopeName: name, Operator: corev1.ScopeSelectorOpExists})
	}
	if q.Spec.ScopeSelector != nil {
		scopes = append(scopes, q.Spec.ScopeSelector.MatchExpressions...)
	}
	return scopes
}

func isWithin(pod *podspec.Pod, scope corev1.ScopedResourceSelectorRequirement) bool {
	switch scope.ScopeName {
	case corev1.ResourceQuotaScopeTerminating:
		return pod.Spec.ActiveDeadlineSeconds != nil
	case corev1.ResourceQuotaScopeNotTerminating:
		return pod.Spec.ActiveDeadlineSeconds == nil
	case corev1.ResourceQuotaScopeBestEffort:
		return podspec.IsBestEffort(&pod.Spec)
	case corev1.ResourceQuotaScopeNotBestEffort:
		return !podspec.IsBestEffort(&pod.Spec)
	case corev1.ResourceQuotaScopePriorityClass:
		return hasPriorityClass(pod.Spec.PriorityClassName, scope)
	case corev1.ResourceQuotaScopeCrossNamespacePodAffinity:
		crossesNamespaces := func(term podspec.Term) bool {
			return term.Kind != podspec.Spread && (len(term.Namespaces) > 0 || term.NamespaceSelector != nil)
		}
		return slices.ContainsFunc(podspec.Terms(&pod.Spec), crossesNamespaces)
	}
	return false
}

func hasPriorityClass(class string, scope corev1.ScopedResourceSelectorRequirement) bool {
	switch scope.Operator {
	case corev1.ScopeSelectorOpExists:
		return class != ""
	case corev1.ScopeSelectorOpDoesNotExist:
		return class == ""
	case corev1.ScopeSelectorOpNotIn:
		return !slices.Contains(scope.Values, class)
	}
	return slices.Contains(scope.Values, class)
}

// Amount returns which of a container's amounts a key of spec.hard adds up. It reports false for any other key.
func Amount(key corev1.ResourceName) (podspec.Amounts, corev1.ResourceName, bool) {
	isStandard := func(name corev1.ResourceName) bool {
		return name == corev1.ResourceCPU || name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage
	}
	if name, isLimit := strings.CutPrefix(string(key), "limits."); isLimit {
		return podspec.Limits, corev1.ResourceName(name), isStandard(corev1.ResourceName(name))
	}
	text, isRequest := strings.CutPrefix(string(key), corev1.DefaultResourceRequestsPrefix)
	name := corev1.ResourceName(text)
	isHugePages := strings.HasPrefix(text, corev1.ResourceHugePagesPrefix)
	return podspec.Requests, name, isStandard(name) || isHugePages || isRequest && podspec.IsExtended(name)
}

// Field spells a key that Amount knows as a container's field: "requests.cpu".
func Field(key corev1.ResourceName) string {
	amounts, name, _ := Amount(key)
	return string(amounts) + "." + string(name)
}

// Missing returns the keys of spec.hard whose amount a container must set, and does not. Only cpu and memory are demanded.
func Missing(q *corev1.ResourceQuota, container *corev1.Container) []corev1.ResourceName {
	return lists.Where(podspec.ResourceNames(q.Spec.Hard), func(key corev1.ResourceName) bool {
		amounts, name, _ := Amount(key)
		_, isSet := amounts.Of(container.Resources)[name]
		return !isSet && (name == corev1.ResourceCPU || name == corev1.ResourceMemory)
	})
}

func one() resource.Quantity { return *resource.NewQuantity(1, resource.DecimalSI) }

// PodUsage returns what one pod uses of a key of spec.hard.
func PodUsage(key corev1.ResourceName, pod *podspec.Pod) resource.Quantity {
	switch amounts, name, isAmount := Amount(key); {
	case key == corev1.ResourcePods || key == "count/pods":
		return one()
	case !isAmount:
		return resource.Quantity{}
	case amounts == podspec.Limits:
		return resourcehelper.PodLimits(podspec.AsPod(&pod.Spec), resourcehelper.PodResourcesOptions{})[name]
	default:
		return resourcehelper.PodRequests(podspec.AsPod(&pod.Spec), resourcehelper.PodResourcesOptions{})[name]
	}
}

// ClaimUsage returns what one PersistentVolumeClaim uses of a key of spec.hard.
func ClaimUsage(key corev1.ResourceName, claim *corev1.PersistentVolumeClaimSpec) resource.Quantity {
	counted := string(key)
	if claim.StorageClassName != nil {
		counted = strings.TrimPrefix(counted, *claim.StorageClassName+".storageclass.storage.k8s.io/")
	}
	switch corev1.ResourceName(counted) {
	case corev1.ResourcePersistentVolumeClaims, "count/persistentvolumeclaims":
		return one()
	case corev1.ResourceRequestsStorage:
		return *claim.Resources.Requests.Storage()
	}
	return resource.Quantity{}
}

// ReplicaSets is the key of spec.hard that a Deployment uses one of for each revision that it keeps.
const ReplicaSets corev1.ResourceName = "count/replicasets.apps"

// ObjectUsage returns what one object of a built-in workload kind uses of a key of spec.hard, such as count/deployments.apps.
func ObjectUsage(key corev1.ResourceName, group, kind string) resource.Quantity {
	isController := kind == "ReplicationController" && strings.TrimPrefix(string(key), "count/") == "replicationcontrollers"
	makesReplicaSet := kind == "Deployment" && group == "apps" && key == ReplicaSets
	isOwnKind := (group == "apps" || group == "batch") && string(key) == "count/"+strings.ToLower(kind)+"s."+group
	if isController || makesReplicaSet || isOwnKind {
		return one()
	}
	return resource.Quantity{}
}
