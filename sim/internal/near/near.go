// Package near finds what a person probably meant to type.
package near

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Distance counts the edits between two words, letter case aside. ok is false when they are
// too far apart to be a slip of the keyboard.
func Distance(typed, meant string) (edits int, ok bool) {
	allowed := min(3, max(1, len(meant)/2))
	if difference := len(typed) - len(meant); difference > allowed || -difference > allowed {
		return 0, false
	}
	edits = levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(meant))
	return edits, edits <= allowed
}

// Closest returns the candidate that typed is most likely a slip for; of equals, the first in byte order.
func Closest(typed string, candidates []string) (closest string, found bool) {
	least := 0
	for _, candidate := range candidates {
		edits, ok := Distance(typed, candidate)
		if ok && (!found || edits < least || edits == least && candidate < closest) {
			closest, least, found = candidate, edits, true
		}
	}
	return closest, found
}

// Hint is what a finding's message ends in to name the closest candidate, or "".
func Hint(typed string, candidates []string) string {
	if meant, ok := Closest(typed, candidates); ok {
		return ". Nearest: " + meant
	}
	return ""
}
