package validate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/schedlint/schedlint/internal/kubeversion"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/quantity"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/suggest"
)

func (c checker) containers(spec *corev1.PodSpec) {
	for at, container := range podspec.Containers(spec) {
		c.resources(at.Key("resources"), container.Resources)
		for i, port := range container.Ports {
			c.port(at.Key("ports").Index(i), port, spec.HostNetwork)
		}
		switch policy, policyAt := container.RestartPolicy, at.Key("restartPolicy"); {
		case policy == nil:
		case c.Version.Has(kubeversion.ContainerRestartRules):
			oneOf(c, policyAt, *policy, "Always", "OnFailure", "Never")
		case c.Version.Has(kubeversion.AnyRestartPolicyAccepted):
		case at[0].Key == "initContainers":
			oneOf(c, policyAt, *policy, "Always")
		default:
			c.invalid(policyAt, "is allowed only on an init container before Kubernetes 1.34; the pod's own belongs beside containers")
		}
	}
	c.hostPorts(spec)
}

const maxPort = 65535

func (c checker) port(at source.Path, port corev1.ContainerPort, hostNetwork bool) {
	if port.ContainerPort != 0 || !c.Custom { // an operator may have a default
		c.between(at.Key("containerPort"), port.ContainerPort, 1, maxPort)
	}
	c.between(at.Key("hostPort"), port.HostPort, 0, maxPort)
	if port.Protocol != "" {
		oneOf(c, at.Key("protocol"), port.Protocol, "TCP", "UDP", "SCTP")
	}
	if hostNetwork && at[0].Key == "containers" && port.HostPort != 0 && port.ContainerPort != 0 && port.HostPort != port.ContainerPort {
		c.invalid(at.Key("hostPort"), "is %d, but under hostNetwork it must equal containerPort, %d", port.HostPort, port.ContainerPort)
	}
}

// hostPorts finds a port that is bound twice. Each init container stands alone.
func (c checker) hostPorts(spec *corev1.PodSpec) {
	type binding struct {
		ip       string
		port     int32
		protocol corev1.Protocol
		init     int
	}
	bound := map[binding]bool{}
	for at, container := range podspec.Containers(spec) {
		for i, port := range container.Ports {
			if port.HostPort == 0 {
				continue
			}
			b := binding{ip: port.HostIP, port: port.HostPort, protocol: cmp.Or(port.Protocol, corev1.ProtocolTCP)}
			if at[0].Key == "initContainers" {
				b.init = at[1].Index + 1
			}
			if at := at.Key("ports").Index(i); bound[b] && !c.isUnknown(at) {
				c.fault(at.Key("hostPort"), Fault{Message: fmt.Sprintf("the pod binds host port %d/%s twice", b.port, b.protocol)})
			}
			bound[b] = true
		}
	}
}

func isHugePages(name corev1.ResourceName) bool {
	return strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
}

func (c checker) resources(at source.Path, resources corev1.ResourceRequirements) {
	var hugePages source.Path
	hasCPUOrMemory := false
	before := len(c.Faults)
	for _, amounts := range []podspec.Amounts{podspec.Limits, podspec.Requests} {
		list := amounts.Of(resources)
		for _, name := range podspec.ResourceNames(list) {
			at := at.Key(string(amounts), string(name))
			if c.resourceName(at, name) {
				c.quantity(at, name, list[name])
			}
			hasCPUOrMemory = hasCPUOrMemory || name == corev1.ResourceCPU || name == corev1.ResourceMemory
			if isHugePages(name) {
				hugePages = at
			}
		}
	}
	if hugePages != nil && !hasCPUOrMemory && len(c.Faults) == before && !c.isUnknown(at) {
		c.invalid(hugePages, "needs a cpu or memory request or limit beside it")
	}
	for _, name := range podspec.ResourceNames(resources.Requests) {
		c.requestWithinLimit(at, name, resources)
	}
}

func (c checker) requestWithinLimit(at source.Path, name corev1.ResourceName, resources corev1.ResourceRequirements) {
	request := resources.Requests[name]
	limit, limited := resources.Limits[name]
	request.RoundUp(resource.Milli)
	limit.RoundUp(resource.Milli)
	exact := podspec.IsExtended(name) || isHugePages(name)
	if !exact && (!limited || request.Cmp(limit) <= 0) {
		return
	}
	requestAt, limitAt := at.Key("requests", string(name)), at.Key("limits", string(name))
	conflict := func(format string) {
		message := FieldName(requestAt) + " " + fmt.Sprintf(format, &request, &limit)
		c.fault(requestAt, Fault{Message: message, ByPath: c.locate(limitAt), ByText: "the limit is " + limit.String()})
	}
	switch {
	case c.isUnknown(limitAt):
	case !limited && c.Custom: // its operator may add the limit
	case !limited:
		c.invalid(requestAt, "has no limit; this resource cannot be overcommitted, so write it under limits")
	case !exact:
		conflict("is %s, above its limit of %s")
	case request.Cmp(limit) != 0:
		conflict("is %s, but must equal its limit of %s, since this resource cannot be overcommitted")
	}
}

