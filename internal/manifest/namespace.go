package manifest

import "cmp"

// clusterScoped holds the kinds that live in no namespace. Any other is taken
// to live in one, which costs a custom kind only a prefix in messages.
var clusterScoped = map[string]bool{
	"APIService": true, "CSIDriver": true, "ClusterRole": true, "ClusterRoleBinding": true,
	"CustomResourceDefinition": true, "IngressClass": true, "MutatingWebhookConfiguration": true,
	"Namespace": true, "Node": true, "NodePool": true, "PersistentVolume": true, "PriorityClass": true,
	"RuntimeClass": true, "StorageClass": true, "ValidatingWebhookConfiguration": true,
}

// DefaultNamespace sets Namespace as the API server would for a request made
// in namespace, which if empty means "default".
func (o *Object) DefaultNamespace(namespace string) {
	if clusterScoped[o.Kind] {
		o.Namespace = ""
		return
	}
	o.Namespace = cmp.Or(o.Namespace, namespace, "default")
}
