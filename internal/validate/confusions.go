package validate

// confusion is a field that people write where it does not exist, because it
// does somewhere else.
type confusion struct {
	advice string
	// meant is the field to write instead, and same says that it means the same.
	meant string
	same  bool
	// excuses is the field that is missing because of it, if nothing is meant.
	excuses string
}

// confusions are keyed by Go type and JSON name.
var confusions = func() map[string]confusion {
	const (
		neverBuilt    = "Kubernetes never implemented it; write "
		noWeight      = "only a term under " + Preferred + " has a weight"
		nodeForm      = "nodeSelectorTerms is node affinity's form; this is a list of terms with labelSelector and topologyKey"
		volumeSpeller = "a PersistentVolume chooses nodes with nodeAffinity.required"
	)
	known := map[string]confusion{
		"VolumeNodeAffinity." + Required:    {advice: `that is a pod's spelling; a PersistentVolume spells it "required"`, meant: "required", same: true},
		"VolumeNodeAffinity." + Preferred:   {advice: `a PersistentVolume has no preferences, only "required"`, excuses: "required"},
		"PersistentVolumeSpec.affinity":     {advice: volumeSpeller, excuses: "nodeAffinity"},
		"PersistentVolumeSpec.nodeSelector": {advice: volumeSpeller, excuses: "nodeAffinity"},

		"DeploymentSpec.updateStrategy": {advice: `a Deployment spells it "strategy"`, meant: "strategy", same: true},
		"StatefulSetSpec.strategy":      {advice: `a StatefulSet spells it "updateStrategy"`, meant: "updateStrategy", same: true},
		"DaemonSetSpec.strategy":        {advice: `a DaemonSet spells it "updateStrategy"`, meant: "updateStrategy", same: true},
		"DaemonSetSpec.replicas":        {advice: "a DaemonSet runs one pod on each node that it selects"},
		"JobSpec.replicas":              {advice: `a Job's count of pods is "parallelism"`, meant: "parallelism"},

		"RollingUpdateStatefulSetStrategy.maxSurge": {advice: "a StatefulSet never surges"},

		"PodSpec.taints":        {advice: `taints are on nodes; a pod has "tolerations"`, meant: "tolerations"},
		"PodSpec.priorityClass": {advice: `did you mean "priorityClassName"?`, meant: "priorityClassName", same: true},
		"PodSpec.runtimeClass":  {advice: `did you mean "runtimeClassName"?`, meant: "runtimeClassName", same: true},
		"Affinity.antiAffinity": {advice: `did you mean "podAntiAffinity"?`, meant: "podAntiAffinity"},

		"Affinity.nodeAntiAffinity":    {advice: "keep a pod off nodes with NotIn or DoesNotExist under nodeAffinity"},
		"NodeSelectorTerm.matchLabels": {advice: "a node term has only matchExpressions and matchFields; plain labels go in nodeSelector"},
		"NodeSelectorTerm.weight":      {advice: noWeight},

		"PreferredSchedulingTerm.nodeSelectorTerms": {advice: `a preferred term has one "preference", with matchExpressions in it`},
		"PreferredSchedulingTerm.podAffinityTerm":   {advice: `node affinity spells it "preference"`, meant: "preference"},
		"WeightedPodAffinityTerm.preference":        {advice: `pod affinity spells it "podAffinityTerm"`, meant: "podAffinityTerm", same: true},

		"PodAffinityTerm.weight":            {advice: noWeight + ", beside podAffinityTerm"},
		"PodAffinityTerm.podAffinityTerm":   {advice: "only a preferred term is wrapped in it; here labelSelector and topologyKey stand directly in the list", excuses: "topologyKey"},
		"PodAffinityTerm.nodeSelectorTerms": {advice: nodeForm, excuses: "topologyKey"},
	}
	for _, affinity := range []string{"NodeAffinity.", "PodAffinity.", "PodAntiAffinity."} {
		known[affinity+"required"] = confusion{advice: "that is a PersistentVolume's spelling; a pod spells it " + Required, meant: Required, same: true}
		known[affinity+"preferred"] = confusion{advice: "a pod spells it " + Preferred, meant: Preferred, same: true}
		known[affinity+"requiredDuringSchedulingRequiredDuringExecution"] = confusion{advice: neverBuilt + Required, meant: Required}
		known[affinity+"preferredDuringSchedulingRequiredDuringExecution"] = confusion{advice: neverBuilt + Preferred, meant: Preferred}
		known[affinity+"preferredDuringSchedulingPreferredDuringExecution"] = confusion{advice: neverBuilt + Preferred, meant: Preferred}
	}
	return known
}()
