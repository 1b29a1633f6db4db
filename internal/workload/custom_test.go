package workload

import (
	"fmt"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/config"
)

const (
	onSSD    = "nodeSelector: {disk: ssd}"
	podOnSSD = "{spec: {containers: [{name: a, image: a}], " + onSSD + "}}"
)

func custom(apiVersion, kind, spec string) string {
	return document(apiVersion, kind, "x", "spec: {"+spec+"}")
}

func annotated(document, annotation string) string {
	return strings.Replace(document, "metadata: {", "metadata: {annotations: {"+annotation+"}, ", 1)
}

// customCases give, for each pod found, its part, replicas and where its nodeSelector is.
var customCases = []struct{ document, want string }{
	{custom("argoproj.io/v1alpha1", "Rollout", "replicas: 3, template: "+podOnSSD), " 3 spec.template.spec"},
	{
		custom("argoproj.io/v1alpha1", "CronWorkflow", "workflowSpec: {"+onSSD+", templates: [{name: main, steps: [[{name: a}]]}, {name: a, container: {image: a}}, {name: b, script: {image: a}, "+onSSD+"}]}"),
		"a 1 spec.workflowSpec; b 1 spec.workflowSpec.templates[2]",
	},
	{custom("keda.sh/v1alpha1", "ScaledJob", "jobTargetRef: {template: "+podOnSSD+"}"), " 1 spec.jobTargetRef.template.spec"},
	{custom("serving.knative.dev/v1", "Service", "template: {spec: {timeoutSeconds: 5, containers: [{ports: [{name: h2c}]}], "+onSSD+"}}"), " 1 spec.template.spec"},
	{custom("serving.kserve.io/v1beta1", "InferenceService", "predictor: {minReplicas: 2, model: {resources: {limits: {cpu: 1}}}, "+onSSD+"}"), "predictor 2 spec.predictor"},
	{custom("apps.openshift.io/v1", "DeploymentConfig", "replicas: 0, template: "+podOnSSD), " 0 spec.template.spec"},
	{custom("apps.kruise.io/v1beta1", "StatefulSet", "replicas: 2, template: "+podOnSSD), " 2 spec.template.spec"},
	{custom("monitoring.coreos.com/v1", "Prometheus", "replicas: 2, resources: {requests: {cpu: 1}}, "+onSSD), " 2 spec"},
	{custom("postgresql.cnpg.io/v1", "Cluster", "instances: 3, affinity: {podAntiAffinityType: required, "+onSSD+"}"), " 3 spec.affinity"},
	{custom("kafka.strimzi.io/v1beta2", "Kafka", "kafka: {replicas: 3}, zookeeper: {replicas: 5}"), "kafka 3 spec.kafka.template.pod; zookeeper 5 spec.zookeeper.template.pod"},
	{custom("elasticsearch.k8s.elastic.co/v1", "Elasticsearch", "nodeSets: [{name: hot, count: 3, podTemplate: "+podOnSSD+"}]"), "hot 3 spec.nodeSets[0].podTemplate.spec"},
	{custom("sparkoperator.k8s.io/v1beta2", "SparkApplication", onSSD+", driver: {cores: 1}, executor: {instances: 4, gpu: {name: nvidia.com/gpu, quantity: 1}, nodeSelector: {a: b}}"), "driver 1 spec; executor 4 spec"},
	{custom("flink.apache.org/v1beta1", "FlinkDeployment", "podTemplate: "+podOnSSD+", taskManager: {replicas: 2}"), "jobManager 1 spec.podTemplate.spec; taskManager 2 spec.podTemplate.spec"},
	{custom("flink.apache.org/v1beta1", "FlinkDeployment", "podTemplate: "+podOnSSD+", jobManager: {}, job: {state: suspended}"), "jobManager 0 spec.podTemplate.spec; taskManager 0 spec.podTemplate.spec"},
	{custom("monitoring.coreos.com/v1", "Prometheus", "replicas: 2, shards: 3, "+onSSD), " 6 spec"},
	{custom("serving.knative.dev/v1", "Service", "template: {metadata: {annotations: {autoscaling.knative.dev/min-scale: '3'}}, spec: {"+onSSD+"}}"), " 3 spec.template.spec"},
	{custom("serving.knative.dev/v1", "Service", "template: {metadata: {annotations: {autoscaling.knative.dev/minScale: '0'}}, spec: {"+onSSD+"}}"), " 1 spec.template.spec"},
	{custom("kibana.k8s.elastic.co/v1", "Kibana", "podTemplate: "+podOnSSD), " 0 spec.podTemplate.spec"},
	{annotated(custom("postgresql.cnpg.io/v1", "Cluster", "affinity: {"+onSSD+"}"), "cnpg.io/hibernation: 'on'"), " 0 spec.affinity"},
	{
		annotated(custom("serving.kserve.io/v1beta1", "InferenceService", "predictor: {"+onSSD+", workerSpec: {"+onSSD+"}}"), "serving.kserve.io/stop: 'true'"),
		"predictor 0 spec.predictor; workerSpec 0 spec.predictor.workerSpec",
	},
	{custom("ray.io/v1", "RayCluster", "headGroupSpec: {template: "+podOnSSD+"}, workerGroupSpecs: [{groupName: gpu, replicas: 0, template: "+podOnSSD+"}]"), "headGroupSpec 1 spec.headGroupSpec.template.spec; gpu 0 spec.workerGroupSpecs[0].template.spec"},
	{custom("kubeflow.org/v1", "PyTorchJob", "pytorchReplicaSpecs: {Worker: {replicas: 4, template: "+podOnSSD+"}}"), "Worker 4 spec.pytorchReplicaSpecs.Worker.template.spec"},

	{custom("example.com/v1", "Database", "shards: [{size: 2, pod: {"+onSSD+"}}, {size: 5, pod: "+podOnSSD+"}]"), "shards[1].pod 5 spec.shards[1].pod.spec; shards[0].pod 2 spec.shards[0].pod"},
	{custom("example.com/v1", "App", "worker: {replicas: 3, template: "+podOnSSD+"}"), " 3 spec.worker.template.spec"},
	{custom("example.com/v1", "AppTemplate", "template: "+podOnSSD), " 0 spec.template.spec"},
	{custom("example.com/v1", "App", "patches: [{template: "+podOnSSD+"}], values: {template: "+podOnSSD+"}"), ""},
	{custom("example.com/v1", "App", "template: {spec: {containers: [{name: a}], "+onSSD+"}}"), " 1 spec.template.spec"},
	{custom("example.com/v1", "Fleet", "object: {apiVersion: apps/v1, kind: Deployment, spec: {template: "+podOnSSD+"}}"), ""},
	{custom("kyverno.io/v1", "ClusterPolicy", "rules: [{generate: {data: "+podOnSSD+"}}]"), ""},
	{custom("metallb.io/v1beta1", "L2Advertisement", "nodeSelector: {matchLabels: {a: b}}"), ""},
}

