package cli

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/result"
)

type lintFlags struct {
	input   inputFlags
	output  outputFlags
	rewrite rewriteFlags
	failOn  string
}

func newLintCommand() *cobra.Command {
	var flags lintFlags
	command := &cobra.Command{
		Use:   "lint [PATH...]",
		Short: "Check charts, overlays and manifests against a node inventory",
		Long: `Check charts, overlays and manifests against a node inventory.

A PATH is a chart (a folder or .tgz), a kustomization, a YAML or JSON file, a folder
to search, or - for standard input. With none: the config's targets, else ".".

Exit status: 0 nothing at or above --fail-on, 1 findings, 2 something was not checked.`,
		Example: `  schedlint lint charts/shop -f env/prod.yaml --nodes clusters/prod.yaml
  kubectl get nodes -o json | schedlint lint overlays/prod --nodes -
  schedlint lint --output sarif=schedlint.sarif`,
		RunE: flags.run,
	}
	flags.input.register(command)
	registerPolicyFlags(command, &flags.input.request)
	flags.output.register(command)
	flags.rewrite.register(command)
	command.Flags().StringVar(&flags.failOn, "fail-on", "", "lowest `LEVEL` that fails the run: error (default), warning, note or never")
	return command
}

func (f *lintFlags) run(command *cobra.Command, paths []string) error {
	if err := cmp.Or(checkChoice("--fail-on", f.failOn, config.FailOnLevels...), f.output.check()); err != nil {
		return err
	}
	if err := f.input.accept(command, paths); err != nil {
		return err
	}
	last, err := f.lint(command)
	if last != nil {
		err = errors.Join(err, f.output.write(command, last.result, f.input.request.Cluster))
	}
	if err != nil {
		return err
	}
	return statusOf(last.result, cmp.Or(f.failOn, last.plan.Config.FailOn, "error"))
}

func statusOf(run *result.Result, failOn string) error {
	fails := func(finding result.Finding) bool { return finding.Level.Rank() >= result.Level(failOn).Rank() }
	switch {
	case run.Unchecked:
		return exitUnchecked
	case failOn != "never" && slices.ContainsFunc(run.Findings, fails):
		return exitFindings
	}
	return nil
}
