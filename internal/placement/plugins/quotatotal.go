package plugins

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/types"

	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/placement/problem"
	"github.com/schedlint/schedlint/internal/saturating"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/validate"
	"github.com/schedlint/schedlint/internal/workload"
	"github.com/schedlint/schedlint/internal/workload/quota"
)

// quotaTotal adds up what a namespace uses of one key of a ResourceQuota. Each amount is the least that it can be.
type quotaTotal struct {
	quota quota.Quota
	key   corev1.ResourceName
	// others is what is in use besides the rendered workloads, and inUse is with those that have not failed.
	hard, others, inUse int64
	// grabbed is what the workloads that exceed it can take before they are refused.
	grabbed int64
	// charged lists the rendered workloads that use some of it, in order.
	charged []*problem.PodSet
	charges map[*problem.PodSet]*quotaCharge
}

// quotaCharge is what one workload uses.
type quotaCharge struct {
	// perPod is what one more pod adds, with its own claims.
	total, perPod int64
	// claim is the first of its claims that counts.
	claim *manifest.Site
}

type claimsByName map[string]workload.Decoded[corev1.PersistentVolumeClaim]

func newQuotaTotal(b *problem.Builder, q quota.Quota, key corev1.ResourceName, namespace []*problem.PodSet) *quotaTotal {
	t := &quotaTotal{quota: q, key: key, charges: make(map[*problem.PodSet]*quotaCharge)}
	t.hard = t.amount(q.Value.Spec.Hard[key])
	// newClaims holds the rendered claims that no workload has been charged for yet.
	newClaims := claimsByName{}
	for name, claim := range b.Set.Claims {
		switch {
		case name.Namespace != q.Object.Namespace:
		case claim.Held || claim.Existing:
			t.others = saturating.Add(t.others, t.claimUsage(&claim.Value.Spec))
		default:
			newClaims[name.Name] = claim
		}
	}
	// replaced is the part of the quota's own figure that the rendered workloads may be.
	var replaced int64
	for _, pods := range namespace {
		w, count := pods.Workload, wantedAtLeast(b, pods)
		charge := t.chargeOf(b.Set, w, count)
		switch {
		case w.Existing && w.Controller != workload.Job:
			t.others = saturating.Add(t.others, charge.total)
		case w.Existing:
		case w.Live != nil:
			replaced = saturating.Add(replaced, t.chargeOf(b.Set, w.Live, max(w.Live.Replicas, count)).total)
		}
		if w.Existing || count == 0 {
			continue
		}
		t.chargeNewClaims(charge, w, newClaims)
		if charge.total == 0 {
			continue
		}
		t.charged, t.charges[pods] = append(t.charged, pods), charge
		if _, reportsUse := q.Value.Status.Used[key]; reportsUse && w.Live == nil && !w.New {
			replaced = saturating.Add(replaced, charge.total)
			pods.Assume(fmt.Sprintf("what %s reports as used includes the rendered workloads", q.Object))
		}
	}
	// A claim counts whether or not a pod mounts it.
	for _, claim := range newClaims {
		t.others = saturating.Add(t.others, t.claimUsage(&claim.Value.Spec))
	}
	t.others = max(t.others, t.amount(q.Value.Status.Used[key])-replaced)
	return t
}

// wantedAtLeast counts a DaemonSet's pods on the nodes that surely exist, and one of a Job's, which take turns.
func wantedAtLeast(b *problem.Builder, pods *problem.PodSet) int64 {
	switch {
	case pods.IsDaemonSet():
		isCertain := func(class int) bool { return b.Layout.Classes[class].Certain() && b.SurelyMatches(pods, class) }
		return b.NodesOf(lists.Where(pods.Classes, isCertain))
	case pods.Workload.Controller == workload.Job:
		return min(pods.Replicas, 1)
	}
	return pods.Replicas
}

