package cli_test

import (
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/explain/explaintest"
)

func enterLarge(t testing.TB, workloads, pools int) {
	enter(t)
	manifests, inventory := explaintest.Large(workloads, pools)
	write(t, "app.yaml", manifests)
	write(t, "nodes.yaml", inventory)
}

func TestExplainManyPools(t *testing.T) {
	const dots = " .........."
	enterLarge(t, 100, 40)
	ran := schedlint("explain app.yaml --nodes nodes.yaml")
	ran.expect(t, 0, "schedulable"+dots+" ...#......"+dots+dots+"\n", "pending    "+strings.Repeat(dots, 4)+"\n", "39 p39")
	fitsWidth(t, ran.stdout, 80)
	fitsWidth(t, schedlint("explain app.yaml --nodes nodes.yaml --workload app-99").stdout, 80)

	// A narrower terminal gets bands, and each workload still has its one mark.
	t.Setenv("COLUMNS", "60")
	ran = schedlint("explain app.yaml --nodes nodes.yaml")
	fitsWidth(t, ran.stdout, 60)
	matrix, _, _ := strings.Cut(ran.stdout, "# one pod fits")
	if bands, rows, marks := strings.Count(matrix, "\n\n   "), strings.Count(matrix, "/app-"), strings.Count(matrix, "#"); bands != 2 || rows != 100 || marks != 99 {
		t.Errorf("%d bands, %d rows and %d marks in\n%s", bands, rows, marks, matrix)
	}
}

func TestExplainSaysWhereCountingStopped(t *testing.T) {
	enterLarge(t, 120, 4)
	for pattern, atLeast := range map[string]bool{"app-*": true, "app-0": false} {
		if beside := explainJSON(t, "app.yaml --nodes nodes.yaml --workload "+pattern).Workloads[0].Beside; beside.AtLeast != atLeast {
			t.Errorf("%s: room for %d pods, at least: %v", pattern, *beside.Pods, beside.AtLeast)
		}
	}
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
