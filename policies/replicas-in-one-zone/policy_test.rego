package rules.replicas_in_one_zone_test

import data.lib.schedlint.pack_test as given
import data.rules.replicas_in_one_zone

findings(changes, parameters) := results if {
	results := replicas_in_one_zone.deny with data.schedlint as given.facts(changes, {"replicas-in-one-zone": parameters})
}

test_no_constraint if {
	results := findings({}, {})
	given.only(results, "all 3 replicas in one zone", `topologySpreadConstraints`)
}

test_spread_by_hostname_only if {
	results := findings({"spec": {"topologySpreadConstraints": [{"maxSkew": 1, "topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"app": "web"}}}]}}, {})
	given.only(results, "one zone", `topologySpreadConstraints`)
}

test_spread_by_zone if {
	results := findings({"spec": {"topologySpreadConstraints": [{"maxSkew": 1, "topologyKey": "topology.kubernetes.io/zone", "labelSelector": {"matchLabels": {"app": "web"}}}]}}, {})
	results == set()
}

test_anti_affinity if {
	results := findings({"spec": {"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "topology.kubernetes.io/zone", "labelSelector": {"matchExpressions": [{"key": "app", "operator": "In", "values": ["web"]}]}}]}}}}, {})
	results == set()
}

test_confined_to_one_zone if {
	results := findings(object.union({"spec": {"topologySpreadConstraints": [{"maxSkew": 1, "topologyKey": "topology.kubernetes.io/zone", "labelSelector": {"matchLabels": {"app": "web"}}}]}}, {"zones": ["a"]}), {})
	given.only(results, "in the zone a", `topologySpreadConstraints`)
}

test_no_zones_known if {
	results := findings({"zones": []}, {})
	results == set()
}

test_one_replica if {
	results := findings({"replicas": 1}, {})
	results == set()
}
