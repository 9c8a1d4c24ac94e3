package printer

import (
	"cmp"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

const homePage = "https://github.com/kubectl-nodeclass/kubectl-nodeclass"

// SARIF reads [text](target) in a message as a link, and {0} as an argument.
var sarifText = strings.NewReplacer(`](`, `\](`, "{", "{{", "}", "}}")

func writeSARIF(w io.Writer, rep *report.Report, _ Options) error {
	run := sarif.NewRunWithInformationURI("kubectl-nodeclass", homePage)
	rules := lo.KeyBy(sim.Rules(), func(rule report.Rule) string { return rule.ID })
	anchor := anchorOf(rep)
	add := func(ref string, p problem) {
		if !rep.Silence.Covers(p.rule, ref) {
			p.source = cmp.Or(p.source, anchor)
			addResult(run, rules[p.rule], ref, p)
		}
	}
	for _, object := range problemsByObject(rep) {
		for _, p := range object.problems {
			add(object.ref, p)
		}
	}
	expected, _ := expectedPreviews(rep)
	for _, skipped := range expected {
		add(skipped.Ref(), problem{rule: report.NotSimulatedRule.ID, severity: report.NotSimulatedRule.Severity, source: skipped.Source, message: skipped.Why})
	}
	log := sarif.NewReport()
	log.AddRun(run)
	return Data(w, log, JSON)
}

// anchorOf is the file for results that have none of their own, as a pruned or generated object has not.
// GitHub refuses a whole log if one result lacks a physical location.
func anchorOf(rep *report.Report) report.Place {
	var sources []report.Place
	for _, result := range rep.Results {
		sources = append(sources, result.Source)
	}
	for _, skipped := range rep.Skipped {
		sources = append(sources, skipped.Source)
	}
	return report.Place{File: cmp.Or(cmp.Or(sources...).File, "cluster")}
}

func addResult(run *sarif.Run, rule report.Rule, ref string, p problem) {
	describeRule(run, rule)
	result := sarif.NewResult().WithRuleID(rule.ID).WithLevel(string(p.severity)).
		WithMessage(sarif.NewMessage().WithText(sarifText.Replace(report.Printable(ref + ": " + p.String()))))
	run.Results = append(run.Results, result.AddLocation(location(ref, p.source)))
}

func describeRule(run *sarif.Run, rule report.Rule) {
	driver := run.Tool.Driver
	if slices.ContainsFunc(driver.Rules, func(described *sarif.ReportingDescriptor) bool { return *described.ID == rule.ID }) {
		return
	}
	message := func(text string) *sarif.MultiformatMessageString {
		return sarif.NewMultiformatMessageString().WithText(text)
	}
	driver.Rules = append(driver.Rules, sarif.NewReportingDescriptor().WithID(rule.ID).
		WithShortDescription(message(rule.Summary)).
		WithFullDescription(message(strings.TrimSpace(rule.Summary+". "+rule.When))).
		WithHelp(message(strings.TrimSpace(rule.Summary+". "+rule.Fix))).
		WithDefaultConfiguration(sarif.NewReportingConfiguration().WithLevel(string(rule.Severity))))
}

// location keeps paths relative, since GitHub tracks an alert by its rule and path.
func location(ref string, source report.Place) *sarif.Location {
	place := sarif.NewLocation().AddLogicalLocation(sarif.NewLogicalLocation().WithFullyQualifiedName(ref))
	file := withoutCredentials(source.File)
	file = cmp.Or(manifest.KustomizationIn(file), file)
	if here, err := os.Getwd(); err == nil && filepath.IsAbs(file) {
		if relative, err := filepath.Rel(here, file); err == nil && filepath.IsLocal(relative) {
			file = relative
		}
	}
	uri := &url.URL{Path: filepath.ToSlash(filepath.Clean(file))}
	return place.WithPhysicalLocation(sarif.NewPhysicalLocation().
		WithArtifactLocation(sarif.NewArtifactLocation().WithURI(uri.String())).
		WithRegion(sarif.NewRegion().WithStartLine(max(source.Line, 1))))
}
