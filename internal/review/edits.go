package review

import (
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/podspec"
)

// editedParts names what differs between two pods, of the things that say where a pod may run.
func editedParts(before, now *podspec.Pod) (names []string) {
	if before == nil || now == nil {
		return nil
	}
	compare := func(name string, before, now any) {
		if !equality.Semantic.DeepEqual(before, now) {
			names = append(names, name)
		}
	}
	compare("requests", fit.Requests(before), fit.Requests(now))
	compare("nodeName", before.Spec.NodeName, now.Spec.NodeName)
	compare("nodeSelector", before.Spec.NodeSelector, now.Spec.NodeSelector)
	compare("affinity", before.Spec.Affinity, now.Spec.Affinity)
	compare("tolerations", before.Spec.Tolerations, now.Spec.Tolerations)
	compare("topologySpreadConstraints", before.Spec.TopologySpreadConstraints, now.Spec.TopologySpreadConstraints)
	compare("priorityClassName", before.Spec.PriorityClassName, now.Spec.PriorityClassName)
	compare("resourceClaims", before.Spec.ResourceClaims, now.Spec.ResourceClaims)
	return names
}
