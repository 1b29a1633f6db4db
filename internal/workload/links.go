package workload

import (
	"slices"

	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/validate"
)

// link completes the rendered custom resources whose pods another rendered object describes.
func link(rendered []*entry) {
	referrers := map[identity][]*entry{}
	for _, e := range rendered {
		if len(e.templates) > 0 && e.templates[0].refers != nil {
			id := *e.templates[0].refers
			referrers[id] = append(referrers[id], e)
		}
	}
	if len(referrers) == 0 {
		return
	}
	// Of two objects with one name, the last is the one that stays.
	for _, e := range slices.Backward(rendered) {
		id := identify(e.object)
		switch found := referrers[id]; {
		case len(found) == 0 || len(e.templates) == 0:
		case e.templates[0].defaultForPools:
			linkPools(e, found)
		case id.group == "apps":
			linkRollout(found[0], e.templates[0])
		}
		delete(referrers, id)
	}
}

// linkRollout hands the pod template of a Deployment to the Rollout that runs it. The Deployment keeps its faults.
func linkRollout(rollout *entry, t *template) {
	own := rollout.templates[0]
	t.Object, t.Controller = rollout.object, Operator
	t.Replicas, t.ReplicasPath = own.Replicas, own.ReplicasPath
	t.Update, t.labels = noUpdate, own.labels
	if fact := own.pod.Report.FactAt(validate.ReplicasPath); fact != nil {
		fact := *fact
		fact.Object = rollout.object
		t.pod.AddUnknown(fact)
	}
	rollout.templates = nil
}

// linkPools gives a Kafka's pod template and budget to its KafkaNodePools. A pool's own template replaces that whole.
func linkPools(kafka *entry, pools []*entry) {
	common := kafka.templates[0]
	// A field that is refused or holds a placeholder is judged where it is written.
	isPlain := !common.pod.Report.HasUnknown() && len(common.pod.Report.Faults) == 0
	var covered []*Workload
	inherited := false
	for _, pool := range pools {
		t := pool.templates[0]
		covered = append(covered, t.Workload)
		inherited = inherited || t.inheritsTolerations
		if t.inheritsTolerations && isPlain {
			t.inherit(common)
		}
	}
	if common.budget != nil {
		common.budget.Covers = covered
		pools[0].templates[0].budget, common.budget = common.budget, nil
	}
	common.Tentative = ""
	if isPlain || !inherited {
		kafka.templates = kafka.templates[1:]
	}
}

// inherit takes all but the containers from another object's template.
func (t *template) inherit(from *template) {
	containers := t.pod.Spec.Containers
	t.pod.Pod = &podspec.Pod{Labels: from.pod.Labels, Spec: *from.pod.Spec.DeepCopy()}
	t.pod.Spec.Containers = containers
	t.inheritsTolerations = false
	for _, field := range []string{"affinity", "tolerations", "topologySpreadConstraints", "priorityClassName", "schedulerName"} {
		t.pod.Added(source.Keys(field), from.pod.Find(source.Keys(field)))
	}
}
