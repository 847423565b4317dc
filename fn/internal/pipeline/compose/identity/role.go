// Package identity gives ServiceAccounts their AWS roles, by Pod Identity or IRSA.
package identity

import (
	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/iam"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/naming"
	"leasehold.dev/leasehold/fn/internal/core/resource"
)

// An Identity is an IAM role and the ServiceAccounts that may assume it.
type Identity struct {
	// Key is the prefix of the composed-resource keys of its resources.
	Key        string
	Credential string
	Path, Name string
	Boundary   string

	Namespace       string
	ServiceAccounts []string
	PolicyARNs      []string
	// WallTags are the tags by which the boundary confines the attached policies. A role with no boundary has none.
	WallTags aws.Tags
	// Tags are the role's further tags, by which the boundary knows what else it may do.
	Tags aws.Tags
	// TakesOthersPolicies means that other tenants may put policies on the role, which must not keep it from being deleted.
	TakesOthersPolicies bool
}

// RoleKey returns the composed-resource key of the role.
func (i *Identity) RoleKey() string { return i.Key + "role" }

// ARN returns the role's ARN.
func (i *Identity) ARN(c model.Cluster) string { return c.IAMARN("role" + i.Path + i.Name) }

// Compose returns the role, its policy attachments and its Pod Identity associations. None is
// retained, because removing an identity must revoke it. The key of an attachment or association
// includes the fields that AWS cannot change, so a change to one replaces it.
func (i *Identity) Compose(f *resource.Factory, c model.Cluster) []resource.Resource {
	how := resource.Disposable(i.Credential)
	role := f.AWS(i.RoleKey(), how, i.Name, &aws.Role{
		Path: i.Path, AssumeRolePolicy: iam.Document(i.Trust(c)), PermissionsBoundary: i.Boundary, Tags: i.roleTags(f), ForceDetachPolicies: i.TakesOthersPolicies,
	})
	if c.Identity == v1alpha1.IRSA {
		role = role.Await(c.OIDCProvider(), "the OIDC issuer of cluster "+c.Name)
	}
	resources := []resource.Resource{role}
	for _, arn := range i.PolicyARNs {
		attachment := f.AWS(i.Key+model.AttachmentPart(arn), how, "", &aws.RolePolicyAttachment{Role: i.Name, PolicyARN: arn})
		resources = append(resources, i.afterWallTags(f, attachment).After(i.RoleKey()))
	}
	if c.Identity != v1alpha1.PodIdentity {
		return resources
	}
	for _, account := range i.ServiceAccounts {
		resources = append(resources, f.KnownByID(i.Key+"association/"+naming.Hash(c.AWS.ClusterName, i.Namespace, account), i.Credential, &aws.PodIdentityAssociation{
			Region: c.AWS.Region, ClusterName: c.AWS.ClusterName, Namespace: i.Namespace, ServiceAccount: account, RoleARN: i.ARN(c), Tags: f.Tags,
		}).After(i.RoleKey()))
	}
	return resources
}

// Trust returns the role's trust statement, which names one cluster, one namespace and the ServiceAccounts.
func (i *Identity) Trust(c model.Cluster) iam.Statement {
	provider := c.OIDCProvider()
	switch {
	case c.Identity == v1alpha1.PodIdentity:
		return iam.TrustPods(c.EKSARN(), i.Namespace, i.ServiceAccounts...)
	case provider == "":
		// While the issuer is unknown, a new role is held back, and one that already exists trusts nobody.
		return iam.Statement{Effect: iam.Deny, Principal: iam.Anyone, Action: []string{"sts:AssumeRole"}}
	}
	subjects := make(iam.Values, len(i.ServiceAccounts))
	for n, account := range i.ServiceAccounts {
		subjects[n] = "system:serviceaccount:" + i.Namespace + ":" + account
	}
	return iam.Statement{
		Effect: iam.Allow, Principal: &iam.Principal{Federated: c.IAMARN("oidc-provider/" + provider)}, Action: []string{"sts:AssumeRoleWithWebIdentity"},
		Condition: iam.Condition{"StringEquals": {provider + ":sub": subjects, provider + ":aud": {Audience}}},
	}
}

// Audience is the audience of the tokens that IRSA uses.
const Audience = "sts.amazonaws.com"
