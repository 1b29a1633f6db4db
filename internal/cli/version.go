package cli

import (
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// version is set by the linker in a packaged build.
var version string

func ownVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return strings.Trim(info.Main.Version, "()")
	}
	return version
}

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version, and those of the libraries built in",
		Args:  cobra.NoArgs,
		Run: func(command *cobra.Command, _ []string) {
			fmt.Fprintf(command.OutOrStdout(), "schedlint  %s\nHelm       %s\nKustomize  %s (API)\nOPA        %s\nKubernetes %s\n",
				ownVersion(),
				moduleVersion("helm.sh/helm/v3"),
				moduleVersion("sigs.k8s.io/kustomize/api"),
				moduleVersion("github.com/open-policy-agent/opa"),
				strings.Replace(moduleVersion("k8s.io/api"), "v0.", "v1.", 1)) // the libraries of Kubernetes 1.N are v0.N
		},
	}
}

func moduleVersion(path string) string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			if module.Path == path {
				return module.Version
			}
		}
	}
	return "unknown"
}
