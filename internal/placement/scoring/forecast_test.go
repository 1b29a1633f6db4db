package scoring

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/placement/problem"
	"github.com/schedlint/schedlint/internal/placement/solve"
	"github.com/schedlint/schedlint/internal/workload"
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// A played order is one of those that the solver searches, so the two must agree wherever every order ends alike.
func TestAgreesWithTheSolver(t *testing.T) {
	seen := make(map[solve.Result]int)
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 0))
		const format = "- {name: a, count: %d, zones: [x, z], allocatable: {cpu: 4}}\n- {name: b, count: %d, zones: [z], allocatable: {cpu: 2}}"
		pools := fmt.Sprintf(format, 1+random.IntN(3), 1+random.IntN(2))
		var apps []string
		for _, name := range []string{"u", "v", "w"} {
			key, selected := pick(random, hostname, zone), pick(random, name, name, "u", "v, w")
			rule := pick(random, "hostNetwork: false", required("podAntiAffinity", key, selected), required("podAffinity", key, selected),
				spread(key, selected, "DoNotSchedule"), spread(key, selected, "DoNotSchedule, minDomains: 3"))
			apps = append(apps, app(name, 1+random.IntN(4), pick(random, "cpu: 500m", "cpu: 1", "cpu: 2"), rule))
		}
		p := build(t, pools, apps...)
		if slices.ContainsFunc(p.PodSets, func(pods *problem.PodSet) bool { return pods.Wanted == 0 }) {
			continue
		}
		questions := lists.Map(p.PodSets, func(pods *problem.PodSet) solve.Question { return solve.Question{Tag: pods.Tag} })
		forecast := playAll(p)
		for _, answer := range p.Solver.Solve(&solve.Budget{}, questions...).Answers {
			seen[answer.Result]++
			record := forecast.Workloads[answer.Tag]
			if answer.Result == solve.AlwaysFits && record.Pending > 0 || answer.Result == solve.NeverFits && record.Pending < record.Orders {
				t.Errorf("seed %d: workload %d has the result %d, and %+v:\n%s\n%s", seed, answer.Tag, answer.Result, record, pools, apps)
			}
		}
	}
	if seen[solve.AlwaysFits] < 100 || seen[solve.NeverFits] < 100 {
		t.Errorf("too few results hold in every order: %v", seen)
	}
}

// busyApps returns workloads that request about so many percent of some nodes of 16 cpu.
func busyApps(seed uint64, nodes, load int) (apps []string) {
	random := rand.New(rand.NewPCG(seed, 0))
	for left := nodes * 160 * load; left > 0; {
		name := fmt.Sprint("app", len(apps))
		replicas, cpu := 1+random.IntN(4), pick(random, 100, 200, 300, 500, 800, 1300, 2100)
		field := pick(random, "hostNetwork: false", "priorityClassName: high", spread(zone, name, "DoNotSchedule"),
			preferred("podAntiAffinity", hostname, name))
		apps = append(apps, app(name, replicas, fmt.Sprintf("cpu: %dm", cpu), field))
		left -= replicas * cpu
	}
	return apps
}

func poolOf(nodes int) string {
	return fmt.Sprintf("- {name: a, count: %d, zones: [a, b, c], allocatable: {cpu: 16}}", nodes)
}

func TestTheAdvisedNodesEndTheShortage(t *testing.T) {
	advised := 0
	for seed := range uint64(10) {
		apps := busyApps(seed, 9, 86+int(seed))
		for _, pool := range playAll(build(t, poolOf(9), apps...)).FullPools {
			nodes := 9
			for _, growth := range pool.Growth {
				nodes += int(growth.Nodes)
			}
			advised++
			if still := playAll(build(t, poolOf(nodes), apps...)).FullPools; len(still) > 0 {
				t.Errorf("seed %d: on %d nodes, %d orders still fail", seed, nodes, still[0].Failing)
			}
			if fewer := playAll(build(t, poolOf(nodes-1), apps...)).FullPools; len(fewer) == 0 {
				t.Errorf("seed %d: it advises %d nodes, and one less would do", seed, nodes)
			}
		}
	}
	if advised < 5 {
		t.Errorf("only %d pools were full", advised)
	}
}

func TestARoomyPoolIsNotFull(t *testing.T) {
	for seed := range uint64(5) {
		if full := playAll(build(t, poolOf(12), busyApps(seed, 12, 60)...)).FullPools; len(full) > 0 {
			t.Errorf("seed %d: %+v", seed, full[0])
		}
	}
}

func TestTheOrderOfManifestsPlaysNoPart(t *testing.T) {
	apps := busyApps(1, 9, 95)
	spell := func() string {
		pool := playAll(build(t, poolOf(9), apps...)).FullPools[0]
		atRisk := lists.Map(pool.AtRisk, (*workload.Workload).String)
		return fmt.Sprint(pool.Failing, pool.FewestPods, pool.MostPods, pool.Requested, len(pool.Growth), atRisk)
	}
	want := spell()
	slices.Reverse(apps)
	if got := spell(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestNothingIsPlayedWithoutDoubt(t *testing.T) {
	p := build(t, poolOf(9), busyApps(1, 9, 95)...)
	if forecast := Play(p, slices.Repeat([]Role{Watched}, len(p.PodSets))); len(forecast.Workloads)+len(forecast.FullPools) > 0 {
		t.Errorf("got %+v", forecast)
	}
}

func TestByPool(t *testing.T) {
	got := ByPool([][]string{{"a"}, {"c"}, {"b"}, {"d", "c"}, {"b", "a"}, {"e"}}, func(pools []string) []string { return pools })
	want := [][][]string{{{"a"}, {"b"}, {"b", "a"}}, {{"c"}, {"d", "c"}}, {{"e"}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func BenchmarkPlay(b *testing.B) {
	for _, nodes := range []int{30, 300, 3000} {
		for _, load := range []int{60, 96} {
			b.Run(fmt.Sprintf("%d nodes at %d%%", nodes, load), func(b *testing.B) {
				p := build(b, poolOf(nodes), busyApps(1, nodes, load)...)
				for b.Loop() {
					playAll(p)
				}
			})
		}
	}
}
