package placement_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/schedlint/schedlint/internal/placement"
)

const (
	three     = `- {name: general, count: 3, zones: [a, b, c], allocatable: {cpu: "4"}}`
	one       = `- {name: solo, count: 1, allocatable: {cpu: "4"}}`
	closed    = "\nclosedWorld: true"
	recreate  = "strategy: {type: Recreate}"
	hostPort  = "ports: [{containerPort: 80, hostPort: 80}]"
	important = "priorityClassName: system-cluster-critical"
)

type scenario struct{ name, nodes, manifests, want string }

func check(t *testing.T, scenarios []scenario) {
	t.Helper()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			if got := summary(place(t, s.nodes, s.manifests)); got != s.want {
				t.Errorf("got  %s\nwant %s", got, s.want)
			}
		})
	}
}

func deployment(name string, count int, container, pod string) string {
	return app("Deployment", name, replicas(count), container, pod)
}

func hook(event, manifest string) string {
	return strings.Replace(manifest, "metadata: {name:", "metadata: {annotations: {helm.sh/hook: "+event+"}, name:", 1)
}

func priorityClass(name string, value int, more string) string {
	return "---\n{" + fields("apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: "+name+"}", fmt.Sprint("value: ", value), more) + "}\n"
}

func TestPoolSizes(t *testing.T) {
	check(t, []scenario{
		{"a pool grows to its max", pools(`- {name: a, count: {min: 0, max: 4}}`), deployment("w", 3, "", avoid(hostname, "w")), "w schedulable 3/3 ok"},
		{"and no further", pools(`- {name: a, count: {min: 0, max: 3}}`), deployment("w", 3, "", avoid(hostname, "w")), "w schedulable 3/3 stuck"},
		{"an empty pool is no domain", pools(three + "\n- {name: gpu, count: {min: 0, max: 2}, zones: [d], taints: [gpu:NoSchedule]}"), deployment("w", 8, "", spread("w", zone)), "w schedulable 8/8 ok"},
		{"but its minimum is", pools(three + "\n- {name: gpu, count: {min: 1, max: 2}, zones: [d], taints: [gpu:NoSchedule]}"), deployment("w", 8, "", spread("w", zone)), "w pending 3/8"},
		{
			"a spread that only a grown pool starves is no error", pools(three + "\n- {name: tiny, count: {min: 0, max: 1}, zones: [d], allocatable: {pods: 1}}"),
			deployment("w", 9, "", spread("w", zone)), "w at-risk 9/9",
		},
		{
			"a DaemonSet too large for a pool that may be empty", pools(three + "\n- {name: tiny, count: {min: 0, max: 1}, allocatable: {cpu: 1}}"),
			app("DaemonSet", "d", "", cpu("2"), ""), "d at-risk 4/4 ok",
		},
		{
			"a DaemonSet on a pool that may be empty closes no zone for sure", pools(three + "\n- {name: gpu, count: {min: 0, max: 3}, zones: [a, b, c], labels: {gpu: x}, taints: [gpu:NoSchedule]}"),
			app("DaemonSet", "d", "", "", "nodeSelector: {gpu: x}, tolerations: [{operator: Exists}]") + deployment("w", 1, "", avoid(zone, "d")), "d schedulable 3/3 ok, w at-risk 1/1",
		},
		{
			"nodes a few kibibytes apart differ to a request that can tell", pools("- {name: a, count: 1, allocatable: {memory: 1048580Ki}}\n- {name: b, count: 1, allocatable: {memory: 1048590Ki}}"),
			app("ReplicaSet", "w", replicas(2), "resources: {requests: {memory: 1048585Ki}}", ""), "w pending 1/2",
		},
		{"zero replicas are no failure", pools(three), deployment("w", 0, cpu("9"), ""), "w schedulable 0/0"},
	})
}

