package plan

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"leasehold.dev/leasehold/fn/internal/cli/cost"
	"leasehold.dev/leasehold/fn/internal/cli/load"
)

// busyPlan returns a plan in which every tenant has something for each section. Only the last one destroys a store.
func busyPlan(tenants int, detail string) *Plan {
	p := &Plan{}
	for i := range tenants {
		t := &Tenant{Name: fmt.Sprintf("alpha/t%d", i), Action: Update}
		for _, change := range []Type{Changed, Gained, Orphaned} {
			t.Changes.add(change, fmt.Sprint("thing ", i), "%s", detail)
		}
		if i == tenants-1 {
			t.Changes.add(Destroyed, "store last", "goes")
		}
		p.Tenants, p.Warnings = append(p.Tenants, t), append(p.Warnings, load.Problem{Message: detail})
		p.costs = append(p.costs, cost.Payer{Name: t.Name}.Lines(cost.Added, cost.Key("us-east-1"))...)
	}
	p.Price(cost.BuiltIn())
	return p
}

func expectInOrder(t *testing.T, comment string, texts ...string) {
	t.Helper()
	rest := comment
	for _, text := range texts {
		var found bool
		if _, rest, found = strings.Cut(rest, text); !found {
			t.Fatalf("want %q in this order, and %q is not there:\n%.3000s", texts, text, comment)
		}
	}
}

func TestACommentHasDataAtRiskThenAccessThenCost(t *testing.T) {
	comment := busyPlan(2, "<b>@all</b>\n# [x](y)").Comment()
	expectInOrder(t, comment, "### Data at risk", "**destroyed:** alpha/t1", "**orphaned:** alpha/t0", "### Access", "gained", "### Change in monthly cost", "### Other changes", "### Warnings")
	for _, unwanted := range []string{"Left out", "<b>", "@all", "\n# ", "[x]"} {
		if strings.Contains(comment, unwanted) {
			t.Errorf("want no %q in:\n%s", unwanted, comment)
		}
	}
}

func TestALongCommentSaysWhatItLeavesOut(t *testing.T) {
	for name, tc := range map[string]struct {
		tenants    int
		detail     string
		risksAreIn bool
	}{
		"DataAtRiskFits": {tenants: 300, detail: strings.Repeat("é", 40), risksAreIn: true},
		"NothingFits":    {tenants: 1500, detail: "a_b"},
		"HugeLines":      {tenants: 40, detail: strings.Repeat("@", 3000)},
	} {
		t.Run(name, func(t *testing.T) {
			comment := busyPlan(tc.tenants, tc.detail).Comment()
			if len(comment) > CommentLimit || !utf8.ValidString(comment) {
				t.Errorf("want at most %d bytes of UTF-8, got %d", CommentLimit, len(comment))
			}
			want := []string{fmt.Sprintf("1 store destroyed, %d stores orphaned", tc.tenants), "store last"}
			if missing := tc.tenants - strings.Count(comment, "**orphaned:**"); (missing == 0) != tc.risksAreIn {
				t.Errorf("%d lines of data at risk are left out", missing)
			} else if missing > 0 {
				want = append(want, fmt.Sprintf("> [!CAUTION]\n> Left out of this comment, for length: %d more lines", missing))
			}
			expectInOrder(t, comment, append(want, `more lines of "Access"`, "### Change in monthly cost", fmt.Sprintf("%d more resources", tc.tenants-32), `more lines of "Warnings"`)...)
		})
	}
}
