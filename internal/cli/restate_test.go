package cli_test

import (
	"fmt"
	"strings"
	"testing"
)

// writeApart writes Deployments w1, w2 and so on, a line each, that may not share a node, and just enough nodes.
func writeApart(t *testing.T, count int, comments map[int]string) {
	t.Helper()
	const format = "--- {apiVersion: apps/v1, kind: Deployment, metadata: {name: w%[1]d}, spec: {strategy: {type: Recreate}, " +
		"selector: {matchLabels: {app: w%[1]d}}, template: {metadata: {labels: {app: w%[1]d, tier: x}}, " +
		"spec: {containers: [{name: c, image: i}], affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " +
		"[{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {tier: x}}}]}}}}}} %s\n"
	var text strings.Builder
	for line := 1; line <= count; line++ {
		fmt.Fprintf(&text, format, line, comments[line])
	}
	write(t, "apps.yaml", text.String())
	write(t, "nodes.yaml", fmt.Sprintf("{apiVersion: schedlint/v1, kind: Inventory, pools: [{name: general, count: %d}]}\n", count))
}

const (
	drainsAreErrors = "clusters: {prod: {nodes: nodes.yaml}}\ntargets: [{manifests: apps.yaml}]\nrules: {node-drain: error}\n"
	acceptDrain     = "# schedlint:ignore node-drain it can wait"
)

func TestSharedFindingLeavesOutASuppressedWorkload(t *testing.T) {
	enter(t)
	writeApart(t, 5, nil)
	write(t, ".schedlint.yaml", drainsAreErrors+"ignore: [{rule: node-drain, workload: Deployment/w1, reason: it can wait}]\n")
	schedlint("lint").expect(t, 1, "error[node-drain]: Deployment default/w2, ", "apps.yaml:2:", "1 error, 0 warnings", "1 suppressed")
	writeApart(t, 5, map[int]string{2: acceptDrain})
	schedlint("lint --fail-on note").expect(t, 0)
}

func TestSharedFindingLeavesOutTheWorkloadsOfTheBaseline(t *testing.T) {
	enter(t)
	writeApart(t, 5, nil)
	write(t, ".schedlint.yaml", drainsAreErrors)
	const lint = "lint --fail-on note --baseline baseline.yaml"
	schedlint(lint+" --update-baseline").expect(t, 0)
	schedlint(lint).expect(t, 0, "1 finding in the baseline")
	writeApart(t, 6, nil)
	schedlint(lint).expect(t, 1, "error[node-drain]: Deployment default/w6 is left with", "apps.yaml:6:", "1 error, 0 warnings")
	writeApart(t, 6, map[int]string{6: acceptDrain})
	schedlint(lint).expect(t, 0)
}

// A drain's finding about one workload also lists the others that share its budget.
func TestSharedFindingLeavesOutAWorkloadThatSharesABudget(t *testing.T) {
	enter(t)
	const budget = "\n--- {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: all}, " +
		"spec: {maxUnavailable: 1, selector: {matchLabels: {tier: x}}}}"
	writeApart(t, 5, map[int]string{5: budget})
	write(t, ".schedlint.yaml", drainsAreErrors+"ignore: [{rule: node-drain, workload: Deployment/w1, reason: it can wait}]\n")
	schedlint("lint").expect(t, 1, "error[node-drain]: Deployment default/w2, ", "1 error, 0 warnings", "1 suppressed")
}
