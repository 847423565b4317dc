package cli

import (
	"strings"
	"testing"

	"leasehold.dev/leasehold/fn/internal/cli/plan"
)

func limitAlpha(limits string) edit { return alpha("spec:\n", "spec:\n  limits: "+limits+"\n") }

var secondOfAlpha = edit{file: "tenants/blog.yaml", to: api + "kind: Tenant\nmetadata: {name: blog, namespace: alpha}\nspec: {team: alpha}\n"}

func TestCheckEnforcesATeamsLimits(t *testing.T) {
	observed := alpha("adoptions: []", "adoptions: [{tenant: shop, resource: datastore/orders, externalName: legacy, observeOnly: true}]")
	for name, c := range map[string]struct {
		edits []edit
		code  exitCode
		says  string
	}{
		"AtEveryLimit":   {edits: []edit{limitAlpha("{tenants: 2, maxACU: 8, datastoreKinds: {queue: 1, stream: 0}}"), secondOfAlpha}, says: "No problems"},
		"Null":           {edits: []edit{limitAlpha("{tenants: null, maxACU: null, datastoreKinds: {queue: null}}")}, says: "No problems"},
		"OnlyObserved":   {edits: []edit{limitAlpha("{maxACU: 1, datastoreKinds: {relational: 0}}"), observed}, says: "No problems"},
		"TooManyTenants": {edits: []edit{limitAlpha("{tenants: 1}"), secondOfAlpha}, code: exitInvalid, says: "alpha.yaml:5: Team alpha: spec.limits.tenants: 1 is fewer than the 2 that these files declare (blog, shop)"},
		"DefaultACU":     {edits: []edit{limitAlpha("{maxACU: 7.5}")}, code: exitInvalid, says: "spec.datastores[0].relational.maxACU: 8 is above the 7.5"},
		"NoneOfAKind":    {edits: []edit{limitAlpha("{datastoreKinds: {queue: 0}}")}, code: exitInvalid, says: "spec.datastores[3].kind"},
		"UnknownKind":    {edits: []edit{limitAlpha("{datastoreKinds: {queues: 1}}")}, code: exitInvalid, says: `"queues" is not a datastore kind; use relational`},
		"NegativeCount":  {edits: []edit{limitAlpha("{datastoreKinds: {queue: -1}}")}, code: exitInvalid, says: "Team alpha: spec.limits.datastoreKinds"},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, c.edits...)
			run(t, "check", ".").expect(t, "", c.code, c.says)
		})
	}
}

func TestATeamOverItsLimitsBlocksOnlyItsOwnTenants(t *testing.T) {
	enter(t, limitAlpha("{tenants: 1, maxACU: 1}"), secondOfAlpha)
	for _, command := range []string{"explain", "render"} {
		run(t, command, "--tenant", "bravo/demo", ".").expect(t, "Another team's limits do not bear on it.", exitOK, "team-bravo-demo")
		run(t, command, "--tenant", "alpha/blog", ".").expect(t, "A cluster may refuse it.", exitInvalid, "Team alpha: spec.limits.tenants")
	}
}

func TestPlanRefusesOnlyTheNewTenantOfAFullTeam(t *testing.T) {
	expectRefused := func(args ...string) {
		t.Helper()
		got := run(t, append([]string{"plan", "--base", "HEAD", "-o", "json", "."}, args...)...)
		got.expect(t, "", exitInvalid, "has room for 0 more under its spec.limits.tenants of 1")
		for _, tenant := range decode[plan.Plan](t, got).Tenants {
			if (tenant.Action == plan.Refuse) != (tenant.Name == "alpha/blog") {
				t.Errorf("%s is %s", tenant.Name, tenant.Action)
			}
		}
	}
	enter(t, limitAlpha("{tenants: 1}"))
	export := newHub(t).export()
	run(t, "status", "--rollback", export).expect(t, "The last release has no limits.", exitInvalid, "Team alpha: spec.limits")

	propose(t, []edit{limitAlpha("{tenants: 1}")}, []edit{secondOfAlpha})
	expectRefused()
	// Here only the export shows that the team is full.
	propose(t, []edit{limitAlpha("{tenants: 1}"), shop("", "")}, []edit{secondOfAlpha})
	expectRefused("--state", export)
}

func TestStatusKnowsATenantThatWaitsForRoom(t *testing.T) {
	enter(t)
	h := newHub(t).set("shop", "status", map[string]any{"conditions": []any{condition("Synced", true, ""), condition("Accepted", false, "spec.team: no room")}}).
		set("shop", "spec.resourceRefs", []any{map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "name": "ticket-abc"}})
	if got := run(t, "status", h.export()).stdout; !strings.Contains(got, "no room") || strings.Contains(got, "no-status") {
		t.Errorf("want it refused, and nothing else:\n%s", got)
	}
}
