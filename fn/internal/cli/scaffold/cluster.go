package scaffold

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/setup"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/naming"
	"leasehold.dev/leasehold/fn/internal/network"
)

// ClusterOptions say what a record declares besides what AWS knows. Every field is optional.
type ClusterOptions struct {
	Zone        v1alpha1.Zone
	Identity    v1alpha1.Identity
	Engine      v1alpha1.Engine
	DedicatedTo *v1alpha1.Dedication
}

// CreateOptions describe a cluster to create. Account and Region default to the hub's, and CIDR to a range that no record has.
type CreateOptions struct {
	Name, Account, Region, Version, CIDR         string
	AvailabilityZones, PublicAccessCIDRs, Admins []string
}

var engineNamespaces = map[v1alpha1.Engine]string{v1alpha1.Flux: "flux-system", v1alpha1.ArgoCD: "argocd"}

// newRecord returns what the records of existing and of created clusters have in common. Every name in it includes the
// record's, so that clusters in one account share nothing unless somebody decides that they should.
func newRecord(name string, place v1alpha1.AWS, o ClusterOptions) model.Cluster {
	c := model.Cluster{Name: name, TenantClusterSpec: &v1alpha1.TenantClusterSpec{
		Zone: cmp.Or(o.Zone, v1alpha1.Upper), Identity: o.Identity, DedicatedTo: o.DedicatedTo, AWS: place,
		ProviderConfigs: v1alpha1.ProviderConfigs{Data: name + "-data", Identity: name + "-identity", Cluster: name + "-cluster", Teardown: name + "-teardown"},
	}}
	c.AWS.PermissionsBoundaryARN = c.IAMARN("policy/" + setup.RoleName(name, "boundary"))
	if o.Engine != "" {
		c.GitOps = &v1alpha1.GitOps{Engine: o.Engine, Namespace: engineNamespaces[o.Engine]}
	}
	// A tenant that has a cluster to itself may be of any tier.
	if to := o.DedicatedTo; to != nil && (to.Tenant != "" || compliance.Require(to.ComplianceTier).BackupVault) {
		c.AWS.BackupRoleARN = c.IAMARN("role/" + setup.RoleName(name, "backup"))
		c.AWS.AccessLogBucket = naming.Unique(63, "leasehold", name, "logs", place.AccountID, place.Region)
	}
	return c
}

func recordText(c model.Cluster, notes comments) string {
	notes["metadata"] = "The name is part of every AWS name, and is permanent."
	notes["zone"] = "Developers can write on a lower cluster. Production needs an upper one, where they can only read."
	notes["providerConfigs"] = "`leasehold bootstrap` prints these, and the policy, roles and bucket that are named below."
	return document(v1alpha1.TenantCluster{TypeMeta: ours(v1alpha1.KindTenantCluster), ObjectMeta: metav1.ObjectMeta{Name: c.Name}, Spec: *c.TenantClusterSpec}, notes)
}

// HubFile returns the path of the local cluster's record.
func (r *Repository) HubFile() string { return filepath.Join(r.Platform, "cluster.yaml") }

func (r *Repository) spokeFile(name string) string {
	return filepath.Join(r.Platform, "cluster-"+name+".yaml")
}

// hub returns the local cluster, which another cluster is to join.
func (r *Repository) hub() (model.Cluster, error) {
	set := r.set()
	locals := set.Platform.Locals()
	switch {
	case len(locals) == 0 && len(set.FileProblems) > 0:
		return model.Cluster{}, fmt.Errorf("cannot find the hub's record: %s", set.FileProblems[0])
	case len(locals) == 0:
		return model.Cluster{}, errors.New("cannot find the hub's record in " + r.Platform + "; first write it, with `aws eks describe-cluster --name HUB | leasehold init`")
	case locals[0].Spec.AWS.AccountID == "" || locals[0].Spec.AWS.Region == "":
		return model.Cluster{}, fmt.Errorf("the hub %s lacks spec.aws.accountID or spec.aws.region, which its providers' roles need; add them", locals[0].Name)
	}
	return locals[0].Model(), nil
}

// AddCreated drafts the record of a cluster that the hub is to create.
func (r *Repository) AddCreated(create CreateOptions, o ClusterOptions) error {
	hub, err := r.hub()
	if err != nil {
		return err
	}
	o.Zone = cmp.Or(o.Zone, hub.Zone)
	place := v1alpha1.AWS{AccountID: cmp.Or(create.Account, hub.AWS.AccountID), Region: cmp.Or(create.Region, hub.AWS.Region), ClusterName: create.Name}
	c := newRecord(create.Name, place, o)
	if err := samePartition(hub, c); err != nil {
		return err
	}
	c.ProviderConfigs.Provision = c.Name + "-provision"
	if c.GitOps != nil {
		c.GitOps.Install = true
	}
	zones := create.AvailabilityZones
	if len(zones) == 0 {
		zones = firstZones(place.Region)
	}
	admins := append([]string{setup.ProviderKubernetes.RoleARN(hub), setup.ProviderHelm.RoleARN(hub)}, create.Admins...)
	c.Create = &v1alpha1.ClusterCreation{
		Version: create.Version, PublicAccessCIDRs: create.PublicAccessCIDRs, AdminARNs: slices.Compact(slices.Sorted(slices.Values(admins))),
		VPC: &v1alpha1.NewVPC{CIDR: cmp.Or(create.CIDR, r.freeRange(c.Name)), Zones: zones, NAT: v1alpha1.NATSingle}, DeletionPolicy: v1alpha1.Retain,
	}
	r.Drafts = append(r.Drafts, File{Path: r.spokeFile(c.Name), Text: recordText(c, comments{
		"vpc":       "The range and the zones cannot change once the cluster exists.",
		"adminARNs": "The hub signs in as its two providers' roles. Add a role of your own to use kubectl there.",
	})})
	return nil
}

func samePartition(hub, c model.Cluster) error {
	if hub.Partition() != c.Partition() {
		return fmt.Errorf("the region %s is not in the partition of the hub %s, and no role can be assumed across partitions; use a hub in the partition %s", c.AWS.Region, hub.Name, c.Partition())
	}
	return nil
}

// firstZones returns the names of two availability zones. These two regions give most accounts no zone b.
func firstZones(region string) []string {
	if slices.Contains([]string{"ap-northeast-1", "us-west-1"}, region) {
		return []string{region + "a", region + "c"}
	}
	return []string{region + "a", region + "b"}
}

// freeRange returns a range that overlaps no other record's VPC, so that the hub can be given a route to it. It is empty if there is none.
func (r *Repository) freeRange(name string) string {
	var taken []string
	for _, c := range r.set().Platform.Clusters {
		switch spec := c.Spec; {
		case c.Name == name:
		case spec.Create != nil && spec.Create.VPC != nil:
			taken = append(taken, spec.Create.VPC.CIDR)
		case spec.AWS.VPC != nil:
			taken = append(append(taken, spec.AWS.VPC.CIDR), c.Model().NetworkSettings().PodCIDRs...)
		}
	}
	// EKS may give Services 10.100.0.0/16.
	for second := 20; second < 100; second++ {
		cidr := fmt.Sprintf("10.%d.0.0/16", second)
		if !slices.ContainsFunc(taken, func(other string) bool { return network.Overlaps(cidr, other) }) {
			return cidr
		}
	}
	return ""
}

// RecordName returns the name of the record for an EKS cluster, whose own name may have capitals and underscores, and be longer.
func RecordName(eksName string) string {
	name := strings.ToLower(strings.ReplaceAll(eksName, "_", "-"))
	return strings.TrimRight(name[:min(len(name), 63)], "-")
}
