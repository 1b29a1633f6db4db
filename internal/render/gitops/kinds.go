package gitops

import (
	"strings"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/render"
)

// kind is an API group and a kind.
type kind struct{ group, name string }

var (
	helmRelease       = kind{"helm.toolkit.fluxcd.io", "HelmRelease"}
	fluxKustomization = kind{"kustomize.toolkit.fluxcd.io", "Kustomization"}
	application       = kind{"argoproj.io", "Application"}
	applicationSet    = kind{"argoproj.io", "ApplicationSet"}
)

// notFollowed holds the kinds that deploy what we cannot work out, and why.
var notFollowed = map[kind]string{
	{"fluxcd.controlplane.io", "ResourceSet"}: "the Flux Operator makes its objects inside the cluster",
	{"helm.fluxcd.io", "HelmRelease"}:         "it is for Flux 1",
	{"helm.cattle.io", "HelmChart"}:           "the k3s Helm controller installs it inside the cluster",
}

func kindOf(declared render.Declaration) kind { return kind{declared.Group, declared.Kind} }

func deploysSomething(object *manifest.Object) bool {
	k := kind{object.Group(), object.Kind}
	return k == helmRelease || k == fluxKustomization || k == application || k == applicationSet || notFollowed[k] != ""
}

// isUnfilled reports whether text still holds a variable.
func isUnfilled(text string) bool { return strings.Contains(text, "${") }

// reference names another object, as all of Flux's kinds do.
type reference struct {
	Kind, Namespace, Name string
}

func (r reference) String() string { return r.Kind + " " + r.Name }
