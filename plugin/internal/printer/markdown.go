package printer

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
)

const (
	// GitHub takes 65,536 characters in a comment. The rest is left for what a workflow adds.
	markdownBudget = 60_000
	mostListed     = 50
	longestText    = 1_000
)

var (
	markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|~&#!$]")
	// mention would notify somebody.
	mention = regexp.MustCompile(`\B@`)
)

// escape keeps users' text from being read as Markdown or HTML.
func escape(text string) string {
	return mention.ReplaceAllString(markup.ReplaceAllString(clip(text), `\$0`), "@<!-- -->")
}

func clip(text string) string {
	text = withoutCredentials(text)
	if runes := []rune(text); len(runes) > longestText {
		text = string(runes[:longestText]) + "…"
	}
	return report.Printable(text)
}

// comment collects blocks for as long as they fit. The most important come first.
type comment struct {
	text    strings.Builder
	dropped int
}

func (c *comment) add(block string) {
	if c.text.Len()+len(block) > markdownBudget {
		c.dropped++
	} else if block != "" {
		c.text.WriteString(strings.TrimRight(block, "\n") + "\n\n")
	}
}

func writeMarkdown(w io.Writer, rep *report.Report, options Options) error {
	c := &comment{}
	switch options.View {
	case Plan:
		c.add("### " + escape(planAnswer(rep, options.MaxReplaced)))
		c.add(escape("Plan: " + changeTally(rep) + "." + skippedSentence(rep.Skipped)))
		c.changes(rep.Changes)
	case Verify:
		c.add("### " + escape(verifySummary(rep)))
		c.differences(rep)
	default:
		c.add("### " + escape(summary(rep)))
	}
	c.results(rep.Results)
	c.add(missingFacts(rep.Results))
	expected, _ := expectedPreviews(rep)
	for _, skipped := range expected {
		c.add(fmt.Sprintf("**%s** is skipped: %s.", escape(skipped.Ref()), escape(skipped.Why)))
	}
	c.caveats(rep)
	if c.dropped > 0 {
		fmt.Fprintf(&c.text, "%s left out, to fit in a comment. Run the command for the whole report.\n", report.Count(c.dropped, "part"))
	}
	_, err := io.WriteString(w, strings.TrimRight(c.text.String(), "\n")+"\n")
	return err
}

// folded takes a title of our own words, since Markdown's escapes do not work inside HTML.
func folded(title, body string) string {
	return fmt.Sprintf("<details><summary>%s</summary>\n\n%s\n</details>\n", title, body)
}

// fenced lines all start with a mark and a space, so none can close the fence.
func fenced(lines []diffLine) string {
	block := "```diff\n"
	for _, line := range lines[:min(len(lines), mostListed)] {
		block += strings.TrimSuffix(fmt.Sprintf("%s %s  # %s", strings.Replace(line.mark, "~", "!", 1), clip(line.text), clip(line.remark)), "  # ") + "\n"
	}
	return block + "```\n" + leftOut(len(lines))
}

func leftOut(total int) string {
	if total <= mostListed {
		return ""
	}
	return fmt.Sprintf("\n… and %d more.\n", total-mostListed)
}

func bullets(items []string) string {
	list := ""
	for _, item := range items[:min(len(items), mostListed)] {
		list += "- " + item + "\n"
	}
	return list + leftOut(len(items))
}

func (c *comment) differences(rep *report.Report) {
	for _, differences := range differencesByObject(rep) {
		c.add(fmt.Sprintf("**%s** differs. Likely cause: %s.\n\n%s", escape(differences[0].Ref()), escape(differences[0].Cause),
			folded("Stored (-) and predicted (+)", fenced(differenceLines(differences)))))
	}
	var unverified []string
	for _, entry := range rep.Verification.Unverified {
		unverified = append(unverified, escape(entry.Name+": "+entry.Why))
	}
	if len(unverified) > 0 {
		c.add(folded(fmt.Sprintf("%d not verified", len(unverified)), bullets(unverified)))
	}
}

func (c *comment) results(results []report.Result) {
	var sound []string
	for _, result := range results {
		if result.Fine() {
			sound = append(sound, escape(result.Ref()+": "+gist(result)))
			continue
		}
		var items []string
		for _, p := range problemsOf(result) {
			if p.verdict == report.Unknown { // what is missing is said once, below
				continue
			}
			items = append(items, strings.TrimSuffix(fmt.Sprintf("**%s** %s (%s)", p.severity, escape(p.String()), escape(p.source.String())), " ()"))
		}
		if len(items) == 0 && lacksExports(result) {
			continue
		}
		look := draw.LookOfResult(result)
		c.add(fmt.Sprintf("%s **%s** is %s\n\n%s", look.Mark, escape(result.Ref()), look.Words, bullets(items)))
	}
	if len(sound) > 0 {
		c.add(folded(report.Count(len(sound), "healthy object"), bullets(sound)))
	}
}

func (c *comment) caveats(rep *report.Report) {
	var items []string
	for _, entry := range rep.Unchecked {
		items = append(items, escape(entry.What+": "+entry.Why))
	}
	items = append(items, sharedCaveats(rep.Results)...)
	if len(items) > 0 {
		c.add(folded(report.Count(len(items), "thing")+" not checked", bullets(items)))
	}
	if files := skippedFiles(rep.Skipped); len(files) > 0 {
		c.add(folded(report.Count(len(files), "file")+" skipped", bullets(files)))
	}
	if len(rep.Terraform) > 0 {
		c.add(terraformSentence(rep.Terraform))
	}
	if rep.CapturedAt != "" {
		c.add(ageSentence(rep))
	}
}
