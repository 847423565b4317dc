package admit

import (
	"slices"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/datastore"
)

// checkLimitedKinds refuses a Team's limit on a kind of store that does not exist, which would limit nothing.
func checkLimitedKinds(limits v1alpha1.TeamLimits, found *problem.List) {
	var kinds []v1alpha1.DatastoreKind
	for _, kind := range datastore.Kinds {
		kinds = append(kinds, kind.Name)
	}
	for kind := range limits.DatastoreKinds {
		if !slices.Contains(kinds, kind) {
			found.Add("spec.limits.datastoreKinds["+string(kind)+"]", "%.80q is not a datastore kind; use %s", kind, problem.Or(kinds))
		}
	}
}

// checkStoreLimits refuses stores that are larger or more numerous than a Team allows. A store that is only
// observed does not count, because Leasehold neither makes it nor applies its options.
func checkStoreLimits(t *model.Tenant, spec *v1alpha1.TenantSpec, team *Team, found *problem.List) {
	limits := team.Spec.Limits
	if limits.MaxACU == nil && len(limits.DatastoreKinds) == 0 {
		return
	}
	fieldsByKind := map[v1alpha1.DatastoreKind][]string{}
	for i, d := range spec.Datastores {
		field := storeField(i)
		if slices.ContainsFunc(t.Stores, func(s *model.Store) bool { return s.Field == field && s.ObserveOnly }) {
			continue
		}
		fieldsByKind[d.Kind] = append(fieldsByKind[d.Kind], field)
		if options := d.Relational; limits.MaxACU != nil && options != nil && options.MaxACU != nil && *options.MaxACU > *limits.MaxACU {
			found.Add(field+".relational.maxACU", "%g is above the %g that spec.limits.maxACU of Team %s allows, and a default counts too; set it lower, or ask the platform team",
				*options.MaxACU, *limits.MaxACU, team.Name)
		}
	}
	for kind, most := range limits.DatastoreKinds {
		if fields := fieldsByKind[kind]; len(fields) > int(most) {
			found.Add(fields[most]+".kind", "%q is the kind of %d of this tenant's stores, and spec.limits.datastoreKinds of Team %s allows %d; declare fewer, or ask the platform team",
				kind, len(fields), team.Name, most)
		}
	}
}
