package config

import (
	"cmp"
	"errors"
	"time"

	"github.com/dustin/go-humanize"
	"go.yaml.in/yaml/v3"

	"github.com/schedlint/schedlint/internal/source"
)

// Limits replace the defaults of source.Limits where they are set.
type Limits struct {
	FileSize      Size     `yaml:"fileSize"`
	ChartSize     Size     `yaml:"chartSize"`
	ChartFiles    Count    `yaml:"chartFiles"`
	OutputSize    Size     `yaml:"outputSize"`
	Time          Duration `yaml:"time"`
	Memory        Size     `yaml:"memory"`
	DocumentNodes Count    `yaml:"documentNodes"`
	DocumentDepth Count    `yaml:"documentDepth"`
	MapKeys       Count    `yaml:"mapKeys"`
}

// InForce returns the limits with the defaults filled in.
func (l Limits) InForce() source.Limits {
	defaults := source.DefaultLimits()
	return source.Limits{
		FileSize:      cmp.Or(int64(l.FileSize), defaults.FileSize),
		ChartSize:     cmp.Or(int64(l.ChartSize), defaults.ChartSize),
		ChartFiles:    cmp.Or(int(l.ChartFiles), defaults.ChartFiles),
		OutputSize:    cmp.Or(int64(l.OutputSize), defaults.OutputSize),
		Time:          cmp.Or(time.Duration(l.Time), defaults.Time),
		Memory:        cmp.Or(int64(l.Memory), defaults.Memory),
		DocumentNodes: cmp.Or(int(l.DocumentNodes), defaults.DocumentNodes),
		DocumentDepth: cmp.Or(int(l.DocumentDepth), defaults.DocumentDepth),
		MapKeys:       cmp.Or(int(l.MapKeys), defaults.MapKeys),
	}
}

// Size is a number of bytes, written as 64Mi or 1GiB.
type Size int64

// UnmarshalYAML implements yaml.Unmarshaler.
func (s *Size) UnmarshalYAML(node *yaml.Node) error {
	const largest = 1 << 50
	size, err := humanize.ParseBytes(node.Value)
	if err != nil || size == 0 || size > largest {
		return errors.New("expected a size such as 64Mi")
	}
	*s = Size(size)
	return nil
}

// Duration is a time above zero, written as 30s.
type Duration time.Duration

// UnmarshalYAML implements yaml.Unmarshaler.
func (d *Duration) UnmarshalYAML(node *yaml.Node) error {
	duration, err := time.ParseDuration(node.Value)
	if err != nil || duration <= 0 {
		return errors.New("expected a time such as 30s")
	}
	*d = Duration(duration)
	return nil
}

// Count is a whole number above zero.
type Count int32

// UnmarshalYAML implements yaml.Unmarshaler.
func (c *Count) UnmarshalYAML(node *yaml.Node) error {
	if node.Tag != "!!int" || node.Decode((*int32)(c)) != nil || *c <= 0 {
		return errors.New("expected a whole number above 0")
	}
	return nil
}
