package bench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const readme, speedSection = "README.md", "speed"

// A headline is one row of the README's Speed table, and the cell of docs/performance.md that it repeats.
type headline struct {
	label                  string
	benchmark, row, column string
}

var headlines = []headline{
	{label: "One function call, round trip", benchmark: "TestOneCall", row: "Leasehold", column: "Median"},
	{label: "The same resources from function-patch-and-transform", benchmark: "TestOneCall", row: "function-patch-and-transform", column: "Median"},
	{label: "The same resources from function-go-templating", benchmark: "TestOneCall", row: "function-go-templating", column: "Median"},
	{label: "100 new tenants Ready on real Crossplane, leaving out AWS's own time", benchmark: "TestRollout", row: "Leasehold, 100", column: "All Ready in"},
	{label: "`leasehold check` on 1,000 tenants", benchmark: "TestCheck", row: "1,000", column: "Median"},
	{label: "The function's peak memory, with 100 callers", benchmark: "TestLoad", row: "100", column: "Peak"},
}

// speedTable returns the README's Speed table, filled in from docs/performance.md.
func speedTable(t *testing.T) string {
	t.Helper()
	lines := []string{"| What | Measured |", "|---|--:|"}
	for _, h := range headlines {
		figure := readSection(t, performancePage, h.benchmark).cell(t, h.row, h.column)
		lines = append(lines, fmt.Sprintf("| %s | %s |", h.label, figure))
	}
	return strings.Join(lines, "\n")
}

func TestTheREADMERepeatsThePerformancePage(t *testing.T) {
	if diff := cmp.Diff(speedTable(t), readSection(t, readme, speedSection).text); diff != "" {
		t.Errorf("the README's Speed table differs from %s; `make bench RECORD=1` rewrites both; -page +README:\n%s", performancePage, diff)
	}
}
