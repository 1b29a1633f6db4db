package report

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"slices"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/schedlint/schedlint/internal/result"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

// GitHub's limits on a SARIF file.
const (
	maxSARIFResults     = 25_000
	maxSARIFGzipped     = 10_000_000
	maxSARIFRuleName    = 255
	maxSARIFDescription = 1024
	maxSARIFRelated     = 100
)

func writeSARIF(out *bufio.Writer, run *result.Result, options Options) error {
	data, err := fitSARIF(run, options, maxSARIFGzipped)
	if err == nil {
		_, err = out.Write(data)
	}
	return err
}

// fitSARIF encodes as many of the most serious findings as GitHub takes.
func fitSARIF(run *result.Result, options Options, maxGzipped int) ([]byte, error) {
	driver, ruleIndex := sarifDriver(run, options.Version)
	order, identities := mostSeriousFirst(run.Findings), fingerprints(run.Findings)
	results := convert(order[:min(len(order), maxSARIFResults)], func(i int) *sarif.Result {
		finding := &run.Findings[i]
		return sarifResult(finding, identities[i]).WithRuleIndex(ruleIndex[finding.Rule])
	})
	log := sarif.NewRun().WithTool(sarif.NewTool().WithDriver(driver)).WithColumnKind("unicodeCodePoints")
	// GitHub takes all before the last slash for the category.
	category := strings.TrimRight(cmp.Or(options.Category, "schedlint"), "/") + "/"
	log.AutomationDetails = sarif.NewRunAutomationDetails().WithID(category)
	file := sarif.NewReport().AddRun(log)
	file.Schema = sarifSchema
	for {
		log.Results = results
		log.Invocations = []*sarif.Invocation{sarifInvocation(run, order[len(results):])}
		data, err := encodeJSON(file, "")
		// The uploader adds to the file and packs it its own way, so leave room.
		room := maxGzipped * 9 / 10
		if err != nil || len(data) <= room || len(results) == 0 {
			return data, err
		}
		size := gzippedSize(data)
		if size <= room {
			return data, nil
		}
		results = results[:int(float64(len(results))*0.95*float64(room)/float64(size))]
	}
}

func gzippedSize(data []byte) int {
	var packed bytes.Buffer
	// The level is valid, and writing to memory cannot fail.
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = packer.Write(data)
	packer.Close()
	return packed.Len()
}

// sarifDriver describes the tool and its rules, and says where each rule is in that list.
func sarifDriver(run *result.Result, version string) (*sarif.ToolComponent, map[string]int) {
	driver := sarif.NewToolComponent().WithName("schedlint").WithInformationURI("https://github.com/schedlint/schedlint")
	if version != "" {
		driver.WithVersion(version)
	}
	index := map[string]int{}
	add := func(rule result.Rule) {
		if _, known := index[rule.ID]; !known {
			index[rule.ID] = len(driver.Rules)
			driver.AddRule(sarifRule(rule))
		}
	}
	for _, rule := range run.Rules {
		add(rule)
	}
	for _, finding := range run.Findings {
		add(result.Rule{ID: finding.Rule, Level: finding.Level})
	}
	return driver, index
}

func sarifRule(rule result.Rule) *sarif.ReportingDescriptor {
	summary := cmp.Or(rule.Summary, "Findings of the rule "+rule.ID+".")
	description := sarif.NewMultiformatMessageString().WithText(shorten(Sanitize(summary), maxSARIFDescription))
	page := SanitizeLines(cmp.Or(rule.Page, summary))
	configuration := sarif.NewReportingConfiguration().WithEnabled(rule.Level != result.Off)
	if rule.Level.Rank() > 0 {
		configuration.WithLevel(string(rule.Level))
	}
	return sarif.NewReportingDescriptor().
		WithID(rule.ID).
		WithName(shorten(rule.ID, maxSARIFRuleName)).
		WithShortDescription(description).
		WithFullDescription(description).
		WithHelp(sarif.NewMultiformatMessageString().WithText(page).WithMarkdown(page)).
		WithDefaultConfiguration(configuration).
		WithProperties(sarif.NewPropertyBag().WithTags([]string{"kubernetes", "scheduling"}))
}

// sarifInvocation carries the closing summary. It always claims success, since
// GitHub discards the results of a run that does not; a target that failed is
// itself a result.
func sarifInvocation(run *result.Result, omitted []int) *sarif.Invocation {
	invocation := sarif.NewInvocation().WithExecutionSuccessful(true)
	notify := func(level result.Level, lines ...string) {
		message := sarif.NewMessage().WithText(strings.Join(convert(lines, sarifText), "\n"))
		invocation.AddToolExecutionNotification(sarif.NewNotification().WithLevel(string(level)).WithMessage(message))
	}
	closing, level := summarize(run), result.Note
	if run.Unchecked {
		level = result.Warning
	}
	notify(level, slices.Insert(closing.details, 0, closing.headline)...)
	if len(omitted) > 0 {
		notify(result.Warning, describeOmitted(run.Findings, omitted, "GitHub's limits"))
	}
	return invocation
}