func TestChoicesAndOpenLabels(t *testing.T) {
	mixed := pools(`- {name: mixed, count: 2, labels: {capacity: [spot, on-demand]}, allocatable: {cpu: "4"}}`)
	open := `- {name: open, count: 2, openLabels: ["feature/*", ` + zone + `], allocatable: {cpu: "4"}}`
	check(t, []scenario{
		{"every node can take the choice", mixed, deployment("w", 2, "", fields("nodeSelector: {capacity: spot}", avoid(hostname, "w"))), "w schedulable 2/2 stuck"},
		{"a choice as topology", mixed, deployment("w", 6, "", spread("w", "capacity")), "w schedulable 6/6 ok"},
		{"has only so many values", mixed, deployment("w", 3, "", avoid("capacity", "w")), "w pending 2/3"},
		{
			"a DaemonSet on one choice takes nothing from the rest", mixed,
			app("DaemonSet", "d", "", cpu("3"), "nodeSelector: {capacity: spot}") + deployment("w", 1, cpu("3"), ""), "d schedulable 2/2 ok, w schedulable 1/1 ok",
		},
		{"an open label", pools(open), deployment("w", 1, "", "nodeSelector: {feature/avx: x}"), "w unknown 0/1"},
		{"cannot add room", pools(open), deployment("w", 3, cpu("3"), "nodeSelector: {feature/avx: x}"), "w pending 2/3"},
		{"an open topology key", pools(open), deployment("w", 5, "", avoid(zone, "w")), "w unknown 0/5"},
		{"known nodes that suffice", pools(three + "\n" + open), deployment("w", 2, "", "nodeSelector: {"+zone+": a}"), "w schedulable 2/2 ok"},
		{"known nodes that do not", pools(three + "\n" + open), deployment("w", 2, cpu("3"), "nodeSelector: {"+zone+": a}"), "w unknown 0/2"},
		{
			"unknown does not spread", pools(open), deployment("w", 2, cpu("3"), "nodeSelector: {feature/avx: x}") + deployment("v", 1, cpu("3"), ""),
			"w unknown 0/2 stuck, v schedulable 1/1 ok",
		},
		{"a placeholder takes no room", pools(one), deployment("w", 1, cpu("2"), `nodeSelector: {pool: "${POOL}"}`) + app("StatefulSet", "v", "", cpu("3"), ""), "w unknown 0/1, v schedulable 1/1 ok"},
		{
			"nor starves a spread", pools(three + "\n- {name: held, count: 1, zones: [d], taints: [held:NoSchedule]}"),
			deployment("w", 5, "", spread("w, v", zone)) + deployment("v", 2, "", `tolerations: [{key: "${KEY}", operator: Exists}]`), "w unknown 0/5, v unknown 0/2",
		},
		{
			"pools that differ in their hostname alone", pools("- {name: a, count: 1, labels: {" + hostname + ": a}}\n- {name: b, count: 1, labels: {" + hostname + ": b}}"),
			deployment("w", 1, "", "nodeSelector: {"+hostname+": b}"), "w schedulable 1/1 ok",
		},
		{"another scheduler", pools(one), deployment("w", 9, cpu("9"), "schedulerName: other"), "w unknown 0/9"},
	})
}

func TestKarpenter(t *testing.T) {
	tainted := `---
{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: gpu}, spec: {template: {spec: {taints: [{key: gpu, effect: NoSchedule}], requirements: [{key: ` + zone + `, operator: In, values: [d]}]}}}}`
	limited := strings.Replace(threeZones, "spec: {template", "spec: {limits: {cpu: 10}, template", 1)
	check(t, []scenario{
		{"zones with no node yet are domains", threeZones, deployment("w", 9, "", strings.Replace(spread("w", zone), "maxSkew", "minDomains: 3, maxSkew", 1)), "w schedulable 9/9 ok"},
		{"as are those of a pool that it cannot use", threeZones + tainted, deployment("w", 9, "", spread("w", zone)), "w at-risk 9/9"},
		{"whose nodes are not", threeZones + tainted, deployment("w", 9, "", spread("w", hostname)), "w schedulable 9/9 ok"},
		{"one pod a zone", threeZones, deployment("w", 3, "", avoid(zone, "w")), "w schedulable 3/3 stuck"},
		{"unlisted zones are open", karpenter(""), deployment("w", 9, "", avoid(zone, "w")), "w unknown 0/9"},
		{"a surging DaemonSet", threeZones, app("DaemonSet", "d", "updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}", hostPort, ""), "d schedulable 1/1 stuck"},
		{"a DaemonSet's spread counts only each pod's node", threeZones, app("DaemonSet", "d", "", "", spread("d", zone)), "d schedulable 3/3 ok"},
		{"its anti-affinity hangs on the node count", threeZones, app("DaemonSet", "d", "", "", avoid(zone, "d")), "d unknown 0/3"},
		{"within the limits", limited, deployment("w", 5, cpu("2"), ""), "w schedulable 5/5 ok"},
		{"beyond the limits", limited, deployment("w", 6, cpu("2"), ""), "w unknown 0/6"},
	})
}

