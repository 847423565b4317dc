package scenarios

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/check"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/cli/plan"
	"leasehold.dev/leasehold/fn/internal/cli/state"
	"leasehold.dev/leasehold/fn/internal/cli/status"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit/schema"
	"leasehold.dev/leasehold/test/standin"
)

// asExport returns the export of a hub that has only this composite, with the function's last conditions.
func (w *world) asExport() *state.Export {
	w.t.Helper()
	xr := w.xr.clone()
	var conditions []any
	for _, c := range w.rsp.GetConditions() {
		value := map[bool]string{true: "True", false: "False"}[c.GetStatus() == fnv1.Status_STATUS_CONDITION_TRUE]
		conditions = append(conditions, map[string]any{"type": c.GetType(), "status": value, "reason": c.GetReason(), "message": c.GetMessage()})
	}
	xr.set("status.conditions", conditions)
	export, err := state.Of(xr)
	if err != nil {
		w.t.Fatalf("%v", err)
	}
	return export
}

// asTree returns the tree that declares the composite's claim and its records.
func (w *world) asTree() *declared.Set {
	claim := w.xr.clone()
	claim["kind"], claim["metadata"] = v1alpha1.KindTenant, claim.get("spec.claimRef")
	delete(claim.object("spec"), "claimRef")
	delete(claim, "status")
	text, err := json.Marshal(object{"apiVersion": "v1", "kind": "List", "items": append(slices.Clone(w.records), claim)})
	if err != nil {
		w.t.Fatalf("%v", err)
	}
	input, _ := schema.Input(nil)
	return declared.Read(load.Paths([]string{load.Stdin}, bytes.NewReader(text)), input)
}

func TestThePrintedAdoptionsTakeEverythingBackOnAnEmptyHub(t *testing.T) {
	for _, tier := range compliance.Tiers {
		first := atTier(t, tier, everyKind).mustBeReady()
		first.xr.set("spec.datastores", first.xr.get("spec.datastores").([]any)[1:])
		everything := first.mustBeReady().inAWS(standin.Kinds()...)
		_, team, _ := strings.Cut(status.AdoptionsFor(first.asExport()).YAML(), "---\n")
		expectText(t, team, "resource: securityGroup", "resource: datastore/log", "resource: datastore/db", "resource: composed/workload/app/association/")

		w := first.onNewHub()
		w.record("alpha").merge(parse(team))
		expectEqual(t, string(tier)+": problems", []load.Problem{}, check.Problems(w.asTree()))
		expectEqual(t, string(tier)+": resources in AWS", everything, w.mustBeReady().inAWS(standin.Kinds()...))
		expectText(t, fmt.Sprint(status.RollbackOf(w.asExport()).Blockers), `would refuse the whole Team for "composed/`)
		left := status.RollbackOf(w.editRecord("alpha", "adoptions: null").mustBeReady().asExport()).Blockers
		expectEqual(t, string(tier)+": blockers once the entries go", 1, len(left))
		expectText(t, fmt.Sprint(left), `refuses the value topic`)
	}
}

func TestNoExampleAtRestHasAChangeToPlanAndOnlyNewFieldsBlockARollback(t *testing.T) {
	for name, w := range examples(t) {
		if w.xr.text("kind") != v1alpha1.KindXTenant || w.settle().xr.get("status.accepted") == nil {
			continue
		}
		for _, export := range []*state.Export{w.asExport(), w.asFirstRelease().asExport()} {
			p := plan.Make(w.asTree(), w.asTree(), plan.Known{State: export})
			expectEqual(t, name+": tenants in the plan", 0, len(p.Tenants))
			expectEqual(t, name+": notes", []string{}, p.Notes)
			// These examples use fields that the last release lacks.
			usesNewFields := strings.HasPrefix(name, "apps/") || strings.HasPrefix(name, "sharing/") || name == "fleet/Tenant/checkout-prod"
			expectEqual(t, name+": blocked", usesNewFields, status.RollbackOf(export).Blocked)
		}
	}
}

func TestAnObservedIssuerIsNoChangeToPlan(t *testing.T) {
	w := tenant(t).editRecord("dev", "identity: irsa")
	tree := w.asTree()
	export := w.editRecord("dev", "aws: {oidcIssuer: 'https://oidc.eks.us-east-1.amazonaws.com/id/ABC'}").mustBeReady().asExport()
	expectEqual(t, "tenants in the plan", 0, len(plan.Make(tree, tree, plan.Known{State: export}).Tenants))
}

func TestAStoreKeptAtAHigherTierBlocksARollbackAndIsNotPlannedAway(t *testing.T) {
	w := atTier(t, v1alpha1.TierElevated, "datastores: [{name: s, kind: objectStore}]").mustBeReady().recreated().edit("complianceTier: standard").settle()
	export, base := w.asExport(), w.asTree()
	expectText(t, fmt.Sprint(status.RollbackOf(export).Blockers), "would lower its protection")
	p := plan.Make(base, w.edit("quota: {pods: 3}").asTree(), plan.Known{State: export})
	expectText(t, fmt.Sprint(p.Problems), "was kept at the elevated tier")
	raised := plan.Make(base, w.edit("complianceTier: elevated").asTree(), plan.Known{State: export})
	expectEqual(t, "problems once the tier is raised", 0, len(raised.Problems))
}

func TestTheIDsOfACreatedClusterAreNoChangeToPlanAndBlockARollback(t *testing.T) {
	w := created(t).mustBeReady().place("datastores: [{name: db, kind: relational}, {name: hot, kind: cache}]").mustBeReady()
	export := w.asExport()
	w.records = read("examples/created-cluster/platform/*.yaml")
	w.editRecord("health", "providerConfigs: {cluster: health-cluster}")
	p := plan.Make(w.asTree(), w.asTree(), plan.Known{State: export})
	expectEqual(t, "problems and tenants in the plan", 0, len(p.Problems)+len(p.Tenants))
	expectText(t, fmt.Sprint(status.RollbackOf(export).Blockers), "provision")
}
