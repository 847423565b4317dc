package scenarios

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"leasehold.dev/leasehold/apis/v1alpha1"
	clustercompose "leasehold.dev/leasehold/fn/internal/pipeline/compose/cluster"
	"leasehold.dev/leasehold/test/standin"
)

// created returns a world for the example's record health, with some changes to its spec.
func created(t failer, changes ...string) *world {
	records := read("examples/created-cluster/platform/*.yaml")
	xr := records[slices.IndexFunc(records, func(o object) bool { return o.text("metadata.name") == "health" })]
	xr.set("metadata.uid", "first-record")
	xr.object("spec").merge(parse("providerConfigs: {cluster: health-cluster}"))
	for _, change := range changes {
		xr.object("spec").merge(parse(change))
	}
	w := newWorld(t, xr, records...)
	seedAdmins(w)
	for _, crd := range clustercompose.CRDs(&v1alpha1.TenantClusterSpec{
		Create: &v1alpha1.ClusterCreation{}, ProviderConfigs: v1alpha1.ProviderConfigs{Provision: "a", Data: "a", Identity: "a", Cluster: "a"},
	}) {
		w.add(object{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": map[string]any{"name": crd}})
	}
	return w
}

// seedAdmins puts the record's administrators in AWS, which admits only a principal that exists.
func seedAdmins(w *world) {
	arns, _ := w.xr.get("spec.create.adminARNs").([]any)
	for _, arn := range arns {
		parts := strings.Split(arn.(string), ":")
		w.cloud.Seed(standin.Entry{Kind: standin.Role, Account: standin.Account{ID: parts[4], Partition: parts[1]}, Name: path.Base(parts[5])})
	}
}

// inAccount describes what the cluster's account holds.
func (w *world) inAccount() string {
	return fmt.Sprint(slices.DeleteFunc(w.cloud.Ledger(), func(e standin.Entry) bool { return e.Account.ID != w.xr.text("spec.aws.accountID") }))
}

// madeAgain deletes the record, and returns a world with a new one of the same spec.
func (w *world) madeAgain() *world {
	again := w.recreated()
	again.xr.set("metadata.uid", "x"+w.xr.text("metadata.uid"))
	again.records = append(slices.DeleteFunc(slices.Clone(w.records), func(o object) bool { return o.text("metadata.name") == "health" }), again.xr)
	return again
}

// published gives the record the conditions that Crossplane would write, which tenants read.
func (w *world) published() object {
	ready, accepted := "False", "True"
	if w.ready() {
		ready = "True"
	}
	if w.refusal() != "" {
		accepted = "False"
	}
	record := w.xr.clone()
	record.set("status.conditions", []any{map[string]any{"type": "Ready", "status": ready}, map[string]any{"type": "Accepted", "status": accepted}})
	return record
}

// place returns a world for the example's tenant on the record's cluster, with some changes to its spec.
func (w *world) place(changes ...string) *world {
	placed := newWorld(w.t, asComposite(read("examples/created-cluster/tenants/records.yaml")[0]), w.records...)
	for _, change := range changes {
		placed.edit(change)
	}
	placed.cloud, w.neighbours = w.cloud, append(w.neighbours, placed)
	return placed.follow(w)
}

// follow shows a tenant the newest state of its cluster's record.
func (w *world) follow(record *world) *world {
	w.records = slices.Clone(w.records)
	return w.remove("health").add(record.published())
}

func (w *world) arm() *world { return w.edit("create: {deletionPolicy: Delete}").mustBeReady() }

func (w *world) decommission() *world { return w.edit("create: {lifecycle: decommissioning}").settle() }

func (w *world) step() string { return w.xr.text("status.creation.step") }

func (w *world) message() string { return w.xr.text("status.message") }

// only returns the one AWS resource of a kind.
func (w *world) only(kind standin.Kind) standin.Entry {
	w.t.Helper()
	entries := slices.DeleteFunc(w.cloud.Ledger(), func(e standin.Entry) bool { return e.Kind != kind })
	if len(entries) != 1 {
		w.t.Fatalf("want one %s in AWS, got %v", kind, entries)
	}
	return entries[0]
}

// refuse makes AWS refuse one verb on one kind, until the returned function is called.
func (w *world) refuse(verb standin.Verb, kind standin.Kind) func() {
	return w.cloud.Intercept(func(call standin.Call) error {
		if call.Verb == verb && call.Kind == kind {
			return errors.New("LimitExceeded: the account has too many")
		}
		return nil
	})
}

func (w *world) expectNothingDestroyed(t *testing.T) {
	t.Helper()
	if gone := w.cloud.Destroyed(); len(gone) > 0 {
		t.Errorf("want nothing deleted in AWS, got %v", gone)
	}
}

func (w *world) eks() object { return w.under("eks/") }
