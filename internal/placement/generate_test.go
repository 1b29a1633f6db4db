package placement_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
)

type dice struct{ *rand.Rand }

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

func pick[T any](d dice, options ...T) T { return options[d.IntN(len(options))] }

func generate(seed uint64) *simulator {
	d := dice{rand.New(rand.NewPCG(seed, 7))}
	s := &simulator{nodes: make([]simNode, 1+d.IntN(maxNodes)), apps: make([]simApp, 1+d.IntN(maxApps))}
	for i := range s.nodes {
		node := simNode{labels: map[string]string{"disk": pick(d, "ssd", "ssd", "hdd")}, tainted: d.chance(12), cpu: pick(d, 2, 4, 4, 8), pods: pick(d, 2, 3, 110, 110, 110)}
		if d.chance(92) {
			node.labels[zone] = pick(d, "a", "b", "c")
		}
		if i > 0 && d.chance(40) { // like nodes are what the engine merges
			node = s.nodes[i-1]
			node.labels = maps.Clone(node.labels)
		}
		node.labels[hostname], s.nodes[i] = fmt.Sprint("n", i), node
	}
	for i := range s.apps {
		s.apps[i] = d.app(i, len(s.apps))
	}
	return s
}

func (d dice) app(self, apps int) simApp {
	a := simApp{
		kind: pick(d, "Deployment", "Deployment", "Deployment", "Deployment", "StatefulSet", "DaemonSet"), replicas: 1 + d.IntN(6-apps),
		cpu: pick(d, 0, 0, 1, 1, 2, 3), needsSSD: d.chance(20), tolerant: d.chance(20), port: d.chance(8), unavailable: 1,
	}
	switch {
	case a.kind == "Deployment" && d.chance(10):
		a.recreate, a.unavailable = true, 0
	case a.kind == "Deployment":
		a.surge, a.unavailable = pick(d, 1, 1, 2), pick(d, 0, 0, 1, 2)
		if a.unavailable > 0 && d.chance(30) {
			a.surge = 0
		}
	case a.kind == "DaemonSet" && d.chance(40):
		a.surge, a.unavailable = 1, 0
	}
	term := func(key string) simTerm {
		t := simTerm{key: key, apps: pick(d, []int{self}, []int{self}, []int{d.IntN(apps)}, []int{self, d.IntN(apps)})}
		t.perRevision = a.kind == "Deployment" && d.chance(15)
		return t
	}
	for _, key := range []string{hostname, zone, "disk"} {
		rarity := 1 + strings.Count(key, "disk")*3
		if d.chance(18 / rarity) {
			a.anti = append(a.anti, term(key))
		}
		if d.chance(8 / rarity) {
			a.affinity = append(a.affinity, term(key))
		}
		if d.chance(22 / rarity) {
			t := term(key)
			t.skew, t.minDomains, t.ignoreAffinity, t.honourTaints = pick(d, 1, 1, 2), pick(d, 1, 1, 1, 1, 3), d.chance(15), d.chance(30)
			a.spread = append(a.spread, t)
		}
	}
	return a
}

func (s *simulator) nodesYAML() string {
	var text strings.Builder
	text.WriteString("{apiVersion: schedlint/v1, kind: Inventory, closedWorld: true, pools: []}\n")
	for _, node := range s.nodes {
		labels, _ := json.Marshal(node.labels)
		taints := ""
		if node.tainted {
			taints = "{key: held, effect: NoSchedule}"
		}
		fmt.Fprintf(&text, "---\n{apiVersion: v1, kind: Node, metadata: {name: %s, labels: %s}, spec: {taints: [%s]}, status: {allocatable: {cpu: %d, pods: %d}}}\n",
			node.labels[hostname], labels, taints, node.cpu, node.pods)
	}
	return text.String()
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func termsYAML(terms []simTerm) (written []string) {
	for _, t := range terms {
		var apps []string
		for _, i := range t.apps {
			apps = append(apps, fmt.Sprint("app", i))
		}
		written = append(written, term(t.key, fields(apps...), fields(
			when(t.perRevision, "matchLabelKeys: [pod-template-hash]"),
			when(t.skew > 0, fmt.Sprintf("maxSkew: %d, minDomains: %d, whenUnsatisfiable: DoNotSchedule", t.skew, t.minDomains)),
			when(t.ignoreAffinity, "nodeAffinityPolicy: Ignore"), when(t.honourTaints, "nodeTaintsPolicy: Honor"))))
	}
	return written
}

func (s *simulator) appsYAML() string {
	var text strings.Builder
	for i, a := range s.apps {
		rolling := fmt.Sprintf("{rollingUpdate: {maxSurge: %d, maxUnavailable: %d}}", a.surge, a.unavailable)
		spec := fields(when(a.kind != "DaemonSet", fmt.Sprint("replicas: ", a.replicas)), when(a.recreate, "strategy: {type: Recreate}"),
			when(a.kind == "Deployment" && !a.recreate, "strategy: "+rolling), when(a.kind == "DaemonSet", "updateStrategy: "+rolling))
		pod := fields(when(a.needsSSD, "nodeSelector: {disk: ssd}"), when(a.tolerant, "tolerations: [{key: held, operator: Exists}]"),
			"affinity: {"+fields(required("podAffinity", termsYAML(a.affinity)...), required("podAntiAffinity", termsYAML(a.anti)...))+"}",
			"topologySpreadConstraints: ["+fields(termsYAML(a.spread)...)+"]")
		text.WriteString(app(a.kind, fmt.Sprint("app", i), spec, fields(cpu(fmt.Sprint(a.cpu)), when(a.port, "ports: [{containerPort: 80, hostPort: 80}]")), pod))
	}
	return text.String()
}
