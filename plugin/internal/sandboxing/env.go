// Package sandboxing prints what the sandbox's commands have to say.
package sandboxing

import (
	"fmt"
	"io"
	"strings"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/sandbox"
)

// Shells are those that Env can write for.
var Shells = []string{"sh", "fish", "powershell"}

type syntax struct {
	set, unset string
	// escape is for the inside of single quotes.
	escape *strings.Replacer
}

var posix = syntax{"export %s='%s'\n", "unset %s\n", strings.NewReplacer("'", `'\''`)}

var syntaxes = map[string]syntax{
	"sh": posix, "bash": posix, "zsh": posix,
	"fish": {"set -gx %s '%s';\n", "set -e %s;\n", strings.NewReplacer("'", `\'`, `\`, `\\`)},
	"powershell": {
		"$Env:%s = '%s'\n", "Remove-Item Env:%s -ErrorAction SilentlyContinue\n",
		strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛"), // it takes all of these for quotes
	},
}

// Env writes commands that set and unset the variables.
func Env(w io.Writer, shell string, variables []sandbox.Variable) error {
	spelling, known := syntaxes[shell]
	if !known {
		return fmt.Errorf("--shell %q must be one of %s", shell, strings.Join(Shells, ", "))
	}
	var script strings.Builder
	for _, variable := range variables {
		if variable.Value == "" {
			fmt.Fprintf(&script, spelling.unset, variable.Name)
		} else {
			fmt.Fprintf(&script, spelling.set, variable.Name, spelling.escape.Replace(variable.Value))
		}
	}
	_, err := io.WriteString(w, script.String())
	return err
}
