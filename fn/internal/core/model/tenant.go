package model

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
	"leasehold.dev/leasehold/fn/internal/core/naming"
)

// A Tenant is a declaration that is in force, as plain data. Its lists are
// sorted, so their declared order changes nothing.
type Tenant struct {
	Team, Name string
	// Owner is what the names of its resources derive from.
	Owner     naming.Owner
	Namespace string
	// NamespaceClaimed means that the namespace is known to be this tenant's. It is false while a remote one may be someone else's.
	NamespaceClaimed bool
	// NamespaceLabels holds Leasehold's labels, and those of the tenant's labels that its Team allows.
	NamespaceLabels map[string]string
	Cluster         Cluster
	DeveloperGroup  string
	// Tags are the AWS tags that its cluster and its Team declare.
	Tags map[string]string

	ComplianceTier v1alpha1.ComplianceTier
	Controls       compliance.Requirements
	Environment    v1alpha1.Environment
	Isolation      v1alpha1.Isolation
	Lifecycle      v1alpha1.Lifecycle
	Quota          v1alpha1.Quota
	Hostnames      []string
	Egress         []v1alpha1.Egress
	Ingress        []v1alpha1.Ingress
	// EgressFingerprint identifies Egress and Ingress. It is empty in preview.
	EgressFingerprint string

	ContainerDefaults ContainerDefaults
	Allowed           Allowed

	Stores    []*Store
	Retained  []v1alpha1.RetainedDatastore
	Workloads []Workload
	Apps      []v1alpha1.App
	Profiles  []*Profile
	Logins    Logins
	Sharing   Sharing

	// IDs holds the IDs of the tenant's key and security group. Each is empty until AWS has assigned it.
	IDs v1alpha1.AssignedIDs
	// ResourceIDs holds the remembered or adopted IDs of its other resources that AWS knows only by ID, by key.
	ResourceIDs map[string]string
	// KeptSubnets holds the subnets of the resources that are not in the ones that a new resource would get, by key.
	KeptSubnets map[string][]string
	// EKS is what its cluster's record has read from EKS.
	EKS EKSFacts
	// KeyAlias names the tenant's KMS key, if it has one. A tenant that is created again finds the key by it.
	KeyAlias string
	// Preview turns waits off, and puts placeholders where AWS would assign a value.
	Preview bool
}

// ID returns the tenant's name as TEAM/NAME.
func (t *Tenant) ID() string { return t.Team + "/" + t.Name }

// Active reports whether the tenant may run pods and reach its stores.
func (t *Tenant) Active() bool { return t.Lifecycle == v1alpha1.Active }

// InFlight reports whether deletion protection and final snapshots apply.
func (t *Tenant) InFlight() bool { return t.Environment.Tier == v1alpha1.Flight }

// InVCluster reports whether the tenant has a virtual cluster.
func (t *Tenant) InVCluster() bool { return t.Isolation.Mode == v1alpha1.ModeVCluster }

// OwnsNodes reports whether the tenant has a node group.
func (t *Tenant) OwnsNodes() bool { return t.Isolation.Compute == v1alpha1.ComputeNodes }

// Meta returns the metadata of an object in the tenant's namespace.
func (t *Tenant) Meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Namespace: t.Namespace}
}

// Assigned returns a value that AWS assigns, or its placeholder in preview.
func (t *Tenant) Assigned(value, placeholder string) string {
	if value == "" && t.Preview {
		return placeholder
	}
	return value
}

// KeyID returns the ID of the tenant's own KMS key. It is empty if the tenant has no key, or none yet.
func (t *Tenant) KeyID() string {
	if !t.Controls.TenantKey {
		return ""
	}
	if t.IDs.Key == "" && t.Preview {
		return naming.PlaceholderUUID(t.KeyAlias)
	}
	return t.IDs.Key
}

// KeyARN returns the ARN of the tenant's own KMS key. Stores must name the key by its ARN, because AWS reports
// any other form back as the ARN, and the provider then sees a change to an immutable field.
func (t *Tenant) KeyARN() string {
	if t.KeyID() == "" {
		return ""
	}
	return t.Cluster.ARN("kms", "key/"+t.KeyID())
}

// SecurityGroupID returns the ID of the security group of the tenant's stores. It is empty if the ID is not known yet.
func (t *Tenant) SecurityGroupID() string {
	return t.Assigned(t.IDs.SecurityGroup, "sg-00000000000000000")
}
