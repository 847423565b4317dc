// Package cluster composes the resources that a TenantCluster needs once, whatever its tenants.
package cluster

import (
	"cmp"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/naming"
	"leasehold.dev/leasehold/fn/internal/core/resource"
	"leasehold.dev/leasehold/fn/internal/pipeline/compose/gitops"
	"leasehold.dev/leasehold/fn/internal/pipeline/compose/identity"
)

const (
	infoKeyPrefix = "cluster-info/"
	toolKeyPrefix = "tool/"
	oidcKeyPrefix = "oidc-provider/"
)

// Composed is what a TenantCluster composes.
type Composed struct {
	Resources []resource.Resource
	// Issuer is the last known OIDC issuer. It is out of date until a new EKS cluster has been observed.
	Issuer string
	Tools  []v1alpha1.ToolStatus
	EKS    model.EKSFacts
	// Notice says what is wrong without keeping the record from being Ready.
	Notice string
}

// Compose returns the resources that a cluster needs once, whatever its tenants.
func Compose(f *resource.Factory, c model.Cluster, lastIssuer string, preview bool) Composed {
	eks := f.Observed.Get(c.EKSKey())
	out := Composed{Resources: lookUpEKS(f, c), EKS: factsOf(eks)}
	if len(out.Resources) > 0 && eks.Failure() != "" {
		out.Notice = fmt.Sprintf("dedicated nodes cannot follow the version of EKS cluster %s, because it cannot be read; for the reason, run "+
			"`kubectl -n %s describe clusters.eks.aws.m.upbound.io %s`", c.AWS.ClusterName, f.Namespace, f.Owner.ObjectName(c.EKSKey()))
	} else if usesIPv6(eks) && !c.OnCilium() {
		out.Notice = model.IPv6Advice
	}
	if c.Identity == v1alpha1.IRSA || c.IsCreated() {
		var provider []resource.Resource
		c, provider = openIDConnect(f, c, lastIssuer, preview)
		out.Resources = append(out.Resources, provider...)
	}
	out.Issuer = c.AWS.OIDCIssuer

	home := "kube-system"
	if c.GitOps != nil {
		home = c.GitOps.Namespace
	}
	out.Resources = append(out.Resources, resource.ConfigMap(infoKeyPrefix+home, metav1.ObjectMeta{Name: "cluster-info", Namespace: home}, c.Info()))
	out.Resources = append(out.Resources, gitops.ExtraKindsRole(c)...)

	for _, tool := range c.Tools {
		key := toolKeyPrefix + tool.Namespace + "/" + tool.ServiceAccount + "/"
		id := &identity.Identity{
			Key: key, Credential: c.ProviderConfigs.Cluster, Path: model.ToolPath,
			Namespace: tool.Namespace, ServiceAccounts: []string{tool.ServiceAccount}, PolicyARNs: tool.PolicyARNs,
		}
		id.Name = f.Observed.ExternalName(id.RoleKey(), f.Owner.AWSName(64, key, c.Name+"-"+tool.ServiceAccount))
		out.Resources = append(out.Resources, withAssociationRemedy(f, c, id)...)
		out.Tools = append(out.Tools, v1alpha1.ToolStatus{Namespace: tool.Namespace, ServiceAccount: tool.ServiceAccount, RoleARN: id.ARN(c)})
	}
	return out
}

// withAssociationRemedy composes a tool's identity, and says how to take back a Pod Identity association that an earlier
// hub made. AWS knows an association only by its ID, and a record has nothing outside the hub in which to remember one.
func withAssociationRemedy(f *resource.Factory, c model.Cluster, id *identity.Identity) []resource.Resource {
	resources := id.Compose(f, c)
	for i := range resources {
		if r := &resources[i]; strings.HasPrefix(r.Key, id.Key+"association/") {
			r.OnDuplicate = fmt.Sprintf("if an earlier hub made it, find its ID with "+
				"`aws eks list-pod-identity-associations --cluster-name %s --namespace %s --service-account %s`, and run "+
				"`kubectl -n %s annotate podidentityassociations.eks.aws.m.upbound.io %s --overwrite crossplane.io/external-name=<its ID>`",
				c.AWS.ClusterName, id.Namespace, id.ServiceAccounts[0], f.Namespace, f.Owner.ObjectName(r.Key))
		}
	}
	return resources
}

// openIDConnect finds the cluster's OIDC issuer and registers it with IAM. If the record has no
// cluster credential, it must give the issuer itself, and somebody else registers it.
func openIDConnect(f *resource.Factory, c model.Cluster, lastIssuer string, preview bool) (model.Cluster, []resource.Resource) {
	credential := cmp.Or(c.ProviderConfigs.Provision, c.ProviderConfigs.Cluster)
	if credential == "" {
		return c, nil
	}
	var needs []string
	if c.AWS.OIDCIssuer == "" {
		needs = []string{c.EKSKey()}
		issuer := cmp.Or(issuerOf(f.Observed.Get(c.EKSKey())), lastIssuer)
		if issuer == "" && preview {
			issuer = c.PlaceholderIssuer()
		}
		c = c.WithIssuer(issuer)
	}
	// The OIDC provider is named by its ARN and retained, because it may be older than the record and serve other roles.
	provider := f.AWS(oidcKeyPrefix+naming.Hash(c.AWS.OIDCIssuer), resource.Retained(credential), c.IAMARN("oidc-provider/"+c.OIDCProvider()),
		&aws.OpenIDConnectProvider{URL: c.AWS.OIDCIssuer, ClientIDList: []string{identity.Audience}, Tags: f.Tags})
	return c, []resource.Resource{provider.Await(c.AWS.OIDCIssuer, "the OIDC issuer of EKS cluster "+c.AWS.ClusterName).After(needs...)}
}
