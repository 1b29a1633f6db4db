package fold

import (
	"strings"

	"github.com/schedlint/schedlint/internal/inventory"
)

// volatile are labels that change as nodes are replaced, or that follow the
// zone without repeating it.
var volatile = []string{
	"alpha.eksctl.io/instance-id", "eks.amazonaws.com/nodegroup-image", "eks.amazonaws.com/sourceLaunchTemplateId",
	"eks.amazonaws.com/sourceLaunchTemplateVersion", "k8s.io/cloud-provider-aws", "topology.k8s.aws/zone-id",
	"kubernetes.azure.com/node-image-version", "kubernetes.azure.com/consolidated-additional-properties",
	"doks.digitalocean.com/node-id", "k8s.scaleway.com/node",
}

// manyNodes is the number from which a label that differs on every node is
// taken for an identifier, and not for something that people select by.
const manyNodes = 10

// perNodeLabels returns the keys that would split every pool, and that folding therefore opens.
func perNodeLabels(pools []*inventory.Pool) map[string]bool {
	perNode := map[string]bool{}
	for _, key := range volatile {
		perNode[key] = true
	}
	type usage struct {
		nodes, asName int
		values        map[string]bool
	}
	usages := map[string]*usage{}
	for _, pool := range pools {
		for key, value := range pool.Labels {
			if usages[key] == nil {
				usages[key] = &usage{values: map[string]bool{}}
			}
			u := usages[key]
			u.nodes += len(pool.Nodes)
			if len(pool.Nodes) > 0 {
				u.values[value] = true
			}
			if len(pool.Nodes) == 1 && value != "" && (value == pool.Nodes[0].Name || value == pool.Nodes[0].Hostname) && value != pool.LabelledName() {
				u.asName++
			}
		}
	}
	for key, u := range usages {
		distinct := u.nodes >= manyNodes && len(u.values) == u.nodes && !strings.HasSuffix(key, "/zone") && !inventory.IsPoolLabel(key)
		if distinct || u.nodes > 1 && u.asName == u.nodes {
			perNode[key] = true
		}
	}
	return perNode
}
