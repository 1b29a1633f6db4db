package explain

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/selector"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/workload"
)

// table is one workload's constraints against the pools. It has no fits where the pod is not judged.
type table struct {
	*sheet
	w    *workload.Workload
	fits []placement.PoolFit
	// checks holds those of package fit, for each of fits.
	checks      [][]fit.Check
	constraints []*Constraint
}

func (s *sheet) constraints(w *workload.Workload, fits []placement.PoolFit) []*Constraint {
	t := &table{sheet: s, w: w, fits: fits}
	t.checks = make([][]fit.Check, len(fits))
	for i, f := range fits {
		if f.Best.Node.Pool != nil {
			t.checks[i] = f.Best.Checks()
		}
	}
	t.addSelection()
	t.addTaints()
	t.addRequests()
	for _, check := range s.explainer.Checks(w) {
		t.add(&Constraint{Kind: check.Field, Text: check.Text}, check.Site, func(pool int) (fit.Truth, string) {
			node := t.fits[pool].Best.Node
			return check.Holds(node), check.Describe(node)
		})
	}
	t.markBlocking()
	t.addPreferences()
	return t.constraints
}

// markBlocking marks the answers that decide against a pool. All the constraints so far are hard ones.
func (t *table) markBlocking() {
	affinity := lists.Where(t.constraints, func(c *Constraint) bool { return c.Term > 0 })
	terms := lists.GroupBy(affinity, func(c *Constraint) int { return c.Term })
	for pool, f := range t.fits {
		if f.Fits == fit.Yes || f.Best.Node.Pool == nil {
			continue
		}
		decides := func(c *Constraint) bool { return c.Answers[pool].Holds == truths[f.Fits] }
		rulesOutTerm := func(c *Constraint) bool { return decides(c) || c.Answers[pool].Holds == No }
		everyTermFails := lists.All(terms, func(term []*Constraint) bool { return slices.ContainsFunc(term, rulesOutTerm) })
		for _, c := range t.constraints {
			c.Answers[pool].Blocks = decides(c) && (c.Term == 0 || everyTermFails)
		}
	}
}

var truths = map[fit.Truth]Truth{fit.Yes: Yes, fit.Maybe: Maybe, fit.No: No}

// add asks each pool that has nodes. A site with no object has no line.
func (t *table) add(c *Constraint, at analysis.Site, ask func(pool int) (fit.Truth, string)) {
	c.Answers = make([]Answer, len(t.fits))
	for i, f := range t.fits {
		truth, text := fit.No, noNodes
		if f.Best.Node.Pool != nil {
			truth, text = ask(i)
		}
		c.Answers[i] = Answer{Pool: t.explainer.Pools[i].Name, Holds: truths[truth], Text: text}
	}
	t.constraints = append(t.constraints, c)
	if at.Object != nil {
		t.trace(at, &c.Source)
	}
}

// byChecks answers with all of a pool's checks that pick takes.
func (t *table) byChecks(pick func(fit.Check) bool) func(int) (fit.Truth, string) {
	return func(pool int) (fit.Truth, string) {
		truth := fit.Yes
		var clauses []string
		for _, check := range t.checks[pool] {
			if pick(check) {
				truth, clauses = min(truth, check.Holds), append(clauses, check.Describe(t.fits[pool].Best.Node.Pool))
			}
		}
		return truth, strings.Join(clauses, "; ")
	}
}

// anywhere reports whether pick takes a check of some pool.
func (t *table) anywhere(pick func(fit.Check) bool) bool {
	return slices.ContainsFunc(t.checks, func(checks []fit.Check) bool { return slices.ContainsFunc(checks, pick) })
}

func (t *table) addSelection() {
	add := func(c *Constraint, path source.Path) {
		t.add(c, t.w.Field(path), t.byChecks(func(check fit.Check) bool { return slices.Equal(check.Path, path) }))
	}
	selection := fit.SelectionOf(&t.w.Pod.Spec)
	for _, r := range selection.Selector {
		if r.OnName {
			add(&Constraint{Kind: "nodeName", Text: r.Values[0]}, r.Path)
		} else {
			add(&Constraint{Kind: "nodeSelector", Text: r.String()}, r.Path)
		}
	}
	for i, term := range selection.Terms {
		if len(term.Requirements) == 0 {
			add(&Constraint{Kind: "nodeAffinity", Text: "an empty term", Term: i + 1}, term.Path)
		}
		for _, r := range term.Requirements {
			text := r.String()
			if len(selection.Terms) > 1 {
				text += fmt.Sprintf(" (term %d; one of %d must hold)", i+1, len(selection.Terms))
			}
			add(&Constraint{Kind: "nodeAffinity", Text: text, Term: i + 1}, r.Path)
		}
	}
}

// addTaints leaves out the tolerations where no pool has a taint.
func (t *table) addTaints() {
	isTaint := func(check fit.Check) bool { return check.Kind == fit.Taints }
	if !t.anywhere(isTaint) {
		return
	}
	var at analysis.Site
	c := &Constraint{Kind: "tolerations", Text: "none"}
	if written := t.w.AsWritten().Tolerations; len(written) > 0 {
		path := source.Keys("tolerations").Index(0)
		if written[0].Key != "" {
			path = path.Key("key")
		}
		c.Text, at = spellTolerations(written), t.w.Field(path)
	}
	ask := t.byChecks(isTaint)
	t.add(c, at, func(pool int) (fit.Truth, string) {
		if truth, text := ask(pool); text != "" {
			return truth, text
		}
		return fit.Yes, "no taint keeps pods off"
	})
}

func spellTolerations(tolerations []corev1.Toleration) string {
	texts := make([]string, len(tolerations))
	for i, each := range tolerations {
		taint := corev1.Taint{Key: each.Key, Value: each.Value, Effect: each.Effect}
		if each.Key == "" {
			taint.Key = "*"
		}
		texts[i] = strings.TrimSuffix(taint.ToString(), ":")
	}
	return strings.Join(texts, ", ")
}

func (t *table) addRequests() {
	for _, request := range t.w.Requests {
		pick := func(check fit.Check) bool { return check.Request == request }
		var at analysis.Site
		if path := podspec.Requests.Largest(&t.w.Pod.Spec, request.Resource); len(path) > 0 {
			at = t.w.Field(path)
		} else if !t.anywhere(func(check fit.Check) bool { return pick(check) && check.Holds == fit.No }) {
			continue // every pod takes one of a node's pods, which is worth saying only where it fails
		}
		t.add(&Constraint{Kind: "request", Text: fit.Amount(request.Resource, request.Amount)}, at, t.byChecks(pick))
	}
}

func (t *table) addPreferences() {
	for _, preference := range selector.Preferences(&t.w.Pod.Spec) {
		selection := fit.Selection{Terms: []selector.Term{preference.Term}}
		at := t.w.Field(preference.Requirements[0].Path)
		t.add(&Constraint{Kind: "preference", Text: spellPreference(preference)}, at, func(pool int) (fit.Truth, string) {
			best := fit.No
			for _, each := range t.explainer.Pools[pool].Pools {
				best = max(best, selection.MatchesPool(each))
			}
			if node := t.fits[pool].Best.Node; best == fit.No {
				return best, fit.Describe(node.Pool, selection.Reasons(node))
			}
			return best, ""
		})
	}
}

func spellPreference(preference selector.Preference) string {
	texts := lists.Map(preference.Requirements, selector.Requirement.String)
	return fmt.Sprintf("%s (weight %d)", strings.Join(texts, " and "), preference.Weight)
}
