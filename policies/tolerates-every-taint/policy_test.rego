package rules.tolerates_every_taint_test

import data.lib.schedlint.pack_test as given
import data.rules.tolerates_every_taint

findings(changes, parameters) := results if {
	results := tolerates_every_taint.deny with data.schedlint as given.facts(changes, {"tolerates-every-taint": parameters})
}

test_no_key if {
	results := findings({"spec": {"tolerations": [{"key": "a"}, {"operator": "Exists"}]}}, {})
	given.only(results, "tolerates every taint", `tolerations[1]`)
}

test_no_key_for_one_effect if {
	results := findings({"spec": {"tolerations": [{"operator": "Exists", "effect": "NoExecute"}]}}, {})
	given.only(results, "every NoExecute taint", `tolerations[0]`)
}

test_soft_taints_only if {
	results := findings({"spec": {"tolerations": [{"operator": "Exists", "effect": "PreferNoSchedule"}]}}, {})
	results == set()
}

test_one_key if {
	results := findings({"spec": {"tolerations": [{"key": "a", "operator": "Exists"}]}}, {})
	results == set()
}

test_node_agent if {
	results := findings({"controller": "DaemonSet", "spec": {"tolerations": [{"operator": "Exists"}]}}, {})
	results == set()
}
