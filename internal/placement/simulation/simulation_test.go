package simulation

import (
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

var (
	cases     = flag.Uint64("cases", 400, "how many random scenarios of each family to check")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first scenario")
	maxFaults = flag.Int("faults", 3, "how many failing scenarios of a family to print before stopping")
)

type checker func(scenario, report) (faults []string)

// hardSeeds give rare cases: DaemonSets that race each other, and affinity
// terms of which only one tells revisions apart.
var hardSeeds = []uint64{101476, 102283, 103494, 118288, 121947, 124388, 128146, 402349, 402594, 406695, 408469, 500765, 3207096}

func TestFixedNodes(t *testing.T) {
	checkFamily(t, dice.fixedNodes, exactFaults, slices.Concat(hardSeeds, seeds(*cases*5/2)))
}
func TestPools(t *testing.T)      { checkFamily(t, dice.withPools, brokenPromises, seeds(*cases)) }
func TestPriorities(t *testing.T) { checkFamily(t, dice.withPriorities, brokenPromises, seeds(*cases)) }
func TestVolumes(t *testing.T)    { checkFamily(t, dice.withVolumes, brokenPromises, seeds(*cases)) }
func TestJobs(t *testing.T)       { checkFamily(t, dice.withJobs, brokenPromises, seeds(*cases)) }

// TestPastFaults checks the shrunk scenarios in which the product was once wrong. Each also gives the outcomes that it wants.
func TestPastFaults(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.yaml")
	if len(files) == 0 {
		t.Fatal("no scenarios in testdata")
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var s struct {
			scenario
			Want string `json:"want"`
		}
		if err := yaml.UnmarshalStrict(data, &s); err != nil || !s.valid() {
			t.Fatalf("%s is no valid scenario: %v", file, err)
		}
		r := judge(t, s.scenario)
		if faults := brokenPromises(s.scenario, r); len(faults) > 0 || r.String() != s.Want {
			t.Errorf("%s: %q\ngot  %s\nwant %s", file, faults, r, s.Want)
		}
	}
}

func seeds(count uint64) (seeds []uint64) {
	for i := range count {
		seeds = append(seeds, *firstSeed+i)
	}
	return seeds
}

func checkFamily(t *testing.T, generate func(dice) scenario, check checker, seeds []uint64) {
	t.Parallel()
	seen, failures := map[string]int{}, 0
	for _, seed := range seeds {
		s := generate(newDice(seed))
		if !s.valid() {
			t.Fatalf("seed %d gives a malformed scenario: %+v", seed, s)
		}
		r := judge(t, s)
		for _, o := range r.outcomes {
			seen[o.verdict]++
			seen["rollout "+o.rollout]++
		}
		faults := check(s, r)
		if len(faults) == 0 {
			continue
		}
		kind, _, _ := strings.Cut(faults[0], ":")
		shrink(&s, func() bool {
			return slices.ContainsFunc(check(s, judge(t, s)), func(fault string) bool { return strings.HasPrefix(fault, kind) })
		})
		r = judge(t, s)
		text, _ := yaml.Marshal(s)
		t.Errorf("seed %d, shrunk: %q\noutcomes %s\n%s", seed, check(s, r), r, text)
		failures++
		if failures == *maxFaults {
			t.FailNow()
		}
	}
	for _, kind := range []string{"schedulable", "pending", "at-risk", "rollout ok", "rollout stuck"} {
		if seen[kind] == 0 && len(seeds) >= 400 {
			t.Errorf("no case is %s", kind)
		}
	}
	t.Log(seen)
}

// shrink simplifies a scenario in place for as long as it still fails.
func shrink(s *scenario, fails func() bool) {
	for simplify(reflect.ValueOf(s).Elem(), func() bool { return s.valid() && fails() }) {
	}
}

// simplify makes the first change to a value that keep accepts: it drops an item, lowers a number or clears a flag.
func simplify(value reflect.Value, keep func() bool) bool {
	old := reflect.ValueOf(value.Interface())
	var simpler, parts []reflect.Value
	switch value.Kind() {
	case reflect.Struct:
		for i := range value.NumField() {
			if !slices.Contains([]string{"Name", "Kind", "Key"}, value.Type().Field(i).Name) {
				parts = append(parts, value.Field(i))
			}
		}
	case reflect.Slice:
		for i := range value.Len() {
			simpler = append(simpler, reflect.AppendSlice(old.Slice3(0, 0, 0), old.Slice(0, i)))
			simpler[i] = reflect.AppendSlice(simpler[i], old.Slice(i+1, old.Len()))
			if value.Index(i).Kind() == reflect.Struct {
				parts = append(parts, value.Index(i))
			}
		}
	case reflect.Int:
		if value.Int() > 0 && value.Int() < 10 {
			simpler = append(simpler, reflect.ValueOf(int(value.Int()-1)))
		}
	default:
		if !value.IsZero() {
			simpler = append(simpler, reflect.Zero(value.Type()))
		}
	}
	for _, candidate := range simpler {
		value.Set(candidate)
		if keep() {
			return true
		}
		value.Set(old)
	}
	return slices.ContainsFunc(parts, func(part reflect.Value) bool { return simplify(part, keep) })
}
