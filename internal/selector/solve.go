package selector

import (
	"math"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// subject is what a requirement speaks of. Requirements on different subjects
// never bear on each other.
type subject struct {
	key     string
	isField bool
}

func (r Requirement) subject() subject { return subject{r.Key, r.Form == Field} }

// domain is the set of states that one label, or the node's name, may be in.
type domain struct {
	mayLack, mayHave bool
	// only, unless nil, holds the sole values allowed.
	only     map[string]bool
	excluded map[string]bool
	// A value that is an integer must be from least to most, and mustCount
	// rules out any other. A label's integer is never negative, since a label
	// value cannot start with a sign.
	least, most uint64
	noInteger   bool
	mustCount   bool
}

func newDomain(s subject) *domain {
	return &domain{mayLack: !s.isField, mayHave: true, excluded: map[string]bool{}, most: math.MaxInt64}
}

var opposites = map[corev1.NodeSelectorOperator]corev1.NodeSelectorOperator{
	corev1.NodeSelectorOpIn:           corev1.NodeSelectorOpNotIn,
	corev1.NodeSelectorOpNotIn:        corev1.NodeSelectorOpIn,
	corev1.NodeSelectorOpExists:       corev1.NodeSelectorOpDoesNotExist,
	corev1.NodeSelectorOpDoesNotExist: corev1.NodeSelectorOpExists,
}

// require keeps the states in which r holds.
func (d *domain) require(r Requirement) {
	switch r.Operator {
	case corev1.NodeSelectorOpIn:
		kept := make(map[string]bool, len(r.Values))
		for _, value := range r.Values {
			if d.only == nil || d.only[value] {
				kept[value] = true
			}
		}
		d.only, d.mayLack = kept, false
	case corev1.NodeSelectorOpNotIn:
		for _, value := range r.Values {
			d.excluded[value] = true
		}
	case corev1.NodeSelectorOpExists:
		d.mayLack = false
	case corev1.NodeSelectorOpDoesNotExist:
		d.mayHave = false
	case corev1.NodeSelectorOpGt:
		d.mayLack, d.mustCount, d.least = false, true, max(d.least, bound(r)+1)
	case corev1.NodeSelectorOpLt:
		d.mayLack, d.mustCount = false, true
		if bound(r) == 0 {
			d.noInteger = true
		} else {
			d.most = min(d.most, bound(r)-1)
		}
	}
}

// forbid keeps the states in which r fails. A comparison also fails on a label
// that is absent or no integer.
func (d *domain) forbid(r Requirement) {
	switch r.Operator {
	case corev1.NodeSelectorOpGt:
		d.most = min(d.most, bound(r))
	case corev1.NodeSelectorOpLt:
		d.least = max(d.least, bound(r))
	default:
		r.Operator = opposites[r.Operator]
		d.require(r)
	}
}

func bound(r Requirement) uint64 {
	number, _ := integer(r.Values[0]) // an unparsable requirement never gets here
	return number
}

func integer(value string) (uint64, bool) {
	number, err := strconv.ParseUint(value, 10, 63)
	return number, err == nil
}

func (d *domain) allows(value string) bool {
	if d.excluded[value] {
		return false
	}
	number, isInteger := integer(value)
	if !isInteger {
		return !d.mustCount
	}
	return !d.noInteger && d.least <= number && number <= d.most
}

func (d *domain) isEmpty() bool {
	switch {
	case d.mayLack:
		return false
	case !d.mayHave:
		return true
	case d.only != nil:
		for value := range d.only {
			if d.allows(value) {
				return false
			}
		}
		return true
	case !d.mustCount:
		return false // some word is not excluded
	}
	// 7 and 007 are one integer and two values. Each turn but the last meets an
	// excluded value, so the loops are short.
	for number := d.least; number <= d.most && !d.noInteger; number++ {
		for value := strconv.FormatUint(number, 10); len(value) <= validation.LabelValueMaxLength; value = "0" + value {
			if !d.excluded[value] {
				return false
			}
		}
	}
	return true
}

// domainOf returns the states of a subject that the requirements leave.
func domainOf(s subject, requirements []Requirement) *domain {
	d := newDomain(s)
	for _, r := range requirements {
		if r.subject() == s {
			d.require(r)
		}
	}
	return d
}

// maxMinimized bounds the requirements on one key among which a minimal
// conflict is sought, since that takes time quadratic in their number.
const maxMinimized = 100

// Conflict returns requirements that no node satisfies together, in their
// order, or nil if some node satisfies them all. None of them can be spared.
func Conflict(requirements []Requirement) []Requirement {
	groups := map[subject][]Requirement{}
	for _, r := range requirements {
		if r.Unparsable() >= 0 {
			return []Requirement{r}
		}
		groups[r.subject()] = append(groups[r.subject()], r)
	}
	for _, r := range requirements {
		s := r.subject()
		group := groups[s]
		delete(groups, s)
		if group == nil || !domainOf(s, group).isEmpty() {
			continue
		}
		for i := len(group) - 1; i >= 0 && len(group) <= maxMinimized; i-- {
			if without := slices.Concat(group[:i], group[i+1:]); domainOf(s, without).isEmpty() {
				group = without
			}
		}
		return group
	}
	return nil
}

// Implies reports whether every node that matches a also matches b.
func Implies(a, b Term) bool {
	switch {
	case a.isDead():
		return true
	case b.isDead():
		return false
	}
	return !slices.ContainsFunc(b.Requirements, func(r Requirement) bool {
		d := domainOf(r.subject(), a.Requirements)
		d.forbid(r)
		return !d.isEmpty()
	})
}

func (t Term) isDead() bool { return t.Empty || Conflict(t.Requirements) != nil }