var standardResources = []string{"cpu", "memory", "ephemeral-storage"}

// resourceName reports whether a container can ask for this resource.
func (c checker) resourceName(at source.Path, name corev1.ResourceName) bool {
	text := string(name)
	if slices.Contains(standardResources, text) ||
		IsLabelKey(text) && (isHugePages(name) || strings.Contains(text, "/") && !strings.HasPrefix(text, "requests.")) {
		return true
	}
	fault := Fault{Part: source.Key, Message: fmt.Sprintf("%q is no resource; ", text)}
	if meant, ok := suggest.Nearest(text, standardResources); ok && !strings.EqualFold(text, "gpu") {
		fault.Written, fault.Meant = text, meant
		fault.Certain = strings.EqualFold(text, meant)
		fault.Message += fmt.Sprintf("did you mean %q?", meant)
	} else {
		fault.Message += "a container asks for cpu, memory, ephemeral-storage, hugepages-SIZE, or a name such as nvidia.com/gpu"
	}
	c.fault(at, fault)
	return false
}

func (c checker) quantity(at source.Path, name corev1.ResourceName, amount resource.Quantity) {
	switch {
	case amount.Sign() < 0:
		c.invalid(at, "is %s; it cannot be negative", &amount)
	case podspec.IsExtended(name) && amount.Value() <= resource.MaxMilliValue && amount.MilliValue()%1000 != 0:
		c.invalid(at, "is %s; an extended resource comes in whole numbers", &amount)
	case isHugePages(name):
		text := strings.TrimPrefix(string(name), corev1.ResourceHugePagesPrefix)
		size, _ := quantity.Parse(text) // zero if it is no size
		if size.Value() <= 0 || amount.Value()%size.Value() != 0 {
			c.invalid(at, "is %s, which is no whole number of pages of %s", &amount, text)
		}
	}
}

// podResources checks the pod-level resources against the containers'.
func (c checker) podResources(spec *corev1.PodSpec) {
	at := source.Keys("resources")
	if spec.Resources == nil || c.isUnknown(at) {
		return
	}
	if spec.OS != nil && spec.OS.Name == corev1.Windows {
		c.invalid(at, "cannot be set for a whole Windows pod")
		return
	}
	before := len(c.Faults)
	if len(spec.Resources.Claims) > 0 {
		c.invalid(at.Key("claims"), "cannot be set for a whole pod")
	}
	for _, amounts := range []podspec.Amounts{podspec.Limits, podspec.Requests} {
		for _, name := range podspec.ResourceNames(amounts.Of(*spec.Resources)) {
			if !resourcehelper.IsSupportedPodLevelResource(name) {
				message := fmt.Sprintf("a whole pod can ask only for cpu, memory and hugepages; %s belongs in a container", name)
				c.fault(amounts.Path(nil, name), Fault{Part: source.Key, Message: message})
			}
		}
	}
	if len(c.Faults) == before {
		c.resources(at, *spec.Resources)
	}
	if len(c.Faults) == before {
		c.podCoversContainers(spec)
	}
}

func (c checker) podCoversContainers(spec *corev1.PodSpec) {
	totals := resourcehelper.AggregateContainerRequests(podspec.AsPod(spec), resourcehelper.PodResourcesOptions{})
	for _, name := range podspec.ResourceNames(spec.Resources.Requests) {
		if request, total := spec.Resources.Requests[name], totals[name]; request.Cmp(total) < 0 {
			at := podspec.Requests.Path(nil, name)
			c.invalid(at, "is %s for the whole pod, below the %s that its containers request", &request, &total)
		}
	}
	for _, name := range podspec.ResourceNames(spec.Resources.Limits) {
		for i, container := range spec.Containers {
			if limit, podLimit := container.Resources.Limits[name], spec.Resources.Limits[name]; limit.Cmp(podLimit) > 0 {
				at := podspec.Limits.Path(source.Keys("containers").Index(i), name)
				c.invalid(at, "is %s, above the whole pod's limit of %s", &limit, &podLimit)
			}
		}
	}
}
