// Package team composes the access that a Team's developers have to their claims and clusters.
package team

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/iam"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/naming"
	"leasehold.dev/leasehold/fn/internal/core/resource"
	"leasehold.dev/leasehold/fn/internal/core/tags"
)

// ClaimAccess composes the RBAC that lets a team read its claims. The team cannot write them, because they come from Git.
func ClaimAccess(team string, spec *v1alpha1.TeamSpec) []resource.Resource {
	meta := metav1.ObjectMeta{Name: model.ReservedPrefix + "-claims-" + team, Namespace: spec.ClaimNamespace}
	// The key includes the namespace, because Crossplane does not move an object that keeps its key.
	key := "claims/" + spec.ClaimNamespace
	return []resource.Resource{
		{Key: key + "/role", Object: &rbacv1.Role{
			TypeMeta:   resource.Type(rbacv1.SchemeGroupVersion.String(), "Role"),
			ObjectMeta: meta,
			Rules:      []rbacv1.PolicyRule{{APIGroups: []string{v1alpha1.Group}, Resources: []string{"tenants"}, Verbs: []string{"get", "list", "watch"}}},
		}},
		resource.RoleBinding(key+"/binding", meta, "Role", meta.Name,
			rbacv1.Subject{APIGroup: rbacv1.GroupName, Kind: rbacv1.GroupKind, Name: spec.Developers.Group}).After(key + "/role"),
	}
}

// DeveloperAccess composes a role in each of the clusters' accounts and an access
// entry on each cluster. It also returns the roles' ARNs. A role takes its credential and its cluster's tags from the first cluster in its account.
func DeveloperAccess(f *resource.Factory, developers v1alpha1.Developers, clusters []model.Cluster) (resources []resource.Resource, roleARNs []string) {
	name := model.DeveloperRolePrefix + f.Owner.Team
	for _, c := range clusters {
		arn, roleKey := c.IAMARN("role/"+name), "developers/"+c.Partition()+"/"+c.AWS.AccountID
		how, all := resource.Disposable(c.ProviderConfigs.Cluster), tags.Merge(c.AWS.Tags, f.Tags)
		if !slices.Contains(roleARNs, arn) {
			roleARNs = append(roleARNs, arn)
			resources = append(resources,
				f.AWS(roleKey, how, name, &aws.Role{Path: "/", AssumeRolePolicy: trustDevelopers(c, developers), Tags: all}),
				f.AWS(roleKey+"/policy", how, "describe-clusters", &aws.RolePolicy{Role: name, Policy: describeClusters(c, clusters)}).After(roleKey))
		}
		resources = append(resources, f.AWS(AccessEntryKey(c), how, "", &aws.AccessEntry{
			Region: c.AWS.Region, ClusterName: c.AWS.ClusterName, PrincipalARN: arn, KubernetesGroups: []string{developers.Group}, Tags: all,
		}).After(roleKey))
	}
	return resources, roleARNs
}

// AccessEntryKey returns the key of a Team's access entry on a cluster.
func AccessEntryKey(c model.Cluster) string {
	return "access-entry/" + c.Name + "/" + naming.Hash(c.AWS.ClusterName)
}

func trustDevelopers(c model.Cluster, developers v1alpha1.Developers) string {
	principals := c.Principals(developers.PrincipalARNs)
	return iam.Document(iam.Statement{Effect: iam.Allow, Principal: &iam.Principal{AWS: principals}, Action: []string{"sts:AssumeRole"}})
}

// describeClusters returns a policy that allows describing the clusters in one account, which is all that `aws eks update-kubeconfig` needs.
func describeClusters(in model.Cluster, clusters []model.Cluster) string {
	grant := iam.Grant([]string{"eks:DescribeCluster"})
	for _, c := range clusters {
		if c.IAMARN("") == in.IAMARN("") {
			grant.Resource = append(grant.Resource, c.EKSARN())
		}
	}
	return iam.Document(grant)
}
