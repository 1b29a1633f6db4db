package cli_test

import (
	"testing"

	"github.com/schedlint/schedlint/internal/explain/explaintest"
)

func enterLarge(t testing.TB, workloads, pools int) {
	enter(t)
	manifests, inventory := explaintest.Large(workloads, pools)
	write(t, "app.yaml", manifests)
	write(t, "nodes.yaml", inventory)
}

func BenchmarkExplain(b *testing.B) {
	enterLarge(b, 2000, 50)
	for _, format := range []string{"text", "json", "html"} {
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				ran := schedlint("explain app.yaml --nodes nodes.yaml --format " + format)
				if ran.status != 0 {
					b.Fatal(ran.stderr)
				}
				b.ReportMetric(float64(len(ran.stdout))/1e6, "MB-out")
			}
		})
	}
}
