package frame

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// frame holds the rules that are about the files, whatever the kind.
var frame = &engine.Engine{Rules: append([]*report.Rule{definedTwice, unrenderedPlaceholder, pastedCharacter, engine.StoredFailure}, report.OutcomeRules...)}

var (
	definedTwice = &report.Rule{
		ID: "defined-twice", Severity: report.Warning,
		Summary: "Two manifests define the same object differently",
		When:    "The kind, namespace and name of a manifest repeat an earlier one's, and the content differs. Only the last is simulated.",
		Fix:     "Rename one of them, or delete the one that is not meant.",
	}
	unrenderedPlaceholder = &report.Rule{
		ID: "unrendered-placeholder", Severity: report.Warning,
		Summary: "A template's placeholder would be applied as text",
		When: "The name, or a key or value of the spec, holds `${NAME}`, `<<NAME>>` or `{{ }}`; or a selector, a role or a profile holds `$NAME` or `$(NAME)`. " +
			"Silent in user data, commands and fields that take a template.",
		Fix: "Give the value with --var NAME=VALUE or --env, or render the template first.",
	}
	pastedCharacter = &report.Rule{
		ID: "pasted-character", Severity: report.Warning,
		Summary: "Curly quotes or invisible characters are part of a value",
		When:    "The name, or a key or value of the spec, holds curly quotes, a no-break space or a zero-width character. Silent in user data and commands.",
		Fix:     "Retype it with straight quotes and plain spaces.",
	}
)

var (
	placeholder = regexp.MustCompile(`\$\{[^}]*\}|\{\{.*\}\}|<<[\w -]+>>`)
	// A dollar sign has its uses elsewhere, as in the version $Latest of a launch template.
	bareVariable   = regexp.MustCompile(`\$[A-Za-z_]\w*|\$\(\w+\)`)
	selectingField = regexp.MustCompile(`(?i)selector|role|profile|filters|subnet|securityGroup|\.ami\.|nodeClassRef`)
	pasted         = regexp.MustCompile(`[“”„‘]|^’|’$|[\x{a0}\x{200b}-\x{200d}\x{2060}\x{feff}]`)
)

// findLeftovers points at text that the API server takes as it is, but that nobody meant.
func findLeftovers(object *engine.Object) {
	if !object.Kind.InPlans() {
		return
	}
	check := func(path, text string) {
		if found := placeholderIn(path, text); found != "" {
			finding := report.Finding{Field: path, Message: fmt.Sprintf("%s was not filled in, and is taken as plain text", found)}
			if !strings.Contains(found, "{") {
				finding.Fix = "Put the value in its place. --var and --env fill in only ${NAME}."
			}
			object.Find(unrenderedPlaceholder, finding)
		} else if pasted.MatchString(text) {
			object.Find(pastedCharacter, report.Finding{Field: path, Message: fmt.Sprintf("the curly quotes or invisible characters in %q are part of the text", text)})
		}
	}
	check("metadata.name", object.Name)
	fieldpath.Walk("spec", object.Manifest.Object["spec"], func(path string, value any) bool {
		steps := fieldpath.Split(path)
		key := steps[len(steps)-1].Key
		if slices.Contains(object.Kind.Scripts, key) || slices.Contains(object.Kind.Templates, key) {
			return false
		}
		check(path, key)
		if text, ok := value.(string); ok {
			check(path, text)
		}
		return true
	})
}

func placeholderIn(path, text string) string {
	if found := placeholder.FindString(text); found != "" {
		return found
	}
	if found := bareVariable.FindString(text); found != "" && selectingField.MatchString(path) {
		return found
	}
	return ""
}
