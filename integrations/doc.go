// Package integrations holds the GitHub Action, the GitLab template and the
// pre-commit example. Its only Go code is the tests that run them.
package integrations
