package inventory

import (
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"
)

const schemaFile = "../../docs/schemas/inventory.json"

type schemaNode struct {
	Properties, Definitions map[string]schemaNode
	Enum                    []string
}

func TestSchemaHasTheKeysOfTheTypes(t *testing.T) {
	var root schemaNode
	if data, err := os.ReadFile(schemaFile); err != nil || json.Unmarshal(data, &root) != nil {
		t.Fatal("cannot read the schema", err)
	}
	root.Definitions["file"] = root
	for name, value := range map[string]any{
		"file": file{}, "pool": poolEntry{}, "range": count{}, "node": nodeEntry{}, "valueSet": labelValue{}, "taint": taintObject{},
	} {
		var want []string
		for field := range reflect.TypeOf(value).Fields() {
			if key, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); key != "" {
				want = append(want, key)
			}
		}
		slices.Sort(want)
		if got := slices.Sorted(maps.Keys(root.Definitions[name].Properties)); !slices.Equal(got, want) {
			t.Errorf("%s: the schema has %v, the type %v", name, got, want)
		}
	}
	for c, want := range map[[2]string][]string{
		{"file", "provider"}: providers, {"pool", "otherResources"}: otherResources[1:], {"taint", "effect"}: taintEffects,
	} {
		if got := root.Definitions[c[0]].Properties[c[1]].Enum; !slices.Equal(got, want) {
			t.Errorf("%s: the schema has %v, the code %v", c[1], got, want)
		}
	}
}

func TestSchemaAcceptsTheDocsAndWhatIsWritten(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(schemaFile)
	if err != nil {
		t.Fatal(err)
	}
	page, err := os.ReadFile("../../docs/inventory.md")
	if err != nil {
		t.Fatal(err)
	}
	var texts []string
	for _, block := range regexp.MustCompile("(?s)```yaml\n("+header+".*?)```").FindAllStringSubmatch(string(page), -1) {
		if texts = append(texts, block[1]); !strings.Contains(block[1], "import:") {
			mustLoad(t, block[1])
		}
	}
	if len(texts) == 0 {
		t.Error("the page shows no inventory")
	}
	for _, form := range []string{nodePools, eksctlConfig, kindConfig} {
		written, err := mustLoad(t, form).Marshal()
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, string(written))
	}
	for _, text := range texts {
		var instance any
		if err := yaml.Unmarshal([]byte(text), &instance); err != nil {
			t.Fatal(err)
		}
		if err := schema.Validate(instance); err != nil {
			t.Errorf("%v in\n%s", err, text)
		}
	}
}
