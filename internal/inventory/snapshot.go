package inventory

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"
)

// poolLabels name a node's pool; the first that a node has counts.
var poolLabels = []string{
	karpenterPoolLabel, "karpenter.sh/provisioner-name",
	eksGroupLabel, eksctlGroupLabel, gkePoolLabel, aksPoolLabel, "agentpool",
	"kops.k8s.io/instancegroup", "doks.digitalocean.com/node-pool", "lke.linode.com/pool-id",
	"k8s.scaleway.com/pool-name", "worker.gardener.cloud/pool", "hypershift.openshift.io/nodePool",
	"nodepool", "node-pool", "nodegroup", "node-group", "pool",
}

// LabelledName returns the name that the pool's labels give it, if any.
func (p *Pool) LabelledName() string {
	for _, key := range poolLabels {
		if name := p.Labels[key]; name != "" {
			return name
		}
	}
	return ""
}

// snapshotPools gathers like nodes, in the order in which they first appear.
func snapshotPools(nodes []*snapshotNode, declared []*Pool, literal bool) []*Pool {
	var pools []*Pool
	byShape := map[string]*Pool{}
	for _, node := range nodes {
		pool := node.asPool(literal)
		shape := pool.shape()
		if known, ok := byShape[shape]; ok {
			pool = known
		} else {
			byShape[shape] = pool
			pools = append(pools, pool)
		}
		pool.Nodes = append(pool.Nodes, node.Node)
		pool.Min, pool.Max = len(pool.Nodes), len(pool.Nodes)
	}
	if literal {
		return pools
	}
	return append(pools, growthPools(pools, declared)...)
}

// isFargate reports a node that was made for one pod. The next pod that a
// profile selects gets another, and need not tolerate its taint.
func (n *snapshotNode) isFargate() bool { return n.labels[computeTypeLabel] == "fargate" }

func (n *snapshotNode) asPool(literal bool) *Pool {
	pool := &Pool{Span: n.span, Labels: n.labels, Allocatable: n.allocatable}
	pool.Name = cmp.Or(pool.LabelledName(), n.Name)
	if literal {
		pool.Taints, pool.Cordoned, pool.Unlisted = n.taints, n.cordoned, AllZero
		return pool
	}
	pool.Taints = lastingTaints(n.taints)
	pool.defaultPods()
	return pool
}

// shape is equal for pools of one name whose nodes are alike.
func (p *Pool) shape() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%q %t", p.Name, p.Cordoned)
	for _, key := range slices.Sorted(maps.Keys(p.Labels)) {
		text.WriteString("\x00" + key + "\x00" + p.Labels[key])
	}
	for _, taint := range p.Taints {
		text.WriteString("\x01" + taint.ToString())
	}
	for _, name := range slices.Sorted(maps.Keys(p.Allocatable)) {
		amount := p.Allocatable[name]
		text.WriteString("\x02" + string(name) + "=" + amount.String())
	}
	return text.String()
}

// growthPools returns, for each Karpenter NodePool that is known only through
// its nodes, a pool for the nodes that it may yet make. Its requirements are
// not known, so whatever they could vary is open.
func growthPools(existing, declared []*Pool) []*Pool {
	var pools []*Pool
	byName := map[string]*Pool{}
	for _, seen := range existing {
		name := seen.Labels[karpenterPoolLabel]
		if name == "" || slices.ContainsFunc(declared, func(pool *Pool) bool { return pool.Labels[karpenterPoolLabel] == name }) {
			continue
		}
		pool := byName[name]
		if pool == nil {
			pool = newGrowthPool(name, seen)
			byName[name] = pool
			pools = append(pools, pool)
		}
		pool.keepShared(seen)
	}
	return pools
}

func newGrowthPool(name string, seen *Pool) *Pool {
	pool := newKarpenterPool(name, seen.Span)
	pool.Taints = slices.Clone(seen.Taints)
	pool.open(corev1.LabelArchStable, olderKeys[corev1.LabelArchStable], capacityTypeLabel)
	pool.addCloudLabels()
	pool.open(wellKnownLabels(classGroupOf(seen))...)
	for key, value := range seen.Labels {
		if !pool.IsOpen(key) {
			pool.Labels[key] = value
		}
	}
	return pool
}

// classGroupOf tells from a node's labels which cloud's Karpenter made it.
func classGroupOf(seen *Pool) string {
	for _, key := range seen.Keys() {
		if group, _, _ := strings.Cut(key, "/"); strings.HasPrefix(group, "karpenter.") && group != "karpenter.sh" {
			return group
		}
	}
	if seen.Labels[computeTypeLabel] == "auto" {
		return autoModeGroup
	}
	return ""
}

// keepShared opens the labels, and drops the taints, in which other differs.
func (p *Pool) keepShared(other *Pool) {
	for _, labels := range []map[string]string{p.Labels, other.Labels} {
		for _, key := range slices.Sorted(maps.Keys(labels)) {
			ours, inOurs := p.Labels[key]
			theirs, inTheirs := other.Labels[key]
			if ours == theirs && inOurs == inTheirs || strings.HasPrefix(key, "karpenter.sh/") && inOurs {
				continue
			}
			delete(p.Labels, key)
			if !matchesAny(p.OpenLabels, key) {
				p.OpenLabels = append(p.OpenLabels, key)
			}
		}
	}
	p.Taints = slices.DeleteFunc(p.Taints, func(taint corev1.Taint) bool { return !slices.Contains(other.Taints, taint) })
}

// newestKubelet returns the newest version among the nodes, as in 1.34.3: the
// API server, whose version counts, is never older than a kubelet.
func newestKubelet(nodes []*snapshotNode) string {
	var newest *version.Version
	for _, node := range nodes {
		if parsed, err := version.ParseGeneric(node.kubelet); err == nil && (newest == nil || newest.LessThan(parsed)) {
			newest = parsed
		}
	}
	if newest == nil {
		return ""
	}
	return newest.String()
}

// IsPoolLabel reports whether the key is one that names a node's pool.
func IsPoolLabel(key string) bool { return slices.Contains(poolLabels, key) }
