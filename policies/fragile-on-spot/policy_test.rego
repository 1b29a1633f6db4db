package rules.fragile_on_spot_test

import data.lib.schedlint.pack_test as given
import data.rules.fragile_on_spot

findings(changes, parameters) := results if {
	results := fragile_on_spot.deny with data.schedlint as given.facts(changes, {"fragile-on-spot": parameters})
}

test_single_replica if {
	results := findings({"replicas": 1, "pools": ["general", "spot"]}, {})
	given.only(results, "single replica and can land on spot capacity (spot)", `nodeSelector`)
}

test_stateful if {
	results := findings({"stateful": true, "pools": ["spot"]}, {})
	given.only(results, "is stateful", `nodeSelector`)
}

test_replicated if {
	results := findings({"pools": ["spot"]}, {})
	results == set()
}

test_kept_off if {
	results := findings({"replicas": 1}, {})
	results == set()
}

test_job if {
	results := findings({"controller": "Job", "replicas": 1, "pools": ["spot"]}, {})
	results == set()
}

test_mixed_pool if {
	results := findings({"replicas": 1, "choices": {"general": {"karpenter.sh/capacity-type": ["on-demand", "spot"]}}}, {})
	given.only(results, "(general)", `nodeSelector`)
}

test_on_demand_in_a_mixed_pool if {
	results := findings({"replicas": 1, "choices": {"general": {"karpenter.sh/capacity-type": ["on-demand"]}}}, {})
	results == set()
}

test_own_label if {
	results := findings({"replicas": 1, "pools": ["db"]}, {"labels": {"role": "db"}})
	given.only(results, "(db)", `nodeSelector`)
}
