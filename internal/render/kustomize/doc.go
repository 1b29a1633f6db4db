// Package kustomize builds kustomizations with Kustomize's own engine, and
// traces rendered fields back to bases, patches and kustomization fields.
//
// The loader reads a kustomization and all that it names into layers. The
// engine is then given a copy in memory in which every path is a generated
// name, so it cannot reach the disk, the network or a plugin. To trace a field
// or to place an error, the layers are replayed on nodes that remember where
// they were written.
//
// Start at [Render], in kustomize.go, and go on to:
//
//	loader.go  reads the layers; steps.go lists what each then does to its objects
//	build.go   runs the engine on the copy in sandbox.go; convert.go decodes its output
//	replay.go  does the steps again, with marks.go; trace.go answers queries from that
//
// The file for a kind of step, such as patches.go or replacements.go, holds both
// how it is loaded and how it is replayed. [RenderOverlay] builds a kustomization
// that is in no file, for Flux and Argo CD.
package kustomize
