package driver

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/suppress"
)

// UseBaseline makes Lint leave out the findings that a baseline file accepts.
// With update the file need not exist, and Lint accepts all that it finds.
func (d *Driver) UseBaseline(path string, update bool) {
	tree := d.plan.Env.Tree
	data, err := tree.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
		if !update {
			err = errors.New("the baseline " + tree.Display(path) + " does not exist; --update-baseline writes it")
		}
	}
	if err == nil {
		d.baseline, err = suppress.ParseBaseline(path, data, tree.Limits)
	}
	d.plan.Fail(err, source.Span{File: path})
	d.updatesBaseline = update
}

// Baseline returns the baseline as Lint has updated it, or nil if the set-up
// was too faulty for that.
func (d *Driver) Baseline() suppress.Baseline {
	if len(d.plan.Faults) > 0 {
		return nil
	}
	return d.baseline
}

// applyBaseline leaves out the findings that the baseline accepts, and updates it if asked to.
func (d *Driver) applyBaseline(deployments []*Deployment, rules []rule, findings []finding) (kept []finding, baselined int) {
	if d.baseline == nil {
		return findings, 0
	}
	needsInventory := map[string]bool{}
	for _, rule := range rules {
		needsInventory[rule.ID] = rule.NeedsInventory
	}
	tally, updates := suppress.Tally{}, d.updatesBaseline && len(d.plan.Faults) == 0
	kept, baselined = sift(findings, func(candidate suppress.Candidate) bool {
		shown := *candidate.Finding
		shown.File, candidate.Finding = d.plan.Env.Tree.Display(shown.File), &shown
		entry := suppress.NewEntry(candidate, needsInventory[candidate.Rule])
		if updates {
			tally.Add(entry, candidate.Subject.Cluster)
			return true
		}
		return d.baseline.Accepts(entry, candidate.Subject.Cluster, tally)
	})
	if updates {
		updated, rechecked := tally.Baseline(), d.rechecks(deployments)
		for entry, count := range d.baseline {
			if !rechecked(entry) {
				updated[entry] = max(updated[entry], count)
			}
		}
		d.baseline = updated
	}
	return kept, baselined
}

// rechecks returns whether this run would have found an entry again, were it
// still true. An update keeps the other entries.
func (d *Driver) rechecks(deployments []*Deployment) func(suppress.Entry) bool {
	rendered, failed, withInventory := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, deployment := range deployments {
		withInventory[deployment.Cluster.Name] = deployment.Cluster.Inventory != nil
		for _, unit := range deployment.Units {
			name := suppress.TargetName(unit.Name)
			rendered[name], failed[name] = true, failed[name] || len(unit.Problems) > 0
		}
	}
	allRendered := !slices.Contains(slices.Collect(maps.Values(failed)), true)
	declared, everyCluster := d.plan.Config.ClusterNames(), d.plan.HasEveryCluster()
	return func(entry suppress.Entry) bool {
		retired := len(declared) > 0 && !slices.Contains(declared, entry.Cluster)
		clusterChecked := withInventory[entry.Cluster] || everyCluster && (entry.Cluster == "" || retired)
		if !clusterChecked {
			return false
		}
		if rendered[entry.Target] {
			return !failed[entry.Target]
		}
		// The target is gone, unless it is beyond this run or one that failed deploys it.
		return allRendered && d.plan.Reaches(filepath.Join(d.plan.Env.Tree.Base, entry.Target))
	}
}
