# METADATA
# title: A workload is pinned to nodes by name or hostname.
# custom:
#   level: "off"
package rules.pinned_to_node

import data.lib.schedlint.pack

deny contains pack.result(i, field, "is pinned to a node by its name; label the node and select the label") if {
	some i in pack.apps
	w := data.schedlint.workloads[i]
	field := pin(w)
}

pin(w) := "nodeName" if {
	w.spec.nodeName
} else := `nodeSelector["kubernetes.io/hostname"]` if {
	w.spec.nodeSelector["kubernetes.io/hostname"]
} else := "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution" if {
	terms := w.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms
	every term in terms {
		names_nodes(term)
	}
}

names_nodes(term) if term.matchFields[_].operator == "In"

names_nodes(term) if {
	some expression in term.matchExpressions
	expression.key == "kubernetes.io/hostname"
	expression.operator == "In"
}
