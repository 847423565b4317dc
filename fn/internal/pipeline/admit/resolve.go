package admit

import (
	"cmp"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/naming"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/tags"
	"leasehold.dev/leasehold/fn/internal/datastore"
)

var defaultWorkloads = []v1alpha1.Workload{{
	Name: "app", Access: []v1alpha1.Access{{Datastore: v1alpha1.EveryDatastore, Level: v1alpha1.ReadWrite}},
}}

// WorkloadsOf returns a tenant's workloads, or the default one if the field is left out. The schema must not apply this
// default: server-side apply would merge it with a list that is declared later, and its access would remain.
func WorkloadsOf(spec *v1alpha1.TenantSpec) []v1alpha1.Workload {
	if spec.Workloads == nil {
		return defaultWorkloads
	}
	return spec.Workloads
}

// resolve works out every name and default. It drops the hostnames, labels and policies that the Team does not allow.
func resolve(r *Request, past history, accepted *v1alpha1.Accepted) *model.Tenant {
	spec, name, controls := &accepted.Spec, r.Declaration.Name, controlsOf(accepted)
	cluster := model.Cluster{Name: spec.Cluster, TenantClusterSpec: &accepted.Cluster}
	t := &model.Tenant{
		Team:            spec.Team,
		Name:            name,
		Namespace:       namespaceOf(r, spec.Team, &accepted.Team),
		NamespaceLabels: namespaceLabels(name, accepted),
		Cluster:         cluster,
		DeveloperGroup:  accepted.Team.Developers.Group,
		Tags:            tags.Merge(cluster.AWS.Tags, accepted.Team.Tags),
		ComplianceTier:  spec.ComplianceTier,
		Controls:        controls,
		Environment:     spec.Environment,
		Isolation:       v1alpha1.Isolation{Mode: spec.Isolation.Mode, Compute: computeOf(spec, controls)},
		Lifecycle:       spec.Lifecycle,
		Quota:           accepted.Quota,
		Hostnames:       slices.DeleteFunc(sorted(spec.Hostnames), func(h string) bool { return !allowsHostname(&accepted.Team, h) }),
		Egress:          sortedEgress(spec.Egress),
		Apps:            slices.SortedFunc(slices.Values(spec.Apps), func(a, b v1alpha1.App) int { return strings.Compare(a.Name, b.Name) }),
		Profiles:        profilesOf(r.Platform, accepted),
		Preview:         r.Preview,
		ResourceIDs:     resourceIDs(r.Status.ResourceIDs, &accepted.Team),
		IDs: v1alpha1.AssignedIDs{
			Key: cmp.Or(
				assignedID(r.Observed.Get(model.KeyKMSKey), r.Status.AssignedIDs.Key, adoptedKeyID(&accepted.Team)),
				datastore.KeyBehindAlias(r.Observed)),
			SecurityGroup: assignedID(r.Observed.Get(model.KeySecurityGroup), r.Status.AssignedIDs.SecurityGroup,
				adopted(&accepted.Team, v1alpha1.AdoptSecurityGroup).ExternalName),
		},
		Owner: naming.Owner{
			Prefix: r.Input.NamePrefix, Account: cluster.AWS.AccountID, Region: cluster.AWS.Region, Cluster: cluster.Name, Team: spec.Team, Tenant: name,
		},
	}
	resolveIngress(t, spec)
	t.ContainerDefaults, t.Allowed = resolveContainerDefaults(accepted), allowedBy(&accepted.Team)
	if t.Controls.TenantKey {
		t.KeyAlias = r.Observed.ExternalName(model.KeyKMSAlias, t.Owner.AWSName(128, "key", "key"))
	}
	resolveStores(r.Observed, past, t, accepted)
	resolveLogins(t, r.Observed)
	t.KeptSubnets, t.EKS = keptSubnets(r, t), eksFacts(r.Platform, cluster)
	stores := t.OwnStores()
	for _, w := range WorkloadsOf(spec) {
		role := r.Observed.ExternalName(model.WorkloadKey(w.Name, "role"), t.Owner.AWSName(64, "workload", w.Name))
		t.Workloads = append(t.Workloads, model.Workload{
			Name: w.Name, RoleName: role, RoleARN: cluster.IAMARN("role" + model.WorkloadPath + role),
			Grants: resolveGrants(t, w, stores), Env: w.Env, PolicyARNs: resolvePolicies(w, &accepted.Team, cluster), Fingerprint: fingerprint(t, w.Access),
		})
	}
	slices.SortFunc(t.Workloads, func(a, b model.Workload) int { return strings.Compare(a.Name, b.Name) })
	resolveGrantees(r, t, accepted)
	resolveGrantors(r, t, accepted)
	return t
}

