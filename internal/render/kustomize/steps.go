package kustomize

import (
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
)

// step is one change that a layer makes to its objects.
type step struct {
	at site
	// describe asks the engine for it, and apply replays it.
	describe func(*types.Kustomization)
	apply    func(*replay, resmap.ResMap) error
	// dropped is set when all that it aims at is not at hand.
	dropped bool
}

// loadSteps loads a layer's steps in the order in which Kustomize runs them.
func (l *loader) loadSteps(y *layer) error {
	for _, load := range []func(*layer) error{
		l.loadStrategicPatches, l.loadPatches, loadMetadataSteps, l.loadJSONPatches,
		loadWorkloadSteps, l.loadReplacements, l.loadTransformers,
	} {
		if err := y.withholdIfAbsent(load(y)); err != nil {
			return err
		}
	}
	return nil
}

// eachEntry calls load for every entry of a list, so that all the remotes in it
// are reported at once.
func eachEntry[T any](y *layer, entries []T, list site, load func(T, site) error) error {
	for i, entry := range entries {
		if err := y.withholdIfAbsent(load(entry, list.index(i))); err != nil {
			return err
		}
	}
	return nil
}
