package setup

import (
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/bootstrap"
	"leasehold.dev/leasehold/fn/internal/core/iam"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/tags"
	"leasehold.dev/leasehold/fn/internal/pipeline/compose/identity"
)

// These name what a module can leave out, because the account has it already.
const (
	existingNodeRole     = "node-role"
	existingBackupRole   = "backup-role"
	existingLogBucket    = "log-bucket"
	existingOIDCProvider = "oidc-provider"
)

// ModuleOptions say what a module holds besides what the records name.
type ModuleOptions struct {
	Scope bootstrap.Scope
	// Existing lists what to leave out: node-role, backup-role, log-bucket or oidc-provider.
	Existing []string
}

// A module is the resources of one account. The template reads its exported fields.
type module struct {
	Account, Partition string
	Clusters           []string
	Policies           []policy
	Roles              []role
	// Issuer is set in the account of a hub that uses IRSA.
	Issuer       *issuer
	Associations []access
	Admins       []access
	Buckets      []bucket

	fleet   *Fleet
	options ModuleOptions
	// owners gives the field that asked for each policy and role, by its kind and name.
	owners map[string]string
}

type policy struct {
	Name, Path string
	Document   iam.Policy
	Tags       map[string]string
	Boundary   bool
}

type role struct {
	Name, Path string
	Trust      iam.Policy
	// After names a role of the module that the trust policy needs.
	After string
	// Policies names policies of the module, and AWSPolicies has the ARNs of AWS's own.
	Policies, AWSPolicies []string
	Inline                any
	Tags                  map[string]string
}

type issuer struct {
	// URL is empty if it must be read from the EKS cluster.
	URL, Region, Cluster string
	Register             bool
}

// An access joins a provider's role to an EKS cluster.
type access struct {
	Label, Region, Cluster string
	Provider               Provider
	RoleARN                string
	// After names the role, if it is in the module.
	After string
	Tags  map[string]string
}

type bucket struct {
	Name, Region string
	Policy       iam.Policy
	Tags         map[string]string
}

// newModule collects what every cluster in one cluster's account needs. One module serves them all, because they may share roles and policies.
func (f *Fleet) newModule(in model.Cluster, options ModuleOptions) *module {
	f.require(in, "the account's resources", "accountID", "region")
	m := &module{Account: in.AWS.AccountID, Partition: in.Partition(), fleet: f, options: options, owners: map[string]string{}}
	if sameAccount(f.hub, in) {
		m.addProviders()
	}
	for _, c := range f.clusters {
		if sameAccount(c, in) {
			m.Clusters = append(m.Clusters, c.Name)
			m.addBoundary(c)
			m.addNodeRole(c)
			m.addBackupRole(c)
			m.addLogBucket(c)
			m.addAdmins(c)
		}
	}
	for _, use := range f.credentials {
		if sameAccount(use.clusters[0], in) {
			m.addCredential(use)
		}
	}
	return m
}

func (m *module) tags(c model.Cluster) map[string]string {
	return tags.Merge(c.AWS.Tags, map[string]string{v1alpha1.Group + "/hub": m.fleet.hub.Name})
}

// claimName reports a role or policy whose name another already has. IAM ignores the path and the case.
func (m *module) claimName(c model.Cluster, field, kind, name string) {
	key := kind + "/" + strings.ToLower(name)
	if owner := m.owners[key]; owner != "" {
		m.fleet.Problems.add(c, field, "would make a second %s called %s, beside that for %s; choose another name", kind, name, owner)
		return
	}
	m.owners[key] = field + " of TenantCluster " + c.Name
}

// splitARN returns the path and name in the ARN of a role or policy, and whether it is in the cluster's account.
func splitARN(c model.Cluster, kind, arn string) (path, name string, isOwn bool) {
	rest, isOwn := strings.CutPrefix(arn, c.IAMARN(kind))
	end := strings.LastIndex(rest, "/") + 1
	return rest[:end], rest[end:], isOwn
}

