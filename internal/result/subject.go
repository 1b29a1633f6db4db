package result

import "cmp"

// Title names the object as messages do: "Deployment shop/api".
func (s Subject) Title() string {
	if s.Namespace == "" {
		return s.Kind + " " + s.Name
	}
	return s.Kind + " " + s.Namespace + "/" + s.Name
}

// Title also names the part of a custom resource.
func (w Workload) Title() string {
	if w.Part != "" {
		return w.Subject.Title() + " (" + w.Part + ")"
	}
	return w.Subject.Title()
}

// Compare gives the order in which reports list subjects.
func (s Subject) Compare(other Subject) int {
	return cmp.Or(cmp.Compare(s.Cluster, other.Cluster), cmp.Compare(s.Target, other.Target), cmp.Compare(s.Namespace, other.Namespace),
		cmp.Compare(s.Kind, other.Kind), cmp.Compare(s.Name, other.Name))
}
