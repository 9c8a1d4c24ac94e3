package cliform

import "regexp"

// plainWord means the same to every shell, and is no flag. All names that AWS allows are such.
var plainWord = regexp.MustCompile(`^[\w/][\w/.:@=,+-]*$`)

// Argument returns a name for a command that a message suggests, or … if a shell could make more of it.
// It does not quote, since no quoting is right in every shell.
func Argument(name string) string {
	if !plainWord.MatchString(name) {
		return "…"
	}
	return name
}
