package suppress

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/source"
)

const baselineVersion = 1

// Baseline is the findings that are accepted for now, and how many of each.
type Baseline map[Entry]int

type baselineFile struct {
	Version  int           `yaml:"version"`
	Findings []countedItem `yaml:"findings"`
}

type countedItem struct {
	Entry `yaml:",inline"`
	// Count is left out where it is 1.
	Count int `yaml:"count,omitempty"`
}

// ParseBaseline reads what Encode writes. An empty file is an empty baseline.
func ParseBaseline(file string, data []byte, limits source.Limits) (Baseline, error) {
	documents, err := source.ParseYAML(file, data, limits)
	baseline := Baseline{}
	switch {
	case err != nil:
		return nil, err
	case len(documents) == 0:
		return baseline, nil
	case len(documents) > 1:
		return nil, source.Errorf(documents[1].Span(documents[1].Root), "a baseline is one document, and this is a second")
	}
	document := documents[0]
	var decoded baselineFile
	// Another version may have other keys, so it is named before they are.
	if _ = document.Root.Decode(&decoded); decoded.Version != baselineVersion {
		return nil, source.Errorf(document.Locate(source.Keys("version"), source.Value), "expected a baseline with version: %d", baselineVersion)
	}
	if err := document.DecodeStrict(&decoded); err != nil {
		return nil, err
	}
	var failures []error
	for i, item := range decoded.Findings {
		if item.Rule == "" || item.Level.Rank() == 0 || item.Count < 0 {
			span := document.Locate(source.Keys("findings").Index(i), source.Value)
			failures = append(failures, source.Errorf(span, "an entry needs a rule, a level (error, warning or note) and a count above 0"))
		}
		baseline[item.Entry] += max(item.Count, 1)
	}
	return baseline, errors.Join(failures...)
}

// Encode writes the entries sorted, one a line, so that a diff shows just what changed.
func (b Baseline) Encode() ([]byte, error) {
	file := baselineFile{Version: baselineVersion}
	for _, entry := range slices.SortedFunc(maps.Keys(b), compareEntries) {
		item := countedItem{Entry: entry}
		if b[entry] > 1 {
			item.Count = b[entry]
		}
		file.Findings = append(file.Findings, item)
	}
	var root yaml.Node
	if err := root.Encode(file); err != nil {
		return nil, err
	}
	root.HeadComment = "Findings that are accepted for now. Written by schedlint lint --update-baseline."
	for _, item := range root.Content[len(root.Content)-1].Content {
		item.Style = yaml.FlowStyle
	}
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := cmp.Or(encoder.Encode(&root), encoder.Close())
	return text.Bytes(), err
}

func compareEntries(a, b Entry) int {
	return cmp.Or(cmp.Compare(a.Target, b.Target), cmp.Compare(a.Object, b.Object), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Cluster, b.Cluster),
		cmp.Compare(a.Field, b.Field), cmp.Compare(a.Digest, b.Digest), cmp.Compare(a.Level, b.Level))
}

// Tally counts entries cluster by cluster, so that a fault which every cluster
// shares counts once, however many of them a run covers.
type Tally map[occurrence]int

type occurrence struct {
	entry   Entry
	cluster string
}

// Add counts one finding.
func (t Tally) Add(entry Entry, cluster string) { t[occurrence{entry, cluster}]++ }

// Baseline returns the baseline that accepts just what was counted.
func (t Tally) Baseline() Baseline {
	baseline := Baseline{}
	for each, count := range t {
		baseline[each.entry] = max(baseline[each.entry], count)
	}
	return baseline
}

// Accepts reports whether the baseline has room for one more such finding,
// beyond those in spent, and counts it there. One that grew milder is the same
// finding; one that grew graver is new.
func (b Baseline) Accepts(entry Entry, cluster string, spent Tally) bool {
	least := entry.Level.Rank()
	for _, entry.Level = range []result.Level{result.Note, result.Warning, result.Error} {
		if entry.Level.Rank() >= least && spent[occurrence{entry, cluster}] < b[entry] {
			spent.Add(entry, cluster)
			return true
		}
	}
	return false
}
