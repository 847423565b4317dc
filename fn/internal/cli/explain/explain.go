// Package explain describes a tenant, a cluster or the whole fleet: who reaches what, and the evidence for each control.
package explain

import (
	"fmt"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/network"
	"leasehold.dev/leasehold/fn/internal/pipeline"
)

// An Explanation describes a tenant as it would be if it were created now.
type Explanation struct {
	Tenant    string `json:"tenant"`
	Namespace string `json:"namespace"`
	Cluster   string `json:"cluster"`
	// CreatedCluster means that its record creates the cluster, so the IDs of the network here are placeholders.
	CreatedCluster bool                    `json:"createdCluster,omitempty"`
	ComplianceTier v1alpha1.ComplianceTier `json:"complianceTier"`
	Environment    v1alpha1.Environment    `json:"environment"`
	Isolation      v1alpha1.Isolation      `json:"isolation"`
	Lifecycle      v1alpha1.Lifecycle      `json:"lifecycle"`
	Developers     Developers              `json:"developers"`
	Hostnames      []string                `json:"hostnames,omitempty"`
	Admission      Admission               `json:"admission"`
	Nodes          *Nodes                  `json:"nodes,omitempty"`
	Tags           map[string]string       `json:"tags,omitempty"`
	// NodeSecurityGroups are the security groups that its stores in the VPC accept traffic from.
	NodeSecurityGroups []string   `json:"nodeSecurityGroups,omitempty"`
	Profiles           []Profile  `json:"profiles,omitempty"`
	Datastores         []Store    `json:"datastores"`
	Workloads          []Workload `json:"workloads"`
	Apps               []App      `json:"apps,omitempty"`
	LoginJob           *LoginJob  `json:"loginJob,omitempty"`
	// Grants say which other tenants reach it, and Uses what it reaches of others. A workload's Access has only the tenant's own stores.
	Grants []Share `json:"grants,omitempty"`
	Uses   []Share `json:"uses,omitempty"`
	// APIRights are the rights that profiles give its pods in the Kubernetes API.
	APIRights []network.APIRight `json:"apiRights,omitempty"`
	Flows     []Flow             `json:"flows"`
	// Warnings are the tenant's likely mistakes, such as a right that no flow serves.
	Warnings []string  `json:"warnings,omitempty"`
	Controls []Control `json:"controls"`
	Mermaid  string    `json:"mermaid"`
}

// Developers are the people who reach the namespace.
type Developers struct {
	Group string `json:"group"`
	Role  string `json:"role"`
}

// A Profile is a TenantProfile that selects the tenant.
type Profile struct {
	Name    string   `json:"name"`
	Objects []string `json:"objects,omitempty"`
	// AllowsTraffic means that its network policies allow traffic beyond what Flows lists.
	AllowsTraffic bool `json:"allowsTraffic"`
}

// A Store is a datastore.
type Store struct {
	Name           string                  `json:"name"`
	Kind           v1alpha1.DatastoreKind  `json:"kind"`
	Service        string                  `json:"service"`
	ARN            string                  `json:"arn"`
	DeletionPolicy v1alpha1.DeletionPolicy `json:"deletionPolicy"`
	// AwaitsAdoption means that it is not composed until its Team has an entry for it.
	AwaitsAdoption bool `json:"awaitsAdoption,omitempty"`
	// ObserveOnly means that something else manages it.
	ObserveOnly bool `json:"observeOnly,omitempty"`
	// Variant is password or iam for a relational store whose workloads have their own users, and node for a node cache.
	Variant string `json:"variant,omitempty"`
	// RestoredFrom says which store and moment it starts from.
	RestoredFrom string `json:"restoredFrom,omitempty"`
	// Sources says what arrives in a queue, and CORSOrigins whose web pages may call a bucket.
	Sources     []string `json:"sources,omitempty"`
	CORSOrigins []string `json:"corsOrigins,omitempty"`
}

// A Workload is an identity, with the access that is in force.
type Workload struct {
	Name     string            `json:"name"`
	RoleARN  string            `json:"roleARN"`
	Access   []v1alpha1.Access `json:"access"`
	Policies []string          `json:"policies,omitempty"`
	// DatabaseUser is its PostgreSQL user, in each database that has one for each workload.
	DatabaseUser string `json:"databaseUser,omitempty"`
	// Variables are the names in its ConfigMap, and SecretVariables those in its Secret.
	Variables       []string `json:"variables,omitempty"`
	SecretVariables []string `json:"secretVariables,omitempty"`
}

// Tenant explains a tenant that has no problems.
func Tenant(s *declared.Set, declaration *declared.Tenant) (*Explanation, error) {
	out := pipeline.Tenant(s.Request(declaration))
	t := out.Tenant
	if t == nil {
		return nil, fmt.Errorf("cannot explain tenant %s: %s", declaration.ID(), out.Problems)
	}
	controls, err := controlsOf(t, out.Resources)
	e := &Explanation{
		Tenant: declaration.ID(), Namespace: t.Namespace, Cluster: t.Cluster.Name,
		ComplianceTier: t.ComplianceTier, Environment: t.Environment, Isolation: t.Isolation, Lifecycle: t.Lifecycle,
		Developers: Developers{Group: t.DeveloperGroup, Role: t.Cluster.TeamRole()}, Hostnames: t.Hostnames,
		Profiles: profilesOf(t), Datastores: []Store{}, Workloads: workloadsOf(t), APIRights: network.APIRights(t), Flows: flowsOf(t), Controls: controls,
	}
	e.describeAWS(t)
	e.describeSharing(t, declaration.Spec)
	e.doubtSharing(s.RefusedPeers(declaration))
	e.Admission, e.Apps = admissionOf(t), appsOf(t)
	for _, warning := range out.Warnings {
		e.Warnings = append(e.Warnings, warning.String())
	}
	for i, s := range t.Stores {
		e.Datastores = append(e.Datastores, storeOf(t, s, out.Status.Datastores[i].ARN))
	}
	e.LoginJob = loginJobOf(t)
	e.Mermaid = picture(e, t)
	return e, err
}

func workloadsOf(t *model.Tenant) []Workload {
	workloads := make([]Workload, len(t.Workloads))
	for i, w := range t.Workloads {
		declared, w := w, t.InForce(w)
		workloads[i] = Workload{Name: w.Name, RoleARN: w.RoleARN, Access: []v1alpha1.Access{}, Policies: w.PolicyARNs}
		workloads[i].describeBindings(t, declared)
		for _, g := range w.Grants {
			workloads[i].Access = append(workloads[i].Access, v1alpha1.Access{Datastore: g.Store.Name, Level: g.Level, Prefix: g.Prefix})
		}
	}
	return workloads
}

func profilesOf(t *model.Tenant) []Profile {
	profiles := make([]Profile, len(t.Profiles))
	for i, p := range t.Profiles {
		profiles[i] = Profile{Name: p.Name, AllowsTraffic: p.AllowsTraffic()}
		for _, o := range p.Objects {
			profiles[i].Objects = append(profiles[i].Objects, o.Kind+" "+o.Name)
		}
	}
	return profiles
}