func TestWorlds(t *testing.T) {
	twoTerms := "affinity: {" + required("podAffinity", term(hostname, "a", ""), term(hostname, "b", "")) + "}"
	check(t, []scenario{
		{"an undeclared partner may exist", pools(three), deployment("w", 1, "", join(hostname, "db")), "w unknown 0/1"},
		{"but not in a closed world", pools(three + closed), deployment("w", 1, "", join(hostname, "db")), "w pending 0/1"},
		{"no pod can be two apps", pools(three), deployment("w", 1, "", twoTerms), "w pending 0/1"},
		{"an existing partner", pools(three) + deployment("db", 1, "", ""), deployment("w", 1, "", join(hostname, "db")), "w schedulable 1/1 ok"},
		{"an existing workload takes room", pools(three) + deployment("db", 3, cpu("3"), ""), deployment("w", 1, cpu("2"), ""), "w pending 0/1"},
		{"and a rendered one replaces it", pools(three) + deployment("w", 3, cpu("3"), ""), deployment("w", 1, cpu("2"), ""), "w schedulable 1/1 ok"},
		{"an existing DaemonSet holds its port", pools(three) + app("DaemonSet", "d", "", hostPort, ""), app("DaemonSet", "e", "", hostPort, ""), "e pending 0/3"},
		{"an existing workload that cannot fit blames no one", pools(one) + deployment("db", 9, cpu("1"), ""), deployment("w", 1, cpu("1"), ""), "w schedulable 1/1 ok"},
	})
}

func TestPriority(t *testing.T) {
	stateful := func(name, amount, pod string) string { return app("StatefulSet", name, "", cpu(amount), pod) }
	check(t, []scenario{
		{"equals compete", pools(one), stateful("a", "3", "") + stateful("b", "3", ""), "a pending 0/1, b pending 0/1"},
		{"the higher wins", pools(one), stateful("a", "3", important) + stateful("b", "3", ""), "a schedulable 1/1 ok, b pending 0/1"},
		{
			"unless it never preempts", pools(one), priorityClass("polite", 9, "preemptionPolicy: Never") + stateful("a", "3", "priorityClassName: polite") + stateful("b", "3", ""),
			"a pending 0/1, b pending 0/1",
		},
		{"a surge pod evicts", pools(one), deployment("a", 1, cpu("2"), important) + stateful("b", "2", ""), "a schedulable 1/1 ok, b schedulable 1/1 ok"},
		{"even a DaemonSet's pod", pools(one), app("DaemonSet", "d", "", cpu("2"), "") + deployment("a", 1, cpu("2"), important), "d schedulable 1/1 ok, a schedulable 1/1 ok"},
		{"which may then stay out", pools(one), app("DaemonSet", "d", "", cpu("2"), "") + stateful("a", "3", important), "d pending 0/1, a schedulable 1/1 unproved"},
		{
			"placeholders only hold room", pools(one), priorityClass("spare", -1, "") + deployment("a", 1, cpu("2"), "") + stateful("pause", "2", "priorityClassName: spare"),
			"a schedulable 1/1 ok, pause schedulable 1/1 ok",
		},
	})
}

