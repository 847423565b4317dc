//go:build conformance

package aws

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/hack/catalogue"
	"leasehold.dev/leasehold/test/conformance/upjet"
	"leasehold.dev/leasehold/test/standin"
)

// storeOf returns the name of a kind's store in everyKind.
func storeOf(kind v1alpha1.DatastoreKind) string { return strings.ToLower(string(kind)) }

// everyKind returns a datastore list with one store of each kind.
func everyKind(policy v1alpha1.DeletionPolicy) string {
	var entries []string
	for _, kind := range catalogue.Kinds() {
		entries = append(entries, fmt.Sprintf("{name: %s, kind: %s, deletionPolicy: %s}", storeOf(kind), kind, policy))
	}
	return "datastores: [" + strings.Join(entries, ", ") + "]"
}

// Each tier runs in one environment tier, and in both with FULL=1.
func TestTheLifeOfEveryKindOfStore(t *testing.T) {
	scenario(t)
	environments := []v1alpha1.EnvironmentTier{v1alpha1.Ground, v1alpha1.Flight}
	for i, tier := range catalogue.Tiers() {
		for j, environment := range environments {
			t.Run(string(tier)+"/"+string(environment), func(t *testing.T) {
				if i%len(environments) != j {
					onlyIfFull(t)
				}
				t.Parallel()
				spec := fmt.Sprintf("environment: {tier: %s}, %s", environment, everyKind(v1alpha1.Retain))
				l := &life{tenant: newTenant(t, tier, spec), inFlight: environment == v1alpha1.Flight}
				l.create()
				l.retain()
				l.takeBackAndArm()
				l.destroy()
			})
		}
	}
}

// A life follows one store of each kind through "The life of a store" in docs/datastores.md.
type life struct {
	*tenant
	inFlight bool
	// created holds the tenant's resources when it was first Ready, and stores what AWS then had of each store's own.
	created map[string]*object
	stores  map[string]upjet.Fields
}

func (l *life) primary(kind v1alpha1.DatastoreKind) *object {
	return l.created[catalogue.PrimaryKey(storeOf(kind), kind)]
}

func (l *life) create() {
	t := l.t
	l.settle()
	must(t, noneFailed(l.operations()))
	l.staysAtRest()
	l.created, l.stores = l.resources(), map[string]upjet.Fields{}
	asCreated := maps.Clone(l.created)
	for _, o := range slices.Backward(l.operations()) {
		asCreated[o.Key()] = o.Resource
	}
	for key, mr := range l.created {
		actual := inAWS(t, mr)
		if err := errors.Join(heldByAWS(mr, actual), standInAgrees(t, asCreated[key], mr)); err != nil {
			t.Error(err)
		}
		if strings.HasPrefix(key, "datastore/") && !strings.Contains(key, "/backup/") {
			l.stores[key] = actual
		}
	}
	for _, kind := range catalogue.Kinds() {
		store := l.store(storeOf(kind))
		if arn := text(l.primary(kind), "status.atProvider.arn"); store.Phase != v1alpha1.Ready || store.Endpoint == "" || store.ARN != arn {
			t.Errorf("AWS's %s is %s, and the status says %+v", kind, arn, store)
		}
	}
	l.checkProtection(l.inFlight)
	// A bucket that holds data is harder to destroy than an empty one.
	callAWS(t, l.cluster, "s3", "PutObject", l.object(), nil)
}

func (l *life) object() map[string]string {
	return map[string]string{"Bucket": l.primary(v1alpha1.ObjectStore).GetAnnotations()[standin.ExternalNameAnnotation], "Key": "kept"}
}

func (l *life) checkProtection(want bool) {
	for kind, setting := range map[v1alpha1.DatastoreKind]string{v1alpha1.Relational: "deletionProtection", v1alpha1.KeyValue: "deletionProtectionEnabled"} {
		if got := inAWS(l.t, l.primary(kind))[setting]; got != want {
			l.t.Errorf("AWS has %s %v for the %s store, want %v", setting, got, kind, want)
		}
	}
}

// retain removes every entry. The stores stay as they were, and their grants go.
func (l *life) retain() {
	t := l.t
	l.edit("datastores: null").settle()
	if retained := l.status().Retained; len(retained) != len(catalogue.Kinds()) {
		t.Errorf("The status lists as retained %+v", retained)
	}
	for key, before := range l.stores {
		if l.resources()[key] != nil {
			t.Errorf("%s is still composed", key)
		}
		if after := inAWS(t, l.created[key]); !maps.Equal(flat(before), flat(after)) {
			t.Errorf("Retaining %s changed it from %s to %s", key, asJSON(before), asJSON(after))
		}
	}
	var grants int
	for key, mr := range l.created {
		if strings.HasSuffix(key, "/grants") {
			grants++
			if policy := asJSON(inAWS(t, mr)["policy"]); strings.Contains(policy, l.object()["Bucket"]) {
				t.Errorf("%s still names a retained store: %s", key, policy)
			}
		}
	}
	must(t, errors.Join(expect(grants > 0, "the tenant never had a grant"), noneFailed(l.operations())))
}

