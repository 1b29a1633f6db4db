package podspec

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Label is one label of a pod or a namespace.
type Label struct{ Key, Value string }

// Labels are in the order of their keys. For the few that a pod has, a map would take several times the memory.
type Labels []Label

// LabelsOf returns the labels in a map.
func LabelsOf(labels map[string]string) Labels {
	sorted := make(Labels, 0, len(labels))
	for key, value := range labels {
		sorted = append(sorted, Label{key, value})
	}
	slices.SortFunc(sorted, func(a, b Label) int { return strings.Compare(a.Key, b.Key) })
	return sorted
}

// Map returns the labels in a new map.
func (l Labels) Map() map[string]string {
	labels := make(map[string]string, len(l))
	for _, label := range l {
		labels[label.Key] = label.Value
	}
	return labels
}

func (l Labels) position(key string) (at int, found bool) {
	return slices.BinarySearchFunc(l, key, func(label Label, key string) int { return strings.Compare(label.Key, key) })
}

// Lookup returns the value of a key, and whether there is one.
func (l Labels) Lookup(key string) (value string, found bool) {
	at, found := l.position(key)
	if !found {
		return "", false
	}
	return l[at].Value, true
}

// Get returns the value of a key, or "".
func (l Labels) Get(key string) string {
	value, _ := l.Lookup(key)
	return value
}

// With returns a copy that also has some labels, whose values win.
func (l Labels) With(added ...Label) Labels {
	merged := make(Labels, len(l), len(l)+len(added))
	copy(merged, l)
	for _, label := range added {
		if at, found := merged.position(label.Key); found {
			merged[at] = label
		} else {
			merged = slices.Insert(merged, at, label)
		}
	}
	return merged
}

// Meet reports whether the labels meet one requirement of a selector.
func (l Labels) Meet(r metav1.LabelSelectorRequirement) bool {
	value, has := l.Lookup(r.Key)
	if r.Operator == metav1.LabelSelectorOpIn || r.Operator == metav1.LabelSelectorOpNotIn {
		has = has && slices.Contains(r.Values, value)
	}
	return has == (r.Operator == metav1.LabelSelectorOpIn || r.Operator == metav1.LabelSelectorOpExists)
}
