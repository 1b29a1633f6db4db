// Package helm renders charts with Helm's own engine, and traces rendered
// fields back to values files and templates.
//
// Start at [Render], in helm.go. A [Release] becomes an installation
// (installation.go), which can be rendered many times:
//
//	load     layers.go for the user's values; files.go, chart.go and dependencies.go for the chart
//	prepare  configure.go merges the values, and schema.go checks them
//	render   execute.go runs the engine with the fixed functions.go; objects.go decodes its output
//	fail     failure.go puts Helm's errors at a line, without the values that they quote
//
// Two jobs render it again with changes, and watch what differs. trace.go, which
// describes the method, finds where a field comes from. ignored.go finds values
// that reach no pod. Lines in a chart's files are looked up in places.go.
package helm
