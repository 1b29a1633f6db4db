package inventory

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// twins pairs each well-known label with the older key that nodes also carry.
var twins = [][2]string{
	{corev1.LabelOSStable, "beta.kubernetes.io/os"},
	{corev1.LabelArchStable, "beta.kubernetes.io/arch"},
	{corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone},
	{corev1.LabelTopologyRegion, corev1.LabelFailureDomainBetaRegion},
	{corev1.LabelInstanceTypeStable, corev1.LabelInstanceType},
}

// IsOpen reports whether nothing is known of a label on the pool's nodes.
func (p *Pool) IsOpen(key string) bool {
	if key == corev1.LabelHostname && !p.declares(key) {
		return len(p.Nodes) == 0
	}
	return !p.declares(key) && matchesAny(p.OpenLabels, key)
}

func (p *Pool) declares(key string) bool {
	_, fixed := p.Labels[key]
	_, chosen := p.Choices[key]
	return fixed || chosen || slices.Contains(p.ZoneKeys, key)
}

// Allows reports whether value is in the set.
func (c Choice) Allows(value string) bool {
	if c.Values != nil {
		return slices.Contains(c.Values, value)
	}
	if c.Above != nil || c.Below != nil {
		number, err := strconv.ParseInt(value, 10, 64)
		if err != nil || c.Above != nil && number <= *c.Above || c.Below != nil && number >= *c.Below {
			return false
		}
	}
	return !slices.Contains(c.Excluded, value)
}

// offer gives the pool a label: a fixed one if the choice leaves one value.
func (p *Pool) offer(key string, choice Choice) {
	if len(choice.Values) == 1 && !choice.Optional {
		p.Labels[key] = choice.Values[0]
		return
	}
	if p.Choices == nil {
		p.Choices = map[string]Choice{}
	}
	p.Choices[key] = choice
}

func matchesAny(patterns []string, key string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, key) })
}

// matches reads * as any text, slashes included.
func matches(pattern, key string) bool {
	prefix, pattern, wild := strings.Cut(pattern, "*")
	key, found := strings.CutPrefix(key, prefix)
	if !wild || !found {
		return found && key == ""
	}
	for found {
		var part string
		if part, pattern, wild = strings.Cut(pattern, "*"); !wild {
			return strings.HasSuffix(key, part)
		}
		_, key, found = strings.Cut(key, part)
	}
	return false
}

func checkKey(of, key string) error {
	if len(validation.IsQualifiedName(key)) > 0 {
		return fmt.Errorf("%q cannot be a %s key: expected up to 63 letters, digits, '-', '_' or '.', after an optional prefix such as example.com/", key, of)
	}
	return nil
}

func checkValue(of, value string) error {
	if len(validation.IsValidLabelValue(value)) > 0 {
		return fmt.Errorf("%q cannot be a %s value: expected up to 63 letters, digits, '-', '_' or '.', with a letter or digit at each end", value, of)
	}
	return nil
}
