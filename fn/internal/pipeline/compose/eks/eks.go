// Package eks composes a cluster that a TenantCluster creates, in steps, and tears it down in reverse.
//
// A resource gets the Delete policy only in the last pass before it is dropped. No function runs when a record is
// deleted, so this is what keeps the cluster and its network in AWS then.
package eks

import (
	"slices"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/resource"
	"leasehold.dev/leasehold/fn/internal/core/tags"
)

// These are the names of the steps, in order. Status shows them.
const (
	StepChecks   = "checks"
	StepNetwork  = "network"
	StepGateways = "gateways"
	StepRoles    = "roles"
	StepCluster  = "cluster"
	StepAccess   = "access"
	StepNodes    = "nodes"
	StepPolicies = "policies"
	StepAddons   = "addons"
	StepGitOps   = "gitops"
)

// Kinds lists the provider-aws kinds that a created cluster has.
var Kinds = []aws.Parameters{
	aws.LogGroup{}, aws.VPC{}, aws.Subnet{}, aws.InternetGateway{}, aws.RouteTable{}, aws.Route{}, aws.RouteTableAssociation{},
	aws.EIP{}, aws.NATGateway{}, aws.SecurityGroup{}, aws.SecurityGroupIngressRule{}, aws.VPCEndpoint{},
	aws.VPCEndpointRouteTableAssociation{}, aws.VPCEndpointSubnetAssociation{}, aws.VPCEndpointSecurityGroupAssociation{},
	aws.Role{}, aws.RolePolicyAttachment{}, aws.CreatedEKSCluster{}, aws.AccessEntry{}, aws.AccessPolicyAssociation{},
	aws.Addon{}, aws.NodeGroup{}, aws.OpenIDConnectProvider{},
}

// neverCreate holds the management policies of a resource that must not be created again.
var neverCreate = []string{"Observe", "Update"}

// A Step is a group of resources that is created once every earlier step is ready.
type Step struct {
	Name      string
	Resources []resource.Resource
}

// A Request is what is known about a created cluster, besides the resources that its record composes.
type Request struct {
	Cluster model.Cluster
	// Version is the Kubernetes version to ask of EKS. It lags behind the record's while an upgrade must wait.
	Version string
	// RecordUID tells the record from an earlier one of the same name.
	RecordUID string
	// Connection is what ConnectionName returns for the record.
	Connection string
	// StoreGroupIDs lists the security groups that the cluster's tenants have now.
	StoreGroupIDs []string
	// Contents holds what the record composes on top of the cluster, by the name of its step.
	Contents map[string][]resource.Resource
	Preview  bool
}

// A Creation is every resource of a created cluster, with what AWS has assigned to them so far.
type Creation struct {
	Steps []Step
	// Armed means that a change of its own has turned deletion protection off.
	Armed bool
	// Endpoint, NodeRoleARN and VPC are for the record's status. VPC is nil until all of it is known.
	Endpoint    string
	NodeRoleARN string
	VPC         *v1alpha1.CreatedVPC
	// Upgrading names the step that is behind the version that was asked for, if there is one.
	Upgrading string
	// Notices say what a person should do, although the cluster works.
	Notices []string

	Request
	f         *resource.Factory
	inventory inventory
	// inVPC holds the keys of the resources that AWS knows only by ID.
	inVPC []string
}

// Compose returns the steps of a created cluster.
func Compose(f *resource.Factory, request Request) *Creation {
	c := &Creation{Request: request, f: f, inventory: readInventory(f.Observed.Get(keyLogGroup))}
	c.inventory.addStoreGroups(request.StoreGroupIDs)
	network, gateways := c.network(), c.gateways()
	c.inventory.addIDs(f.Observed, network, gateways)
	c.inventory.addSettings(f.Observed, c.settings())
	c.Armed = c.isArmed(network, gateways)
	roles, nodeAddons, podAddons := c.roles(), c.nodeAddons(), c.podAddons()
	c.Steps = []Step{
		{Name: StepChecks, Resources: c.checks()},
		{Name: StepNetwork, Resources: network},
		{Name: StepGateways, Resources: gateways},
		{Name: StepRoles, Resources: roles},
		{Name: StepCluster, Resources: []resource.Resource{c.controlPlane()}},
		{Name: StepAccess, Resources: slices.Concat(c.admins(), c.connection(), nodeAddons)},
		{Name: StepNodes, Resources: c.nodeGroups()},
		{Name: StepPolicies},
		{Name: StepAddons, Resources: podAddons},
		{Name: StepGitOps},
	}
	for i := range c.Steps {
		step := &c.Steps[i]
		step.Resources = append(step.Resources, request.Contents[step.Name]...)
	}
	return c
}

