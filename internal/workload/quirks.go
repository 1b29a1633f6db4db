package workload

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/valyala/fastjson"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/selector"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/validate"
	"github.com/schedlint/schedlint/internal/workload/tracked"
)

// quirks apply what the table of operators cannot say. A layout names one.
var quirks = map[string]func(partReader){
	"elasticsearch":  elasticsearchQuirks,
	"flink":          flinkQuirks,
	"kafka":          kafkaQuirks,
	"kafkaPool":      kafkaPoolQuirks,
	"knative":        knativeQuirks,
	"servingRuntime": servingRuntimeQuirks,
	"spark":          sparkQuirks,
	"upgradePlan":    upgradePlanQuirks,
	"workflow":       workflowQuirks,
	"workloadRef":    workloadRefQuirks,
	"zeroIsNoLimit":  dropZeroLimits,
}

const rolloutHashLabel = "rollouts-pod-template-hash"

// lastLayer is the spec that all the parts share.
func (p partReader) lastLayer() node { return p.find(p.layout.Layers[len(p.layout.Layers)-1]) }

// workloadRefQuirks leaves a Rollout unchecked until link finds the workload whose pod template it runs.
func workloadRefQuirks(p partReader) {
	reference := p.at("workloadRef")
	kind, name := reference.at("kind").text(), reference.at("name").text()
	p.out.refers = &identity{"apps", kind, p.namespace, name}
	p.out.pod.GiveUp(reference.path, "its pod template is that of %s %s, which is not rendered with it", kind, name)
	if p.out.Existing {
		p.out.stop(nil) // its ReplicaSets stand for its pods
	}
}

// workflowQuirks gives up where Argo takes a field from a patch, or from
// whichever steps or DAG template calls this one. A template's own fields
// replace the workflow's, but are merged with those of templateDefaults.
func workflowQuirks(p partReader) {
	spec := p.lastLayer()
	for _, patch := range []node{p.at("podSpecPatch"), spec.at("podSpecPatch"), spec.at("templateDefaults.podSpecPatch")} {
		if patch.isSet() {
			p.out.pod.GiveUp(patch.path, "a podSpecPatch changes its pods")
		}
	}
	for _, field := range []string{"nodeSelector", "affinity", "tolerations"} {
		if defaults := spec.at("templateDefaults").at(field); p.at(field).isSet() && defaults.isSet() {
			p.mergeLayer(field, defaults)
		}
		passesItOn := func(caller *fastjson.Value) bool {
			return caller.Exists(field) && (caller.Exists("steps") || caller.Exists("dag"))
		}
		if !p.at(field).isSet() && slices.ContainsFunc(spec.value.GetArray("templates"), passesItOn) {
			p.out.pod.GiveUp(p.path, "its %s may come from the template that calls it", field)
		}
	}
}

// knativeQuirks reads the minimum of Knative's autoscaler. A revision starts
// with one pod even where it may scale to none.
func knativeQuirks(p partReader) {
	annotations := p.at("template.metadata.annotations")
	for _, key := range []string{"autoscaling.knative.dev/minScale", "autoscaling.knative.dev/min-scale"} { // the last one wins
		written := annotations.child(source.Step{Key: key})
		if count, err := strconv.ParseInt(written.text(), 10, 32); err == nil {
			p.out.Replicas, p.out.ReplicasPath = max(count, 1), written.path
		} else if written.isSet() {
			p.out.pod.Unreadable(tracked.Field{Path: written.path}, "its %s is not known", key)
		}
	}
}

// servingRuntimeQuirks allows for the ServingRuntime that KServe picks for a predictor with no containers of its own.
func servingRuntimeQuirks(p partReader) {
	p.out.picksRuntime = !p.find("spec.predictor.containers").isSet() && len(p.spec.Tolerations) == 0
}

// kafkaQuirks counts one pod where KafkaNodePools say how many there are, and takes this template for their default.
func kafkaQuirks(p partReader) {
	if p.out.Object.Annotations["strimzi.io/node-pools"] == "enabled" || !p.at("replicas").isSet() {
		p.out.Controller, p.out.Replicas = Job, 1
		p.out.defaultForPools, p.out.Tentative = true, "a KafkaNodePool may replace this pod template"
		if !p.at("template.pod").isSet() {
			p.out.Replicas = 0
		}
	}
}

// kafkaPoolQuirks allows for the pod template of the pool's Kafka, until link finds that.
func kafkaPoolQuirks(p partReader) {
	p.out.inheritsTolerations = p.at("template.pod").value == nil
	p.out.refers = &identity{p.out.Object.Group(), "Kafka", p.namespace, p.out.labels.Get("strimzi.io/cluster")}
}

