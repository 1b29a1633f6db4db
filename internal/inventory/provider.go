package inventory

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

const (
	karpenterPoolLabel = "karpenter.sh/nodepool"
	eksGroupLabel      = "eks.amazonaws.com/nodegroup"
	eksctlGroupLabel   = "alpha.eksctl.io/nodegroup-name"
	gkePoolLabel       = "cloud.google.com/gke-nodepool"
	aksPoolLabel       = "kubernetes.azure.com/agentpool"
)

var providers = []string{string(EKS), string(GKE), string(AKS), string(K3s), string(Kind)}

// cloudLabels are written by the cloud's node controller.
var cloudLabels = []string{
	corev1.LabelTopologyZone, corev1.LabelTopologyRegion, corev1.LabelInstanceTypeStable,
	corev1.LabelFailureDomainBetaZone, corev1.LabelFailureDomainBetaRegion, corev1.LabelInstanceType,
}

// providerLabels are the keys that each platform sets by itself.
var providerLabels = map[Provider][]string{
	EKS: {"eks.amazonaws.com/*", "alpha.eksctl.io/*", "topology.k8s.aws/*", "topology.ebs.csi.aws.com/*", "k8s.io/cloud-provider-aws", "vpc.amazonaws.com/*"},
	GKE: {"cloud.google.com/*", "*.gke.io/*"},
	AKS: {"kubernetes.azure.com/*", "topology.disk.csi.azure.com/*", "agentpool", "storageprofile", "storagetier"},
	K3s: {"k3s.io/*", "*.k3s.cattle.io/*"},
}

var karpenterOpenLabels = slices.Concat(cloudLabels, []string{
	corev1.LabelArchStable, "beta.kubernetes.io/arch", corev1.LabelWindowsBuild,
	"karpenter.sh/*", "karpenter.k8s.aws/*", "karpenter.azure.com/*",
}, providerLabels[EKS], providerLabels[AKS])

// providerOf recognises the platform that a snapshot was taken from. Labels can
// be copied to any cluster, so a literal reading goes by the kubelet alone.
func providerOf(nodes []*snapshotNode, literal bool) Provider {
	for _, node := range nodes {
		has := func(key string) bool { return !literal && node.labels[key] != "" }
		switch {
		case strings.Contains(node.kubelet, "-eks-") || has(eksGroupLabel) || has(eksctlGroupLabel):
			return EKS
		case strings.Contains(node.kubelet, "-gke.") || has(gkePoolLabel):
			return GKE
		case strings.Contains(node.kubelet, "+k3s"):
			return K3s
		case has(aksPoolLabel) || node.kubelet != "" && node.labels["kubernetes.azure.com/cluster"] != "":
			return AKS
		}
	}
	return ""
}

// addPlatformLabels gives a declared pool what the kubelet and the provider set.
func (p *Pool) addPlatformLabels(provider Provider) {
	for _, twin := range twins {
		p.copyLabel(twin[0], twin[1])
		p.copyLabel(twin[1], twin[0])
	}
	for i, value := range []string{"linux", "amd64"} {
		if key := twins[i][0]; !p.declares(key) && !p.IsOpen(key) {
			p.Labels[key], p.Labels[twins[i][1]] = value, value
		}
	}
	if provider != "" {
		p.OpenLabels = slices.Concat(p.OpenLabels, cloudLabels, providerLabels[provider])
	}
	if p.Unlisted == StandardUnchecked {
		p.defaultPods()
	}
}

// copyLabel says of the key to what is known of the key from, unless the pool speaks of it.
func (p *Pool) copyLabel(from, to string) {
	if p.declares(to) || p.IsOpen(to) {
		return
	}
	if value, ok := p.Labels[from]; ok {
		p.Labels[to] = value
	} else if choice, ok := p.Choices[from]; ok {
		p.Choices[to] = choice
	} else if slices.Contains(p.ZoneKeys, from) {
		p.ZoneKeys = append(p.ZoneKeys, to)
	} else if p.IsOpen(from) {
		p.OpenLabels = append(p.OpenLabels, to)
	}
}

// defaultPods is the kubelet's default for maxPods.
const defaultPods = 110

func (p *Pool) defaultPods() {
	if _, given := p.Allocatable[corev1.ResourcePods]; !given {
		p.Allocatable[corev1.ResourcePods] = *resource.NewQuantity(defaultPods, resource.DecimalSI)
	}
}
