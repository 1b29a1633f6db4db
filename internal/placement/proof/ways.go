package proof

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/workload"
)

// WaysOut lists changes to the constraint, or to the nodes, that would let more pods in.
func WaysOut(w *workload.Workload, cause placement.Cause) []string {
	c := cause.Constraint
	switch c.Kind {
	case placement.Capacity:
		if c.Resource == corev1.ResourcePods {
			return []string{"add nodes"}
		}
		return []string{"lower the " + string(c.Resource) + " request", "add nodes"}
	case placement.HostPort:
		if c.Owner.Pod.Spec.HostNetwork {
			return []string{"use another port", "drop hostNetwork and expose the pods through a Service"}
		}
		return []string{"use another port", "drop the hostPort and expose the pods through a Service"}
	case placement.AntiAffinity:
		return []string{"make the term preferred", "replace it by a topology spread constraint", "add " + domainNoun(c.Key) + "s"}
	case placement.PodAffinity:
		return []string{"make the term preferred", "check its selector, namespaces and topologyKey"}
	case placement.Spread:
		return spreadWays(w, cause)
	case placement.Volume:
		return volumeWays(c)
	}
	return nil
}

func spreadWays(w *workload.Workload, cause placement.Cause) []string {
	const soften = "set whenUnsatisfiable: ScheduleAnyway"
	counted, pod := cause.DomainCount(), fit.New(w.Pod)
	switch {
	case cause.Keyless == cause.Nodes:
		return []string{"label the nodes", soften}
	case counted < cause.Constraint.MinDomains:
		return []string{fmt.Sprintf("lower minDomains to %d", counted), soften}
	case slices.ContainsFunc(cause.Domains, func(d placement.Domain) bool { return d.Holds == 0 && !pod.Check(d.Node).Tolerates }):
		return []string{"set nodeTaintsPolicy: Honor", soften}
	}
	return []string{"raise maxSkew", soften}
}

func volumeWays(c placement.Constraint) []string {
	switch {
	case c.Mount == nil:
		return []string{"give each pod a disk of its own"}
	case c.Limit == placement.Unbound && c.Mount.Obstacle == "":
		return []string{"make the claim a pre-install hook of lower weight", "run the hook at post-install"}
	case c.Limit == placement.Unbound:
		return []string{"declare what the claim needs, here or in the inventory"}
	case c.Limit == placement.Unreachable:
		return []string{"let the pod run where the volume is", "give it a volume where it runs"}
	case c.Limit == placement.Scarce:
		return []string{"add volumes", "use a StorageClass that provisions them"}
	case c.Limit == placement.Blind:
		return []string{"give the volumes a nodeAffinity, and their StorageClass volumeBindingMode: WaitForFirstConsumer"}
	}
	return []string{"give each pod a claim of its own, as a StatefulSet's volumeClaimTemplates do"}
}
