package standin

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gobuffalo/flect"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const groupSuffix = ".aws.m.upbound.io"

// A Kind is a kind of managed resource, as "<service>/<Kind>".
type Kind string

// The stand-in models these kinds.
const (
	DBCluster              Kind = "rds/Cluster"
	DBInstance             Kind = "rds/ClusterInstance"
	DBSubnetGroup          Kind = "rds/SubnetGroup"
	Table                  Kind = "dynamodb/Table"
	Bucket                 Kind = "s3/Bucket"
	BucketVersioning       Kind = "s3/BucketVersioning"
	BucketPolicy           Kind = "s3/BucketPolicy"
	BucketAccessBlock      Kind = "s3/BucketPublicAccessBlock"
	BucketLifecycle        Kind = "s3/BucketLifecycleConfiguration"
	BucketEncryption       Kind = "s3/BucketServerSideEncryptionConfiguration"
	BucketLogging          Kind = "s3/BucketLogging"
	BucketCORS             Kind = "s3/BucketCorsConfiguration"
	BucketNotification     Kind = "s3/BucketNotification"
	Topic                  Kind = "sns/Topic"
	Subscription           Kind = "sns/TopicSubscription"
	NodeCache              Kind = "elasticache/ReplicationGroup"
	CacheSubnetGroup       Kind = "elasticache/SubnetGroup"
	Queue                  Kind = "sqs/Queue"
	Cache                  Kind = "elasticache/ServerlessCache"
	CacheUser              Kind = "elasticache/User"
	CacheUserGroup         Kind = "elasticache/UserGroup"
	Stream                 Kind = "kafka/ServerlessCluster"
	SecurityGroup          Kind = "ec2/SecurityGroup"
	IngressRule            Kind = "ec2/SecurityGroupIngressRule"
	Key                    Kind = "kms/Key"
	Alias                  Kind = "kms/Alias"
	Role                   Kind = "iam/Role"
	RolePolicy             Kind = "iam/RolePolicy"
	RolePolicyAttachment   Kind = "iam/RolePolicyAttachment"
	OIDCProvider           Kind = "iam/OpenIDConnectProvider"
	PodIdentityAssociation Kind = "eks/PodIdentityAssociation"
	AccessEntry            Kind = "eks/AccessEntry"
	NodeGroup              Kind = "eks/NodeGroup"
	EKSCluster             Kind = "eks/Cluster"
	BackupVault            Kind = "backup/Vault"
	BackupVaultLock        Kind = "backup/VaultLockConfiguration"
	BackupVaultPolicy      Kind = "backup/VaultPolicy"
	BackupPlan             Kind = "backup/Plan"
	BackupSelection        Kind = "backup/Selection"

	LogGroup              Kind = "cloudwatchlogs/Group"
	VPC                   Kind = "ec2/VPC"
	Subnet                Kind = "ec2/Subnet"
	InternetGateway       Kind = "ec2/InternetGateway"
	RouteTable            Kind = "ec2/RouteTable"
	Route                 Kind = "ec2/Route"
	RouteTableAssociation Kind = "ec2/RouteTableAssociation"
	EIP                   Kind = "ec2/EIP"
	NATGateway            Kind = "ec2/NATGateway"
	VPCEndpoint           Kind = "ec2/VPCEndpoint"
	EndpointRouteTable    Kind = "ec2/VPCEndpointRouteTableAssociation"
	EndpointSubnet        Kind = "ec2/VPCEndpointSubnetAssociation"
	EndpointSecurityGroup Kind = "ec2/VPCEndpointSecurityGroupAssociation"
	Addon                 Kind = "eks/Addon"
	AccessPolicy          Kind = "eks/AccessPolicyAssociation"
)

// Kinds returns every kind that the stand-in models, sorted.
func Kinds() []Kind {
	return slices.Sorted(maps.Keys(kinds))
}

// KindOf returns a managed resource's kind.
func KindOf(gvk schema.GroupVersionKind) Kind {
	return Kind(strings.TrimSuffix(gvk.Group, groupSuffix) + "/" + gvk.Kind)
}

// GroupVersionKind returns the kind's namespaced API.
func (k Kind) GroupVersionKind() schema.GroupVersionKind {
	service, kind, _ := strings.Cut(string(k), "/")
	return schema.GroupVersionKind{Group: service + groupSuffix, Version: "v1beta1", Kind: kind}
}

