package rules.lands_on_control_plane_test

import data.lib.schedlint.pack_test as given
import data.rules.lands_on_control_plane

findings(changes, parameters) := results if {
	results := lands_on_control_plane.deny with data.schedlint as given.facts(changes, {"lands-on-control-plane": parameters})
}

test_reaches_it if {
	results := findings({"pools": ["general", "control"]}, {})
	given.only(results, "the control plane (control)", `tolerations`)
}

test_workers_only if {
	results := findings({}, {})
	results == set()
}

test_node_agent if {
	results := findings({"controller": "DaemonSet", "pools": ["control"]}, {})
	results == set()
}

test_kube_system if {
	results := findings({"namespace": "kube-system", "pools": ["control"]}, {})
	results == set()
}

test_allowed_namespace if {
	results := findings({"pools": ["control"]}, {"namespaces": ["shop"]})
	results == set()
}
