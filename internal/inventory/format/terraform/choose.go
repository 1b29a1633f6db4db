package terraform

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/schedlint/schedlint/internal/inventory/format/terraform/mapping"
	"github.com/schedlint/schedlint/internal/inventory/importer"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/words"
)

// choose returns the cluster that the user means: the one that the config names, else the only one,
// else the one that the command line names, else the only one in the file that was named.
func choose(clusters []*cluster, in importer.Input) (*cluster, error) {
	at, wanted := in.Root.Cluster.Span, in.Root.Cluster.Value
	if wanted == "" && len(clusters) > 1 {
		wanted = in.Root.Preferred
	}
	matches := lists.Where(clusters, func(each *cluster) bool { return wanted == "" || each.isCalled(wanted) })
	if inFile := lists.Where(matches, func(each *cluster) bool { return each.isIn(in.Path) }); len(inFile) > 0 {
		matches = inFile
	}
	if len(matches) == 0 && at.File == "" { // --cluster may also name a cluster of the config
		matches = lists.Where(clusters, func(each *cluster) bool { return each.isIn(in.Path) })
	}
	switch len(matches) {
	case 1:
		return matches[0], nil
	case 0:
		found := describe(clusters, in.Tree.Scope)
		return nil, source.Errorf(cmp.Or(at, clusters[0].RootSpan), "the root has no cluster %q; it has %s", wanted, found)
	}
	const wayOut = `choose one by its address or name, with --cluster, or with "cluster:" in its entry of the config's nodes`
	count := words.Count(len(matches), "cluster")
	return nil, source.Errorf(cmp.Or(at, matches[1].RootSpan), "the root has %s: %s; %s", count, describe(matches, in.Tree.Scope), wayOut)
}

// isCalled takes the cluster's address, that of a module or block that holds it, its block's label, or its real name.
func (d *cluster) isCalled(wanted string) bool {
	rest, isWithin := strings.CutPrefix(d.Address, wanted)
	isWithin = isWithin && (rest == "" || rest[0] == '.' || rest[0] == '[')
	return isWithin || wanted == d.Instance.Name || wanted == knownText(d.Name)
}

func (d *cluster) isIn(file string) bool { return d.RootSpan.File == file }

func describe(clusters []*cluster, scope source.Scope) string {
	const shown = 20
	if clusters[0].Address == "" {
		return "none"
	}
	return words.ListOf(clusters, func(each *cluster) string {
		place := mapping.Place(scope, each.RootSpan)
		if name := knownText(each.Name); name != "" && name != each.Address {
			return fmt.Sprintf("%s (%q, %s)", each.Address, name, place)
		}
		return fmt.Sprintf("%s (%s)", each.Address, place)
	}, shown)
}
