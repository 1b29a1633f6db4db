package workload

type groupKind struct{ group, kind string }

// operators says where well-known custom resources describe their pods. Each
// path is that of the project's own CRD.
var operators = map[groupKind][]place{
	{"argoproj.io", "Rollout"}:                 {{each: "spec", only: []string{".template"}, template: ".template", replicas: []string{".replicas"}, revision: "rollouts-pod-template-hash"}},
	{"argoproj.io", "Workflow"}:                workflow("spec", ".workflowTemplateRef"),
	{"argoproj.io", "CronWorkflow"}:            workflow("spec.workflowSpec", ".workflowTemplateRef"),
	{"argoproj.io", "WorkflowTemplate"}:        workflow("spec", ".templates"),
	{"argoproj.io", "ClusterWorkflowTemplate"}: workflow("spec", ".templates"),

	{"keda.sh", "ScaledJob"}: {{each: "spec", template: ".jobTargetRef.template", replicas: []string{".jobTargetRef.parallelism"}, controller: Job}},

	{"serving.knative.dev", "Service"}:       replicated(".template", ""),
	{"serving.knative.dev", "Configuration"}: replicated(".template", ""),
	{"serving.kserve.io", "InferenceService"}: {
		kserve("predictor", "model", "huggingface", "lightgbm", "onnx", "paddle", "pmml", "pytorch", "sklearn", "tensorflow", "triton", "xgboost"),
		kserve("transformer"),
		kserve("explainer", "art"),
	},

	{"apps.openshift.io", "DeploymentConfig"}: replicated(".template", ".replicas"),

	{"apps.kruise.io", "CloneSet"}:     replicated(".template", ".replicas"),
	{"apps.kruise.io", "StatefulSet"}:  replicated(".template", ".replicas"),
	{"apps.kruise.io", "DaemonSet"}:    {{each: "spec", template: ".template", controller: DaemonSet}},
	{"apps.kruise.io", "BroadcastJob"}: {{each: "spec", template: ".template", controller: Job}},
	{"apps.kruise.io", "AdvancedCronJob"}: {
		{each: "spec.template.jobTemplate", template: ".spec.template", controller: Job},
		{each: "spec.template.broadcastJobTemplate", template: ".spec.template", controller: Job},
	},

	{"monitoring.coreos.com", "Prometheus"}:      monitoring("prometheus", "prometheus"),
	{"monitoring.coreos.com", "PrometheusAgent"}: monitoring("prometheus", ""),
	{"monitoring.coreos.com", "Alertmanager"}:    monitoring("alertmanager", "alertmanager"),
	{"monitoring.coreos.com", "ThanosRuler"}:     monitoring("thanos-ruler", "thanos-ruler"),

	{"postgresql.cnpg.io", "Cluster"}: {{
		each: "spec", layers: []string{"."}, resources: []string{".resources"}, replicas: []string{".instances"},
		fields: map[string]string{"affinity": "", "nodeSelector": ".affinity.nodeSelector", "tolerations": ".affinity.tolerations"},
		adds:   map[string]string{postgresCluster: "", postgresRole: "instance"}, adjust: adjustPostgres,
	}},
	{"postgresql.cnpg.io", "Pooler"}: replicated(".template", ".instances"),

	{"kafka.strimzi.io", "Kafka"}: {
		strimzi("spec.kafka", adjustKafka), strimzi("spec.zookeeper", nil), strimzi("spec.entityOperator", nil),
		strimzi("spec.cruiseControl", nil), strimzi("spec.kafkaExporter", nil),
	},
	{"kafka.strimzi.io", "KafkaNodePool"}:     {strimzi("spec", adjustKafkaPool)},
	{"kafka.strimzi.io", "KafkaConnect"}:      {strimzi("spec", nil)},
	{"kafka.strimzi.io", "KafkaMirrorMaker2"}: {strimzi("spec", nil)},
	{"kafka.strimzi.io", "KafkaBridge"}:       {strimzi("spec", nil)},

	{"elasticsearch.k8s.elastic.co", "Elasticsearch"}:       {{each: "spec.nodeSets[]", template: ".podTemplate", replicas: []string{".count"}}},
	{"kibana.k8s.elastic.co", "Kibana"}:                     replicated(".podTemplate", ".count"),
	{"apm.k8s.elastic.co", "ApmServer"}:                     replicated(".podTemplate", ".count"),
	{"enterprisesearch.k8s.elastic.co", "EnterpriseSearch"}: replicated(".podTemplate", ".count"),
	{"logstash.k8s.elastic.co", "Logstash"}:                 replicated(".podTemplate", ".count"),
	{"maps.k8s.elastic.co", "ElasticMapsServer"}:            replicated(".podTemplate", ".count"),
	{"beat.k8s.elastic.co", "Beat"}:                         elasticAgent,
	{"agent.k8s.elastic.co", "Agent"}:                       elasticAgent,

	{"sparkoperator.k8s.io", "SparkApplication"}:          spark("spec"),
	{"sparkoperator.k8s.io", "ScheduledSparkApplication"}: spark("spec.template"),

	{"flink.apache.org", "FlinkDeployment"}: {flink("spec.jobManager"), flink("spec.taskManager")},

	{"ray.io", "RayCluster"}: ray("spec", Operator),
	{"ray.io", "RayService"}: ray("spec.rayClusterConfig", Operator),
	{"ray.io", "RayJob"}:     append(ray("spec.rayClusterSpec", Job), place{each: "spec.submitterPodTemplate", template: ".", controller: Job, suspend: "spec.suspend"}),

	{"kubeflow.org", "TFJob"}:      training("tf"),
	{"kubeflow.org", "PyTorchJob"}: training("pytorch"),
	{"kubeflow.org", "MPIJob"}:     training("mpi"),
	{"kubeflow.org", "XGBoostJob"}: training("xgb"),
	{"kubeflow.org", "PaddleJob"}:  training("paddle"),
	{"kubeflow.org", "JAXJob"}:     training("jax"),
}

