package placement_test

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/result"
)

var (
	cases     = flag.Uint64("cases", 1000, "how many random cases to hold against the simulator")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first case")
)

// hardSeeds give rare cases: DaemonSets that race each other, and affinity
// terms of which only one tells revisions apart.
var hardSeeds = []uint64{101476, 102283, 103494, 118288, 121947, 124388, 128146, 402349, 402594, 406695, 408469, 500765}

// TestAgainstSimulator holds every verdict, whether a bound or the search gave
// it, against all the orders that a plain simulator can play.
func TestAgainstSimulator(t *testing.T) {
	seen, failures := map[string]int{}, 0
	seeds := slices.Clone(hardSeeds)
	for i := range *cases {
		seeds = append(seeds, *firstSeed+i)
	}
	for _, seed := range seeds {
		s := generate(seed)
		r := place(t, s.nodesYAML(), s.appsYAML())
		if faults := s.compare(r); len(faults) > 0 {
			t.Errorf("seed %d: %q\n%s\nnodes %v\napps %+v", seed, faults, summary(r), s.nodes, s.apps)
			if failures++; failures == 5 {
				t.FailNow()
			}
		}
		for _, o := range r.Outcomes {
			seen[string(o.Verdict)]++
			seen["rollout "+string(o.Rollout)]++
		}
	}
	for _, kind := range []string{"schedulable", "pending", "at-risk", "rollout ok", "rollout stuck", "rollout at-risk"} {
		if seen[kind] == 0 && *cases >= 1000 {
			t.Errorf("no case is %s", kind)
		}
	}
	t.Log(seen)
}

func (s *simulator) compare(r *placement.Result) (faults []string) {
	placements := s.placements()
	whole := func(st state, app int) bool { return count(&st, app) == s.wanted(app) }
	complete := slices.DeleteFunc(slices.Clone(placements), func(st state) bool {
		return slices.ContainsFunc(r.Outcomes, func(o *placement.Outcome) bool { return !whole(st, slices.Index(r.Outcomes, o)) })
	})
	if len(complete) == 0 && !slices.ContainsFunc(r.Outcomes, func(o *placement.Outcome) bool { return o.Level() == result.Error && o.Cause.Kind != placement.KnockOn }) {
		faults = append(faults, "no order places all, and there is no error")
	}
	for app, o := range r.Outcomes {
		expect := func(what string, got, want any) {
			if got != want {
				faults = append(faults, fmt.Sprintf("app%d: %s is %v, want %v", app, what, got, want))
			}
		}
		most, canFail := 0, false
		for _, st := range placements {
			most, canFail = max(most, count(&st, app)), canFail || !whole(st, app)
		}
		expect("wanted", int(o.Wanted), s.wanted(app))
		if len(s.apps) == 1 {
			expect("placed", int(o.Placed), most)
		}
		switch {
		case s.wanted(app) == 0:
			expect("the verdict", o.Verdict, result.NoNodes)
		case len(complete) > 0:
			expect("the verdict", o.Verdict, either(canFail, result.AtRisk, result.Schedulable))
			finishes, stalls := s.roll(complete, app)
			stalls = stalls || canFail && s.leansOnOthers(app)
			expect("the rollout", o.Rollout, either(stalls, either(finishes, result.RolloutAtRisk, result.RolloutStuck), result.RolloutOK))
		case o.Verdict == result.Schedulable:
			expect("that it can fail", false, canFail)
		case o.Verdict == result.Pending && o.Cause.Contest == nil:
			expect("that it is always short", true, most < s.wanted(app))
		case o.Verdict == result.Pending:
			// The rest are judged without a DaemonSet that has failed, so it counts among the losers.
			expect("that a competitor always loses", true, !slices.ContainsFunc(placements, func(st state) bool {
				return !slices.ContainsFunc(r.Outcomes, func(other *placement.Outcome) bool {
					i := slices.Index(r.Outcomes, other)
					return !whole(st, i) && (other.Cause.Contest == o.Cause.Contest || other.Verdict == result.Pending && s.apps[i].kind == "DaemonSet")
				})
			}))
		default:
			expect("the verdict", o.Verdict, result.AtRisk)
		}
	}
	if len(complete) > 0 {
		faults = append(faults, s.compareOutages(complete, r)...)
	}
	return faults
}

// leansOnOthers reports whether an app's affinity or spread counts the pods of
// another. If its placement can fail, so can its update once those have moved.
func (s *simulator) leansOnOthers(app int) bool {
	a := s.apps[app]
	for other := range s.apps {
		counts := func(t simTerm) bool { return s.selects(t, app, other) }
		partner := len(a.affinity) > 0 && !slices.ContainsFunc(a.affinity, func(t simTerm) bool { return !counts(t) })
		if other != app && s.wanted(other) > 0 && s.apps[other].kind != "DaemonSet" && (partner || slices.ContainsFunc(a.spread, counts)) {
			return true
		}
	}
	return false
}

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func (s *simulator) compareOutages(complete []state, r *placement.Result) (faults []string) {
	if len(complete) > 60 {
		return nil // the simulator would take too long
	}
	for key, strandings := range map[string][]placement.Stranding{zone: r.ZoneLoss(), hostname: r.NodeDrain()} {
		for app, o := range r.Outcomes {
			if s.apps[app].kind == "DaemonSet" {
				continue
			}
			possible, certain := s.strands(complete, app, key)
			at := slices.IndexFunc(strandings, func(stranding placement.Stranding) bool { return stranding.Outcome == o })
			if found := at >= 0; found != possible || found && strandings[at].Certain != certain {
				faults = append(faults, fmt.Sprintf("app%d: an outage by %s can strand it: %t, must: %t; reported: %t", app, key, possible, certain, found))
			}
		}
	}
	return faults
}

// strands reports whether losing one domain can strand an app, and whether from every placement one must.
func (s *simulator) strands(complete []state, app int, key string) (possible, certain bool) {
	certain = true
	for _, st := range complete {
		fatal := false
		for node := range s.nodes {
			recovers, strands := s.outage(st, app, func(other int) bool { return s.together(key, node, other) })
			possible, fatal = possible || strands, fatal || !recovers
		}
		certain = certain && fatal
	}
	return possible, certain
}
