// Package bench times the built command beside kube-linter. It runs under the
// build tag bench; see docs/performance.md.
package bench
