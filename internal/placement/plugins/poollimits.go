package plugins

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/placement/problem"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/saturating"
	"github.com/schedlint/schedlint/internal/unknown"
)

// poolLimits holds a workload's requests against the limits of its pools. Karpenter may overshoot them, so they prove nothing.
type poolLimits struct{ problem.NoPhases }

func (poolLimits) Review(b *problem.Builder, pods *problem.PodSet) {
	if pods.IsDaemonSet() || !lists.All(pods.Classes, func(class int) bool { return len(b.Node(class).Pool.Limits) > 0 }) {
		return
	}
	pods.UnknownIfPlaced = beyondLimits(b, pods, pods.Goal)
	if scaler := pods.Workload.Autoscaler; scaler != nil {
		pods.UnknownAtMaximum = beyondLimits(b, pods, scaler.Max)
	}
}

func beyondLimits(b *problem.Builder, pods *problem.PodSet, count int64) *unknown.Fact {
	for _, request := range pods.Workload.Requests {
		var limit int64
		for _, pool := range b.PoolsOf(pods.Classes) {
			limit = saturating.Add(limit, fit.Limit(pool, request.Resource))
		}
		if saturating.Mul(count, request.Amount) > limit {
			const reason = "it requests more %s than the limits of its pools allow, which Karpenter enforces only loosely"
			at := podspec.Requests.Largest(pods.Spec(), request.Resource)
			return pods.UnknownAt(at, unknown.NotModelled, fmt.Sprintf(reason, request.Resource), "raise the limits, or lower the request")
		}
	}
	return nil
}
