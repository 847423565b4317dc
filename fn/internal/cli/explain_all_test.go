package cli

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"leasehold.dev/leasehold/fn/internal/cli/explain"
)

func TestExplainAllAgreesWithEachTenantsOwnExplanation(t *testing.T) {
	const fleet = "../../../examples/fleet"
	got := decode[explain.Fleet](t, run(t, "explain", "--all", "-o", "json", fleet))
	failing := slices.IndexFunc(got.Tenants, func(s *explain.Summary) bool { return len(s.NotMet) > 0 })
	if failing < 0 {
		t.Fatal("no tenant of the example has a control that is not met")
	}
	summary := got.Tenants[failing]
	controls := decode[explain.Explanation](t, run(t, "explain", "--tenant", summary.Tenant, "-o", "json", fleet)).Controls
	for _, c := range controls {
		unmet, unused := slices.ContainsFunc(c.Evidence, func(e explain.Evidence) bool { return e.Unmet }), len(c.Evidence) == 0
		listed := []bool{
			slices.ContainsFunc(summary.NotMet, func(g explain.Gap) bool { return g.ID == c.ID }), slices.Contains(summary.Unused, c.ID), slices.Contains(summary.Met, c.ID),
		}
		if want := []bool{unmet, unused, !unmet && !unused}; !slices.Equal(want, listed) {
			t.Errorf("%s: want it not met, unused or met as in %v, got %v", c.ID, want, listed)
		}
		count := got.Controls[slices.IndexFunc(got.Controls, func(count explain.ControlCount) bool { return count.ID == c.ID })]
		if unmet && count.NotMet == 0 {
			t.Errorf("%s: the totals lack the tenant that fails it", c.ID)
		}
	}
	run(t, "explain", "--all", fleet).expect(t, "The text gives each reason.", exitOK, "Controls that are not met", summary.NotMet[0].Reasons[0])
}

func TestExplainAllShowsOnlyAccessThatIsInForce(t *testing.T) {
	enter(t, sharing()...)
	got := decode[explain.Fleet](t, run(t, "explain", "--all", "-o", "json", "."))
	want := []explain.Link{{From: "alpha/shop", To: "bravo/demo", Ports: []int32{8080}, Datastores: []string{"events", "files"}, Access: []string{
		"pods: TCP 8080", "queue inbox: receives from store events", "workload api: store files, read under public/",
	}}}
	if diff := cmp.Diff(want, got.Links); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if diff := cmp.Diff([]explain.TierCount{{Tier: "standard", Tenants: 2, NotMet: 2}}, got.Tiers); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	run(t, "explain", "--all", "-o", "markdown", ".").expect(t, "", exitOK, "```mermaid", `n0 -->|"TCP 8080, events, files"| n1`, "| alpha/shop | bravo/demo |")

	enter(t, sharing(suspendOwner)...)
	if links := decode[explain.Fleet](t, run(t, "explain", "--all", "-o", "json", ".")).Links; len(links) > 0 {
		t.Errorf("want nothing shared by a suspended tenant, got %v", links)
	}
}

func TestExplainAllAsCSV(t *testing.T) {
	enter(t, sharing(alpha("spec:\n", "spec:\n  developers: {group: 'a,=1+1'}\n"))...)
	rows, err := csv.NewReader(strings.NewReader(run(t, "explain", "--all", "-o", "csv", ".").stdout)).ReadAll()
	if err != nil || len(rows) != 3 {
		t.Fatalf("want a header and two tenants, got %v: %v", rows, err)
	}
	cell := func(row int, column string) string { return rows[row][slices.Index(rows[0], column)] }
	if cell(1, "developers") != "a,=1+1" || !strings.HasPrefix(cell(1, "reaches"), "bravo/demo (") || !strings.HasPrefix(cell(2, "reachedBy"), "alpha/shop (") {
		t.Errorf("got %q", rows)
	}
}

func TestExplainAllRefusesBadInput(t *testing.T) {
	enter(t, demo("objectStore", "graph"))
	run(t, "explain", "--all", ".").expect(t, "No tenant is left out.", exitInvalid, "tenants/demo.yaml")
	run(t, "explain", "--all", "platform").expect(t, "It needs tenants.", exitInvalid, "cannot find a tenant")
	run(t, "explain", "--all", "--tenant", "alpha/shop", ".").expect(t, "It takes one subject.", exitUsage, "--all")
	run(t, "explain", "--tenant", "alpha/shop", "-o", "csv", ".").expect(t, "CSV is for the fleet.", exitUsage, "add --all")
}
