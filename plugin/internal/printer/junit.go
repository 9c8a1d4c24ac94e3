package printer

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/jstemmer/go-junit-report/v2/junit"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// writeJUnit makes a test of each object. It fails where the exit code would be 2, and is an error where that would be 3.
func writeJUnit(w io.Writer, rep *report.Report, options Options) error {
	suite := junit.Testsuite{Name: "kubectl nodeclass", Time: "0"}
	for _, object := range problemsByObject(rep) {
		suite.AddTestcase(testcase(object, options))
	}
	expected, _ := expectedPreviews(rep)
	for _, skipped := range expected {
		suite.AddTestcase(junit.Testcase{Classname: skipped.Kind, Name: xmlText(skipped.Kind + "/" + skipped.Name), Skipped: &junit.Result{Message: skipped.Why}})
	}
	if rep.Summary != nil {
		suite.AddTestcase(nodesTestcase(rep, options))
	}
	var suites junit.Testsuites
	suites.AddSuite(suite)
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	return suites.WriteXML(w)
}

func nodesTestcase(rep *report.Report, options Options) junit.Testcase {
	test := junit.Testcase{Classname: "plan", Name: "every node decided"}
	if limit := options.MaxReplaced; limit != nil {
		test.Name = fmt.Sprintf("at most %s replaced", report.Count(*limit, "node"))
	}
	headline := planSummary(rep, options.MaxReplaced)
	switch (report.Policy{FailOn: options.FailOn, MaxReplaced: options.MaxReplaced}).CheckNodes(*rep.Summary) {
	case report.ExitFailed:
		test.Failure = &junit.Result{Type: report.ReplacesRule.ID, Message: headline}
	case report.ExitUndecided:
		test.Error = &junit.Result{Type: report.UndecidedRule.ID, Message: headline}
	default:
		test.SystemOut = &junit.Output{Data: headline}
	}
	return test
}

func testcase(object *objectProblems, options Options) junit.Testcase {
	test := junit.Testcase{Classname: xmlText(object.kind), Name: xmlText(object.ref)}
	var lines []string
	for _, p := range object.problems {
		line := xmlText(strings.TrimPrefix(fmt.Sprintf("%s: %s [%s] %s", p.source, p.severity, p.rule, p), ": "))
		lines = append(lines, line)
		result := &junit.Result{Type: p.rule, Message: xmlText(p.String())}
		isFinding := p.verdict == "" && p.rule != report.ReplacesRule.ID
		switch {
		case test.Failure != nil:
		case p.verdict == report.Unknown && options.FailOn.Verdict(p.verdict):
			test.Error = result
		case p.rule == report.DiffersRule.ID || isFinding && options.FailOn.Severity(p.severity),
			p.severity == report.Error && object.verdict != report.Unknown && options.FailOn.Verdict(object.verdict):
			test.Failure, test.Error = result, nil
		}
	}
	if len(lines) > 0 {
		test.SystemOut = &junit.Output{Data: strings.Join(lines, "\n")}
	}
	return test
}

// xmlText also drops the two code points that XML forbids and that encoding/xml lets through in CDATA.
func xmlText(text string) string {
	return strings.NewReplacer("\ufffe", `\ufffe`, "\uffff", `\uffff`).Replace(report.Printable(text))
}
