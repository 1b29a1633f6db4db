package inventory

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// entry is one document of a file, or one item of a List: a fault, a Node,
// another object with its document, or else a document that is no object.
type entry struct {
	err      error
	node     *snapshotNode
	object   *manifest.Object
	document source.Document
}

// readEntries decodes the documents of a file on all cores, and keeps their order.
func readEntries(file string, text []byte, limits source.Limits) []entry {
	return inParallel(source.Split(text), func(section source.Section) []entry {
		return sectionEntries(file, section, limits)
	})
}

func sectionEntries(file string, section source.Section, limits source.Limits) []entry {
	document, err := section.Parse(file, limits)
	switch {
	case err != nil:
		return []entry{{err: err}}
	case document.Root == nil:
		return nil
	}
	return documentEntries(document)
}

func documentEntries(document source.Document) []entry {
	var stream manifest.Stream
	if err := stream.Add(document); err != nil {
		return []entry{{err: err}}
	}
	entries := make([]entry, 0, len(stream.Objects))
	for _, object := range stream.Objects {
		field, _ := document.Find(object.Origin.Within)
		own := source.Document{File: document.File, Root: field.Value}
		if object.Is("", "Node") {
			node, err := decodeNode(object.JSON, own.Locate)
			entries = append(entries, entry{node: node, err: err})
		} else {
			entries = append(entries, entry{object: object, document: own})
		}
	}
	if len(stream.Foreign) > 0 {
		entries = append(entries, entry{document: document})
	}
	return entries
}

func inParallel[T any](inputs []T, read func(T) []entry) []entry {
	results := make([][]entry, len(inputs))
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(inputs)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(inputs); i = int(next.Add(1)) - 1 {
				results[i] = read(inputs[i])
			}
		})
	}
	workers.Wait()
	return slices.Concat(results...)
}
