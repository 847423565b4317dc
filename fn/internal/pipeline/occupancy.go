package pipeline

import (
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/pipeline/compose/eks"
)

// occupancy is what the hub shows of a created cluster, apart from the resources that its record composes.
type occupancy struct {
	// storeGroupIDs lists its tenants' security groups.
	storeGroupIDs []string
	// tenants and leaving are looked up only for a teardown. They hold its tenants, and the managed resources that the record has dropped and that are still there.
	tenants []string
	leaving []*observed.Resource
}

func lookUpOccupancy(r *Request, c model.Cluster, from Source) occupancy {
	var found occupancy
	namespace := r.Input.InfrastructureNamespace
	installed := func(kind aws.Kind) bool { return !slices.Contains(r.missingCRDs, kind.CRD()) }
	if c.Create.VPC != nil && installed(securityGroup) {
		for _, group := range from.Labelled(namespace, securityGroup.APIVersion(), securityGroup.Name, v1alpha1.LabelPlacedOn, c.Name) {
			if id := group.AssignedID(); id != "" {
				found.storeGroupIDs = append(found.storeGroupIDs, id)
			}
		}
	}
	if !c.Decommissioning() {
		return found
	}
	for _, object := range labelledObjects(from, namespace, v1alpha1.LabelPlacedOn, c.Name) {
		labels := observed.As[struct {
			Labels map[string]string `json:"labels"`
		}](object, "metadata").Labels
		found.tenants = append(found.tenants, labels[v1alpha1.LabelTeam]+"/"+labels[v1alpha1.LabelTenant])
	}
	slices.Sort(found.tenants)

	// Crossplane stops showing a resource as soon as it is dropped, long before AWS has deleted it.
	composed := map[string]bool{}
	for _, seen := range r.Observed {
		composed[seen.Metadata.Name] = true
	}
	for _, parameters := range append(slices.Clone(eks.Kinds), aws.PodIdentityAssociation{}) {
		if kind := parameters.Kind(); installed(kind) {
			all := from.Labelled(namespace, kind.APIVersion(), kind.Name, v1alpha1.LabelCluster, c.Name)
			found.leaving = append(found.leaving, slices.DeleteFunc(all, func(seen *observed.Resource) bool { return composed[seen.Metadata.Name] })...)
		}
	}
	slices.SortFunc(found.leaving, func(a, b *observed.Resource) int { return strings.Compare(a.Metadata.Name, b.Metadata.Name) })
	return found
}