// chargeOf leaves out the claims that are declared by themselves.
func (t *quotaTotal) chargeOf(set *workload.Set, w *workload.Workload, count int64) *quotaCharge {
	charge := &quotaCharge{}
	if quota.Covers(t.quota, w.Pod) && (!w.HiddenLabels || quota.CoversAll(t.quota)) {
		charge.perPod = t.amount(quota.PodUsage(t.key, w.Pod))
	}
	addClaim := func(site manifest.Site, spec *corev1.PersistentVolumeClaimSpec) int64 {
		usage := t.claimUsage(spec)
		charge.perPod = saturating.Add(charge.perPod, usage)
		if usage > 0 && charge.claim == nil {
			charge.claim = new(t.siteInClaim(site))
		}
		return usage
	}
	for i, volume := range w.Pod.Spec.Volumes {
		if volume.Ephemeral != nil && volume.Ephemeral.VolumeClaimTemplate != nil && !w.Existing {
			site := w.Field(source.Keys("volumes").Index(i).Key("ephemeral", "volumeClaimTemplate"))
			addClaim(site, &volume.Ephemeral.VolumeClaimTemplate.Spec)
		}
	}
	var declared int64
	for i := range w.ClaimTemplates {
		template := &w.ClaimTemplates[i]
		usage := addClaim(manifest.Site{Object: w.Object, Path: validate.SpecPath.Key("volumeClaimTemplates").Index(i)}, &template.Spec)
		declared = saturating.AddMul(declared, usage, declaredOrdinals(set, w, template.Name, count))
	}
	charge.total = saturating.Mul(charge.perPod, count) - declared
	if quota.CoversAll(t.quota) {
		charge.total = saturating.Add(charge.total, t.amount(quota.ObjectUsage(t.key, w.Object.Group(), w.Object.Kind)))
	}
	return charge
}

// declaredOrdinals counts the claims of a StatefulSet's template that are objects of their own.
func declaredOrdinals(set *workload.Set, w *workload.Workload, template string, pods int64) (declared int64) {
	for ordinal := range min(pods, int64(len(set.Claims))) {
		name := fmt.Sprintf("%s-%s-%d", template, w.Object.Name, int64(w.FirstOrdinal)+ordinal)
		if _, isDeclared := set.Claims[types.NamespacedName{Namespace: w.Object.Namespace, Name: name}]; isDeclared {
			declared++
		}
	}
	return declared
}

// chargeNewClaims charges a workload for the rendered claims that it is the first to mount.
func (t *quotaTotal) chargeNewClaims(charge *quotaCharge, w *workload.Workload, claims claimsByName) {
	for _, volume := range w.Pod.Spec.Volumes {
		if volume.PersistentVolumeClaim == nil {
			continue
		}
		claim, isNew := claims[volume.PersistentVolumeClaim.ClaimName]
		if !isNew {
			continue
		}
		delete(claims, volume.PersistentVolumeClaim.ClaimName)
		usage := t.claimUsage(&claim.Value.Spec)
		charge.total = saturating.Add(charge.total, usage)
		if usage > 0 && charge.claim == nil {
			charge.claim = new(t.siteInClaim(manifest.Site{Object: claim.Object}))
		}
	}
}

func (t *quotaTotal) claimUsage(claim *corev1.PersistentVolumeClaimSpec) int64 {
	if !quota.CoversAll(t.quota) {
		return 0
	}
	return t.amount(quota.ClaimUsage(t.key, claim))
}

func (t *quotaTotal) siteInClaim(claim manifest.Site) manifest.Site {
	if !t.countsStorage() {
		claim.Path = claim.Path.Key("spec")
		return claim.OnKey()
	}
	claim.Path = claim.Path.Key("spec", "resources", "requests", "storage")
	return claim
}

// sum is what is in use once the rendered workloads that have not failed are running.
func (t *quotaTotal) sum() int64 {
	sum := t.others
	for _, pods := range t.running() {
		sum = saturating.Add(sum, t.charges[pods].total)
	}
	return sum
}

func (t *quotaTotal) countsStorage() bool {
	return strings.HasSuffix(string(t.key), string(corev1.ResourceRequestsStorage))
}

// unit returns the resource in whose units the key is counted.
func (t *quotaTotal) unit() corev1.ResourceName {
	if _, name, isAmount := quota.Amount(t.key); isAmount {
		return name
	}
	if t.countsStorage() {
		return corev1.ResourceStorage
	}
	return corev1.ResourcePods
}

func (t *quotaTotal) amount(quantity resource.Quantity) int64 {
	return fit.AmountOf(t.unit(), quantity)
}

func (t *quotaTotal) spell(amount int64) string { return fit.Quantity(t.unit(), amount) }
