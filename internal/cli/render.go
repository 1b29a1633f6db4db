package cli

import (
	"bufio"
	"fmt"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/schedlint/schedlint/internal/driver"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/report"
)

func newRenderCommand() *cobra.Command {
	var input inputFlags
	command := &cobra.Command{
		Use:   "render [PATH...]",
		Short: "Print the objects as schedlint sees them",
		Long:  "Print the objects as schedlint sees them, as a YAML stream. The values of Secrets are left empty.",
		RunE: func(command *cobra.Command, paths []string) error {
			if err := input.accept(command, paths); err != nil {
				return err
			}
			planned, renderer, err := input.open(command)
			if err != nil {
				return err
			}
			defer renderer.Close()
			deployments := renderer.Render()
			out := bufio.NewWriter(command.OutOrStdout())
			for _, deployment := range deployments {
				cluster := ""
				if len(deployments) > 1 {
					cluster = " for " + deployment.Cluster.Name
				}
				writeObjects(out, deployment, func(object *manifest.Object) string {
					return planned.Env.Tree.Display(object.Origin.File) + cluster
				})
			}
			if err := out.Flush(); err != nil {
				return err
			}
			account := renderer.Account(deployments)
			sayWhatFailed(command.ErrOrStderr(), account)
			return statusOf(account, "never")
		},
	}
	input.register(command)
	return command
}

func writeObjects(out *bufio.Writer, deployment *driver.Deployment, origin func(*manifest.Object) string) {
	var objects []*manifest.Object
	for _, unit := range deployment.Units {
		objects = append(objects, unit.Objects...)
	}
	for i, text := range parallel.Map(0, objects, func(object *manifest.Object) []byte {
		text, _ := yaml.JSONToYAML(object.JSON) // we wrote this JSON ourselves
		return text
	}) {
		fmt.Fprintf(out, "---\n# Source: %s\n%s", report.Sanitize(origin(objects[i])), text)
	}
}
