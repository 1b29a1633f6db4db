package podspec

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

func TestMeetAgreesWithKubernetes(t *testing.T) {
	for _, r := range []metav1.LabelSelectorRequirement{
		{Key: "a", Operator: "In", Values: []string{"x", "y"}}, {Key: "a", Operator: "In", Values: []string{""}},
		{Key: "a", Operator: "NotIn", Values: []string{"x", "y"}}, {Key: "a", Operator: "NotIn", Values: []string{""}},
		{Key: "a", Operator: "Exists"}, {Key: "a", Operator: "DoesNotExist"},
	} {
		selector, err := metav1.LabelSelectorAsSelector(&metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{r}})
		if err != nil {
			t.Fatal(err)
		}
		for _, set := range []labels.Set{nil, {"a": ""}, {"a": "x"}, {"a": "z"}, {"b": "x"}} {
			if got := LabelsOf(set).Meet(r); got != selector.Matches(set) {
				t.Errorf("%s on %v gives %v", selector, set, got)
			}
		}
	}
}

func TestLabelsBehaveAsAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func() string { return []string{"", "a", "b", "app", "app.kubernetes.io/name", "z"}[random.IntN(6)] }
	for range 1000 {
		want := map[string]string{}
		for range random.IntN(5) {
			want[word()] = word()
		}
		before, original := maps.Clone(want), LabelsOf(want)
		var added []Label
		for range random.IntN(4) {
			label := Label{word(), word()}
			added = append(added, label)
			want[label.Key] = label.Value
		}
		got := original.With(added...)
		if !slices.Equal(got, LabelsOf(want)) || !maps.Equal(got.Map(), want) {
			t.Fatalf("%v with %v gives %v", original, added, got)
		}
		if !maps.Equal(original.Map(), before) {
			t.Fatalf("adding %v changed %v to %v", added, before, original)
		}
		key := word()
		wantValue, wantFound := want[key]
		if value, found := got.Lookup(key); value != wantValue || found != wantFound {
			t.Fatalf("%q in %v gives %q, %v", key, got, value, found)
		}
	}
}