func (m *module) addRole(c model.Cluster, field string, r role) {
	r.Tags = m.tags(c)
	m.claimName(c, field, "role", r.Name)
	m.Roles = append(m.Roles, r)
}

var assume = []string{"sts:AssumeRole", "sts:TagSession"}

// addProviders adds the roles of the hub's providers, and gives them to their ServiceAccounts.
func (m *module) addProviders() {
	hub := m.fleet.hub
	if hub.Identity == v1alpha1.IRSA {
		m.Issuer = &issuer{URL: hub.AWS.OIDCIssuer, Region: hub.AWS.Region, Cluster: hub.AWS.ClusterName, Register: !slices.Contains(m.options.Existing, existingOIDCProvider)}
		hub = hub.WithIssuer("https://" + issuerMark)
	}
	for _, provider := range m.fleet.providers() {
		pods := identity.Identity{Namespace: Namespace, ServiceAccounts: []string{string(provider)}}
		name := provider.roleName(hub)
		m.addRole(hub, "metadata.name", role{Name: name, Path: "/", Trust: iam.NewPolicy(pods.Trust(hub)), Inline: m.rightsOf(provider)})
		if hub.Identity == v1alpha1.PodIdentity {
			m.Associations = append(m.Associations, m.access(hub, provider))
		}
	}
}

// rightsOf returns the policy of a provider's role. It denies all that the provider does not need, so that no bucket's or
// key's policy can give it more. The Kubernetes and Helm providers only prove who they are.
func (m *module) rightsOf(provider Provider) any {
	type denyOthers struct {
		Effect    string   `json:"Effect"`
		NotAction []string `json:"NotAction"`
		Resource  string   `json:"Resource"`
	}
	var roles []string
	for _, use := range m.fleet.credentials {
		if provider == ProviderAWS && m.fleet.reaches(use.clusters[0]) {
			roles = append(roles, use.roleARN())
		}
	}
	statements := []any{denyOthers{Effect: iam.Deny, NotAction: []string{"sts:GetCallerIdentity"}, Resource: "*"}}
	if len(roles) > 0 {
		statements = []any{iam.Grant(assume, roles...), denyOthers{Effect: iam.Deny, NotAction: assume, Resource: "*"}}
	}
	return struct {
		Version   string `json:"Version"`
		Statement []any  `json:"Statement"`
	}{Version: iam.NewPolicy().Version, Statement: statements}
}

// ifInModule returns the name of a provider's role if the hub is in a cluster's account, and otherwise nothing.
func (m *module) ifInModule(c model.Cluster, provider Provider) string {
	if !sameAccount(c, m.fleet.hub) {
		return ""
	}
	return provider.roleName(m.fleet.hub)
}

func (m *module) access(c model.Cluster, provider Provider) access {
	return access{
		Label: c.Name + "_" + string(provider), Region: c.AWS.Region, Cluster: c.AWS.ClusterName,
		Provider: provider, RoleARN: provider.RoleARN(m.fleet.hub), After: m.ifInModule(c, provider), Tags: m.tags(c),
	}
}

// addAdmins makes the hub's providers administrators of a spoke, where they create ClusterRoles and admission policies.
func (m *module) addAdmins(c model.Cluster) {
	if !m.fleet.isRegisteredSpoke(c) || c.AWS.ClusterName == "" {
		return
	}
	for _, provider := range clients(c) {
		m.Admins = append(m.Admins, m.access(c, provider))
	}
}

func (m *module) addCredential(use *credential) {
	first, policies := use.clusters[0], m.addPolicies(use)
	if !m.fleet.reaches(first) {
		return
	}
	trust := iam.Statement{Effect: iam.Allow, Principal: &iam.Principal{AWS: iam.Values{ProviderAWS.RoleARN(m.fleet.hub)}}, Action: assume}
	m.addRole(first, use.field(), role{Name: RoleName(use.config), Path: "/", Trust: iam.NewPolicy(trust), After: m.ifInModule(first, ProviderAWS), Policies: policies})
}
