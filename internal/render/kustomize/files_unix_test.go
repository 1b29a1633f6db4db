//go:build unix

package kustomize

import (
	"path/filepath"
	"syscall"
	"testing"
)

func TestPipeIsRefused(t *testing.T) {
	env := write(t, files{"kustomization.yaml": "resources: [pipe.yaml]"})
	if err := syscall.Mkfifo(filepath.Join(env.WorkingFolder, "pipe.yaml"), 0o600); err != nil {
		t.Skip(err)
	}
	wantProblem(t, build(env, "."), "pipe.yaml: is not a regular file")
}