// elasticsearchQuirks closes ECK's default budget where one node of several is the only one in a role.
func elasticsearchQuirks(p partReader) {
	// The budget of the first node set stands for all.
	if p.out.budget == nil || p.path[len(p.path)-1].Index > 0 || p.find("spec.podDisruptionBudget.spec").value != nil {
		return
	}
	nodeSets := p.find("spec.nodeSets").children()
	count := func(role string) (nodes int) {
		for _, set := range nodeSets {
			if !set.at("count").is(fastjson.TypeNumber) {
				return -1
			}
			if role == "" || hasElasticRole(set.at("config"), role) {
				nodes += set.value.GetInt("count")
			}
		}
		return nodes
	}
	for _, role := range []string{"master", "data", "ingest"} {
		if count("") > 1 && count(role) == 1 {
			p.out.budget.Spec.MaxUnavailable = new(intstr.FromInt32(0))
			p.out.budget.At.Path = p.find("spec.nodeSets").path
			p.out.budget.Why = "without an Enterprise licence, ECK's budget allows no eviction while there is only one " + role + " node"
			p.out.budget.Remedy = "run a second " + role + " node, or set podDisruptionBudget"
			return
		}
	}
}

// hasElasticRole reads a node set's config, in which a dotted key may also be nested. A node has every role by default.
func hasElasticRole(config node, role string) bool {
	setting := func(key string) node {
		if dotted := config.child(source.Step{Key: "node." + key}); dotted.value != nil {
			return dotted
		}
		return config.at("node").at(key)
	}
	roles := setting("roles")
	if roles.value == nil {
		return !setting(role).is(fastjson.TypeFalse)
	}
	return slices.ContainsFunc(roles.children(), func(listed node) bool {
		return listed.text() == role || strings.HasPrefix(listed.text(), role+"_") && listed.text() != "data_frozen"
	})
}

// upgradePlanQuirks sends a Plan's Job to the nodes that its label selector matches, cordoned or not.
func upgradePlanQuirks(p partReader) {
	p.out.ActsOnSelectedNodes = true
	p.spec.Tolerations = append(p.spec.Tolerations, tracked.Exists(corev1.TaintNodeUnschedulable, corev1.TaintEffectNoSchedule))
	if written := p.at("nodeSelector.matchExpressions"); written.isSet() {
		terms := make([]corev1.NodeSelectorTerm, 1)
		p.decode(written, &terms[0].MatchExpressions)
		p.from(podspec.NodeAffinityPath.Key(podspec.Required), p.at("nodeSelector").path)
		p.from(selector.RequiredTermsPath.Index(0), p.at("nodeSelector").path)
		required := &corev1.NodeSelector{NodeSelectorTerms: terms}
		p.spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: required}}
	}
}

// dropZeroLimits reads a limit of 0 as Zalando's operator does.
func dropZeroLimits(p partReader) {
	for _, container := range p.spec.Containers {
		maps.DeleteFunc(container.Resources.Limits, func(_ corev1.ResourceName, limit resource.Quantity) bool { return limit.IsZero() })
	}
}

// sparkQuirks reads Spark's own spelling of a request. That of memory is left
// out, since Spark adds an overhead that its settings decide.
func sparkQuirks(p partReader) {
	spec := p.lastLayer()
	setting := func(key string) node { return spec.at("sparkConf").child(source.Step{Key: key}) }
	if scheduler := spec.at("batchScheduler"); scheduler.isSet() {
		p.decodeField(source.Keys("schedulerName"), scheduler, &p.spec.SchedulerName)
	}
	if setting("spark.kubernetes." + p.name() + ".podTemplateFile").isSet() {
		p.out.inheritsTolerations = true
	}
	containers := &p.spec.Containers
	dropRequests(*containers, corev1.ResourceCPU)
	at, main := source.Keys("containers").Index(len(*containers)).Key("resources"), corev1.Container{Name: p.name()}
	read := func(list *corev1.ResourceList, field string, name corev1.ResourceName, written node) {
		var quantity resource.Quantity
		p.decodeField(at.Key(field, string(name)), written, &quantity)
		tracked.SetIfAbsent(list, name, quantity)
	}
	cores := []node{
		p.at("coreRequest"), setting("spark.kubernetes." + p.name() + ".request.cores"),
		p.at("cores"), setting("spark." + p.name() + ".cores"),
	}
	if i := slices.IndexFunc(cores, node.isSet); i >= 0 {
		read(&main.Resources.Requests, "requests", corev1.ResourceCPU, cores[i])
	}
	if name := corev1.ResourceName(p.at("gpu.name").text()); podspec.IsExtended(name) && validate.IsLabelKey(string(name)) {
		dropRequests(*containers, name)
		read(&main.Resources.Limits, "limits", name, p.at("gpu.quantity"))
	}
	*containers = append(*containers, main)
}

// flinkQuirks leaves out what Flink overwrites from its own settings, which may
// also hold tolerations. Two lists of those are merged item by item.
func flinkQuirks(p partReader) {
	spec, role := p.find("spec"), p.out.Part
	const tolerations = "podTemplate.spec.tolerations"
	setting, settings := "kubernetes."+strings.ToLower(role)+".tolerations", spec.at("flinkConfiguration")
	twoLists := spec.at(tolerations).isSet() && spec.at(role).at(tolerations).isSet()
	if settings.value.Exists(setting) || settings.at(setting).isSet() || twoLists {
		p.out.inheritsTolerations = true
	}
	dropRequests(p.spec.Containers, corev1.ResourceCPU, corev1.ResourceMemory)
}

func dropRequests(containers []corev1.Container, names ...corev1.ResourceName) {
	for _, container := range containers {
		for _, name := range names {
			delete(container.Resources.Requests, name)
			delete(container.Resources.Limits, name)
		}
	}
}
