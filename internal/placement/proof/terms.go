// Package proof puts what the engine proved into words, for findings and for
// schedlint explain.
package proof

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/placement/layout"
	"github.com/schedlint/schedlint/internal/words"
	"github.com/schedlint/schedlint/internal/workload"
)

// maxNames keeps a sentence readable among hundreds of workloads or pools.
const maxNames = 3

// endless reports a count of nodes that have no bound, less any that are taken.
func endless(n int64) bool { return n >= layout.Endless/2 }

// Count returns "3 nodes", or "any number of nodes" for a pool without a bound.
func Count(n int64, noun string) string {
	if endless(n) {
		return "any number of " + noun + "s"
	}
	return words.Count(int(n), noun)
}

// theNodes returns "the one node", "the 3 nodes" or "all the nodes".
func theNodes(n int64) string {
	switch {
	case n == 1:
		return "the one node"
	case endless(n):
		return "all the nodes"
	}
	return "the " + Count(n, "node")
}

// Names lists workloads, the first few by name.
func Names(workloads []*workload.Workload) string {
	names := make([]string, len(workloads))
	for i, w := range workloads {
		names[i] = w.String()
	}
	return words.List(names, maxNames)
}

// domainNoun is what one domain of a topology key is called.
func domainNoun(key string) string {
	switch key {
	case corev1.LabelHostname:
		return "node"
	case corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone:
		return "zone"
	case corev1.LabelTopologyRegion, corev1.LabelFailureDomainBetaRegion:
		return "region"
	}
	return key + " domain"
}

func byDomain(key string) string {
	if key == corev1.LabelHostname {
		return ""
	}
	return " by " + domainNoun(key)
}

// agree picks the verb form for a count.
func agree(n int64, one, several string) string {
	if n == 1 {
		return one
	}
	return several
}

// Name is what a sentence about a workload calls one of its constraints.
func Name(w *workload.Workload, c placement.Constraint) string {
	switch {
	case c.Kind == placement.Capacity && c.Resource == corev1.ResourcePods:
		return "the nodes' limit on pods"
	case c.Kind == placement.Capacity:
		return "its " + string(c.Resource) + " request"
	case c.Kind == placement.HostPort:
		return "the host port " + c.Name
	case c.Kind == placement.AntiAffinity && c.Owner != w:
		return fmt.Sprintf("the anti-affinity%s of %s", byDomain(c.Key), c.Owner)
	case c.Kind == placement.AntiAffinity:
		return "its anti-affinity" + byDomain(c.Key)
	case c.Kind == placement.PodAffinity:
		return "its pod affinity" + byDomain(c.Key)
	case c.Kind == placement.Spread:
		return "its spread over " + domainNoun(c.Key) + "s"
	case c.Mount != nil:
		return "the claim " + c.Mount.Name
	}
	return "the " + c.Name
}

func reachable(domains []placement.Domain) (count int64) {
	for _, domain := range domains {
		if domain.Holds > 0 {
			count = min(count+domain.Count, layout.Endless)
		}
	}
	return count
}
