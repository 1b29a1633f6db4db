package placement_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/placement/proof"
	"github.com/schedlint/schedlint/internal/result"
)

// sharing returns so many Deployments of one pod. Rule gets the list of all their names, which each starts at its own.
func sharing(count int, container string, rule func(apps string) string) string {
	var names []string
	for i := range count {
		names = append(names, fmt.Sprint("w", i))
	}
	var text strings.Builder
	for i, name := range names {
		text.WriteString(app("Deployment", name, "strategy: {type: Recreate}", container, rule(fields(fields(names[i:]...), fields(names[:i]...)))))
	}
	return text.String()
}

func TestManyWorkloadsThatShareARuleFailTogether(t *testing.T) {
	nodes := pools(`- {name: a, count: 24, zones: [a, b], allocatable: {cpu: "4"}}` + "\n" +
		`- {name: small, count: 1, zones: [c], allocatable: {cpu: "1"}}`)
	withMinDomains := func(apps string) string {
		return "topologySpreadConstraints: [" + term(zone, apps, "maxSkew: 10, minDomains: 4, whenUnsatisfiable: DoNotSchedule") + "]"
	}
	for name, c := range map[string]struct {
		rule func(apps string) string
		most int
		why  string
	}{
		"anti-affinity": {func(apps string) string { return avoid(hostname, apps) }, 25, "26 pods may not share a node"},
		"affinity":      {func(apps string) string { return join(hostname, apps) }, 40, "keeps all their pods in one node"},
		"a small zone":  {func(apps string) string { return spread(apps, zone) }, 32, "at most 32 of their 33 pods fit"},
		"minDomains":    {withMinDomains, 30, "at most 30 of their 31 pods fit, since minDomains is 4"},
	} {
		for _, o := range place(t, nodes, sharing(c.most, cpu("100m"), c.rule)).Outcomes {
			if o.Verdict == result.Pending {
				t.Errorf("%s: %s is pending among %d, which fit", name, o.Workload, c.most)
			}
		}
		for _, o := range place(t, nodes, sharing(c.most+1, cpu("100m"), c.rule)).Outcomes {
			if o.Verdict != result.Pending {
				t.Fatalf("%s: %s is %s among %d", name, o.Workload, o.Verdict, c.most+1)
			}
			why := proof.Case{Crowding: o.Cause.(*proof.Crowding), Workload: o.Workload}.WhyContested()
			if !strings.Contains(why, c.why) {
				t.Fatalf("%s: the reason is %q", name, why)
			}
		}
	}
}
