package inventory

import (
	"testing"

	"github.com/schedlint/schedlint/internal/source"
)

// FuzzLoad wants a cluster that keeps the contract, or errors that name their file.
func FuzzLoad(f *testing.F) {
	for _, seed := range []string{
		snapshot, nodePools, eksctlConfig, kindConfig, asJSON(f, snapshot),
		header + "pools: [{name: a, count: {min: 1}, zones: [a], labels: {k: [a, b], n: {above: 1}}, taints: ['a:NoSchedule'], allocatable: {cpu: 1}}]",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		fileReader{source.Stdin, source.DefaultLimits(), 0}.entries(text)
		cluster, err := loadText(text)
		for _, fault := range source.Errors(err, source.Span{}) {
			if fault.Span.File == "" {
				t.Errorf("no place for %v", fault)
			}
		}
		if err != nil {
			return
		}
		for _, pool := range cluster.Pools {
			if pool.Name == "" || pool.Min < 0 || pool.Min > pool.Max || len(pool.Nodes) > 0 && len(pool.Nodes) != pool.Max {
				t.Errorf("got %+v", pool)
			}
		}
	})
}

// FuzzTaint wants an accepted taint to be spelt so that it reads back the same.
func FuzzTaint(f *testing.F) {
	for _, seed := range []string{"a=b:NoSchedule", "example.com/a:NoExecute", "a=:PreferNoSchedule", "a=b=c:d:"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		entry := splitTaint(text)
		if taint := entry.typed(); entry.check() == nil && splitTaint(taint.ToString()) != entry {
			t.Errorf("%q is written as %q", text, taint.ToString())
		}
	})
}
