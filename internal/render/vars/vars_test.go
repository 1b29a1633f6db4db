package vars

import (
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

var values = map[string]string{"ZONE": "eu-1a", "N": "3", "ON": "true", "EMPTY": "", "LIST": "[a, 1]", "q": `"`, "LINES": "a\nb\n"}

func TestExpand(t *testing.T) {
	closed := Set{Values: values, Hidden: map[string]bool{"SECRET": true}}
	open := Set{Values: values, Open: true}
	for _, test := range []struct {
		set        Set
		text, want string
	}{
		{closed, "${ZONE}/${N}", "eu-1a/3"},
		{closed, "${ZONE:=x} ${OTHER:=x} ${OTHER:-y} ${EMPTY:=z}", "eu-1a x y z"},
		{closed, "${OTHER:=${ZONE}}", "eu-1a"},
		{closed, "${ZONE^^} ${ZONE:0:2} ${ZONE/eu/us}", "EU-1A eu us-1a"},
		{closed, "${LINES}", "ab"},
		{closed, "${OTHER}-${ZONE}", "${OTHER}-eu-1a"},
		{closed, "${SECRET:=x}", "${SECRET:=x}"},
		{closed, "$ZONE $${ZONE} $$ $", "$ZONE ${ZONE} $ $"},
		{closed, "${a.b} ${ ${ZONE", "${a.b} ${ ${ZONE"},
		{open, "${OTHER:=x} ${ZONE:=x}", "${OTHER:=x} eu-1a"},
	} {
		if got := test.set.Expand(test.text); got != test.want {
			t.Errorf("Expand(%q) = %q, want %q", test.text, got, test.want)
		}
	}
}

func decode(t testing.TB, text string) []*manifest.Object {
	t.Helper()
	stream, err := manifest.Decode("app.yaml", []byte("apiVersion: v1\nkind: Thing\n"+text), source.DefaultLimits())
	if err != nil {
		t.Fatal(err)
	}
	return stream.Objects
}

func TestFilledValuesTakeTheirType(t *testing.T) {
	for _, test := range []struct {
		retype     bool
		text, want string
	}{
		{false, "replicas: ${N}", `"replicas":3`},
		{false, "replicas: ${OTHER}", `"replicas":"${OTHER}"`},
		{false, "zones: ${LIST}", `"zones":["a",1]`},
		{false, "zones: ${EMPTY}", `"zones":null`},
		{false, "note: '${N}: ${N}'", `"note":"3: 3"`},
		{false, "size: 9007199254740993\nzone: ${ZONE}", `"size":9007199254740993`},
		{false, "nodeSelector:\n  ${ZONE}: '${ON}'", `{"eu-1a":"true"}`},
		{false, "term: {operator: Gt, values: ['${N}']}", `"values":["3"]`},
		{true, "nodeSelector: {ssd: '${ON}'}", `{"ssd":true}`},
		{true, "nodeSelector: {ssd: '${q}${ON}${q}'}", `{"ssd":"true"}`},
		{true, "metadata: {labels: {" + optOut + ": disabled}}\nzone: ${ZONE}", `"${ZONE}"`},
		{true, "metadata: {annotations: {" + optOut + ": disabled}}\nzone: ${ZONE}", `"${ZONE}"`},
	} {
		objects := decode(t, test.text)
		Set{Values: values, Retype: test.retype}.Fill(objects)
		if got := string(objects[0].JSON); !strings.Contains(got, test.want) {
			t.Errorf("%q gives %s, want %s in it", test.text, got, test.want)
		}
	}
}

func TestFillRenamesTheObject(t *testing.T) {
	objects := decode(t, "metadata: {name: 'web-${N}', namespace: '${NS:=shop}'}")
	Fill(objects, nil)
	if got := objects[0].String(); got != "Thing ${NS:=shop}/web-${N}" {
		t.Errorf("with no values: %s", got)
	}
	Fill(objects, values)
	if got := objects[0].String(); got != "Thing shop/web-3" {
		t.Errorf("with values: %s", got)
	}
}

func FuzzExpand(f *testing.F) {
	for _, seed := range []string{"${A:=${ZONE}}", "${ZONE:9:-4}", "${${", "a$b}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		Set{Values: values}.Expand(text)
		if got := (Set{Open: true}).Expand(text); got != text && !strings.Contains(text, "$$") {
			t.Errorf("with nothing known, %q became %q", text, got)
		}
	})
}

func BenchmarkFill(b *testing.B) {
	object := decode(b, "spec: {replicas: '${N}', nodeSelector: {zone: '${ZONE:=a}'}}")[0]
	for b.Loop() {
		fresh := *object
		Fill([]*manifest.Object{&fresh}, values)
	}
}