// Resource returns the kind's path in the API server.
func (k Kind) Resource() schema.GroupVersionResource {
	gvk := k.GroupVersionKind()
	return gvk.GroupVersion().WithResource(flect.Pluralize(strings.ToLower(gvk.Kind)))
}

// IsStore reports whether resources of this kind hold a tenant's data.
func (k Kind) IsStore() bool {
	return slices.Contains([]Kind{DBCluster, Table, Bucket, Queue, Cache, NodeCache, Stream, Topic}, k)
}

// rules describes how AWS and the provider treat one kind.
type rules struct {
	access access
	// assign gives the external name at creation. Without it, the managed resource chooses.
	assign func(*Entry) string
	// parent is the parameter within which the external name is unique.
	parent string
	// duplicate is AWS's error code for creating one that clashes with another.
	duplicate string
	clashes   func(a, b *Entry) bool
	immutable []string
	// neverCopied lists the parameters that the provider does not late-initialise.
	neverCopied []string
	// defaults holds the values that AWS fills in. The provider then copies them into the spec.
	defaults map[string]any
	// chosen gives the defaults that differ from one resource to the next.
	chosen func(*Entry) map[string]any
	// resets holds the values that the provider gives to the parameters that a spec leaves out. Any other keeps its value.
	resets map[string]any
	// partial lists the objects in which a member that is left out keeps its value.
	partial []string
	// check is the provider's own check of a spec against what it has read, and beforeUpdate is what it or AWS may then refuse.
	check, beforeUpdate func(wanted map[string]any, e *Entry) error
	references          []reference
	arn                 func(*Entry) string
	arnField            string
	outputs             func(*Entry) map[string]any
	beforeDelete        func(*Cloud, *Entry) error
}

// access lists the credentials that may write and destroy a kind. A credential is known by the end of its ProviderConfig's name.
type access struct{ write, destroy []string }

var (
	dataCredentials = []string{"data", "teardown"}
	roleCredentials = []string{"identity", "cluster"}

	neverDeleted       = access{write: dataCredentials}
	deletedByTeardown  = access{write: dataCredentials, destroy: []string{"teardown"}}
	deletedByData      = access{write: dataCredentials, destroy: dataCredentials}
	identityOrCluster  = access{write: roleCredentials, destroy: roleCredentials}
	provisioned        = access{write: []string{"provision", "teardown"}, destroy: []string{"teardown"}}
	anyRole            = access{write: slices.Concat(roleCredentials, provisioned.write), destroy: slices.Concat(roleCredentials, provisioned.destroy)}
	clusterOrProvision = access{write: []string{"cluster", "provision", "teardown"}, destroy: []string{"cluster", "provision", "teardown"}}
)

var kinds = merged(databaseKinds(), messagingAndCacheKinds(), eventKinds(), nodeCacheKinds(), bucketKinds(), supportKinds(), iamKinds(), eksKinds(), networkKinds(), createdClusterKinds())

func merged(tables ...map[Kind]rules) map[Kind]rules {
	all := map[Kind]rules{}
	for _, table := range tables {
		maps.Copy(all, table)
	}
	return all
}

// sameParameters returns a rule under which two entries clash if they have the same account, region and values of some parameters.
func sameParameters(names ...string) func(a, b *Entry) bool {
	return func(a, b *Entry) bool {
		return a.Account.ID == b.Account.ID && a.Region == b.Region &&
			!slices.ContainsFunc(names, func(name string) bool { return !same(a.Parameters[name], b.Parameters[name]) })
	}
}

// arnOf returns a function that builds ARNs whose resource part is a prefix and then the entry's name.
func arnOf(service, prefix string) func(*Entry) string {
	return func(e *Entry) string { return e.arnIn(service, prefix+e.Name) }
}

func (e *Entry) arnIn(service, resource string) string {
	return strings.Join([]string{"arn", e.partition(), service, e.Region, e.Account.ID, resource}, ":")
}

func (e *Entry) partition() string {
	return cmp.Or(e.Account.Partition, "aws")
}

func (e *Entry) dnsSuffix() string {
	if e.partition() == "aws-cn" {
		return "amazonaws.com.cn"
	}
	return "amazonaws.com"
}

func (e *Entry) externalName() string {
	if parent := kinds[e.Kind].parent; parent != "" {
		return strings.TrimPrefix(e.Name, e.text(parent)+":")
	}
	return e.Name
}
