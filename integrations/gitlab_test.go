//go:build unix

package integrations

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// testGitLab runs the template's script with binary in the job's cache.
func testGitLab(t *testing.T, binary string) {
	template := readYAML[map[string]struct {
		Script    []string
		Artifacts struct{ Reports struct{ Codequality string } }
	}](t, "gitlab/schedlint.gitlab-ci.yml")["schedlint"]

	upstream, workspace := t.TempDir(), newRepository(t, "sdd")
	commit := must(exec.Command("bash", "-ec", `cd "$0"; git init -q
		git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -q --allow-empty -m empty
		git rev-parse HEAD`, upstream).Output())
	cached := filepath.Join(workspace, ".schedlint-bin", strings.TrimSpace(string(commit)))
	if err := errors.Join(os.MkdirAll(cached, 0o755), os.Symlink(binary, filepath.Join(cached, "schedlint"))); err != nil {
		t.Fatal(err)
	}

	command := exec.Command("bash", "-ec", strings.Join(template.Script, "\n"))
	command.Dir = workspace
	command.Env = append(command.Environ(), "SCHEDLINT_REPOSITORY=file://"+upstream, "SCHEDLINT_REF=HEAD", "SCHEDLINT_ARGS=--no-cache --fail-on warning", "TMPDIR="+t.TempDir())
	if log, _ := command.CombinedOutput(); command.ProcessState.ExitCode() != 1 {
		t.Fatalf("%v\n%s", command.ProcessState, log)
	}
	var issues []struct{ Location struct{ Path string } }
	err := json.Unmarshal(must(os.ReadFile(filepath.Join(workspace, template.Artifacts.Reports.Codequality))), &issues)
	if err != nil || len(issues) != 1 || issues[0].Location.Path != "env/prod.yaml" {
		t.Errorf("got %+v, %v", issues, err)
	}
}
