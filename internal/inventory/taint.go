package inventory

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/suggest"
)

// taintEntry is a taint as a file gives it, not yet checked.
type taintEntry struct {
	Key    string `json:"key"`
	Value  scalar `json:"value"`
	Effect string `json:"effect"`
}

// taintObject is Kubernetes' form of a taint, in an Inventory.
type taintObject struct {
	Key       string `yaml:"key"`
	Value     scalar `yaml:"value"`
	Effect    string `yaml:"effect"`
	TimeAdded string `yaml:"timeAdded"`
}

// splitTaint reads kubectl's spelling, key=value:Effect or key:Effect.
func splitTaint(text string) taintEntry {
	pair, effect, _ := strings.Cut(text, ":")
	key, value, _ := strings.Cut(pair, "=")
	return taintEntry{Key: key, Value: scalar(value), Effect: effect}
}

// UnmarshalYAML takes kubectl's spelling or Kubernetes' object.
func (t *taintEntry) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*t = splitTaint(node.Value)
		return nil
	}
	var object taintObject
	err := decodeNested(node, &object)
	*t = taintEntry{object.Key, object.Value, object.Effect}
	return err
}

// MarshalYAML writes kubectl's spelling.
func (t taintEntry) MarshalYAML() (any, error) {
	taint := t.typed()
	return taint.ToString(), nil
}

func (t taintEntry) typed() corev1.Taint {
	return corev1.Taint{Key: t.Key, Value: string(t.Value), Effect: corev1.TaintEffect(t.Effect)}
}

var taintEffects = []string{string(corev1.TaintEffectNoSchedule), string(corev1.TaintEffectPreferNoSchedule), string(corev1.TaintEffectNoExecute)}

func (t taintEntry) check() error {
	switch {
	case t.Effect == "":
		return fmt.Errorf("the taint %q has no effect; write key=value:NoSchedule, :PreferNoSchedule or :NoExecute", t.Key)
	case !slices.Contains(taintEffects, t.Effect):
		return fmt.Errorf("unknown taint effect %q; %s", t.Effect, suggest.OneOf(t.Effect, taintEffects))
	}
	if err := checkKey("taint", t.Key); err != nil {
		return err
	}
	return checkValue("taint", string(t.Value))
}

// readTaints refuses what the API server would refuse on a Node.
func readTaints(given []taintEntry, path source.Path, at locator) ([]corev1.Taint, error) {
	var taints []corev1.Taint
	var failures []error
	seen := map[[2]string]bool{}
	for i, taint := range given {
		err := taint.check()
		if err == nil && seen[[2]string{taint.Key, taint.Effect}] {
			err = fmt.Errorf("a node can have only one %s taint with the key %q", taint.Effect, taint.Key)
		}
		if err != nil {
			failures = append(failures, at.errorf(path.Index(i), "%v", err))
		}
		seen[[2]string{taint.Key, taint.Effect}] = true
		taints = append(taints, taint.typed())
	}
	return taints, errors.Join(failures...)
}

// readForeignTaints leaves out a taint that holds a placeholder, since nothing
// can be proved from it.
func readForeignTaints(given []taintEntry, path source.Path, at locator) ([]corev1.Taint, error) {
	known := slices.DeleteFunc(slices.Clone(given), func(t taintEntry) bool { return isPlaceholder(t.Key + string(t.Value) + t.Effect) })
	if len(known) < len(given) {
		return readTaints(known, nil, func(source.Path, source.Part) source.Span { return at(path, source.Key) })
	}
	return readTaints(given, path, at)
}

// passingTaints are put on a node for a while: as it starts, ails or is taken away.
var passingTaints = []string{
	corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable, corev1.TaintNodeUnschedulable,
	corev1.TaintNodeMemoryPressure, corev1.TaintNodeDiskPressure, corev1.TaintNodePIDPressure,
	corev1.TaintNodeNetworkUnavailable, corev1.TaintNodeOutOfService,
	"node.cloudprovider.kubernetes.io/uninitialized", "node.cloudprovider.kubernetes.io/shutdown",
	"ToBeDeletedByClusterAutoscaler", "DeletionCandidateOfClusterAutoscaler",
	"ignore-taint.cluster-autoscaler.kubernetes.io/*", "startup-taint.cluster-autoscaler.kubernetes.io/*",
	"status-taint.cluster-autoscaler.kubernetes.io/*", "NodeWithImpairedVolumes", "node.cluster.x-k8s.io/uninitialized", "cni.istio.io/not-ready",
	"karpenter.sh/unregistered", "karpenter.sh/disrupted", "karpenter.sh/disruption",
	"readiness.k8s.io/*", "*/agent-not-ready", "aws-node-termination-handler/*", "cloud.google.com/impending-node-termination",
}

func lastingTaints(taints []corev1.Taint) []corev1.Taint {
	return slices.DeleteFunc(slices.Clone(taints), func(taint corev1.Taint) bool { return matchesAny(passingTaints, taint.Key) })
}
