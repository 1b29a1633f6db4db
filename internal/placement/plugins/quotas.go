package plugins

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/decode"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/placement/problem"
	"github.com/schedlint/schedlint/internal/placement/proof"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/saturating"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/workload"
	"github.com/schedlint/schedlint/internal/workload/quota"
)

// Quota means that the pods or claims of a namespace exceed one of its ResourceQuotas.
const Quota proof.Kind = "resource quota"

// quotas holds each namespace to its ResourceQuotas. A quota counts a pod wherever it is, so sums decide, and no search.
type quotas struct {
	problem.NoPhases
	// totals holds those of each namespace.
	totals map[string][]*quotaTotal
}

func (q *quotas) Limit(b *problem.Builder) {
	declared := decode.All[corev1.ResourceQuota](b.Set.Objects)
	if len(declared) == 0 {
		return
	}
	q.totals = make(map[string][]*quotaTotal)
	byNamespace := make(map[string][]*problem.PodSet)
	for _, pods := range b.PodSets {
		byNamespace[pods.Workload.Object.Namespace] = append(byNamespace[pods.Workload.Object.Namespace], pods)
	}
	for _, each := range declared {
		for _, key := range podspec.ResourceNames(each.Value.Spec.Hard) {
			total := newQuotaTotal(b, each, key, byNamespace[each.Object.Namespace])
			if each.Refused() || each.Report.IsUnknown(total.site().Path) {
				total.doubt()
				continue
			}
			total.failExcess(b)
			q.totals[each.Object.Namespace] = append(q.totals[each.Object.Namespace], total)
		}
	}
	for _, totals := range q.totals {
		for _, total := range totals {
			total.inUse = total.sum()
			total.failJobs(b)
		}
	}
}

// Review sees whether the quotas leave room for an update's extra pod, and for an autoscaler's maximum.
func (q *quotas) Review(_ *problem.Builder, pods *problem.PodSet) {
	for _, total := range q.totals[pods.Workload.Object.Namespace] {
		charge := total.charges[pods]
		if charge != nil {
			total.noteRisk(pods)
		}
		if charge == nil || !isLasting(pods) {
			continue
		}
		total.noteReplicaSet(pods)
		if charge.perPod == 0 {
			continue
		}
		spare := max(total.hard-total.inUse, 0) / charge.perPod
		if spare == 0 && pods.Update.SurgesFirst() && pods.Stall == nil {
			pods.Stall = total.cause(pods, total.inUse)
			pods.Stall.Order = &proof.Order{Workload: pods.Workload}
		}
		most := saturating.Add(pods.Replicas, spare)
		isLowest := pods.Ceiling == nil || most < pods.Ceiling.Order.Placed
		if scaler := pods.Workload.Autoscaler; scaler != nil && most < scaler.Max && isLowest {
			pods.Ceiling = total.cause(pods, total.inUse-charge.total)
			pods.Ceiling.Order = &proof.Order{Workload: pods.Workload, Placed: most}
		}
	}
}

// noteReplicaSet stalls a Deployment's update if the quota has no room for the ReplicaSet of one more revision.
func (t *quotaTotal) noteReplicaSet(pods *problem.PodSet) {
	if t.key == quota.ReplicaSets && t.inUse >= t.hard && pods.Workload.Controller == workload.Deployment {
		pods.Stall = t.cause(pods, t.inUse)
		pods.Stall.Order = &proof.Order{Workload: pods.Workload, LacksReplicaSet: true}
	}
}

// failExcess fails each workload that is too much by itself, and then all the rest if they are together.
func (t *quotaTotal) failExcess(b *problem.Builder) {
	for _, pods := range t.running() {
		if charge := t.charges[pods]; saturating.Add(t.others, charge.total) > t.hard {
			fitting := int64(0)
			if charge.perPod > 0 {
				missing := (t.others + charge.total - t.hard + charge.perPod - 1) / charge.perPod
				fitting = max(pods.Replicas-missing, 0)
			}
			t.grabbed = saturating.AddMul(t.grabbed, charge.perPod, fitting)
			refuse(b, pods, t.cause(pods, t.others), fitting)
		}
	}
	if demand := t.sum(); demand > t.hard {
		contest := &proof.Contest{Demand: demand, Supply: t.hard}
		for _, pods := range t.running() {
			cause := t.cause(pods, t.others)
			cause.Contest = contest
			t.grabbed = saturating.Add(t.grabbed, t.charges[pods].total)
			refuse(b, pods, cause, 0)
		}
	}
}