// assignedID returns the ID that AWS gave a resource: the observed one, else the remembered one, else
// the adopted one. It ignores an observed ID that came from an adoption and that AWS has not
// confirmed, so that the platform team can still correct or withdraw it.
func assignedID(seen *observed.Resource, remembered, adoption string) string {
	if id := seen.AssignedID(); id != "" && !seen.OnlyLookedUp() && (seen.Exists() || adoption == "") {
		return id
	}
	return cmp.Or(remembered, adoption)
}

func namespaceLabels(tenant string, accepted *v1alpha1.Accepted) map[string]string {
	spec := &accepted.Spec
	labels := map[string]string{
		v1alpha1.LabelTeam:                   spec.Team,
		v1alpha1.LabelTenant:                 tenant,
		v1alpha1.LabelComplianceTier:         string(spec.ComplianceTier),
		v1alpha1.LabelEnvironmentTier:        string(spec.Environment.Tier),
		v1alpha1.LabelMode:                   string(spec.Isolation.Mode),
		"pod-security.kubernetes.io/enforce": controlsOf(accepted).PodSecurity,
		"pod-security.kubernetes.io/warn":    "restricted",
		"pod-security.kubernetes.io/audit":   "restricted",
	}
	if slices.ContainsFunc(spec.Apps, model.HasPreviews) {
		labels[v1alpha1.LabelHasPreviews] = "true"
	}
	for key, value := range spec.Labels {
		if allowsLabel(&accepted.Team, key, value) {
			labels[key] = value
		}
	}
	return labels
}

// resolveGrants expands a workload's access entries into grants, in the order of the stores.
func resolveGrants(t *model.Tenant, w v1alpha1.Workload, stores []model.StoreRef) []model.Grant {
	var all []model.Grant
	for _, s := range stores {
		var grants []model.Grant
		var user string
		if s.Location.HasUsers {
			user = datastore.DatabaseUser(t.Owner, w.Name)
		}
		for _, access := range w.Access {
			if reaches(access, s.Name) {
				grants = append(grants, model.Grant{Store: s, Level: access.Level, Prefix: access.Prefix, User: user})
			}
		}
		all = append(all, widest(grants)...)
	}
	return all
}

// resolvePolicies returns the ARNs of those of a workload's policies that its Team offers and the cluster's account can attach.
func resolvePolicies(w v1alpha1.Workload, team *v1alpha1.TeamSpec, c model.Cluster) []string {
	var arns []string
	for _, policy := range w.Policies {
		if arn := team.Policies[policy]; arn != "" && c.CanUse(arn) {
			arns = append(arns, arn)
		}
	}
	return sorted(arns)
}

// widest sorts one store's grants, and drops those that another includes.
func widest(grants []model.Grant) []model.Grant {
	if len(grants) < 2 {
		return grants
	}
	// Shorter prefixes come first, and broader levels before narrower ones.
	slices.SortFunc(grants, func(a, b model.Grant) int {
		return cmp.Or(cmp.Compare(a.Prefix, b.Prefix), cmp.Compare(model.Breadth(b.Level), model.Breadth(a.Level)), cmp.Compare(a.Level, b.Level))
	})
	var kept []model.Grant
	for _, g := range grants {
		if !slices.ContainsFunc(kept, func(k model.Grant) bool { return k.Includes(g) }) {
			kept = append(kept, g)
		}
	}
	return kept
}

// sorted returns a sorted copy with each value once.
func sorted[T cmp.Ordered](values []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

// controlsOf returns what the compliance tier asked when a declaration was accepted. A later release may ask more.
func controlsOf(accepted *v1alpha1.Accepted) compliance.Requirements {
	return compliance.RequireAt(accepted.Spec.ComplianceTier, accepted.ControlsRevision)
}
