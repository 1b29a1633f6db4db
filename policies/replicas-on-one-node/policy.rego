# METADATA
# title: All replicas of a workload can end up on one node.
# custom:
#   level: "off"
package rules.replicas_on_one_node

import data.lib.schedlint.pack

min_replicas := max([2, pack.parameter("replicas-on-one-node", "minReplicas", 2)])

deny contains pack.result(i, "topologySpreadConstraints", problem) if {
	some i in pack.services
	w := data.schedlint.workloads[i]
	w.replicas >= min_replicas
	not spread(w)
	problem := sprintf("can have all %d replicas on one node; spread them over kubernetes.io/hostname", [w.replicas])
}

spread(w) if pack.kept_apart(w, {"kubernetes.io/hostname"})

spread(w) if {
	count(w.zones) != 1
	pack.kept_apart(w, pack.zone_keys)
}

spread(w) if w.spec.containers[_].ports[_].hostPort