// StoreGroups lists the security groups that tenants' stores have had in the cluster's VPC.
func (c *Creation) StoreGroups() []string { return c.inventory.storeGroups }

// Build holds back the steps after the first that is not ready, and returns that one. It returns nil if all are ready.
func (c *Creation) Build() *Step {
	var current *Step
	for i := range c.Steps {
		step := &c.Steps[i]
		for j := range step.Resources {
			switch r := &step.Resources[j]; {
			case current != nil && current != step:
				r.HeldFor = "step " + current.Name
			case !r.Health(c.f.Observed).Ready:
				current = step
			}
		}
	}
	return current
}

// Resources returns the resources of every step.
func (c *Creation) Resources() []resource.Resource {
	var all []resource.Resource
	for _, step := range c.Steps {
		all = append(all, step.Resources...)
	}
	return all
}

// retained makes a resource that the provider finds by its parameters.
func (c *Creation) retained(key string, parameters aws.Parameters, needs ...string) resource.Resource {
	return c.f.AWS(key, resource.Retained(c.Cluster.ProviderConfigs.Provision), "", parameters).After(needs...)
}

// named makes a resource whose name Leasehold chooses. The provider copies nothing into its spec, where a list
// that AWS fills in, such as the public ranges of a private cluster, would later be merged with ours.
func (c *Creation) named(key, name string, parameters aws.Parameters) resource.Resource {
	how := resource.Management{Credential: c.Cluster.ProviderConfigs.Provision, Policies: resource.WithoutLateInitialize(resource.Retain)}
	return c.f.AWS(key, how, name, parameters)
}

// byID makes a resource that AWS knows only by an ID of its own choosing, which the inventory keeps.
func (c *Creation) byID(key string, parameters aws.Parameters, needs ...string) resource.Resource {
	r := c.retained(key, parameters, needs...)
	r.Annotate(resource.ExternalNameAnnotation, c.assignedID(key))
	r.KnownByID, c.inVPC = true, append(c.inVPC, key)
	return c.createdOnce(r)
}

// createdOnce takes the right to create from a resource that exists. A credential for the wrong account
// would not find it, and the provider would put an empty one in its place.
func (c *Creation) createdOnce(r resource.Resource) resource.Resource {
	if seen := c.f.Observed.Get(r.Key); seen.Exists() && seen.ExternalName() != "" {
		r.Spec().ManagementPolicies = neverCreate
		r.OnNotFound = "check that the provision credential is for account " + c.Cluster.AWS.AccountID + "; if someone deleted it in AWS, delete the managed resource, and it is made again"
	}
	return r
}

// assignedID returns the ID that AWS gave the resource with a key. It is empty if there is none yet.
func (c *Creation) assignedID(key string) string {
	return c.f.Observed.ExternalName(key, c.inventory.ids[key])
}

// id returns the ID by which one resource refers to another. In a preview it may be a placeholder, which starts with the prefix.
func (c *Creation) id(prefix, key string) string {
	if id := c.assignedID(key); id != "" || !c.Preview {
		return id
	}
	return c.Cluster.PlaceholderID(prefix, key)
}

// settings returns the keys of the node group and the access entries that the record asks for, each with a word for the inventory.
func (c *Creation) settings() map[string]string {
	settings := map[string]string{c.nodeGroupKey(): c.Cluster.Create.Nodes.InstanceType}
	for _, arn := range c.Cluster.Create.AdminARNs {
		settings[adminKey(arn)] = "-"
	}
	return settings
}

// tags returns a resource's AWS tags, with the name that the console shows. That name gives way to one that the record declares.
func (c *Creation) tags(key string) aws.Tags {
	return tags.Merge(aws.Tags{"Name": c.Cluster.AWS.ClusterName + "/" + key}, c.f.Tags)
}

// seen returns what is observed of the EKS cluster.
func (c *Creation) seen() *observed.Resource { return c.f.Observed.Get(c.Cluster.EKSKey()) }
