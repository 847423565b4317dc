package problem

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// DidYouMean returns a hint to put after a remedy, such as ` (did you mean "queue"?)`,
// that names the choice nearest to what was written. It returns "" if none is near,
// or if what was written is itself a choice.
func DidYouMean[S ~string](written S, choices []S) string {
	if slices.Contains(choices, written) {
		return ""
	}
	const mostEdits = 2
	var nearest S
	fewest, plain := mostEdits+1, Fold(string(written))
	for _, choice := range choices {
		// A short word is near only after fewer edits.
		target := Fold(string(choice))
		allowed := min(mostEdits, (len(target)+1)/3)
		if len(plain) > len(target)+allowed {
			continue
		}
		edits := levenshtein.ComputeDistance(plain, target)
		if edits <= allowed && edits < fewest {
			nearest, fewest = choice, edits
		}
	}
	return Suggest(nearest)
}

// Suggest returns the hint that names a choice, or "" for no choice.
func Suggest[S ~string](choice S) string {
	if choice == "" {
		return ""
	}
	return fmt.Sprintf(" (did you mean %q?)", choice)
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// Fold returns a word in lowercase and without separators, for comparing spellings.
func Fold(word string) string { return strings.ToLower(separators.Replace(word)) }

// FirstFew joins the first items of a list, and counts the rest.
func FirstFew(items []string, separator string) string {
	const few = 4
	if len(items) > few {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:few], separator), len(items)-few)
	}
	return strings.Join(items, separator)
}
