package rules.pinned_to_node_test

import data.lib.schedlint.pack_test as given
import data.rules.pinned_to_node

findings(changes, parameters) := results if {
	results := pinned_to_node.deny with data.schedlint as given.facts(changes, {"pinned-to-node": parameters})
}

test_node_name if {
	results := findings({"spec": {"nodeName": "n1"}}, {})
	given.only(results, "pinned", `nodeName`)
}

test_selector if {
	results := findings({"spec": {"nodeSelector": {"kubernetes.io/hostname": "n1"}}}, {})
	given.only(results, "pinned", `nodeSelector["kubernetes.io/hostname"]`)
}

test_every_term if {
	results := findings({"spec": {"affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [{"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": ["n1"]}]}, {"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["n1"]}]}]}}}}}, {})
	given.only(results, "pinned", `affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution`)
}

test_one_term_of_two if {
	results := findings({"spec": {"affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [{"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": ["n1"]}]}, {"matchExpressions": [{"key": "role", "operator": "In", "values": ["n1"]}]}]}}}}}, {})
	results == set()
}

test_one_node_avoided if {
	results := findings({"spec": {"affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [{"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "NotIn", "values": ["n1"]}]}]}}}}}, {})
	results == set()
}

test_free if {
	results := findings({}, {})
	results == set()
}
