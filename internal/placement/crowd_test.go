package placement_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/result"
)

var crowds = flag.Int("crowds", 200, "how many random errors to put in a crowd")

// knot returns two or three workloads that rules and requests may tie into a failure on six nodes of 4 CPUs.
func knot(random *rand.Rand) (manifests string) {
	names := []string{"web", "db", "task"}[:2+random.IntN(2)]
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for _, name := range names {
		peers, key := pick(name, pick(names...), "web, db"), pick(zone, hostname)
		rule := pick("", avoid(key, peers), avoid(key, peers), join(key, peers), spread(peers, key))
		container := fields(cpu(pick("100m", "100m", "1500m", "2100m", "3")), pick("", "", "ports: [{containerPort: 80, hostPort: 80}]"))
		place := pick("", "", "nodeSelector: {"+zone+": a}")
		kind, spec := "Deployment", fields(replicas(1+random.IntN(4)), pick("", neverFewer))
		if name == "task" && random.IntN(2) == 0 {
			kind, spec = "Job", ""
		}
		manifests += app(kind, name, spec, container, fields(rule, place))
	}
	return manifests
}

// crowd returns small workloads whose rules count only their own pods. Together they request up to about 8 CPUs.
func crowd(random *rand.Rand) string {
	var text strings.Builder
	for i := range 10 + random.IntN(40) {
		name := fmt.Sprint("other", i)
		rule := []string{"", "", "", avoid(hostname, name), spread(name, zone)}[random.IntN(5)]
		text.WriteString(app("Deployment", name, replicas(1+random.IntN(3)), cpu(fmt.Sprint(10+random.IntN(140), "m")), rule))
	}
	return text.String()
}

func hasError(o *placement.Outcome) bool {
	return o.Level() == result.Error || o.StallLevel() == result.Error
}

func TestUnrelatedWorkloadsNeverSoftenAnError(t *testing.T) {
	nodes := pools(`- {name: a, count: 6, zones: [a, b, c], allocatable: {cpu: "4"}}`)
	errors := map[string]int{}
	for seed := range uint64(*crowds) {
		random := rand.New(rand.NewPCG(seed, 15))
		manifests := knot(random)
		alone := place(t, nodes, manifests)
		var crowded *placement.Result
		for i, o := range alone.Outcomes {
			if !hasError(o) {
				continue
			}
			if crowded == nil {
				crowded = place(t, nodes, manifests+crowd(random))
			}
			errors[string(o.Kind())]++
			if !hasError(crowded.Outcomes[i]) {
				crowded.Outcomes = crowded.Outcomes[:len(alone.Outcomes)]
				t.Errorf("seed %d: alone %s; in a crowd %s\n%s", seed, summary(alone), summary(crowded), manifests)
				break
			}
		}
	}
	for _, kind := range []string{"", "capacity", "anti-affinity", "host port", "pod affinity", "topology spread"} {
		if errors[kind] == 0 {
			t.Errorf("no error is of the kind %q: %v", kind, errors)
		}
	}
}

// The last workload has a high priority, and may have to evict others to keep its spread.
func TestEvictionsSoftenOnlyWhatTheyCanMend(t *testing.T) {
	nodes := pools(`- {name: a, count: 6, zones: [a, b, c], allocatable: {cpu: "4"}}`)
	evictor := app("Deployment", "filler", replicas(12), cpu("1"), "") +
		"---\n{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 10}\n" +
		app("Deployment", "urgent", replicas(3), cpu("1"), fields("priorityClassName: high", spread("urgent", zone)))
	in := func(name string) string { return "nodeSelector: {" + zone + ": " + name + "}" }
	tooFewZones := "topologySpreadConstraints: [" + term(zone, "web, db", "maxSkew: 1, minDomains: 4, whenUnsatisfiable: DoNotSchedule") + "]"
	besideButApart := "affinity: {" + fields(required("podAffinity", term(hostname, "db", "")), required("podAntiAffinity", term(hostname, "web", ""))) + "}"
	for name, c := range map[string]struct {
		web, db, webRequests, dbRequests string
		want                             result.Verdict
	}{
		"a partner out of reach":    {fields(in("a"), join(zone, "db")), in("b"), "", cpu("1"), result.Pending},
		"waiting for each other":    {join(hostname, "db"), join(hostname, "web"), "", cpu("1"), result.Pending},
		"a spread that is a limit":  {tooFewZones, tooFewZones, "", cpu("1"), result.Pending},
		"pods that stay together":   {join(hostname, "web, db"), join(hostname, "web, db"), cpu("1"), cpu("2"), result.Pending},
		"a partner that may move":   {besideButApart, "", "", cpu("1"), result.Unknown},
		"a partner in no one's way": {besideButApart, "", "", "", result.Pending},
	} {
		manifests := app("Deployment", "web", replicas(3), c.webRequests, c.web) + app("Deployment", "db", "", c.dbRequests, c.db)
		alone, crowded := place(t, nodes, manifests).Outcomes[0], place(t, nodes, manifests+evictor).Outcomes[0]
		if alone.Verdict != result.Pending || crowded.Verdict != c.want {
			t.Errorf("%s: it is %s alone, and %s in a crowd", name, alone.Verdict, crowded.Verdict)
		}
	}
}
