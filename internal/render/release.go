package render

// Release is what a Flux or Argo CD object asks to have deployed.
type Release struct {
	// Parent rendered the object, and Object is its index in Parent's output.
	Parent Target
	Object int
}
