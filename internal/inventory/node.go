package inventory

import (
	"errors"

	corev1 "k8s.io/api/core/v1"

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
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name   string            `json:"name"`
		Labels map[string]scalar `json:"labels"`
	} `json:"metadata"`
	Spec struct {
		Unschedulable bool         `json:"unschedulable"`
		Taints        []taintEntry `json:"taints"`
	} `json:"spec"`
	Status struct {
		Capacity    map[string]scalar `json:"capacity"`
		Allocatable map[string]scalar `json:"allocatable"`
		NodeInfo    struct {
			KubeletVersion string `json:"kubeletVersion"`
		} `json:"nodeInfo"`
	} `json:"status"`
}

func decodeNode(data []byte, at locator) (*snapshotNode, error) {
	var object nodeObject
	if err := decodeJSON(data, &object, at); err != nil {
		return nil, err
	}
	return object.read(at)
}

func (o *nodeObject) read(at locator) (*snapshotNode, error) {
	namePath := source.Keys("metadata", "name")
	if o.Metadata.Name == "" {
		return nil, at.errorf(namePath, "a Node needs metadata.name")
	}
	node := &snapshotNode{
		Node:     Node{Name: o.Metadata.Name, Hostname: string(o.Metadata.Labels[corev1.LabelHostname])},
		span:     at(namePath, source.Value),
		labels:   make(map[string]string, len(o.Metadata.Labels)),
		cordoned: o.Spec.Unschedulable,
		kubelet:  o.Status.NodeInfo.KubeletVersion,
	}
	for key, value := range o.Metadata.Labels {
		if key != corev1.LabelHostname {
			node.labels[key] = string(value)
		}
	}
	amounts, key := o.Status.Allocatable, "allocatable"
	if len(amounts) == 0 {
		amounts, key = o.Status.Capacity, "capacity"
	}
	var taintErr, amountErr error
	node.taints, taintErr = readTaints(o.Spec.Taints, source.Keys("spec", "taints"), at)
	node.allocatable, amountErr = readResources(amounts, source.Keys("status", key), at)
	return node, errors.Join(taintErr, amountErr)
}
