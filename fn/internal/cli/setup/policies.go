package setup

import (
	"reflect"
	"slices"

	"leasehold.dev/leasehold/fn/internal/cli/bootstrap"
	"leasehold.dev/leasehold/fn/internal/core/iam"
	"leasehold.dev/leasehold/fn/internal/core/model"
)

// ScopeAmong returns a scope that covers every cluster that some records create in the account and region of one.
func ScopeAmong(scope bootstrap.Scope, c model.Cluster, clusters []model.Cluster) bootstrap.Scope {
	scope.Created = nil
	for _, other := range clusters {
		if other.Create != nil && sameAccount(other, c) && other.AWS.Region == c.AWS.Region {
			scope.Created = append(scope.Created, other.AWS.ClusterName)
		}
	}
	return scope
}

// documents returns a record's policies. A record that has no identity credential needs no boundary.
func (m *module) documents(c model.Cluster, sharing []model.Cluster) bootstrap.Policies {
	if c.ProviderConfigs.Identity == "" && c.AWS.PermissionsBoundaryARN == "" {
		spec := *c.TenantClusterSpec
		spec.AWS.PermissionsBoundaryARN, c.TenantClusterSpec = "unused", &spec
	}
	policies, problems := bootstrap.For(c, ScopeAmong(m.options.Scope, c, sharing))
	m.fleet.Problems[c.Name] = m.fleet.Problems[c.Name].Then(problems)
	return policies
}

// addBoundary adds the permissions boundary that a record names, unless AWS manages it or another record has added it.
func (m *module) addBoundary(c model.Cluster) {
	const field = "spec.aws.permissionsBoundaryARN"
	path, name, isOwn := splitARN(c, "policy", c.AWS.PermissionsBoundaryARN)
	if !isOwn {
		return
	}
	boundary := policy{Name: name, Path: path, Document: m.documents(c, nil).Boundary, Tags: m.tags(c), Boundary: true}
	i := slices.IndexFunc(m.Policies, func(p policy) bool { return p.Boundary && p.Name == name && p.Path == path })
	switch {
	case i < 0:
		m.claimName(c, field, "policy", name)
		m.Policies = append(m.Policies, boundary)
	case !reflect.DeepEqual(m.Policies[i].Document, boundary.Document):
		m.fleet.Problems.add(c, field, "%q is also the boundary of a cluster in another region, and a boundary fits one region; name another policy, such as %s",
			c.AWS.PermissionsBoundaryARN, c.IAMARN("policy/"+RoleName(c.Name, "boundary")))
	}
}

// addPolicies adds the policies of a credential's role, and returns their names. Clusters that share the role may need
// different rights, such as to pass their own node roles. Those of all but the first go in one further policy.
func (m *module) addPolicies(use *credential) []string {
	var own, further, clusters []iam.Statement
	for _, c := range use.clusters {
		all := m.documents(c, use.clusters)
		statements := map[string]*iam.Policy{
			"data": &all.Data, "identity": &all.Identity, "cluster": &all.Cluster, "teardown": &all.Teardown, "restore": &all.Restore, "provision": all.Provision,
		}[use.purpose]
		switch {
		case statements == nil:
			// The record names a provision credential, and creates no cluster.
			continue
		case own == nil:
			own = statements.Statement
		case !reflect.DeepEqual(denials(own), denials(statements.Statement)):
			m.fleet.Problems.add(c, use.field(), "%q also serves TenantCluster %s, whose policy would deny this cluster's calls, as that of another region does; "+
				"give this one another name, such as %s-%s", use.config, use.clusters[0].Name, c.Name, use.purpose)
		default:
			further = withNew(further, own, statements.Statement)
		}
		if use.purpose == "teardown" && all.TeardownClusters != nil {
			clusters = withNew(clusters, nil, all.TeardownClusters.Statement)
		}
	}
	// No ClusterProviderConfig has an underscore in its name, so these suffixes clash with none.
	return slices.Concat(m.addPolicy(use, "", own), m.addPolicy(use, "_shared", further), m.addPolicy(use, "_clusters", clusters))
}

// addPolicy adds a policy and returns its name, or does nothing if there are no statements.
func (m *module) addPolicy(use *credential, suffix string, statements []iam.Statement) []string {
	if len(statements) == 0 {
		return nil
	}
	first, name := use.clusters[0], RoleName(use.config)+suffix
	if size := len(iam.Document(statements...)); suffix != "" && size > iam.ManagedLimit {
		m.fleet.Problems.add(first, use.field(), "%q serves so many clusters that its policy would have %d characters, and IAM allows %d; give some of them another name",
			use.config, size, iam.ManagedLimit)
	}
	m.claimName(first, use.field(), "policy", name)
	m.Policies = append(m.Policies, policy{Name: name, Path: "/", Document: iam.NewPolicy(statements...), Tags: m.tags(first)})
	return []string{name}
}

func denials(statements []iam.Statement) []iam.Statement {
	return slices.DeleteFunc(slices.Clone(statements), func(s iam.Statement) bool { return s.Effect != iam.Deny })
}

// withNew appends the statements that are neither in the list nor among the known ones. It drops a Sid that the list has already, which IAM would refuse.
func withNew(list, known, statements []iam.Statement) []iam.Statement {
	for _, s := range statements {
		isSame := func(other iam.Statement) bool {
			other.Sid = s.Sid
			return reflect.DeepEqual(other, s)
		}
		if slices.ContainsFunc(known, isSame) || slices.ContainsFunc(list, isSame) {
			continue
		}
		if slices.ContainsFunc(list, func(other iam.Statement) bool { return other.Sid == s.Sid }) {
			s.Sid = ""
		}
		list = append(list, s)
	}
	return list
}
