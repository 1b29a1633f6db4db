package rules.replicas_on_one_node_test

import data.lib.schedlint.pack_test as given
import data.rules.replicas_on_one_node

findings(changes, parameters) := results if {
	results := replicas_on_one_node.deny with data.schedlint as given.facts(changes, {"replicas-on-one-node": parameters})
}

test_no_constraint if {
	results := findings({}, {})
	given.only(results, "all 3 replicas on one node", `topologySpreadConstraints`)
}

test_spread_by_hostname if {
	results := findings({"spec": {"topologySpreadConstraints": [{"maxSkew": 1, "topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"app": "web"}}}]}}, {})
	results == set()
}

test_spread_by_zone if {
	results := findings({"spec": {"topologySpreadConstraints": [{"maxSkew": 1, "topologyKey": "topology.kubernetes.io/zone", "labelSelector": {"matchLabels": {"app": "web"}}}]}}, {})
	results == set()
}

test_anti_affinity if {
	results := findings({"spec": {"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchExpressions": [{"key": "app", "operator": "In", "values": ["web"]}]}}]}}}}, {})
	results == set()
}

test_spread_that_misses_its_own_pods if {
	results := findings({"spec": {"topologySpreadConstraints": [{"maxSkew": 1, "topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"app": "db"}}}]}}, {})
	given.only(results, "one node", `topologySpreadConstraints`)
}

test_spread_with_an_empty_selector if {
	results := findings({"spec": {"topologySpreadConstraints": [{"maxSkew": 1, "topologyKey": "kubernetes.io/hostname", "labelSelector": {}}]}}, {})
	given.only(results, "one node", `topologySpreadConstraints`)
}

test_skew_that_allows_all_on_one if {
	results := findings({"spec": {"topologySpreadConstraints": [{"maxSkew": 3, "topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"app": "web"}}}]}}, {})
	given.only(results, "one node", `topologySpreadConstraints`)
}

test_anti_affinity_in_another_namespace if {
	results := findings({"spec": {"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchExpressions": [{"key": "app", "operator": "In", "values": ["web"]}]}, "namespaces": ["other"]}]}}}}, {})
	given.only(results, "one node", `topologySpreadConstraints`)
}

test_host_port if {
	results := findings({"spec": {"containers": [{"ports": [{"hostPort": 80}]}]}}, {})
	results == set()
}

test_one_replica if {
	results := findings({"replicas": 1}, {})
	results == set()
}

test_job if {
	results := findings({"controller": "Job"}, {})
	results == set()
}

test_pending if {
	results := findings({"verdict": "pending"}, {})
	results == set()
}

test_below_min_replicas if {
	results := findings({}, {"minReplicas": 4})
	results == set()
}
