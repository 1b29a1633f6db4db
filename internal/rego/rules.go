package rego

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/suggest"
)

// Catalog says what a set of policies holds.
type Catalog struct {
	// Rules are the user's own; those of the pack are known without compiling.
	Rules []result.Rule
	// Steps says what each step that Evaluate announces is working on.
	Steps []Step
}

// Step is the body of one deny, violation or warn rule.
type Step struct {
	Rule string
	Span source.Span
}

// definition is a Step as it is evaluated.
type definition struct {
	Step
	// name is that of the Rego rule, and waiver the same as exception spells it.
	name, waiver string
	isWarning    bool
	inPack       bool
	// results and exceptions are queries; the second is nil where the package has none.
	results, exceptions ast.Body
	pkg                 ast.Ref
	queried             string
}

func (d definition) notASet() error {
	return source.Errorf(d.Span, "%s must be a set of messages: write `%[1]s contains msg if …`", d.name)
}

var reportingRule = regexp.MustCompile(`^(deny|violation|warn)((?:_[a-zA-Z0-9]+)*)$`)

// findRules gives each reporting rule's body a copy under a name of its own,
// so that a result, an error or a hang can be laid at that body's line.
func (e *Engine) findRules(modules map[string]*ast.Module) error {
	var failures []error
	for _, file := range slices.Sorted(maps.Keys(modules)) {
		module := modules[file]
		path := module.Package.Path
		if path.String() != "data.main" && (len(path) < 3 || path[1].Value.Compare(ast.String("rules")) != 0) {
			continue
		}
		for _, rule := range slices.Clone(module.Rules) {
			if match := reportingRule.FindStringSubmatch(rule.Head.Ref()[0].String()); match != nil && len(rule.Head.Args) == 0 {
				failures = append(failures, e.addDefinition(modules, module, rule, match))
			}
		}
	}
	return errors.Join(failures...)
}

func (e *Engine) addDefinition(modules map[string]*ast.Module, module *ast.Module, rule *ast.Rule, match []string) (err error) {
	each := definition{
		Step: Step{Span: spanOf(rule.Head.Location, source.Span{})},
		name: match[0], isWarning: match[1] == "warn", waiver: strings.TrimPrefix(match[2], "_"),
		inPack: !filepath.IsAbs(module.Package.Location.File),
		pkg:    module.Package.Path, queried: match[0],
	}
	if len(rule.Head.Ref()) > 1 || rule.Head.Value != nil && ast.IsScalar(rule.Head.Value.Value) {
		return each.notASet()
	}
	described := mainRule(each)
	if each.pkg.String() != "data.main" {
		if described, err = namedRule(modules, module); err != nil {
			return err
		}
	}
	each.Rule = described.ID
	if !each.inPack && !slices.ContainsFunc(e.Rules, func(known result.Rule) bool { return known.ID == described.ID }) {
		e.Rules = append(e.Rules, described)
	}
	if rule.Head.RuleKind() == ast.MultiValue { // the bodies of `deny := […]` mean nothing apart
		each.queried = fmt.Sprintf("__schedlint_%d", len(e.definitions))
		twin := rule.Copy()
		twin.Head.Name, twin.Head.Reference, twin.Annotations = ast.Var(each.queried), ast.Ref{ast.VarTerm(each.queried)}, nil
		module.Rules = append(module.Rules, twin)
	}
	e.definitions, e.Steps = append(e.definitions, each), append(e.Steps, each.Step)
	return nil
}

func mainRule(each definition) result.Rule {
	level := result.Error
	if each.isWarning {
		level = result.Warning
	}
	return newRule("policy/"+each.name, level, fmt.Sprintf("Your policy's rule `%s`, in package main.", each.name), "")
}

// namedRule describes a package under rules, from the METADATA in any of its files.
func namedRule(modules map[string]*ast.Module, module *ast.Module) (result.Rule, error) {
	var metadata *ast.Annotations
	for _, file := range slices.Sorted(maps.Keys(modules)) {
		for _, annotations := range modules[file].Annotations {
			if annotations.Scope == "package" && modules[file].Package.Path.Equal(module.Package.Path) {
				metadata = annotations
			}
		}
	}
	at := spanOf(module.Package.Location, source.Span{})
	if metadata == nil || metadata.Title == "" {
		return result.Rule{}, source.Errorf(at, "a package under rules needs a METADATA block above it, with a title")
	}
	var parts []string
	for _, term := range module.Package.Path[2:] {
		parts = append(parts, strings.ReplaceAll(strings.Trim(term.String(), `"`), "_", "-"))
	}
	level := fmt.Sprint(cmp.Or[any](metadata.Custom["level"], metadata.Custom["severity"], "error"))
	if levels := []string{"error", "warning", "note", "off"}; !slices.Contains(levels, level) {
		return result.Rule{}, source.Errorf(at, "unknown custom.level %q; %s", level, suggest.OneOf(level, levels))
	}
	details := []string{strings.TrimSpace(metadata.Description)}
	for _, related := range metadata.RelatedResources {
		details = append(details, "See "+related.Ref.String())
	}
	return newRule(strings.Join(parts, "/"), result.Level(level), metadata.Title, strings.Join(details, "\n\n")), nil
}

func newRule(id string, level result.Level, summary, details string) result.Rule {
	page := strings.TrimSpace(fmt.Sprintf("# %s\n\n%s\n\n%s", id, summary, strings.TrimSpace(details))) + "\n"
	return result.Rule{ID: id, Level: level, Summary: summary, Page: page}
}
