// Command schedlint tells you, before you deploy, which pods Kubernetes will
// refuse or leave Pending, why, and which line to change.
package main

import (
	"os"

	"github.com/schedlint/schedlint/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
