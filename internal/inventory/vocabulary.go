package inventory

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/suggest"
	"github.com/schedlint/schedlint/internal/words"
)

// Vocabulary is the label keys that a cluster's nodes have, and for each the
// values that are known, in order. It finds what a misspelt label probably meant.
type Vocabulary struct {
	Values map[string][]string
	// open are the keys that are open without a wildcard.
	open []string
}

// Vocabulary gathers the labels of every pool.
func (c *Cluster) Vocabulary() Vocabulary {
	v := Vocabulary{Values: map[string][]string{}}
	for _, pool := range c.Pools {
		for _, key := range pool.Keys() {
			if offered, _ := pool.Offers(key); offered.HasValues() {
				v.Values[key] = append(v.Values[key], offered.Values...)
			}
		}
		hostnames := v.Values[corev1.LabelHostname]
		for _, node := range pool.Nodes {
			if node.Hostname != "" {
				hostnames = append(hostnames, node.Hostname)
			}
		}
		if len(pool.Nodes) == 0 || len(hostnames) > 0 {
			v.Values[corev1.LabelHostname] = hostnames
		}
		v.open = append(v.open, pool.OpenLabels...)
	}
	v.open = lists.Where(lists.Distinct(v.open), func(pattern string) bool { return !strings.Contains(pattern, "*") })
	for key, values := range v.Values {
		values = slices.DeleteFunc(values, func(value string) bool { return IsFuturePoolName(key, value) })
		slices.Sort(values)
		v.Values[key] = slices.Compact(values)
	}
	return v
}

// Keys returns the keys in order.
func (v Vocabulary) Keys() []string { return slices.Sorted(maps.Keys(v.Values)) }

// NearestKey returns the key that was probably meant. It offers a beta key only where no other is near.
func (v Vocabulary) NearestKey(key string) (string, bool) {
	keys := append(v.Keys(), v.open...)
	if successor := Successor(key); slices.Contains(keys, successor) {
		return successor, true
	}
	if meant, ok := suggest.Label(key, slices.DeleteFunc(slices.Clone(keys), IsBetaKey)); ok {
		return meant, true
	}
	return suggest.Label(key, keys)
}

// KeyWithValue returns the only key, beta keys aside, that has a distinctive value.
func (v Vocabulary) KeyWithValue(value string) (string, bool) {
	keys := lists.Where(v.Keys(), func(key string) bool { return !IsBetaKey(key) && slices.Contains(v.Values[key], value) })
	if len(keys) != 1 || slices.Contains([]string{"", "true", "false", "yes", "1"}, value) {
		return "", false
	}
	return keys[0], true
}

// synonyms are the spellings of other tools.
var synonyms = map[string]string{
	"x86_64": "amd64", "x86-64": "amd64", "x64": "amd64", "aarch64": "arm64",
	"ON_DEMAND": "on-demand", "on-demand": "ON_DEMAND",
}

// ExplainValue says how a value of a label differs from the known ones, or returns
// "" if it resembles none. It also returns the one that was meant, if that is clear.
func ExplainValue(key, value string, known []string) (remark, meant string) {
	if strings.HasSuffix(key, "/zone") && len(value) > 2 {
		// eu-west-1 is one letter from eu-west-1a, but it is no typo.
		if within := lists.Where(known, func(zone string) bool { return inRegion(zone, value) }); within != nil {
			return "that is a region; its zones here are " + Quoted(within), ""
		}
	}
	for _, region := range known {
		if strings.HasSuffix(key, "/region") && inRegion(value, region) {
			return fmt.Sprintf("that is a zone; did you mean %q?", region), region
		}
	}
	if _, err := strconv.Atoi(value); err == nil {
		return "", "" // a number that is near another is still a different number
	}
	meant, ok := suggest.Label(value, known)
	if !ok {
		meant = synonyms[value]
	}
	if meant == "" || !slices.Contains(known, meant) {
		return "", ""
	}
	return fmt.Sprintf("did you mean %q?", meant), meant
}

// inRegion knows the forms eu-west-1a, europe-west1-b and eastus2-1.
func inRegion(zone, region string) bool {
	rest, ok := strings.CutPrefix(zone, region)
	return ok && (len(rest) == 1 && rest[0] >= 'a' || len(rest) == 2 && rest[0] == '-')
}

// Quoted lists the first few of some label values.
func Quoted(values []string) string {
	const shown = 6
	return words.ListOf(values, strconv.Quote, shown)
}