// replicated is a resource with one pod template in its spec.
func replicated(template, replicas string) []place {
	return []place{{each: "spec", template: template, replicas: []string{replicas}}}
}

// workflow takes the field whose presence means that another object has a say.
func workflow(spec, shared string) []place {
	return []place{
		{
			each: spec + ".templates[]", only: []string{".container", ".script", ".containerSet", ".resource"},
			layers:    []string{".", spec + ".templateDefaults", spec},
			fields:    map[string]string{"priorityClassName": spec + ".podPriorityClassName"},
			resources: []string{".container.resources", ".script.resources"},
			labels:    ".metadata.labels", inherits: spec + shared, controller: Job, suspend: spec + ".suspend",
			adjust: func(d *draft, p part) { adjustWorkflow(d, p, p.find(spec)) },
		},
	}
}

func kserve(component string, servers ...string) place {
	resources := make([]string, len(servers))
	for i, server := range servers {
		resources[i] = "." + server + ".resources"
	}
	return place{
		each: "spec." + component, layers: []string{"."}, resources: resources, main: "kserve-container",
		labels: ".labels", replicas: []string{".minReplicas"}, inherits: ".model.runtime",
	}
}

// monitoring takes the main container's name, and the label that holds the
// object's name if it is also the app's.
func monitoring(main, app string) []place {
	pl := place{each: "spec", layers: []string{"."}, resources: []string{".resources"}, main: main, labels: ".podMetadata.labels", replicas: []string{".replicas"}}
	if app != "" {
		pl.adds = map[string]string{"app.kubernetes.io/name": app, "app.kubernetes.io/instance": "", app: ""}
	}
	return []place{pl}
}

func strimzi(each string, adjust func(*draft, part)) place {
	return place{
		each: each, layers: []string{".template.pod"}, resources: []string{".resources"},
		labels: ".template.pod.metadata.labels", replicas: []string{".replicas"}, adjust: adjust,
	}
}

var elasticAgent = []place{
	{each: "spec.daemonSet", template: ".podTemplate", controller: DaemonSet},
	{each: "spec.deployment", template: ".podTemplate", replicas: []string{".replicas"}},
	{each: "spec.statefulSet", template: ".podTemplate", replicas: []string{".replicas"}},
}

func spark(spec string) []place {
	role := func(name string) place {
		return place{
			each: spec + "." + name, layers: []string{".", ".template.spec", spec}, merged: true, labels: ".labels",
			replicas: []string{".instances"}, controller: Job, suspend: "spec.suspend",
			adjust: func(d *draft, p part) { adjustSpark(d, p, p.find(spec)) },
		}
	}
	return []place{role("driver"), role("executor")}
}

func flink(each string) place {
	return place{
		each: each, layers: []string{".podTemplate.spec", "spec.podTemplate.spec"}, merged: true,
		labels: ".podTemplate.metadata.labels", replicas: []string{".replicas"}, adjust: adjustFlink,
	}
}

func ray(cluster string, controller Controller) []place {
	return []place{
		{each: cluster + ".headGroupSpec", template: ".template", controller: controller, suspend: "spec.suspend"},
		{each: cluster + ".workerGroupSpecs[]", template: ".template", controller: controller, suspend: "spec.suspend", replicas: []string{".replicas", ".minReplicas"}},
	}
}

func training(framework string) []place {
	return []place{{each: "spec." + framework + "ReplicaSpecs.*", template: ".template", replicas: []string{".replicas"}, controller: Job, suspend: "spec.runPolicy.suspend"}}
}
