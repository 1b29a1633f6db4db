package internal

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/schedlint/schedlint/"

// layers lists the packages from the top down. A package may import those on its own line and on the lines below.
// A name is a folder under internal/ or at the root. It covers its subfolders, unless one has an entry of its own.
var layers = []string{
	"cmd integrations bench conformance doctest",
	"cli",
	"explain",
	"report",
	"deps fix scaffold",
	"driver",
	"dispatch review",
	"policy suppress probe",
	"finding",
	"judge",
	"rendered",
	"plan",
	"rego worker cache",
	"analyzers policies",
	"analysis",
	"placement",
	"workload",
	"fit",
	"decode",
	"validate",
	"inventory",
	"render selector",
	"config terraform",
	"unknown images",
	"manifest result excerpt podspec",
	"source untyped",
	"atomicfile kubeversion parallel placeholder progress quantity saturating suggest words",
	"crash lists",
}

func TestImportsPointDown(t *testing.T) {
	depths := map[string]int{}
	for depth, layer := range layers {
		for name := range strings.FieldsSeq(layer) {
			depths[name] = depth
		}
	}
	used := map[string]bool{}
	depthOf := func(folder string) (int, bool) {
		for name := strings.TrimPrefix(folder, "internal/"); name != "."; name = path.Dir(name) {
			if depth, listed := depths[name]; listed {
				used[name] = true
				return depth, true
			}
		}
		return 0, false
	}
	for file, imports := range productImports(t) {
		own, listed := depthOf(path.Dir(file))
		if !listed {
			t.Errorf("%s is in no layer: add its package to the list in this test", file)
			continue
		}
		for _, imported := range imports {
			if depth, listed := depthOf(imported); listed && depth < own {
				t.Errorf("%s imports %s, which is in a higher layer", file, imported)
			}
		}
	}
	for name := range depths {
		if !used[name] {
			t.Errorf("the layers list %s, which is not a package", name)
		}
	}
}

// productImports returns the folders of this module that each Go file imports, whatever its build tags. Tests are left out.
func productImports(t *testing.T) map[string][]string {
	imports := map[string][]string{}
	err := fs.WalkDir(os.DirFS(".."), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if name != "." && entry.IsDir() && (entry.Name() == "testdata" || strings.HasPrefix(entry.Name(), ".")) {
			return fs.SkipDir
		}
		if path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path.Join("..", name), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		imports[name] = nil
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if folder, ours := strings.CutPrefix(imported, module); ours {
				imports[name] = append(imports[name], folder)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return imports
}