// takeBackAndArm declares the stores again, with the Delete policy. They come back with their data, and AWS's protection goes off.
func (l *life) takeBackAndArm() {
	t, done := l.t, len(l.operations())
	l.edit(everyKind(v1alpha1.Delete)).settle()
	since := l.operations()[done:]
	for _, kind := range catalogue.Kinds() {
		if store := l.store(storeOf(kind)); !store.Armed || store.ARN != text(l.primary(kind), "status.atProvider.arn") {
			t.Errorf("The %s store is not back and armed: %+v", kind, store)
		}
		if slices.ContainsFunc(since, func(o upjet.Operation) bool { return o.Key() == keyOf(l.primary(kind)) && o.Verb != standin.Update }) {
			t.Errorf("The %s store was made again", kind)
		}
	}
	callAWS(t, l.cluster, "s3", "HeadObject", l.object(), nil)
	l.checkProtection(false)
	must(t, noneFailed(since))
}

// destroy removes the armed entries, and then deletes the tenant. The stores go, and so does all else but what retained data would need.
func (l *life) destroy() {
	t, armed := l.t, l.resources()
	l.edit("datastores: null, lifecycle: decommissioning")
	eventually(t, "the status lists no store", func() error {
		status := l.status()
		return expect(len(status.Datastores)+len(status.Retained) == 0, "it has %+v and %+v", status.Datastores, status.Retained)
	})
	eventually(t, "the tenant may be deleted", func() error { return lab.Hub.Client.Delete(t.Context(), l.claim.DeepCopy()) })
	eventually(t, "the tenant has gone", func() error {
		_, err := lab.Hub.Get(t.Context(), l.claim)
		return errors.Join(l.providerAtRest(), expect(apierrors.IsNotFound(err) && len(l.resources()) == 0, "some of it is still there"))
	})

	neverDeleted := []standin.Kind{standin.Key, standin.Alias, standin.SecurityGroup, standin.BackupVault, standin.BackupVaultLock, "backup/VaultPolicy"}
	for key, mr := range armed {
		if stays := slices.Contains(neverDeleted, standin.KindOf(mr.GroupVersionKind())); stays != (inAWS(t, mr) != nil) {
			t.Errorf("%s should be in AWS: %v", key, stays)
		}
	}
	deleted := map[string]bool{}
	for _, o := range l.operations() {
		if _, ofStore := l.stores[o.Key()]; ofStore && o.Verb == standin.Delete {
			deleted[o.Key()] = true
			if !strings.HasSuffix(text(o.Resource, "spec.providerConfigRef.name"), "-teardown") {
				t.Errorf("Another credential than teardown did this: %s", o)
			}
		}
	}
	for _, kind := range catalogue.Kinds() {
		if !deleted[keyOf(l.primary(kind))] {
			t.Errorf("No operation deleted the %s store", kind)
		}
	}
	var found struct {
		DBClusterSnapshots []struct{ DBClusterSnapshotIdentifier string }
	}
	cluster := l.primary(v1alpha1.Relational).GetAnnotations()[standin.ExternalNameAnnotation]
	callAWS(t, l.cluster, "rds", "DescribeDBClusterSnapshots", map[string]string{"DBClusterIdentifier": cluster, "SnapshotType": "manual"}, &found)
	if final := len(found.DBClusterSnapshots) == 1 && strings.HasPrefix(found.DBClusterSnapshots[0].DBClusterSnapshotIdentifier, "final-"); final != l.inFlight {
		t.Errorf("There should be a final snapshot in flight alone, and AWS has %+v", found)
	}
}

// A store of a kind whose key AWS can change moves to the tenant's key, and is not replaced.
func TestRaisingTheTierChangesStoresInPlace(t *testing.T) {
	scenario(t)
	onlyIfFull(t)
	var entries []string
	for _, kind := range catalogue.Kinds() {
		if !catalogue.HasFixedKey(kind) {
			entries = append(entries, fmt.Sprintf("{name: %s, kind: %s}", storeOf(kind), kind))
		}
	}
	tn := newTenant(t, v1alpha1.TierStandard, "datastores: ["+strings.Join(entries, ", ")+"]").settle()
	before, done := tn.resources(), len(tn.operations())
	tn.edit("complianceTier: elevated").settle().staysAtRest()
	for _, o := range tn.operations()[done:] {
		if o.Err != nil || (before[o.Key()] != nil && o.Verb != standin.Update) {
			t.Errorf("Raising the tier did this: %s", o)
		}
	}
	for _, mr := range tn.resources() {
		must(t, heldByAWS(mr, inAWS(t, mr)))
	}
	table := tn.resources()[catalogue.PrimaryKey(storeOf(v1alpha1.KeyValue), v1alpha1.KeyValue)]
	key, used := tn.status().AssignedIDs.Key, asJSON(inAWS(t, table)["serverSideEncryption"])
	must(t, expect(key != "" && strings.Contains(used, key), "the tenant's key is %q, and the table has %s", key, used))
}
