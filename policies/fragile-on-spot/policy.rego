# METADATA
# title: A stateful or single-replica workload can land on spot capacity.
# custom:
#   level: "off"
package rules.fragile_on_spot

import data.lib.schedlint.inventory
import data.lib.schedlint.pack

deny contains pack.result(i, "nodeSelector", problem) if {
	some i in pack.services
	w := data.schedlint.workloads[i]
	reason := fragility(w)
	reached := {name | some name in w.pools; on_spot(w, name)}
	count(reached) > 0
	problem := sprintf("%s and can land on spot capacity (%s)", [reason, pack.listed(reached)])
}

fragility(w) := "is stateful" if {
	w.stateful
} else := "has a single replica" if {
	w.replicas == 1
}

on_spot(_, name) if name in inventory.spot

on_spot(w, name) if {
	some key, values in w.choices[name]
	inventory.spot_labels[key] in values
}
