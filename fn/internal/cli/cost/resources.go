// Package cost estimates what AWS bills each month for tenants and created clusters, and how a change alters that.
package cost

import (
	"fmt"
	"slices"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/page"
	"leasehold.dev/leasehold/fn/internal/cli/progress"
	"leasehold.dev/leasehold/fn/internal/core/charge"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/datastore"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
	"leasehold.dev/leasehold/fn/internal/pipeline/compose/isolation"
)

const (
	// nodeVolumeGB is the size of the disk that EKS gives a managed node.
	nodeVolumeGB = 20
	// vclusterVolumeGB is the size of the volume that vCluster's chart claims.
	vclusterVolumeGB = 5

	volumeRate = "ebs.volume"
)

// A Resource is something that AWS bills for.
type Resource struct {
	// Name is what reports call it, such as "store orders".
	Name            string
	Service, Region string
	charge.Bill
}

// Same reports whether two resources are billed alike, whatever they are called.
func (r Resource) Same(other Resource) bool {
	return r.Region == other.Region && slices.Equal(r.Charges, other.Charges)
}

// Store returns a datastore as a resource.
func Store(d *v1alpha1.Datastore, controls compliance.Requirements, region string) Resource {
	return Resource{Name: "store " + d.Name, Service: datastore.Of(d).Service, Region: region, Bill: datastore.Cost(d, controls)}
}

// Key returns a tenant's KMS key as a resource.
func Key(region string) Resource {
	return Resource{Name: "key", Service: "KMS", Region: region, Bill: datastore.KeyCost}
}

// Compute returns a tenant's dedicated nodes and its virtual cluster's volume. They are deleted with the tenant.
func Compute(t *model.Tenant) []Resource {
	var all []Resource
	region := t.Cluster.AWS.Region
	if t.OwnsNodes() {
		all = append(all, nodes(region, t.Cluster.NodeType().Name, isolation.StartingNodes, isolation.MostNodes(t)))
	}
	if t.InVCluster() {
		all = append(all, Resource{Name: "virtual cluster", Service: "EBS", Region: region, Bill: charge.Bill{
			Size: fmt.Sprintf("%d GB", vclusterVolumeGB), Charges: []charge.Charge{charge.Monthly(volumeRate, vclusterVolumeGB, vclusterVolumeGB)},
		}})
	}
	return all
}

func nodes(region, instanceType string, fewest, most int64) Resource {
	idle, ceiling := float64(fewest), float64(most)
	return Resource{Name: "nodes", Service: "EC2", Region: region, Bill: charge.Bill{
		Size:    fmt.Sprintf("%d to %d x %s", fewest, most, instanceType),
		Charges: []charge.Charge{charge.Hourly(charge.InstanceRate+instanceType, idle, ceiling), charge.Monthly(volumeRate, idle*nodeVolumeGB, ceiling*nodeVolumeGB)},
	}}
}

// Cluster returns the resources of a created cluster. There are none for nil, or for one that is being torn down.
func Cluster(c *model.Cluster) []Resource {
	if c == nil || c.Create == nil || c.Decommissioning() {
		return nil
	}
	region, group := c.AWS.Region, c.Create.Nodes
	hourly := func(name, service, size, rate string, count int, usage ...charge.Charge) Resource {
		charges := append([]charge.Charge{charge.Hourly(rate, float64(count), float64(count))}, usage...)
		return Resource{Name: name, Service: service, Region: region, Bill: charge.Bill{Size: size, Charges: charges}}
	}
	all := []Resource{
		hourly("control plane", "EKS", "in standard support", "eks.cluster", 1,
			charge.ByUsage("logs.ingested", "logs", charge.PerGB), charge.ByUsage("logs.storage", "stored logs", charge.PerGBMonth)),
		nodes(region, group.InstanceType, group.Min, group.Max),
	}
	if vpc := c.Create.VPC; vpc != nil {
		gateways, services := model.NATGateways(vpc), len(model.InterfaceServices)
		all = append(all,
			hourly("NAT gateways", "VPC", page.Count(gateways, "gateway"), "vpc.natGateway", gateways, charge.ByUsage("vpc.natData", "data through gateways", charge.PerGB)),
			hourly("addresses", "VPC", fmt.Sprintf("%d x public IPv4", gateways), "vpc.address", gateways),
			hourly("interface endpoints", "VPC", fmt.Sprintf("%d services x %d zones", services, len(vpc.Zones)), "vpc.endpoint", services*len(vpc.Zones),
				charge.ByUsage("vpc.endpointData", "data through endpoints", charge.PerGB)))
	}
	return all
}

// Declared returns a line for each resource that a set declares, and one with no resource for each tenant that has none. The set must have no problems.
func Declared(set *declared.Set) []Line {
	lines := slices.Concat(progress.Map(set.Progress, "pricing tenants", set.Tenants, func(t *declared.Tenant) []Line {
		payer, resources := Payer{Name: t.ID(), Hub: set.Hub}, ofTenant(admit.Tenant(set.Request(t)).Tenant)
		if len(resources) == 0 {
			return []Line{{Payer: payer}}
		}
		return payer.Lines("", resources...)
	})...)
	for _, r := range set.Records {
		if r.Cluster != nil {
			lines = append(lines, Payer{Name: r.Cluster.Name, Hub: set.Hub, IsCluster: true}.Lines("", Cluster(new(r.Cluster.Model()))...)...)
		}
	}
	return lines
}

func ofTenant(t *model.Tenant) []Resource {
	if t == nil {
		return nil
	}
	var all []Resource
	for _, s := range t.Stores {
		// Whatever manages a store that is only observed also pays for it.
		if s.Managed() && !s.AwaitsAdoption {
			all = append(all, Store(s.Datastore, t.Controls, t.Cluster.AWS.Region))
		}
	}
	if t.Controls.TenantKey {
		all = append(all, Key(t.Cluster.AWS.Region))
	}
	return append(all, Compute(t)...)
}
