// Package private knows the fields that often hold tokens, and the digests that stand for them in a snapshot.
// It goes by the names of fields and not by kind, so it also covers kinds that no engine knows.
package private

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
)

// Fields picks the private fields of one kind.
type Fields struct {
	// Scripts are names of private fields, beside the usual ones.
	Scripts []string
	// Unknown means that nobody has looked through the kind's fields, so that all text is private unless it is plainly harmless.
	Unknown bool
}

var (
	// privateName makes a field private, with all that is below it.
	privateName = regexp.MustCompile(`(?i)^(configuration|configurationValues|data|inline|parameters|substitute|valuesObject|env|variables)$|` +
		`(user_?data|commands?|cmd|scripts?|args|contents?|patch|patches|https?_?proxy|additionalConfig|` +
		`password|passwd|passphrase|token|secret|credentials?|(api|access|secret|private)_?key)$`)
	// selectingName holds keys of the user's choice, such as env, by which things are selected.
	selectingName = regexp.MustCompile(`(?i)(tags|labels|requirements|matchExpressions|filters|taints|tolerations|nodeSelector)$`)
	// harmlessName holds a reference or one of a few choices.
	harmlessName = regexp.MustCompile(`(?i:^(key|ids?|arns?|operator|effect|owner|permissions|chart|host|port|tag|alias)$|` +
		`(name|namespace|kind|version|group|type|role|profile|region|zone|domain|size|policy|strategy|image|repository|revision|` +
		`family|path|format|encoding|mode|protocol|scheme|cidrBlock|topologyKey|surge|unavailable)s?$)|[a-z](IDs?|ARNs?|Arns?|IDList)$`)

	// packedAnnotation repeats an object, or a part of one.
	packedAnnotation = regexp.MustCompile(`[/-](configuration|applied|original|conversion-data)$`)
	// toolAnnotation is one of Kubernetes, of the controllers, or of a tool that applies manifests.
	toolAnnotation = regexp.MustCompile(`^([^/]*[.-])?(k8s\.io|kubernetes\.io|karpenter\.sh|k8s\.aws|amazonaws\.com|helm\.sh|fluxcd\.io|argoproj\.io|kubectl-nodeclass)/`)

	credentials = regexp.MustCompile(`://[^\s/@]*:\S*@|https?://[^\s/@]+@|PRIVATE KEY-----`)
)

// Names reports whether a path leads into a private field, whatever its value.
func (f Fields) Names(path string) bool {
	return f.holds(keysOf(path), nil)
}

// Within reports whether the value at a path is private, or has a part that is.
func (f Fields) Within(path string, value any) bool {
	found := false
	fieldpath.Walk(path, value, func(path string, value any) bool {
		found = found || f.holds(keysOf(path), value)
		return !found
	})
	return found
}

// keysOf leaves out the steps that pick an item of a list, by its index or as name=value.
func keysOf(path string) []string {
	var keys []string
	for _, step := range fieldpath.Split(path) {
		if !step.IsIndex && step.Key != "" && !strings.Contains(step.Key, "=") {
			keys = append(keys, step.Key)
		}
	}
	return keys
}

func (f Fields) holds(keys []string, value any) bool {
	text, isText := value.(string)
	if hasCredentials(text) {
		return true
	}
	for i, key := range keys {
		switch class := classOf(key); {
		case key == "annotations" && i+1 < len(keys):
			return f.holdsAnnotation(keys[i+1])
		case class.selecting:
			return false
		case class.private || slices.Contains(f.Scripts, key) || f.Unknown && key == "values":
			return true
		}
	}
	if !f.Unknown || !isText || len(keys) == 0 || keys[0] == "metadata" || keys[0] == "status" {
		return false
	}
	return strings.Contains(text, "\n") || !classOf(keys[len(keys)-1]).harmless && !isMeasure(text)
}

func (f Fields) holdsAnnotation(key string) bool {
	return packedAnnotation.MatchString(key) || !toolAnnotation.MatchString(key) && (f.Unknown || classOf(key).private)
}

func hasCredentials(text string) bool {
	return (strings.Contains(text, "@") || strings.Contains(text, "-----")) && credentials.MatchString(text)
}

// isMeasure finds text that typed code parses, and would refuse a digest for.
func isMeasure(text string) bool {
	_, notDuration := time.ParseDuration(text)
	_, notTime := time.Parse(time.RFC3339, text)
	_, notQuantity := resource.ParseQuantity(text)
	return notDuration == nil || notTime == nil || notQuantity == nil
}

type nameClass struct{ private, selecting, harmless bool }

// classes spares the patterns a run for each field of thousands of like objects.
var classes sync.Map

func classOf(name string) nameClass {
	if class, known := classes.Load(name); known {
		return class.(nameClass)
	}
	class := nameClass{privateName.MatchString(name), selectingName.MatchString(name), harmlessName.MatchString(name)}
	classes.Store(name, class)
	return class
}
