package page

import (
	"encoding/csv"
	"regexp"
	"strings"
)

var (
	// formula matches the start of a formula. It also matches after a semicolon, where a spreadsheet in some locales starts a new cell.
	formula = regexp.MustCompile(`(^|;)([ "]*[-=+@＝＋－＠])`)
	// numeric matches a name that a spreadsheet would turn into a number or a date, such as 007, 1e5 or 2026-01.
	numeric = regexp.MustCompile(`^\d[-\d.e]*$`)
)

// CSV returns rows of text as CSV. It puts an apostrophe before whatever a spreadsheet would read as a formula or a number.
func CSV(rows [][]string) string {
	var b strings.Builder
	w := csv.NewWriter(&b)
	for _, row := range rows {
		_ = w.Write(each(row, asText)) // A strings.Builder never fails.
	}
	w.Flush()
	return b.String()
}

func asText(cell string) string {
	if numeric.MatchString(cell) {
		return "'" + cell
	}
	return formula.ReplaceAllString(Printable(cell), "$1'$2")
}
