package config

import (
	"errors"

	"go.yaml.in/yaml/v3"
)

// List is a list of strings, of which a single one needs no brackets.
type List []string

// UnmarshalYAML implements yaml.Unmarshaler.
func (l *List) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*l = List{node.Value}
		return nil
	}
	if node.Decode((*[]string)(l)) != nil {
		return errors.New(`expected text or a list of texts; text that starts with { or * needs quotes`)
	}
	return nil
}
