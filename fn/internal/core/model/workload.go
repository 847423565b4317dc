package model

import (
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/naming"
)

// A Workload is one identity: a ServiceAccount, an IAM role and their access.
type Workload struct {
	Name              string
	RoleName, RoleARN string
	// Grants and PolicyARNs are the declared access. Tenant.InForce gives the access that applies now.
	Grants     []Grant
	PolicyARNs []string
	// Used is the agreed access to other tenants' stores. It is kept apart from Grants because their owners compose its IAM policies.
	Used []Grant
	// NamesUsedStore means that its access names a uses entry, granted or not.
	NamesUsedStore bool
	// Env maps a variable's name to the binding that it repeats.
	Env map[string]string
	// Fingerprint identifies the access entries that Grants come from. It is empty in preview.
	Fingerprint string
}

// WorkloadKeyPrefix starts the key of each of a workload's resources.
const WorkloadKeyPrefix = "workload/"

// WorkloadKey returns the composed-resource key of one of a workload's resources.
func WorkloadKey(workload, part string) string { return WorkloadKeyPrefix + workload + "/" + part }

// GrantsPart is the last part of the key of the policy that holds a workload's grants.
const GrantsPart = "grants"

// AttachmentPart returns the last part of the key of the resource that attaches a policy to a role.
func AttachmentPart(policyARN string) string { return "attachment/" + naming.Hash(policyARN) }

// A Grant is access to one store. IAM statements and bindings derive from it, and so does the network flow to a store of another tenant.
type Grant struct {
	Store StoreRef
	Level v1alpha1.Level
	// Prefix narrows the grant to the objects whose keys start with it.
	Prefix string
	// User is the workload's own user, in a store that has one for each workload.
	User string
}

// Includes reports whether the grant allows everything that another one does.
func (g Grant) Includes(other Grant) bool {
	return g.Store.Owner == other.Store.Owner && g.Store.ID == other.Store.ID &&
		strings.HasPrefix(other.Prefix, g.Prefix) && (g.Level == other.Level || Breadth(g.Level) > Breadth(other.Level))
}

// Breadth ranks a level, which includes every level of a lower rank. Read and send have the same rank, and neither includes the other.
func Breadth(level v1alpha1.Level) int {
	return slices.Index([]v1alpha1.Level{v1alpha1.ReadWrite, v1alpha1.Owner}, level) + 1
}

// Allows reports whether one of the workload's grants includes the wanted one.
func (w Workload) Allows(wanted Grant) bool {
	return slices.ContainsFunc(w.Grants, func(g Grant) bool { return g.Includes(wanted) })
}

// InForce returns a workload with the access that it has now. A tenant that is not active keeps its identities and loses their access.
func (t *Tenant) InForce(w Workload) Workload {
	if !t.Active() {
		w.Grants, w.Used, w.PolicyARNs = nil, nil, nil
	}
	return w
}
