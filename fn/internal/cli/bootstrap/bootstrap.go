// Package bootstrap writes the IAM policies that exist before Crossplane does:
// the workloads' boundary and the credentials. They come from the same
// tables as the grants, so a new kind of store cannot be left out.
package bootstrap

import (
	"slices"

	"leasehold.dev/leasehold/fn/internal/core/iam"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/datastore"
)

// Policies are the documents for one cluster's account.
type Policies struct {
	Boundary iam.Policy `json:"boundary"`
	Data     iam.Policy `json:"data"`
	Identity iam.Policy `json:"identity"`
	Cluster  iam.Policy `json:"cluster"`
	Teardown iam.Policy `json:"teardown"`
	Restore  iam.Policy `json:"restore"`
	// Provision is there only for a record that creates its cluster.
	Provision *iam.Policy `json:"provision,omitempty"`
	// TeardownClusters comes with Provision. The teardown role has it beside Teardown.
	TeardownClusters *iam.Policy `json:"teardownClusters,omitempty"`
}

// For returns the policies for a valid record. They fit every cluster in its account and region,
// except that Provision and TeardownClusters fit only the record's cluster and those in Scope.Created.
func For(c model.Cluster, scope Scope) (Policies, problem.List) {
	var problems problem.List
	for field, value := range map[string]string{"accountID": c.AWS.AccountID, "region": c.AWS.Region, "permissionsBoundaryARN": c.AWS.PermissionsBoundaryARN} {
		if value == "" {
			problems.Add("spec.aws."+field, "is missing, and the policies need it; add it")
		}
	}
	if len(problems) > 0 {
		return Policies{}, problems.Sorted()
	}
	policies := Policies{
		Boundary: boundary(c),
		Data:     data(c, scope),
		Identity: identityCredential(c),
		Cluster:  clusterCredential(c),
		Teardown: teardown(c, scope),
		Restore:  restore(c, scope),
	}
	for name, policy := range map[string]iam.Policy{"data": policies.Data, "teardown": policies.Teardown} {
		if size := len(iam.Document(policy.Statement...)); size > iam.ManagedLimit {
			problems.Add("", "the policy %s would have %d characters, and IAM allows %d; give fewer --owned ARNs, or one pattern for several", name, size, iam.ManagedLimit)
		}
	}
	if c.Create != nil {
		creating, deleting := provision(c, scope), teardownClusters(c, scope)
		policies.Provision, policies.TeardownClusters = &creating, &deleting
		// The other is always shorter.
		if size := len(iam.Document(creating.Statement...)); size > iam.ManagedLimit {
			problems.Add("", "the policy provision would have %d characters, and IAM allows %d; it names each created cluster that shares a provision or teardown credential, so give this one credentials of its own",
				size, iam.ManagedLimit)
		}
	}
	return policies, problems.Sorted()
}

func allow(sid string, actions []string, resources ...string) iam.Statement {
	return iam.Statement{Sid: sid, Effect: iam.Allow, Action: actions, Resource: resources}
}

func allowWhen(condition iam.Condition, sid string, actions []string, resources ...string) iam.Statement {
	s := allow(sid, actions, resources...)
	s.Condition = condition
	return s
}

func deny(sid string, actions []string) iam.Statement {
	return iam.Statement{Sid: sid, Effect: iam.Deny, Action: actions, Resource: []string{"*"}}
}

func denyWhen(condition iam.Condition, sid string, actions ...string) iam.Statement {
	s := deny(sid, actions)
	s.Condition = condition
	return s
}

func manageActions(k *datastore.Kind) []string  { return k.Manage }
func wireActions(k *datastore.Kind) []string    { return k.Wire }
func destroyActions(k *datastore.Kind) []string { return k.Destroy }
func dataActions(k *datastore.Kind) []string    { return k.Data }

// ofKinds collects one list of actions from every kind of store.
func ofKinds(table func(*datastore.Kind) []string) []string {
	var actions []string
	for _, kind := range datastore.Kinds {
		actions = append(actions, table(kind)...)
	}
	return abbreviated(actions)
}

func without(actions, unwanted []string) []string {
	return slices.DeleteFunc(actions, func(action string) bool { return slices.Contains(unwanted, action) })
}
