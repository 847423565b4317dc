package identity

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/iam"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/naming"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/resource"
	"leasehold.dev/leasehold/fn/internal/datastore"
)

// ServiceAccountPart is the last part of the key of a workload's ServiceAccount.
const ServiceAccountPart = "service-account"

// VirtualNamespace is where a virtual cluster has the workloads' ServiceAccounts and bindings.
const VirtualNamespace = "default"

// Compose returns each workload's ServiceAccount, bindings, role and grants.
func Compose(t *model.Tenant, f *resource.Factory) []resource.Resource {
	var resources []resource.Resource
	for _, w := range t.Workloads {
		access := t.InForce(w)
		denial, policyARNs := offLimitsDenial(t, access)
		id := &Identity{
			Key:             model.WorkloadKey(w.Name, ""),
			Credential:      t.Cluster.ProviderConfigs.Identity,
			Path:            model.WorkloadPath,
			Name:            w.RoleName,
			Boundary:        t.Cluster.AWS.PermissionsBoundaryARN,
			Namespace:       t.Namespace,
			ServiceAccounts: []string{w.Name},
			PolicyARNs:      policyARNs,
			WallTags:        wallTags(t, f, w),
			Tags:            aws.Tags{},
		}
		// Once set, this stays, because an owner that is paused leaves its policy on the role.
		id.TakesOthersPolicies = w.NamesUsedStore || observed.ForProvider[aws.Role](f.Observed.Get(id.RoleKey())).ForceDetachPolicies
		if user := datastore.IAMUser(w.Grants); user != "" {
			id.Tags[datastore.DatabaseUserTag] = user
		}
		if len(access.Used) > 0 {
			id.Tags[datastore.GranteeTag] = t.ID()
		}
		if t.InVCluster() {
			// The host's ServiceAccount stays trusted, so that pods from before the move to a virtual cluster keep working.
			id.ServiceAccounts = append(id.ServiceAccounts, naming.OnHost(w.Name, VirtualNamespace, model.VClusterRelease))
		}
		resources = append(resources, InNamespace(t, w, t.Namespace, Bindings(t, w))...)
		resources = append(resources, id.Compose(f, t.Cluster)...)
		if len(access.Grants)+len(denial) > 0 {
			resources = append(resources, grants(t, f, access, denial).After(id.RoleKey()))
		}
	}
	return resources
}

// InNamespace returns a workload's ServiceAccount, and the ConfigMap that holds its bindings.
func InNamespace(t *model.Tenant, w model.Workload, namespace string, bindings map[string]string) []resource.Resource {
	return []resource.Resource{
		ServiceAccount(t.Cluster, model.WorkloadKey(w.Name, ServiceAccountPart), metav1.ObjectMeta{Name: w.Name, Namespace: namespace}, w.RoleARN),
		resource.ConfigMap(model.WorkloadKey(w.Name, "bindings"), metav1.ObjectMeta{Name: w.Name + model.BindingsSuffix, Namespace: namespace}, bindings),
	}
}

// ServiceAccount returns a ServiceAccount whose pods get a role.
func ServiceAccount(c model.Cluster, key string, meta metav1.ObjectMeta, roleARN string) resource.Resource {
	if c.Identity == v1alpha1.IRSA {
		meta.Annotations = map[string]string{
			"eks.amazonaws.com/role-arn": roleARN,
			// The egress allow-list has the regional endpoint alone.
			"eks.amazonaws.com/sts-regional-endpoints": "true",
		}
	}
	return resource.ServiceAccount(key, meta)
}

// Bindings returns those of a workload's variables that are not secret, and whose values are known.
func Bindings(t *model.Tenant, w model.Workload) map[string]string {
	values := map[string]string{}
	for name, binding := range t.Bindings(w) {
		if binding.Value != "" {
			values[name] = binding.Value
		}
	}
	return values
}

// usableGrants returns a workload's grants, without those on stores that have no name yet.
func usableGrants(w model.Workload) []model.Grant {
	return slices.DeleteFunc(slices.Clone(w.Grants), func(g model.Grant) bool { return g.Store.Unnamed })
}

// NothingGranted is the statement of a policy that would otherwise have none. It denies only what the boundary does.
var NothingGranted = iam.Statement{Sid: "NothingGrantedYet", Effect: iam.Deny, Action: []string{"rds:DeleteDBCluster"}, Resource: []string{"*"}}

func grants(t *model.Tenant, f *resource.Factory, w model.Workload, denial []iam.Statement) resource.Resource {
	statements := datastore.Statements(t.Cluster, usableGrants(w), denial...)
	held := ""
	if len(statements) == 0 {
		// IAM refuses a policy with no statement. A new policy is held back, and one that already exists gets a harmless denial.
		// So does the policy of a workload that needs only passwords, because its fingerprint is still needed.
		if slices.ContainsFunc(w.Grants, datastore.NeedsIAM) {
			held = "the ARNs of its stores"
		}
		statements = []iam.Statement{NothingGranted}
	}
	policy := &aws.RolePolicy{Role: w.RoleName, Policy: iam.Document(statements...)}
	r := f.AWS(model.WorkloadKey(w.Name, model.GrantsPart), resource.Disposable(t.Cluster.ProviderConfigs.Identity), "datastores", policy)
	r.HeldFor = held
	r.Annotate(v1alpha1.AnnotationFingerprint, w.Fingerprint)
	return r
}
