package rules.reserved_pool_test

import data.lib.schedlint.pack_test as given
import data.rules.reserved_pool

findings(changes, parameters) := results if {
	results := reserved_pool.deny with data.schedlint as given.facts(changes, {"reserved-pool": parameters})
}

test_intruder if {
	results := findings({"pools": ["general", "db"]}, {"pools": {"db": {"namespaces": ["data-*"], "labels": {"tier": "db"}}}})
	given.only(results, "the pool db", `tolerations`)
}

test_kept_off if {
	results := findings({}, {"pools": {"db": {"namespaces": ["data-*"], "labels": {"tier": "db"}}}})
	results == set()
}

test_by_namespace if {
	results := findings({"namespace": "data-eu", "pools": ["db"]}, {"pools": {"db": {"namespaces": ["data-*"], "labels": {"tier": "db"}}}})
	results == set()
}

test_by_label if {
	results := findings({"metadata": {"labels": {"tier": "db"}}, "pools": ["db"]}, {"pools": {"db": {"namespaces": ["data-*"], "labels": {"tier": "db"}}}})
	results == set()
}

test_wrong_label if {
	results := findings({"metadata": {"labels": {"tier": "web"}}, "pools": ["db"]}, {"pools": {"db": {"namespaces": ["data-*"], "labels": {"tier": "db"}}}})
	given.only(results, "the pool db", `tolerations`)
}

test_nothing_reserved if {
	results := findings({"pools": ["db"]}, {})
	results == set()
}
