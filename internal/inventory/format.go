package inventory

import (
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/schedlint/schedlint/internal/source"
)

// APIVersion marks schedlint's own inventory format.
const APIVersion = "schedlint/v1"

const kindInventory = "Inventory"

// file is an Inventory document, as docs/schemas/inventory.json describes it.
type file struct {
	APIVersion        string      `yaml:"apiVersion"`
	Kind              string      `yaml:"kind"`
	Name              string      `yaml:"name,omitempty"`
	KubernetesVersion string      `yaml:"kubernetesVersion,omitempty"`
	Provider          string      `yaml:"provider,omitempty"`
	Import            []string    `yaml:"import,omitempty"`
	Complete          *bool       `yaml:"complete,omitempty"`
	ClosedWorld       bool        `yaml:"closedWorld,omitempty"`
	Pools             []poolEntry `yaml:"pools"`
}

type poolEntry struct {
	Name        string                `yaml:"name"`
	Count       *count                `yaml:"count,omitempty,flow"`
	Zones       []string              `yaml:"zones,omitempty,flow"`
	Labels      map[string]labelValue `yaml:"labels,omitempty"`
	OpenLabels  []string              `yaml:"openLabels,omitempty,flow"`
	Taints      []Taint               `yaml:"taints,omitempty,flow"`
	Allocatable map[string]scalar     `yaml:"allocatable,omitempty,flow"`
}

// count is a number of nodes or a range, which has no upper end without max.
type count struct {
	Min int  `yaml:"min"`
	Max *int `yaml:"max,omitempty"`
}

func (c *count) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.MappingNode {
		type plain count
		return decodeNested(node, (*plain)(c))
	}
	c.Max = &c.Min
	if decodeNested(node, &c.Min) != nil {
		return errors.New("expected a whole number, or a range such as {min: 0, max: 8}")
	}
	return nil
}

// labelValue is one value, or the values that a pool can supply.
type labelValue Choice

func (v *labelValue) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		v.Values = []string{node.Value}
		return nil
	}
	if node.Kind != yaml.SequenceNode || len(node.Content) == 0 {
		return errors.New("expected a value, or a list of at least one")
	}
	return decodeNested(node, &v.Values)
}

// decodeNested is DecodeStrict for an UnmarshalYAML method, whose error is
// given its place by the caller.
func decodeNested(node *yaml.Node, into any) error {
	var problems []string
	for _, failure := range source.Errors(source.Document{Root: node}.DecodeStrict(into), source.Span{}) {
		problems = append(problems, failure.Message)
	}
	if problems == nil {
		return nil
	}
	return errors.New(strings.Join(problems, "; "))
}
