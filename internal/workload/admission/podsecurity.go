package admission

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	psa "k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/schedlint/schedlint/internal/decode"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/source"
)

// podSecurity is the plugin PodSecurity, with the levels that the labels of Namespaces enforce.
type podSecurity map[string]decode.Object[corev1.Namespace]

var securityEvaluator = sync.OnceValue(func() policy.Evaluator {
	evaluator, _ := policy.NewEvaluator(policy.DefaultChecks(), nil) // it fails only for malformed checks
	return evaluator
})

// securityFields holds the field that each of the library's reasons is about. It is in the container that the library names,
// or else in the pod. Omitted says that leaving the field out is enough to fail.
var securityFields = map[string]struct {
	keys    []string
	omitted bool
}{
	"allowPrivilegeEscalation != false": {[]string{"securityContext", "allowPrivilegeEscalation"}, true},
	"unrestricted capabilities":         {[]string{"securityContext", "capabilities"}, true},
	"runAsNonRoot != true":              {[]string{"securityContext", "runAsNonRoot"}, true},
	"seccompProfile":                    {[]string{"securityContext", "seccompProfile"}, true},
	"non-default capabilities":          {[]string{"securityContext", "capabilities", "add"}, false},
	"privileged":                        {[]string{"securityContext", "privileged"}, false},
	"procMount":                         {[]string{"securityContext", "procMount"}, false},
	"runAsUser=0":                       {[]string{"securityContext", "runAsUser"}, false},
	"seLinuxOptions":                    {[]string{"securityContext", "seLinuxOptions"}, false},
	"forbidden sysctls":                 {[]string{"securityContext", "sysctls"}, false},
	"hostProcess":                       {[]string{"securityContext", "windowsOptions", "hostProcess"}, false},
	"forbidden AppArmor profile":        {[]string{"securityContext", "appArmorProfile"}, false},
	"forbidden AppArmor profiles":       {[]string{"securityContext", "appArmorProfile"}, false},
	"hostPort":                          {[]string{"ports"}, false},
}

// mutatingKinds may fill in a pod's security settings before they are checked.
var mutatingKinds = []string{"SecurityContextConstraints", "MutatingAdmissionPolicy", "MutatingPolicy", "ClusterPolicy", "Assign"}

// violation is one check that a pod fails, at a field of its spec.
type violation struct {
	policy.CheckResult
	at source.Path
	// mayPass is set where something that is not modelled may mend it.
	mayPass bool
}

func (p podSecurity) admit(r *Request) {
	namespace, declared := p[r.Namespace]
	if !declared || r.Existing || namespace.Value.Labels[psa.EnforceLevelLabel] == "" {
		return
	}
	by := fieldOf(namespace, "metadata", "labels", psa.EnforceLevelLabel)
	// As in the API server, a level that cannot be read counts as restricted.
	enforced, _ := psa.PolicyToEvaluate(namespace.Value.Labels, psa.Policy{Enforce: psa.LevelVersion{Version: psa.LatestVersion()}})
	level := enforced.Enforce
	if server := psa.MajorMinorVersion(1, r.cluster.Version.Minor); server.Older(level.Version) {
		level.Version = server
	}
	violations := findViolations(r, level, mayBeMutated(r.cluster, namespace.Value))
	if len(violations) == 0 {
		return
	}
	if namespace.Report.IsUnknown(by.Path) {
		r.Unreadable(by, "the Pod Security level of %s is not known", by.Object)
		return
	}
	first := violations[max(slices.IndexFunc(violations, func(v violation) bool { return !v.mayPass }), 0)]
	message := fmt.Sprintf("%s enforces the Pod Security level %s, which refuses it: %s", by.Object, level.Level, first.ForbiddenReason)
	if first.ForbiddenDetail != "" {
		message += " (" + first.ForbiddenDetail + ")"
	}
	others := lists.Where(violations, func(v violation) bool { return v.ForbiddenReason != first.ForbiddenReason })
	if len(others) > 0 {
		message += "; also " + strings.Join(lists.Map(others, func(v violation) string { return v.ForbiddenReason }), ", ")
	}
	fault := r.Refusal(first.at, by, "%s", message)
	fault.MayPass = first.mayPass
	r.AddRefusal(fault)
}

func mayBeMutated(cluster *Cluster, namespace *corev1.Namespace) bool {
	onOpenShift := namespace.Annotations["openshift.io/sa.scc.uid-range"] != ""
	return onOpenShift || slices.ContainsFunc(mutatingKinds, cluster.lists)
}

// findViolations leaves out those that rest on a placeholder, or on a field that an operator may yet set.
func findViolations(r *Request, level psa.LevelVersion, mutated bool) (violations []violation) {
	metadata := &metav1.ObjectMeta{Annotations: r.Annotations}
	for _, result := range securityEvaluator().EvaluatePod(level, metadata, &r.Spec) {
		if result.Allowed {
			continue
		}
		field := securityFields[result.ForbiddenReason]
		at := culprit(&r.Spec, result).Key(field.keys...)
		restsOnPodField := field.omitted && r.IsUnknown(source.Keys(field.keys...))
		if !r.IsUnknown(at) && !restsOnPodField && (!field.omitted || !r.Operated) {
			violations = append(violations, violation{result, at, r.Operated || field.omitted && mutated})
		}
	}
	return violations
}

// culprit returns the container, volume or switch that the library names first. It is empty for the pod as a whole.
func culprit(spec *corev1.PodSpec, result policy.CheckResult) source.Path {
	names := func(name string) bool { return strings.Contains(result.ForbiddenDetail, strconv.Quote(name)) }
	switch {
	case result.ForbiddenReason == "host namespaces":
		field, _, _ := strings.Cut(result.ForbiddenDetail, "=")
		return source.Keys(field)
	case strings.HasPrefix(result.ForbiddenDetail, "volume"):
		at := slices.IndexFunc(spec.Volumes, func(volume corev1.Volume) bool { return names(volume.Name) })
		return source.Keys("volumes").Index(max(at, 0))
	}
	for at, container := range podspec.Containers(spec) {
		if names(container.Name) {
			return at
		}
	}
	return nil
}
