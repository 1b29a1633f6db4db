# What the pools are for.
package lib.schedlint.inventory

import data.lib.schedlint.pack

control_plane_keys := {"node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master"}

control_plane contains pool.name if {
	some pool in data.schedlint.cluster.pools
	some key in control_plane_keys
	pool.labels[key]
}

spot_labels := object.union(
	{
		"karpenter.sh/capacity-type": "spot",
		"eks.amazonaws.com/capacityType": "SPOT",
		"cloud.google.com/gke-spot": "true",
		"cloud.google.com/gke-preemptible": "true",
		"kubernetes.azure.com/scalesetpriority": "spot",
		"kubernetes.azure.com/priority": "spot",
	},
	pack.parameter("fragile-on-spot", "labels", {}),
)

# The pools that have nothing but spot nodes.
spot contains pool.name if {
	some pool in data.schedlint.cluster.pools
	some key, value in spot_labels
	pool.labels[key] == value
}

accelerator_globs := pack.parameter(
	"wastes-accelerator", "resources",
	["*/gpu", "*/gpu.*", "gpu.*/*", "nvidia.com/*", "google.com/tpu", "aws.amazon.com/neuron*", "habana.ai/*"],
)

accelerators contains resource if {
	some resource, _ in data.schedlint.cluster.pools[_].allocatable
	glob.match(accelerator_globs[_], ["/"], resource)
}

accelerated contains pool.name if {
	some pool in data.schedlint.cluster.pools
	some resource in accelerators
	pool.allocatable[resource] != "0"
}

# By pool, the keys of the taints that set it aside.
dedications[pool.name] contains taint.key if {
	some pool in data.schedlint.cluster.pools
	some taint in pool.taints
	taint.effect != "PreferNoSchedule"
	not taint.key in control_plane_keys
	not spot_labels[taint.key]
}