func TestJobsAndHooks(t *testing.T) {
	full := app("StatefulSet", "db", "", cpu("3"), "")
	check(t, []scenario{
		{"a Job's pods take turns", pools(three), app("Job", "j", "parallelism: 9", cpu("3"), ""), "j schedulable 3/9"},
		{"and Jobs do", pools(one), app("Job", "j", "", cpu("3"), "") + app("Job", "k", "", cpu("3"), ""), "j schedulable 1/1, k schedulable 1/1"},
		{"a Job must fit beside what runs", pools(one), full + app("Job", "j", "", cpu("2"), ""), "db schedulable 1/1 ok, j pending 0/1"},
		{"which may hang on the order", pools(three), deployment("w", 3, cpu("1"), "") + app("Job", "j", "", cpu("4"), ""), "w schedulable 3/3 ok, j at-risk 1/1"},
		{"a pre-install hook has the nodes to itself", pools(one), full + hook("pre-install", app("Job", "j", "", cpu("2"), "")), "db schedulable 1/1 ok, j schedulable 1/1"},
		{"and no partner yet", pools(one), full + hook("pre-install", app("Job", "j", "", "", join(hostname, "db"))), "db schedulable 1/1 ok, j pending 0/1"},
		{"a later hook has", pools(one), full + hook("post-install", app("Job", "j", "", "", join(hostname, "db"))), "db schedulable 1/1 ok, j schedulable 1/1"},
	})
}

func TestPinnedPods(t *testing.T) {
	node := "{apiVersion: v1, kind: Node, metadata: {name: n1, labels: {kubernetes.io/os: linux}}, spec: {taints: [{key: a, effect: NoSchedule}]}, status: {allocatable: {cpu: 4, pods: 9}}}\n"
	running := "---\n{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: default}, spec: {nodeName: n1, containers: [{name: c, image: i, " + cpu("3") + "}]}}\n"
	pinned := func(count int, container, pod string) string {
		return app("ReplicaSet", "w", replicas(count), container, fields("nodeName: n1", pod))
	}
	check(t, []scenario{
		{"the kubelet minds no NoSchedule taint or anti-affinity", node, pinned(2, "", avoid(hostname, "w")), "w schedulable 2/2"},
		{"nor a device that it does not know", node, pinned(1, "resources: {limits: {example.com/x: 1}}", ""), "w schedulable 1/1"},
		{"but ports", node, pinned(2, hostPort, ""), "w rejected 1/2"},
		{"resources", node, pinned(3, cpu("2"), ""), "w rejected 2/3"},
		{"and the system", node, pinned(1, "", "os: {name: windows}"), "w rejected 0/1"},
		{"pinned pods compete", node, pinned(1, hostPort, "") + strings.ReplaceAll(pinned(1, hostPort, ""), ": w}", ": v}"), "w rejected 0/1, v rejected 0/1"},
		{"a running pod holds its room", node + running, pinned(1, cpu("2"), ""), "w rejected 0/1"},
		{"a pool's names are open", pools(one), pinned(1, "", ""), "w unknown 0/1"},
	})
}

func TestNoInventory(t *testing.T) {
	impossible := "nodeSelector: {a: b}, affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: DoesNotExist}]}]}}}"
	_, set := load(t, pools(one), deployment("a", 1, "", "")+deployment("b", 1, "", impossible)+deployment("c", 1, "", "tolerations: [{operator: Maybe}]"))
	if got, want := summary(placement.NewPlanner(nil).Place(set)), "a unknown 0/1, b pending 0/1, c rejected 0/1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOnePlannerServesManySets(t *testing.T) {
	cluster, set := load(t, pools(three), deployment("a", 3, "", avoid(hostname, "b"))+deployment("b", 3, cpu("1"), spread("b", zone))+app("DaemonSet", "d", "", cpu("1"), ""))
	want, planner := summary(placement.NewPlanner(cluster).Place(set)), placement.NewPlanner(cluster)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if got := summary(planner.Place(set)); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
	group.Wait()
}