func TestCustomResources(t *testing.T) {
	options := Options{PodSpecs: []config.PodSpec{{Group: "example.com", Kind: "Database", Path: "spec.shards[].pod", Replicas: "spec.shards[].size"}}}
	for _, c := range customCases {
		var got []string
		for _, w := range read(t, options, c.document).Workloads {
			at := w.Field(mustParse(t, "nodeSelector.disk")).Path
			got = append(got, fmt.Sprint(w.Part, " ", w.Replicas, " ", at[:len(at)-2]))
			if len(w.Faults)+len(w.Unknowns) > 0 || w.Object.Kind != "Kafka" && w.Pod.Spec.NodeSelector["disk"] != "ssd" {
				t.Errorf("%s: faults %v, unknowns %v, nodeSelector %v", w, w.Faults, w.Unknowns, w.Pod.Spec.NodeSelector)
			}
		}
		equal(t, c.document, strings.Join(got, "; "), c.want)
	}
}

func TestWhatAnOperatorMayAddIsUnknown(t *testing.T) {
	spread := func(more string) string {
		return custom("monitoring.coreos.com/v1", "Prometheus", "topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, "+more+"}]")
	}
	for text, want := range map[string]string{
		spread("labelSelector: {matchLabels: {prometheus: x}}"): "",
		spread("labelSelector: {matchLabels: {shard: '0'}}"):    "its operator may add",
		spread("additionalLabelSelectors: OnShard"):             "additionalLabelSelectors",
		custom("flink.apache.org/v1beta1", "FlinkDeployment", "taskManager: {}, flinkConfiguration: {kubernetes.taskmanager.tolerations: 'key:a'}"): "tolerations may come from",
		custom("kafka.strimzi.io/v1beta2", "KafkaNodePool", "replicas: 3"):                                                                          "tolerations may come from",
		custom("argoproj.io/v1alpha1", "Workflow", "templates: [{name: main, dag: {}, tolerations: [{key: a}]}, {name: a, container: {image: a}}]"): "the template that calls it",
	} {
		w := readOne(t, Options{}, text)
		if got := strings.Join(reasons(w), "; "); len(w.Faults) > 0 || !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: faults %v, unknowns %q", text, w.Faults, got)
		}
	}
}

func TestPostgresRequiresItsInstancesApart(t *testing.T) {
	w := readOne(t, Options{}, custom("postgresql.cnpg.io/v1", "Cluster", "affinity: {podAntiAffinityType: required, topologyKey: zone}"))
	term := w.Pod.Spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution[0]
	equal(t, "the term", term.TopologyKey+" "+term.LabelSelector.MatchLabels["cnpg.io/cluster"], "zone "+w.Pod.Labels.Get("cnpg.io/cluster"))
	equal(t, "its origin", originOf(t, w, "affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].topologyKey"), "Cluster spec.affinity.topologyKey")
}

func TestAWorkflowsTemplateIsMergedWithItsDefaults(t *testing.T) {
	w := readOne(t, Options{}, custom("argoproj.io/v1alpha1", "Workflow",
		"nodeSelector: {c: d}, templateDefaults: {tolerations: [{key: a}], "+onSSD+"}, templates: [{name: a, container: {image: a}, tolerations: [{key: b}], nodeSelector: {a: b}}]"))
	spec := w.AsWritten()
	equal(t, "merged", fmt.Sprint(spec.NodeSelector, len(spec.Tolerations), w.Unknowns), "map[a:b disk:ssd] 2 []")
}

func TestAPrometheusAgentMayRunOnEachNode(t *testing.T) {
	w := readOne(t, Options{}, custom("monitoring.coreos.com/v1alpha1", "PrometheusAgent", "mode: DaemonSet"))
	equal(t, "the agent", fmt.Sprint(w.Controller, " ", w.Pod.Labels.Get("app.kubernetes.io/name")), "DaemonSet prometheus-agent")
}

func TestKServeMayPickARuntimeWithTolerations(t *testing.T) {
	service := custom("serving.kserve.io/v1beta1", "InferenceService", "predictor: {model: {modelFormat: {name: vllm}}}")
	for spec, unknowns := range map[string]int{"tolerations: [{key: gpu}]": 1, "disabled: false": 0} {
		w := readOne(t, Options{}, service, custom("serving.kserve.io/v1alpha1", "ClusterServingRuntime", spec))
		equal(t, spec, len(w.Unknowns), unknowns)
	}
}
