package platform

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/conformance/emulator"
	"leasehold.dev/leasehold/test/conformance/upjet"
	"leasehold.dev/leasehold/test/controlplane"
)

// firstAccount is the AWS account of the first cluster. Each later one has the next.
const firstAccount = 111122223333

// Credentials are the names of the provider's identities in each account. They match the policies that `leasehold bootstrap` prints.
var Credentials = []string{"data", "identity", "cluster", "teardown", "restore", "provision"}

// ClusterOptions describe a cluster to add.
type ClusterOptions struct {
	Name, Region string
	// Local places its tenants on the hub. All other clusters share a second API server.
	Local bool
	// Create, if set, has the record create the cluster. What is seeded is then another cluster in the same account.
	Create *v1alpha1.ClusterCreation
	// Edit, if set, changes the record before it is applied.
	Edit func(spec *v1alpha1.TenantClusterSpec, seeded emulator.Cluster)
}

// A Cluster is a TenantCluster, with an AWS account of its own.
type Cluster struct {
	// Seeded is what the emulator holds for it. The record names the first three subnets and the first security group.
	Seeded emulator.Cluster
	// Record is the TenantCluster as it was first applied.
	Record *unstructured.Unstructured
	// Kubernetes is where its tenants' namespaces are.
	Kubernetes *controlplane.Cluster
}

// AddCluster seeds an account in the emulator, registers its cluster, and waits until the record is Ready. Add the local one first.
// It does not wait for a record that creates its cluster.
func (p *Platform) AddCluster(ctx context.Context, options ClusterOptions) (*Cluster, error) {
	c, err := p.prepareCluster(ctx, options)
	if err != nil {
		return nil, err
	}
	if err := controlplane.Poll(ctx, func() error { return p.Hub.Apply(ctx, c.Record) }); err != nil {
		return nil, err
	}
	if options.Create != nil {
		return c, nil
	}
	return c, p.Hub.WaitFor(ctx, c.Record, "Ready")
}

// Clusters returns the clusters that have been added.
func (p *Platform) Clusters() []*Cluster {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.clusters)
}

func (p *Platform) prepareCluster(ctx context.Context, options ClusterOptions) (*Cluster, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	account := strconv.Itoa(firstAccount + len(p.clusters))
	seededName := options.Name
	if options.Create != nil {
		seededName += "-neighbour"
	}
	seeded, err := p.AWS.SeedCluster(ctx, account, options.Region, seededName)
	if err != nil {
		return nil, fmt.Errorf("cannot seed the emulator for %s: %w", options.Name, err)
	}
	for _, credential := range Credentials {
		env := p.AWS.Env(emulator.Identity{Name: credential, Account: account}, options.Region)
		p.Provider.AddConfig(options.Name+"-"+credential, upjet.Account{Partition: seeded.Partition, ID: account}, env)
	}
	c := &Cluster{Seeded: seeded, Kubernetes: p.Hub.Cluster}
	if !options.Local {
		if c.Kubernetes, err = p.connectSpoke(ctx, options.Name); err != nil {
			return nil, err
		}
	}
	record, err := runtime.DefaultUnstructuredConverter.ToUnstructured(recordOf(options, seeded))
	if err != nil {
		return nil, fmt.Errorf("cannot encode the record of %s: %w", options.Name, err)
	}
	c.Record = &unstructured.Unstructured{Object: record}
	p.clusters = append(p.clusters, c)
	return c, nil
}

func (p *Platform) connectSpoke(ctx context.Context, providerConfig string) (*controlplane.Cluster, error) {
	if p.spoke == nil {
		spoke, err := p.Hub.StartSpoke(ctx, "spoke")
		if err != nil {
			return nil, err
		}
		if err := p.playLoginJobs(spoke); err != nil {
			return nil, err
		}
		p.spoke = spoke
	}
	return p.spoke, p.Controllers.Connect(providerConfig, p.spoke.Config)
}

func recordOf(options ClusterOptions, seeded emulator.Cluster) *v1alpha1.TenantCluster {
	name := options.Name
	spec := v1alpha1.TenantClusterSpec{
		Local: options.Local,
		Zone:  v1alpha1.Lower,
		Roles: []v1alpha1.ClusterRole{v1alpha1.RoleWorkloads},
		CNI:   v1alpha1.CNICilium,
		ProviderConfigs: v1alpha1.ProviderConfigs{
			Data: name + "-data", Identity: name + "-identity", Cluster: name + "-cluster", Teardown: name + "-teardown", Restore: name + "-restore",
			Helm: name,
		},
		AWS: v1alpha1.AWS{
			AccountID: seeded.Account, Region: seeded.Region, ClusterName: seeded.Name,
			PermissionsBoundaryARN: seeded.PermissionsBoundaryARN, NodeRoleARN: seeded.NodeRoleARN, BackupRoleARN: seeded.BackupRoleARN,
			AccessLogBucket: seeded.AccessLogBucket,
			VPC: &v1alpha1.VPC{
				ID: seeded.VPCID, CIDR: seeded.CIDR, SubnetIDs: slices.Clone(seeded.SubnetIDs[:3]), NodeSecurityGroupID: seeded.NodeSecurityGroupIDs[0],
			},
		},
	}
	if options.Local {
		spec.Roles = append(spec.Roles, v1alpha1.RoleControlPlane)
	} else {
		spec.ProviderConfigs.Kubernetes = name
	}
	if options.Create != nil {
		spec.Create, spec.CNI, spec.ProviderConfigs.Provision = options.Create, "", name+"-provision"
		spec.AWS.ClusterName, spec.AWS.NodeRoleARN, spec.AWS.VPC = name, "", nil
	}
	if options.Edit != nil {
		options.Edit(&spec, seeded)
	}
	return &v1alpha1.TenantCluster{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: "TenantCluster"},
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       spec,
	}
}
