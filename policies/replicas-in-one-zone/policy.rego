# METADATA
# title: All replicas of a workload can end up in one zone of several.
# custom:
#   level: "off"
package rules.replicas_in_one_zone

import data.lib.schedlint.pack

min_replicas := max([2, pack.parameter("replicas-in-one-zone", "minReplicas", 2)])

deny contains pack.result(i, "topologySpreadConstraints", problem(w)) if {
	some i in pack.services
	w := data.schedlint.workloads[i]
	w.replicas >= min_replicas
	not spread(w)
	several_zones(w)
}

several_zones(w) if {
	count(w.zones) > 1
} else if {
	data.schedlint.cluster.pools[_].zones[_] != w.zones[0]
}

spread(w) if {
	count(w.zones) > 1
	pack.kept_apart(w, pack.zone_keys)
}

problem(w) := sprintf("has all %d replicas in the zone %s, the only one that it fits", [w.replicas, w.zones[0]]) if {
	count(w.zones) == 1
} else := sprintf("can have all %d replicas in one zone; spread them over topology.kubernetes.io/zone", [w.replicas])
