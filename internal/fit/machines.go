package fit

import (
	"iter"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/inventory/machine"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/saturating"
	"github.com/schedlint/schedlint/internal/selector"
)

// A pool of several machine types has all their label values, and the most that any has of each resource. This file adds that
// one type must give a pod all that it asks for.

// variesByType reports whether the pool's types differ in the label that a requirement reads.
func (n Node) variesByType(r selector.Requirement) bool {
	if !n.Pool.HasSeveralTypes() || r.OnName {
		return false
	}
	_, follows := n.Pool.Machines.Keys[r.Key]
	_, fixed := n.Pool.Labels[r.Key]
	return follows && !fixed
}

// typeTest says whether a machine type has an allowed value of one label.
type typeTest func(*inventory.Machine) Truth

func newTypeTest(machines *inventory.Machines, key string, allowed selector.ValueSet) typeTest {
	ifNotKnown := func(newer bool) func() Truth {
		return sync.OnceValue(func() Truth {
			possible, supplied := machines.Possible(key, newer)
			switch {
			case possible.Intersect(allowed).Empty():
				return No
			case supplied, possible.Within(allowed):
				return Yes
			}
			return Maybe
		})
	}
	fact, ifOlder, ifNewer := machines.Keys[key], ifNotKnown(false), ifNotKnown(true)
	return func(t *inventory.Machine) Truth {
		switch value := t.Facts[fact]; {
		case value == machine.Absent:
			return TruthOf(allowed.Optional)
		case value != machine.NotKnown:
			return TruthOf(allowed.Allows(value))
		case t.Newer:
			return ifNewer()
		}
		return ifOlder()
	}
}

// typeTests returns a test for each of the requirements and picks that is on a label which varies by type.
func (n Node) typeTests(requirements []selector.Requirement) (tests []typeTest) {
	machines := n.Pool.Machines
	for _, r := range lists.Where(requirements, n.variesByType) {
		tests = append(tests, newTypeTest(machines, r.Key, selector.Allowed(r.On(requirements))))
	}
	for key, pick := range n.Picks {
		if _, follows := machines.Keys[key]; !follows {
			continue
		}
		picked := selector.ValueSet{Values: []string{}, Optional: true}
		if pick != nil {
			picked = selector.ValueSet{Values: []string{*pick}}
		}
		tests = append(tests, newTypeTest(machines, key, picked))
	}
	return tests
}

// typesMeeting yields the node's types that may meet the requirements on labels which vary by type.
func (n Node) typesMeeting(requirements []selector.Requirement) iter.Seq2[*inventory.Machine, Truth] {
	return func(yield func(*inventory.Machine, Truth) bool) {
		tests := n.typeTests(requirements)
		for _, t := range n.Pool.Machines.Types {
			truth := Yes
			for _, test := range tests {
				truth = min(truth, test(t))
			}
			if truth != No && !yield(t, truth) {
				return
			}
		}
	}
}

// oneTypeMeets judges the requirements on labels that vary by type, all on the same type.
func (n Node) oneTypeMeets(requirements []selector.Requirement) Truth {
	if !slices.ContainsFunc(requirements, n.variesByType) {
		return Yes
	}
	best := No
	for _, truth := range n.typesMeeting(requirements) {
		if truth == Yes {
			return Yes
		}
		best = truth
	}
	return best
}

// Types yields the node's types that the selection may match, some perhaps twice.
func (s Selection) Types(node Node) iter.Seq[*inventory.Machine] {
	return func(yield func(*inventory.Machine) bool) {
		alternatives := [][]selector.Requirement{s.Selector}
		if len(s.Terms) > 0 {
			alternatives = nil
		}
		for _, term := range s.Terms {
			if whole := slices.Concat(s.Selector, term.Requirements); !term.Empty() && node.Meets(whole...) != No {
				alternatives = append(alternatives, whole)
			}
		}
		for _, requirements := range alternatives {
			for t := range node.typesMeeting(requirements) {
				if !yield(t) {
					return
				}
			}
		}
	}
}

// LackingOnEveryType is true if the node's pool has several types, and none that the selection matches has these amounts.
// It then returns a resource that they all lack, or else one that some do.
func (s Selection) LackingOnEveryType(node Node, needed func(corev1.ResourceName) int64) (corev1.ResourceName, bool) {
	if !node.Pool.HasSeveralTypes() {
		return "", false
	}
	var need, lackedBy machine.Amounts
	for r, name := range machine.Resources {
		need[r] = needed(name)
	}
	for t := range s.Types(node) {
		hasRoom := true
		for r, amount := range need {
			if amount > t.Allocatable[r] {
				hasRoom = false
				lackedBy[r]++
			}
		}
		if hasRoom {
			return "", false
		}
	}
	most := slices.Max(lackedBy[:])
	return machine.Resources[slices.Index(lackedBy[:], most)], most > 0
}

// oneTypeHasRoom is the part of HasRoom for a pool of several types.
func (p *Pod) oneTypeHasRoom(node Node) bool {
	if len(p.Requests) == 0 {
		return true
	}
	_, lacking := p.Selection.LackingOnEveryType(node, func(name corev1.ResourceName) int64 { return p.needs(name, node) })
	return !lacking
}

// needs returns what the node must have of a resource for the pod and the DaemonSets, or 0 if the pod requests none.
func (p *Pod) needs(name corev1.ResourceName, node Node) int64 {
	for _, request := range p.Requests {
		if request.Resource == name {
			return saturating.Add(request.Amount, node.Taken[name])
		}
	}
	return 0
}

// largestType returns the type that has most of a resource, among those that the pod can use, and that amount.
// It is nil where no type tells.
func (p *Pod) largestType(node Node, name corev1.ResourceName) (largest *inventory.Machine, amount int64) {
	r := slices.Index(machine.Resources[:], name)
	if node.Pool.Machines == nil || r < 0 {
		return nil, 0
	}
	for t := range p.Selection.Types(node) {
		if largest == nil || t.Allocatable[r] > amount {
			largest, amount = t, t.Allocatable[r]
		}
	}
	return largest, amount
}

// byType narrows the checks of a pod's requests to the types that it can use.
func (p *Pod) byType(checks []Check, node Node) {
	for i := range checks {
		check := &checks[i]
		largest, amount := p.largestType(node, check.Request.Resource)
		if largest != nil && amount <= check.Allocatable && amount < saturating.Unbounded {
			check.AmongSeveral = node.Pool.HasSeveralTypes()
			check.AmongSelected = amount < check.Allocatable
			check.Type, check.Allocatable = largest, amount
			check.Holds = TruthOf(p.needs(check.Request.Resource, node) <= amount)
		}
	}
	if p.oneTypeHasRoom(node) || slices.ContainsFunc(checks, fails) {
		return
	}
	// Each request is met by some type. Find the fewest that no type meets together.
	fewest := *p
	for _, request := range p.Requests {
		fewer := fewest
		fewer.Requests = lists.Where(fewest.Requests, func(other Request) bool { return other != request })
		if !fewer.oneTypeHasRoom(node) {
			fewest = fewer
		}
	}
	conflicting := lists.Indexes(checks, func(check Check) bool { return slices.Contains(fewest.Requests, check.Request) })
	markTogether(checks, conflicting, func(check Check) string { return check.Request.String() })
}

// markTogether fails checks that hold one by one, and on no one type.
func markTogether(checks []Check, conflicting []int, spell func(Check) string) {
	together := lists.Map(conflicting, func(i int) string { return spell(checks[i]) })
	for _, i := range conflicting {
		checks[i].Holds, checks[i].Together = No, together
	}
}

func fails(check Check) bool { return check.Holds == No }
