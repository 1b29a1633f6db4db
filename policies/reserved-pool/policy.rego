# METADATA
# title: A workload can land on a pool that is reserved for other namespaces or labels.
# custom:
#   level: "off"
package rules.reserved_pool

import data.lib.schedlint.pack

deny contains pack.result(i, "tolerations", sprintf("can land on the pool %s, which is reserved for others", [name])) if {
	some name, reservation in data.schedlint.parameters["reserved-pool"].pools
	some i in pack.apps
	w := data.schedlint.workloads[i]
	name in w.pools
	not entitled(w, reservation)
}

entitled(w, reservation) if glob.match(reservation.namespaces[_], null, w.namespace)

entitled(w, reservation) if {
	count(reservation.labels) > 0
	object.subset(w.metadata.labels, reservation.labels)
}
