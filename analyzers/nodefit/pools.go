// Package nodefit holds the rules that judge one pod against the inventory.
package nodefit

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/words"
)

// These keep a finding readable in a cluster of hundreds of pools.
const (
	maxNotes = 6
	maxNames = 3
)

// poolReason is why a pod stays off one pool; the lower the distance, the nearer the miss.
type poolReason struct {
	pool     *inventory.Pool
	text     string
	distance int
}

// poolNotes gives one line to all the pools that share a reason, nearest miss first.
func poolNotes(reasons []poolReason) []string {
	slices.SortStableFunc(reasons, func(a, b poolReason) int { return a.distance - b.distance })
	var texts []string
	sharing := map[string][]*inventory.Pool{}
	for _, reason := range reasons {
		if sharing[reason.text] == nil {
			texts = append(texts, reason.text)
		}
		sharing[reason.text] = append(sharing[reason.text], reason.pool)
	}
	if len(texts) > maxNotes {
		const others = "other reasons; schedlint explain gives each"
		for _, text := range texts[maxNotes-1:] {
			sharing[others] = append(sharing[others], sharing[text]...)
		}
		texts = append(texts[:maxNotes-1], others)
	}
	notes := make([]string, len(texts))
	for i, text := range texts {
		notes[i] = fmt.Sprintf("%s (%s): %s", poolNames(sharing[text]), nodeCount(sharing[text]), text)
	}
	return notes
}

func poolNames(pools []*inventory.Pool) string {
	var names []string
	seen := map[string]bool{}
	for _, pool := range pools {
		if !seen[pool.Name] {
			names = append(names, pool.Name)
		}
		seen[pool.Name] = true
	}
	return words.List(names, maxNames)
}

// mostNodes returns the pools' size at their largest, which may be Unbounded.
func mostNodes(pools []*inventory.Pool) int {
	total := 0
	for _, pool := range pools {
		total += min(pool.Max, inventory.Unbounded-total)
	}
	return total
}

func nodeCount(pools []*inventory.Pool) string {
	if total := mostNodes(pools); total < inventory.Unbounded {
		return words.Count(total, "node")
	}
	return "any number of nodes"
}

// noNode is the object of a sentence: "none of the 15 nodes of prod".
func noNode(cluster *inventory.Cluster) string {
	if total := mostNodes(cluster.Pools); total > 1 && total < inventory.Unbounded {
		return fmt.Sprintf("none of the %d nodes of %s", total, cluster.Name)
	}
	return "no node of " + cluster.Name
}

func atPool(pool *inventory.Pool, text string) analysis.Related {
	return analysis.Related{At: analysis.AtSpan(pool.Span), Text: pool.Name + ": " + text}
}

// explain returns the reason for each result that is a miss.
func explain(results []fit.Result) []poolReason {
	var reasons []poolReason
	for _, result := range results {
		if result.Fits == fit.No {
			distance := len(result.Reasons)
			if result.Matches == fit.No {
				distance += 100 // a pool that is selected is nearer than any that is not
			}
			reasons = append(reasons, poolReason{result.Node.Pool, describe(result.Node.Pool, result.Reasons), distance})
		}
	}
	return reasons
}

func checkPools(pod *fit.Pod, pools []*inventory.Pool) []fit.Result {
	results := make([]fit.Result, len(pools))
	for i, pool := range pools {
		results[i] = pod.CheckPool(pool)
	}
	return results
}

// describe spells what certainly keeps a pod off a pool, with the pool as its subject.
func describe(pool *inventory.Pool, reasons []fit.Reason) string {
	var clauses []string
	for _, reason := range reasons {
		if clause := describeOne(pool, reason); !reason.Open && !slices.Contains(clauses, clause) {
			clauses = append(clauses, clause)
		}
	}
	return strings.Join(clauses, "; ")
}

func describeOne(pool *inventory.Pool, reason fit.Reason) string {
	switch {
	case reason.Kind == fit.NoNodes:
		return "is scaled to zero"
	case reason.Kind == fit.Tainted && reason.Taint.MatchTaint(&fit.CordonTaint):
		return "is cordoned"
	case reason.Kind == fit.Tainted:
		return "taint " + reason.Taint.ToString() + " is not tolerated"
	case reason.Kind == fit.TooSmall:
		return "has " + amount(reason.Request.Resource, reason.Allocatable)
	case reason.Requirement == nil:
		return "an empty term matches no node"
	case reason.Requirement.Unparsable:
		return "the scheduler cannot read " + reason.Requirement.String()
	case reason.Requirement.OnName && len(pool.Nodes) == 1:
		return "is named " + pool.Nodes[0].Name
	case reason.Requirement.OnName:
		return "no name meets " + reason.Requirement.String()
	}
	return describeLabel(pool, reason.Requirement.Key, reason.Has)
}

func describeLabel(pool *inventory.Pool, key string, has fit.Label) string {
	offered, declared := pool.Offers(key)
	switch {
	case has.State == fit.Absent || declared && offered.Values != nil && len(offered.Values) == 0:
		return "has no label " + key
	case key == corev1.LabelHostname && !declared && len(pool.Nodes) != 1:
		return "has other hostnames"
	case !declared && has.State == fit.Known:
		return "has " + key + "=" + has.Value
	case !declared:
		return "no value of " + key + " can match"
	case len(offered.Values) == 1 && !offered.Optional:
		return "has " + key + "=" + offered.Values[0]
	case len(offered.Values) > maxValues:
		return fmt.Sprintf("has %d other values of %s", len(offered.Values), key)
	}
	return key + " is " + offered.String()
}

// amount spells "4 cpu" or "no nvidia.com/gpu".
func amount(name corev1.ResourceName, units int64) string {
	if units <= 0 {
		return "no " + string(name)
	}
	return fit.Quantity(name, units) + " " + string(name)
}
