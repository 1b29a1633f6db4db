package workload

import (
	"bytes"
	"slices"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/validate"
	"github.com/schedlint/schedlint/internal/workload/tracked"
)

const kueueQueueLabel = "kueue.x-k8s.io/queue-name"

// groupKeys are the labels and annotations by which a pod waits for its queue, or for the rest of its group.
var groupKeys = []struct{ key, system string }{
	{kueueQueueLabel, "Kueue"},
	{"kueue.x-k8s.io/pod-group-name", "Kueue"},
	{"scheduling.k8s.io/group-name", "Volcano"},
	{"scheduling.volcano.sh/group-name", "Volcano"},
	{"scheduling.volcano.sh/queue-name", "Volcano"},
	{"scheduling.x-k8s.io/pod-group", "the coscheduling plugin"},
	{"pod-group.scheduling.sigs.k8s.io", "the coscheduling plugin"},
	{"pod-group.scheduling.sigs.k8s.io/name", "the coscheduling plugin"},
	{"yunikorn.apache.org/task-group-name", "YuniKorn"},
}

// noteGroups says where a queue or gang scheduling may hold a pod back. LabelsPath leads to the pod's labels.
func noteGroups(pod *tracked.Pod, labelsPath source.Path) {
	// Decoding drops the field, as a cluster does unless its feature gate is on.
	group := pod.Locate(source.Keys("schedulingGroup"))
	isDropped := func(fault validate.Fault) bool {
		return fault.Class == validate.Dropped && slices.Equal(fault.Path, group)
	}
	if pod.Spec.SchedulingGroup != nil || slices.ContainsFunc(pod.Report.Faults, isDropped) {
		pod.NotModelled(group, "if the cluster keeps schedulingGroup, its pods wait for the rest of their group")
	}
	if pod.Spec.NodeName != "" {
		return
	}
	for _, each := range groupKeys {
		at, found := findGroupKey(pod, labelsPath, each.key)
		if !found {
			continue
		}
		pod.NotModelled(at, "%s decides when its pods may start, by %s", each.system, each.key)
		if strings.HasPrefix(each.key, "kueue.") {
			pod.AllowAnyTolerations() // a ResourceFlavor adds its own
		}
		return
	}
}

func findGroupKey(pod *tracked.Pod, labelsPath source.Path, key string) (at source.Path, found bool) {
	object := pod.Root.Object.JSON
	switch {
	case len(labelsPath) > 0 && pod.Labels.Get(key) != "":
		return labelsPath.Key(key), true
	case len(labelsPath) > 0 && pod.Annotations[key] != "":
		return labelsPath[:len(labelsPath)-1].Key("annotations", key), true
	case key == kueueQueueLabel && bytes.Contains(object, []byte(key)):
		return source.Keys("metadata", "labels", key), fastjson.GetString(object, "metadata", "labels", key) != ""
	}
	return nil, false
}
