package inventory

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/quantity"
	"github.com/schedlint/schedlint/internal/source"
)

// snapshotNode is what scheduling reads of a Node object.
type snapshotNode struct {
	Node
	span source.Span
	// labels leave out the hostname.
	labels      map[string]string
	taints      []corev1.Taint
	cordoned    bool
	allocatable corev1.ResourceList
	kubelet     string
}

type nodeObject struct {
	Metadata struct {
		Name   string            `json:"name"`
		Labels map[string]string `json:"labels"`
	} `json:"metadata"`
	Spec struct {
		Unschedulable bool    `json:"unschedulable"`
		Taints        []Taint `json:"taints"`
	} `json:"spec"`
	Status struct {
		Capacity    map[string]scalar `json:"capacity"`
		Allocatable map[string]scalar `json:"allocatable"`
		NodeInfo    struct {
			KubeletVersion string `json:"kubeletVersion"`
		} `json:"nodeInfo"`
	} `json:"status"`
}

// locator finds a field of the object that is being read.
type locator func(source.Path, source.Part) source.Span

func (at locator) errorf(path source.Path, format string, args ...any) error {
	return source.Errorf(at(path, source.Value), format, args...)
}

func decodeNode(data []byte, at locator) (*snapshotNode, error) {
	var object nodeObject
	if err := decodeJSON(data, &object, at); err != nil {
		return nil, err
	}
	namePath := source.Keys("metadata", "name")
	if object.Metadata.Name == "" {
		return nil, at.errorf(namePath, "a Node needs metadata.name")
	}
	node := &snapshotNode{
		Node:     Node{Name: object.Metadata.Name, Hostname: object.Metadata.Labels[corev1.LabelHostname]},
		span:     at(namePath, source.Value),
		labels:   object.Metadata.Labels,
		cordoned: object.Spec.Unschedulable,
		kubelet:  object.Status.NodeInfo.KubeletVersion,
	}
	delete(node.labels, corev1.LabelHostname)
	amounts, key := object.Status.Allocatable, "allocatable"
	if len(amounts) == 0 {
		amounts, key = object.Status.Capacity, "capacity"
	}
	var taintErr, amountErr error
	node.taints, taintErr = readTaints(object.Spec.Taints, source.Keys("spec", "taints"), at)
	node.allocatable, amountErr = readResources(amounts, source.Keys("status", key), at)
	return node, errors.Join(taintErr, amountErr)
}

// decodeJSON reads the fields that into names, and lets the others be.
func decodeJSON(data []byte, into any, at locator) error {
	err := json.Unmarshal(data, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		path, _ := source.ParsePath(mismatch.Field) // at worst the fault is put at the object's first line
		return at.errorf(path, "%s: a %s is not allowed here", mismatch.Field, mismatch.Value)
	}
	if err != nil {
		return at.errorf(nil, "%v", err)
	}
	return nil
}

// scalar is a string, number or boolean, as text.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if data[0] == 't' || data[0] == 'f' || data[0] == '-' || '0' <= data[0] && data[0] <= '9' {
		*s = scalar(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(s))
}

func readResources(amounts map[string]scalar, path source.Path, at locator) (corev1.ResourceList, error) {
	resources := make(corev1.ResourceList, len(amounts))
	var failures []error
	for _, name := range slices.Sorted(maps.Keys(amounts)) {
		amount, err := quantity.Parse(string(amounts[name]))
		if err == nil && amount.Sign() < 0 {
			err = errors.New("an amount cannot be negative")
		}
		if err != nil {
			failures = append(failures, at.errorf(path.Key(name), "%s: %v", name, err))
		}
		resources[corev1.ResourceName(name)] = amount
	}
	return resources, errors.Join(failures...)
}