// failJobs fails the Jobs and hooks for whose one pod the running workloads leave no room.
func (t *quotaTotal) failJobs(b *problem.Builder) {
	for _, pods := range t.charged {
		w := pods.Workload
		if pods.Failure != nil || isLasting(pods) || workload.InstalledAfter(w.Object, t.quota.Object) && !t.quota.Existing {
			continue
		}
		before := t.inUse
		if w.Phase == workload.BeforeInstall {
			before = t.others
		}
		if saturating.Add(before, t.charges[pods].total) > t.hard {
			refuse(b, pods, t.cause(pods, before), 0)
		}
	}
}

// noteRisk covers a workload that fits, unless those that exceed the quota get their pods first.
func (t *quotaTotal) noteRisk(pods *problem.PodSet) {
	if t.grabbed == 0 || pods.Failure != nil || pods.Risk != nil || pods.Workload.Phase == workload.BeforeInstall {
		return
	}
	own, others := t.charges[pods].total, saturating.Add(t.inUse, t.grabbed)
	if isLasting(pods) {
		others -= own
	}
	if saturating.Add(others, own) > t.hard {
		cause := t.cause(pods, min(others, t.hard))
		cause.When = proof.InSomeOrders
		pods.Risk = cause
	}
}

// refuse also takes a DaemonSet's nodes away, since it is not known on which of them it gets no pod.
func refuse(b *problem.Builder, pods *problem.PodSet, cause *proof.Crowding, placed int64) {
	b.Fail(pods, cause, placed)
	if pods.IsDaemonSet() {
		pods.Classes = nil
	}
}

// quotaUse is what one workload takes of one key of a quota.
type quotaUse struct {
	proof.Declaration
	total  *quotaTotal
	charge *quotaCharge
	// others is what the rest of the namespace uses.
	others int64
}

func (t *quotaTotal) cause(pods *problem.PodSet, others int64) *proof.Crowding {
	use := &quotaUse{proof.Declaration{Kind: Quota, Owner: pods.Workload}, t, t.charges[pods], others}
	limit := manifest.Related{At: t.site(), Text: "the quota is " + t.spell(t.hard)}
	return &proof.Crowding{Constraint: use, ByAdmission: true, Related: []manifest.Related{limit}}
}

func (u *quotaUse) Name(*workload.Workload) string { return u.total.quota.Object.String() }

func (u *quotaUse) Why(proof.Case) string {
	t := u.total
	why := fmt.Sprintf("%s limits %s to %s", t.quota.Object, t.key, t.spell(t.hard))
	if u.others > 0 {
		why += fmt.Sprintf(", of which %s is in use", t.spell(u.others))
	}
	if u.charge.perPod > 0 {
		return why + ", and each pod takes " + t.spell(u.charge.perPod)
	}
	return why + ", and it takes " + t.spell(u.charge.total)
}

func (u *quotaUse) WhyContested(c proof.Case) string {
	t := u.total
	why := fmt.Sprintf("%s limits %s to %s, and the namespace needs %s", t.quota.Object, t.key, t.spell(t.hard), t.spell(c.Contest.Demand))
	if u.others > 0 {
		why += fmt.Sprintf(" (%s is in use already)", t.spell(u.others))
	}
	return why
}

func (u *quotaUse) Remedies(proof.Case) []string {
	remedies := []string{"raise the quota"}
	if amounts, name, isAmount := quota.Amount(u.total.key); isAmount {
		remedies = append(remedies, fmt.Sprintf("lower the %s %s", name, amounts))
	}
	if u.total.key == quota.ReplicaSets {
		remedies = append(remedies, "lower revisionHistoryLimit")
	}
	return remedies
}

func (u *quotaUse) Site(proof.Case) manifest.Site {
	amounts, name, isAmount := quota.Amount(u.total.key)
	switch {
	case isAmount:
		return u.Owner.Field(amounts.Largest(&u.Owner.Pod.Spec, name))
	case u.charge.claim != nil:
		return *u.charge.claim
	}
	return proof.Replicas(u.Owner)
}

func (t *quotaTotal) site() manifest.Site {
	return manifest.Site{Object: t.quota.Object, Path: source.Keys("spec", "hard", string(t.key))}
}

// running returns the rendered workloads that hold some of the quota for good, and have not failed.
func (t *quotaTotal) running() []*problem.PodSet {
	return lists.Where(t.charged, isLasting)
}

func isLasting(pods *problem.PodSet) bool {
	return pods.Failure == nil && pods.Workload.Controller != workload.Job && pods.Workload.Phase == workload.NoHook
}

// doubt covers a limit that is not known.
func (t *quotaTotal) doubt() {
	fact := t.quota.Report.FactAt(t.site().Path)
	if fact == nil {
		return
	}
	for _, pods := range t.charged {
		doubt := *fact
		doubt.Object, doubt.Reason = t.quota.Object, fmt.Sprintf("the %s that %s allows is not known", t.key, t.quota.Object)
		pods.UnknownIfPlaced = &doubt
	}
}
