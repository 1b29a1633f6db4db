# METADATA
# title: A workload tolerates a dedicated pool's taint, but nothing keeps it on that pool.
# custom:
#   level: "off"
package rules.strays_from_dedicated_pool

import data.lib.schedlint.inventory
import data.lib.schedlint.pack

deny contains pack.result(i, "nodeSelector", problem) if {
	count(inventory.dedications) > 0
	some i in pack.apps
	w := data.schedlint.workloads[i]
	count(w.pools) > 1
	elsewhere := {name | some name in w.pools; not inventory.dedications[name]}
	count(elsewhere) > 0
	dedicated := {name | some name in w.pools; names_taint(w, inventory.dedications[name])}
	count(dedicated) > 0
	problem := sprintf(
		"tolerates the taint of %s but can also land on %s; select a label of that pool",
		[pack.listed(dedicated), pack.listed(elsewhere)],
	)
}

names_taint(w, keys) if {
	some key in keys
	w.spec.tolerations[_].key == key
	not key in pack.parameter("strays-from-dedicated-pool", "ignoreTaints", [])
}
