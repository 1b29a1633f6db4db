package report

import (
	"fmt"
	"strings"

	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/words"
)

// maxBroken is how many broken workloads get a line of their own.
const maxBroken = 50

// describeLoss says which nodes are gone, and then gives a line to each workload that this breaks.
func describeLoss(loss result.Loss) []string {
	breaks := "no workload"
	if len(loss.Broken) > 0 {
		breaks = words.Count(len(loss.Broken), "workload")
	}
	lines := []string{fmt.Sprintf("Without %s, %s loses %s. That breaks %s.",
		strings.Join(loss.Without, " and "), loss.Cluster, words.List(convert(loss.Pools, describeLostPool), maxListed), breaks)}
	for i, each := range loss.Broken {
		if i == maxBroken {
			return append(lines, fmt.Sprintf("Broken: %d more; --format json lists them all.", len(loss.Broken)-i))
		}
		lines = append(lines, fmt.Sprintf("Broken: %s %s.", each.After.Title(), each.Effect))
	}
	return lines
}

func describeLostPool(pool result.PoolLoss) string {
	switch {
	case pool.Gone && pool.Nodes > 0:
		return fmt.Sprintf("all of %s (%s)", pool.Name, words.Count(pool.Nodes, "node"))
	case pool.Gone:
		return "all of " + pool.Name
	case pool.Nodes > 0:
		return words.Count(pool.Nodes, "node") + " of " + pool.Name
	}
	return "such nodes of " + pool.Name
}

// JSONLoss is a loss as JSON spells it.
type JSONLoss struct {
	Cluster string         `json:"cluster"`
	Labels  []string       `json:"labels"`
	Pools   []jsonPoolLoss `json:"pools"`
	Broken  []jsonBreakage `json:"broken"`
}

type jsonPoolLoss struct {
	Name  string `json:"name"`
	Gone  bool   `json:"gone"`
	Nodes int    `json:"nodes,omitempty"`
}

type jsonBreakage struct {
	JSONWorkload
	Effect string   `json:"effect"`
	Before jsonFate `json:"before"`
}

type jsonFate struct {
	Verdict result.Verdict `json:"verdict"`
	Rollout result.Rollout `json:"rollout,omitempty"`
	Wanted  int64          `json:"wanted"`
	Placed  int64          `json:"placed"`
}

// NewJSONLoss converts a loss.
func NewJSONLoss(loss result.Loss) JSONLoss {
	return JSONLoss{
		Cluster: loss.Cluster, Labels: loss.Without,
		Pools: convert(loss.Pools, func(pool result.PoolLoss) jsonPoolLoss { return jsonPoolLoss(pool) }),
		Broken: convert(loss.Broken, func(b result.Breakage) jsonBreakage {
			return jsonBreakage{NewJSONWorkload(b.After), b.Effect, jsonFate{b.Before.Verdict, b.Before.Rollout, b.Before.Wanted, b.Before.Placed}}
		}),
	}
}
