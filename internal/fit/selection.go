package fit

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/source"
)

// Selection is what is asked of a node's labels and name: all of Selector,
// and one of Terms if there are any. Any subset of it is a Selection too.
type Selection struct {
	Selector []Requirement
	Terms    []Term
}

// Term is requirements that must all hold. One with none matches no node.
type Term struct {
	Path         source.Path
	Requirements []Requirement
}

// Preference is a preferred node affinity term.
type Preference struct {
	Term
	Weight int32
}

// RequiredTermsPath leads from the pod spec to the required node affinity terms.
var RequiredTermsPath = source.Keys("affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms")

// SelectionOf returns the spec's nodeName, nodeSelector and required node affinity.
func SelectionOf(spec *corev1.PodSpec) Selection {
	var selection Selection
	if spec.NodeName != "" {
		name := OneOf(metav1.ObjectNameField, []string{spec.NodeName}, source.Keys("nodeName"))
		name.OnName = true
		selection.Selector = append(selection.Selector, name)
	}
	for _, key := range slices.Sorted(maps.Keys(spec.NodeSelector)) {
		selection.Selector = append(selection.Selector, OneOf(key, []string{spec.NodeSelector[key]}, source.Keys("nodeSelector", key)))
	}
	if spec.Affinity != nil && spec.Affinity.NodeAffinity != nil {
		if required := spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution; required != nil {
			selection.Terms = Terms(required.NodeSelectorTerms, RequiredTermsPath)
		}
	}
	return selection
}

// Terms reads the list of terms at this path.
func Terms(written []corev1.NodeSelectorTerm, path source.Path) []Term {
	terms := make([]Term, len(written))
	for i, term := range written {
		terms[i] = newTerm(term, path.Index(i))
	}
	return terms
}

// Preferences returns the spec's preferred node affinity terms, less the empty
// ones, which the scheduler skips.
func Preferences(spec *corev1.PodSpec) []Preference {
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return nil
	}
	var preferences []Preference
	for i, preferred := range spec.Affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution {
		path := source.Keys("affinity", "nodeAffinity", "preferredDuringSchedulingIgnoredDuringExecution").Index(i).Key("preference")
		if term := newTerm(preferred.Preference, path); len(term.Requirements) > 0 && preferred.Weight != 0 {
			preferences = append(preferences, Preference{Term: term, Weight: preferred.Weight})
		}
	}
	return preferences
}

func newTerm(written corev1.NodeSelectorTerm, path source.Path) Term {
	term := Term{Path: path}
	for i, expression := range written.MatchExpressions {
		term.Requirements = append(term.Requirements, newRequirement(expression, false, path.Key("matchExpressions").Index(i)))
	}
	for i, field := range written.MatchFields {
		term.Requirements = append(term.Requirements, newRequirement(field, true, path.Key("matchFields").Index(i)))
	}
	return term
}

// Matches judges the term alone.
func (t Term) Matches(node Node) Truth { return Selection{Terms: []Term{t}}.Matches(node) }

// Matches judges the node. Where its pool offers a choice, some one value must
// meet every requirement on that key.
func (s Selection) Matches(node Node) Truth {
	if len(s.Terms) == 0 {
		return allHold(s.Selector, node)
	}
	best := No
	for _, term := range s.Terms {
		if len(term.Requirements) > 0 && best != Yes {
			best = max(best, allHold(slices.Concat(s.Selector, term.Requirements), node))
		}
	}
	return best
}

// MatchesAlways reports whether the node matches whatever its pool's choices turn out to be.
func (s Selection) MatchesAlways(node Node) bool {
	return s.Matches(node) == Yes && !slices.ContainsFunc(s.Requirements(), func(r Requirement) bool {
		label := r.Subject(node)
		return label.State == Chosen && slices.ContainsFunc(Candidates(label.Choice, []Requirement{r}), func(value *string) bool { return !r.Accepts(value) })
	})
}

// Requirements returns those of the selector and of every term.
func (s Selection) Requirements() []Requirement {
	all := slices.Clone(s.Selector)
	for _, term := range s.Terms {
		all = append(all, term.Requirements...)
	}
	return all
}

// ByName reports whether it tells apart the nodes of one pool and zone.
func (s Selection) ByName() bool {
	return slices.ContainsFunc(s.Requirements(), func(r Requirement) bool { return r.OnName || r.Key == corev1.LabelHostname })
}

func allHold(requirements []Requirement, node Node) Truth {
	truth := Yes
	for i := range requirements {
		if truth = min(truth, holdsAmong(requirements, i, node)); truth == No {
			break
		}
	}
	return truth
}

// holdsAmong judges one requirement together with the others on its key.
func holdsAmong(requirements []Requirement, index int, node Node) Truth {
	r := requirements[index]
	label := r.Subject(node)
	if label.State <= Known {
		return holdTogether(requirements[index:index+1], label)
	}
	return holdTogether(slices.DeleteFunc(slices.Clone(requirements), func(other Requirement) bool {
		return other.Key != r.Key || other.OnName != r.OnName
	}), label)
}
