# The cluster and the workload that the tests of the pack start from.
package lib.schedlint.pack_test

facts(changes, parameters) := {
	"workloads": [object.union(web, changes)],
	"cluster": {"pools": pools},
	"parameters": parameters,
}

web := {
	"kind": "Deployment", "namespace": "shop", "name": "web", "part": "",
	"controller": "Deployment", "hook": false, "stateful": false,
	"path": "spec.template.spec",
	"metadata": {"labels": {"app": "web"}},
	"spec": {"containers": [{"name": "app"}]},
	"verdict": "schedulable", "replicas": 3,
	"pools": ["general"], "zones": ["a", "b"], "choices": {},
}

pools := [
	{"name": "general", "zones": ["a", "b"]},
	{"name": "db", "labels": {"role": "db"}, "taints": [{"key": "dedicated", "effect": "NoSchedule"}]},
	{"name": "gpu", "allocatable": {"cpu": "8", "nvidia.com/gpu": "1"}},
	{"name": "spot", "labels": {"eks.amazonaws.com/capacityType": "SPOT"}},
	{
		"name": "control",
		"labels": {"node-role.kubernetes.io/control-plane": ""},
		"taints": [{"key": "node-role.kubernetes.io/control-plane", "effect": "NoSchedule"}],
	},
]

# Whether there is one result, with these words, at this field of the pod spec.
only(results, words, field) if {
	count(results) == 1
	some result in results
	contains(result.msg, words)
	result.path == concat(".", [web.path, field])
}
