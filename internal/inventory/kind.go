package inventory

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/suggest"
)

// kindCluster is kind's Cluster.
type kindCluster struct {
	Name  string     `json:"name"`
	Nodes []kindNode `json:"nodes"`
	kindPatches
}

type kindNode struct {
	Role   string            `json:"role"`
	Image  string            `json:"image"`
	Labels map[string]scalar `json:"labels"`
	kindPatches
}

type kindPatches struct {
	Merge []string `json:"kubeadmConfigPatches"`
	JSON  []struct {
		Patch string `json:"patch"`
	} `json:"kubeadmConfigPatchesJSON6902"`
}

// kubeadmPatch is what a patch can say about a node.
type kubeadmPatch struct {
	Kind         string `json:"kind"`
	Registration struct {
		Name   string        `json:"name"`
		Taints *[]taintEntry `json:"taints"`
		Args   kubeletArgs   `json:"kubeletExtraArgs"`
	} `json:"nodeRegistration"`
	MaxPods            int64        `json:"maxPods"`
	RegisterWithTaints []taintEntry `json:"registerWithTaints"`
}

// kubeletArgs are a map up to kubeadm's v1beta3, and a list of pairs after it.
type kubeletArgs map[string]scalar

func (a *kubeletArgs) UnmarshalJSON(data []byte) error {
	var pairs []struct{ Name, Value scalar }
	if json.Unmarshal(data, &pairs) != nil {
		return json.Unmarshal(data, (*map[string]scalar)(a))
	}
	*a = kubeletArgs{}
	for _, pair := range pairs {
		(*a)[string(pair.Name)] = pair.Value
	}
	return nil
}

func (a kubeletArgs) list(name string) []string {
	return strings.FieldsFunc(string(a[name]), func(r rune) bool { return r == ',' || r == ' ' || r == '\n' })
}

var kindRoles = []string{"control-plane", "worker"}

func (l *loader) addKindCluster(object *manifest.Object, at locator) {
	var given kindCluster
	if !l.record(decodeJSON(object.JSON, &given, at), source.Span{}) {
		return
	}
	l.set(&l.provider, "provider", string(Kind), at(source.Keys("kind"), source.Value))
	l.name = cmp.Or(l.name, given.Name)
	if len(given.Nodes) == 0 {
		given.Nodes = []kindNode{{}}
	}
	ofRole := map[string]int{}
	for i, node := range given.Nodes {
		path := source.Keys("nodes").Index(i)
		role := cmp.Or(node.Role, kindRoles[0])
		if !slices.Contains(kindRoles, role) {
			l.fail(at(path.Key("role"), source.Value), "unknown role %q; %s", role, suggest.OneOf(role, kindRoles))
		}
		ofRole[role]++
		pool := given.newNode(role, ofRole[role], at(path, source.Value))
		// kubeadm init runs on the first control plane, and kubeadm join on the rest.
		configuration := "JoinConfiguration"
		if pool.Name == kindRoles[0] {
			configuration = "InitConfiguration"
		}
		l.record(errors.Join(
			pool.addLabels(node.Labels, path.Key("labels"), at),
			l.applyPatches(pool, configuration, given.kindPatches, nil, at),
			l.applyPatches(pool, configuration, node.kindPatches, path, at),
		), pool.Span)
		if _, tag, _ := strings.Cut(node.Image, ":v1."); tag != "" && l.version.value == "" && !isPlaceholder(tag) {
			tag, _, _ = strings.Cut(tag, "@")
			l.setVersion("1."+tag, at(path.Key("image"), source.Value))
		}
		l.pools = append(l.pools, declaredPool{Pool: pool, exact: true})
	}
}

// newNode returns a pool of one node, named as kind names it: worker, worker2…
func (c kindCluster) newNode(role string, number int, span source.Span) *Pool {
	pool := newPool(role, span)
	if number > 1 {
		pool.Name += strconv.Itoa(number)
	}
	pool.Min, pool.Max = 1, 1
	pool.open(corev1.LabelArchStable)           // the host's
	if c.Name != "" && !isPlaceholder(c.Name) { // else --name may give any
		name := c.Name + "-" + pool.Name
		pool.Nodes = []Node{{Name: name, Hostname: name}}
	}
	if role == kindRoles[0] {
		pool.Labels[controlPlaneRole] = ""
		if len(c.Nodes) > 1 {
			pool.Labels[noBalancerLabel] = ""
			pool.Taints = []corev1.Taint{{Key: controlPlaneRole, Effect: corev1.TaintEffectNoSchedule}}
		}
	}
	return pool
}

func (l *loader) applyPatches(pool *Pool, configuration string, patches kindPatches, path source.Path, at locator) error {
	var failures []error
	for i, text := range patches.Merge {
		span := at(path.Key("kubeadmConfigPatches").Index(i), source.Value)
		inPatch := locator(func(source.Path, source.Part) source.Span { return span })
		documents, err := source.ParseYAML("", []byte(text), l.tree.Limits)
		if err != nil {
			failures = append(failures, inPatch.errorf(nil, "in this patch: %v", err))
		}
		for _, document := range documents {
			var patch kubeadmPatch
			if data, err := document.JSON(); err != nil {
				failures = append(failures, inPatch.errorf(nil, "in this patch: %v", err))
			} else if err := decodeJSON(data, &patch, inPatch); err != nil {
				failures = append(failures, err)
			} else if patch.Kind == configuration || patch.Kind == "KubeletConfiguration" {
				failures = append(failures, patch.apply(pool, inPatch))
			}
		}
	}
	// A JSON patch is not followed, so what it may change proves nothing.
	for _, patch := range patches.JSON {
		if strings.Contains(patch.Patch, "node-labels") {
			pool.open("*")
		}
		if strings.Contains(patch.Patch, "taints") {
			pool.Taints = nil
		}
	}
	return errors.Join(failures...)
}

func (k kubeadmPatch) apply(pool *Pool, at locator) error {
	registration := k.Registration
	if registration.Name != "" {
		pool.Nodes = []Node{{Name: registration.Name, Hostname: registration.Name}}
	}
	if pods, _ := strconv.ParseInt(string(registration.Args["max-pods"]), 10, 32); max(pods, k.MaxPods) > 0 {
		pool.setPods(cmp.Or(pods, k.MaxPods))
	}
	labels := map[string]scalar{}
	for _, pair := range registration.Args.list("node-labels") {
		key, value, _ := strings.Cut(pair, "=")
		labels[key] = scalar(value)
	}
	added := k.RegisterWithTaints
	if registration.Taints != nil { // these replace kubeadm's own
		pool.Taints, added = nil, append(added, *registration.Taints...)
	}
	for _, text := range registration.Args.list("register-with-taints") {
		added = append(added, splitTaint(text))
	}
	taints, err := readForeignTaints(added, nil, at)
	for _, taint := range taints {
		if !slices.ContainsFunc(pool.Taints, func(other corev1.Taint) bool { return other.MatchTaint(&taint) }) {
			pool.Taints = append(pool.Taints, taint)
		}
	}
	return errors.Join(pool.addLabels(labels, nil, at), err)
}
