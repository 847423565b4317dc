package pipeline

import (
	"k8s.io/apimachinery/pkg/util/validation"

	"leasehold.dev/leasehold/apis/input"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
)

// A Request is all that is known about one composite.
type Request struct {
	Input *input.Input
	// Subject is the composite's declaration, as its Kind's Read gives it.
	Subject any
	// Composite is the composite as Crossplane observed it, with its last status.
	Composite *observed.Resource
	Observed  observed.State
	// EarlierKeys are the names of the resources that earlier steps of the Composition have composed.
	EarlierKeys []string
	// Preview turns waits off, and puts placeholders where AWS would assign a value.
	Preview bool

	// Platform holds the records that the composite depends on. Kind.Require fills in this field and the ones below.
	Platform *admit.Platform
	// namespace is the local cluster's namespace that the composite names, or nil if there is none.
	namespace *observed.Namespace
	// destroying holds the managed resources that the last status lists as being destroyed and that are still there, by name.
	destroying observed.State
	// halves holds what the tenants that the composite grants to or uses have published for it.
	halves model.Halves
	// queue is what a tenant knows of its turn under its Team's limit on tenants.
	queue queue
	// missingCRDs are those that a TenantCluster's settings need and the local cluster lacks.
	missingCRDs []string
	// occupancy is what the hub shows of the cluster that a TenantCluster creates.
	occupancy occupancy
	// foreign holds the resources that are not Leasehold's, by key. The value is the problem if Leasehold needs that key.
	foreign map[string]string
}

// A Source looks up objects in the cluster where Crossplane runs.
type Source interface {
	// Records returns the record of a kind that has a name, or every record of that kind if the name is empty.
	Records(kind, name string) []StoredRecord
	// Object returns any other cluster-scoped object, or nil if there is none.
	Object(apiVersion, kind, name string) *observed.Resource
	// ObjectIn returns an object in a namespace, or nil if there is none.
	ObjectIn(namespace, apiVersion, kind, name string) *observed.Resource
	// Labelled returns the objects of a kind in a namespace that have a label with a value.
	Labelled(namespace, apiVersion, kind, label, value string) []*observed.Resource
}

// A StoredRecord is a record with the object that it was read from.
type StoredRecord struct {
	Record admit.Record
	Object *observed.Resource
}

// records looks up records as Source.Records does, and gives each TenantCluster the state that its status shows.
func records(from Source, kind, name string) []admit.Record {
	var found []admit.Record
	for _, stored := range from.Records(kind, name) {
		if c, isCluster := stored.Record.(*admit.Cluster); isCluster {
			stored.Record = c.WithStatus(stored.Object)
		}
		found = append(found, stored.Record)
	}
	return found
}

// localNamespace returns a namespace of the local cluster, or nil if there is none.
func localNamespace(from Source, name string) *observed.Namespace {
	if !canLookUp(name) {
		return nil
	}
	namespace := from.Object("v1", "Namespace", name)
	if namespace == nil {
		return nil
	}
	return new(observed.As[observed.Namespace](namespace))
}

// canLookUp reports whether a name is well formed. Looking up a malformed one would fail with an error that hides ours.
func canLookUp(name string) bool { return len(validation.IsDNS1123Label(name)) == 0 }
