package rules.strays_from_dedicated_pool_test

import data.lib.schedlint.pack_test as given
import data.rules.strays_from_dedicated_pool

findings(changes, parameters) := results if {
	results := strays_from_dedicated_pool.deny with data.schedlint as given.facts(changes, {"strays-from-dedicated-pool": parameters})
}

test_can_land_elsewhere if {
	results := findings({"pools": ["general", "db"], "spec": {"tolerations": [{"key": "dedicated"}]}}, {})
	given.only(results, "taint of db but can also land on general", `nodeSelector`)
}

test_kept_there if {
	results := findings({"pools": ["db"], "spec": {"tolerations": [{"key": "dedicated"}]}}, {})
	results == set()
}

test_tolerates_everything if {
	results := findings({"pools": ["general", "db"], "spec": {"tolerations": [{"operator": "Exists"}]}}, {})
	results == set()
}

test_control_plane_is_not_dedicated if {
	results := findings({"pools": ["general", "control"], "spec": {"tolerations": [{"key": "node-role.kubernetes.io/control-plane"}]}}, {})
	results == set()
}

test_ignored_taint if {
	results := findings({"pools": ["general", "db"], "spec": {"tolerations": [{"key": "dedicated"}]}}, {"ignoreTaints": ["dedicated"]})
	results == set()
}
