package pipeline

import (
	"maps"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/resource"
)

var securityGroup = aws.SecurityGroup{}.Kind()

// labelForLookups labels the managed resources by which others find a tenant. Its team's new tenants count the
// resource that carries its namespace to a remote cluster, so that has a label even before the Team has a limit.
// A created cluster's record looks for the same resource, and for the security groups of the tenant's stores.
func labelForLookups(t *model.Tenant, outputs []Output) {
	for _, output := range outputs {
		managed, isManaged := output.Object.(*resource.Managed)
		if !isManaged {
			continue
		}
		isNamespace := output.Key == model.KeyNamespace
		if isNamespace {
			addLabel(managed, v1alpha1.LabelNamespaceOf, t.Team)
		}
		if t.Cluster.IsCreated() && (isNamespace || managed.Kind == securityGroup.Name) {
			addLabel(managed, v1alpha1.LabelPlacedOn, t.Cluster.Name)
		}
	}
}

// addLabel labels one managed resource. It copies the labels first, because all of a tenant's resources share them.
func addLabel(managed *resource.Managed, key, value string) {
	managed.Metadata.Labels = maps.Clone(managed.Metadata.Labels)
	managed.Metadata.Labels[key] = value
}

// labelledObjects looks up provider-kubernetes' Objects by a label.
func labelledObjects(from Source, namespace, label, value string) []*observed.Resource {
	return from.Labelled(namespace, resource.ObjectType.APIVersion, resource.ObjectType.Kind, label, value)
}
