package workload

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/selector"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/suggest"
	"github.com/schedlint/schedlint/internal/unknown"
	"github.com/schedlint/schedlint/internal/validate"
	"github.com/schedlint/schedlint/internal/workload/admission"
	"github.com/schedlint/schedlint/internal/workload/tracked"
)

// podMaker makes of a template the Pod that the scheduler sees.
type podMaker struct {
	chain   admission.Chain
	gke     *admission.GKE
	scalers scalers
	// accounts holds the ServiceAccounts that only the rendered objects bring.
	accounts map[identity][]*manifest.Object
	// tolerantRuntimes is set when a ServingRuntime of KServe has tolerations.
	tolerantRuntimes bool
}

// make follows Kubernetes' order: the controller, admission, and then the choice of a scheduler.
func (m podMaker) make(t *template) {
	w, pod := t.Workload, t.pod
	m.scalers.scale(w, pod)
	w.written = nodeChoiceOf(&pod.Spec)
	if w.Existing {
		pod.Pod = pod.DeepCopy() // updates are held against the object as it is written
	}
	pod.Namespace = w.Object.Namespace
	pod.Labels = pod.Labels.With(t.labels...)
	if w.ReplicasPath != nil && w.Autoscaler == nil {
		pod.DependsOnPath(w.ReplicasPath)
	}
	w.HiddenLabels = t.operated || pod.Report.FactAt(t.labelsPath) != nil
	loosener{pod, w.Controller, t.labelsPath, t.operated}.loosen()
	if t.inheritsTolerations || t.picksRuntime && m.tolerantRuntimes {
		pod.AddUnknown(unknown.Fact{
			Path: pod.Locate(source.Keys("tolerations")), Reason: "its tolerations may come from another object",
			Remedy: "write its tolerations here, or " + unknown.Accept,
		})
		pod.AllowAnyTolerations()
	}
	if t.mayTolerateMore {
		pod.AllowAnyTolerations()
	}
	if m.gke != nil {
		m.gke.Mutate(pod, w.Controller == DaemonSet)
	}
	if w.Controller == DaemonSet {
		tolerateAsDaemon(pod)
		w.Submitted = pod.DeepCopy()
	}

	request := &admission.Request{
		Pod: pod, Tolerations: w.written.tolerations, ClaimTemplates: w.ClaimTemplates, Assumptions: w.Assumptions,
		Bare: w.Controller == BarePod, Existing: w.Existing, Operated: t.operated, Idle: !t.wantsPods() || w.Tentative != "",
		AccountAbsence: m.accountAbsence(t),
	}
	m.chain.Admit(request)
	if t.mayNotRun {
		pod.Spec.Priority = new(int32(-1)) // so they keep out no other pod, and their own failure is a warning
	}
	w.Pod, w.origins = pod.Pod, new(pod.Origins)
	w.Requests = fit.Requests(w.Pod)
	if running := request.Existing && request.Bare; !running {
		noteOtherDeciders(pod)
		noteGroups(pod, t.labelsPath)
		judgeTerms(w, request)
	}
	w.Unknowns, w.Unlisted = pod.Unknowns, request.Unlisted
	w.Assumptions = request.Assumptions
	if !w.Existing {
		w.Faults = slices.Concat(pod.Report.Faults, request.Refusals)
	}
}

// accountAbsence is nil unless every rendered copy of the pod's ServiceAccount comes too late, or goes too early.
func (m podMaker) accountAbsence(t *template) (absence *admission.Absence) {
	w := t.Workload
	name := cmp.Or(t.pod.Spec.ServiceAccountName, t.pod.Spec.DeprecatedServiceAccount)
	for _, account := range m.accounts[identity{kind: "ServiceAccount", namespace: w.Object.Namespace, name: name}] {
		absence = absenceOf(account, w)
		if absence == nil {
			return nil
		}
		absence.Object = account
	}
	return absence
}

// tolerateAsDaemon adds what the DaemonSet controller does.
func tolerateAsDaemon(pod *tracked.Pod) {
	tolerate := func(effect corev1.TaintEffect, keys ...string) {
		for _, key := range keys {
			pod.Tolerate(tracked.Exists(key, effect), tracked.Field{})
		}
	}
	tolerate(corev1.TaintEffectNoExecute, corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable)
	tolerate(corev1.TaintEffectNoSchedule, corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure)
	tolerate(corev1.TaintEffectNoSchedule, corev1.TaintNodeUnschedulable)
	if pod.Spec.HostNetwork {
		tolerate(corev1.TaintEffectNoSchedule, corev1.TaintNodeNetworkUnavailable)
	}
}

// noteOtherDeciders says where something else than the default scheduler's filters has a say.
func noteOtherDeciders(pod *tracked.Pod) {
	spec, at := &pod.Spec, source.Keys("schedulerName")
	if name := spec.SchedulerName; name != "" && name != corev1.DefaultSchedulerName && spec.NodeName == "" && !pod.IsUnknown(at) {
		fact := unknown.Fact{Path: pod.Locate(at), Reason: fmt.Sprintf("it is placed by the scheduler %q", name), BlocksProof: true}
		if _, near := suggest.Nearest(name, []string{corev1.DefaultSchedulerName, "default"}); near || name == "default" {
			fact.Written, fact.Meant = name, corev1.DefaultSchedulerName
		}
		pod.AddUnknown(fact)
	}
	if gates := spec.SchedulingGates; len(gates) > 0 {
		pod.NotModelled(pod.Locate(source.Keys("schedulingGates").Index(0)), "it waits behind the scheduling gate %q", gates[0].Name)
		pod.AllowAnyTolerations()
	}
}

// judgeTerms decides whether any node could take the pod. A DaemonSet's nodes are chosen before admission.
func judgeTerms(w *Workload, request *admission.Request) {
	spec := &cmp.Or(w.Submitted, w.Pod).Spec
	terms := selector.PodTerms(spec)
	for i := range terms {
		terms[i].Partial = request.IsUnknown(terms[i].Path)
	}
	if len(terms) > 0 {
		w.Terms = new(selector.Judge(selector.Labels(spec), terms))
	}
	if spec.OS != nil && !w.Terms.Impossible() {
		refuseOtherOS(request, w.Terms.Live)
	}
}

// refuseOtherOS finds a pod that can only go to nodes whose kubelet refuses its spec.os.
func refuseOtherOS(r *admission.Request, terms []selector.Term) {
	at := source.Keys("os", "name")
	os := selector.NewLabel(corev1.LabelOSStable, string(r.Spec.OS.Name), at)
	var other selector.Requirement
	if conflict := selector.Conflict(append(selector.Labels(&r.Spec), os)); conflict != nil {
		other = conflict[0]
	} else if judgement := selector.Judge([]selector.Requirement{os}, terms); judgement.Impossible() {
		other = judgement.Blocked[0].Requirements[1]
	} else {
		return
	}
	const format = "it asks for nodes with %s, whose kubelets refuse a pod with os.name: %s"
	fault := r.Refusal(other.ValuePath(), r.Find(at), format, other, r.Spec.OS.Name)
	fault.Class = validate.Conflict
	r.AddRefusal(fault)
}
