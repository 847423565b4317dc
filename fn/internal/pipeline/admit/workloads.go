package admit

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/datastore"
)

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,127}$`)

func checkWorkloads(spec *v1alpha1.TenantSpec, found *problem.List) {
	for i, w := range spec.Workloads {
		field := fmt.Sprintf("spec.workloads[%d]", i)
		if w.Name == "default" || strings.HasPrefix(w.Name, model.ReservedPrefix) || strings.HasSuffix(w.Name, "-"+model.VClusterRelease) {
			found.Add(field+".name", "%q is, or may become, a ServiceAccount with another purpose; choose a name that is not default, %s* or *-%s",
				w.Name, model.ReservedPrefix, model.VClusterRelease)
		}
		for j, access := range w.Access {
			entry := fmt.Sprintf("%s.access[%d]", field, j)
			if use := useNamed(spec, access.Datastore); use != nil {
				checkUsedAccess(w, use, access, entry, found)
			} else {
				checkAccess(spec, access, entry, found)
			}
		}
		for _, name := range sortedKeys(w.Env) {
			if !variableName.MatchString(name) {
				found.Add(field+".env", "%.80q is not a variable's name; use up to 128 letters, digits and underscores, with no digit first", name)
			}
		}
	}
}

func checkAccess(spec *v1alpha1.TenantSpec, access v1alpha1.Access, field string, found *problem.List) {
	choices, reached := []string{`"*"`}, false
	for _, d := range spec.Datastores {
		choices = append(choices, d.Name)
		if !reaches(access, d.Name) {
			continue
		}
		reached = true
		kind := datastore.Of(&d)
		if kind == nil {
			continue
		}
		if kind.NoRead != "" && access.Level == v1alpha1.Read {
			found.Add(field+".level", `"read" cannot be enforced on %s store %q, since %s, or leave that store out`, d.Kind, d.Name, kind.NoRead)
		}
		if (access.Level == v1alpha1.Send || access.Level == v1alpha1.Owner) && !slices.Contains(kind.MoreLevels, access.Level) {
			found.Add(field+".level", "%q is not a level of %s store %q; use %s, or leave that store out", access.Level, d.Kind, d.Name, problem.Or(kind.Levels()))
		}
		checkPrefix(access.Prefix, kind, d.Name, field, found)
	}
	if !reached && access.Datastore != v1alpha1.EveryDatastore {
		for _, use := range spec.Uses {
			if use.Datastore != "" {
				choices = append(choices, use.Name)
			}
		}
		found.Add(field+".datastore", "%q is not in spec.datastores; declare it, or use %s", access.Datastore, problem.Or(choices))
	}
}

// checkPrefix refuses a prefix on a kind of store that has no keys to narrow.
func checkPrefix(prefix string, kind *datastore.Kind, store, field string, found *problem.List) {
	if prefix != "" && !kind.TakesPrefix {
		found.Add(field+".prefix", "%q cannot narrow %s store %q; remove it, or name an objectStore", prefix, kind.Name, store)
	}
}

func reaches(access v1alpha1.Access, store string) bool {
	return access.Datastore == store || access.Datastore == v1alpha1.EveryDatastore
}

// checkEnv checks each workload's env against the bindings that its access gives it.
func checkEnv(t *model.Tenant, spec *v1alpha1.TenantSpec, found *problem.List) {
	for i, declared := range spec.Workloads {
		if len(declared.Env) == 0 {
			continue
		}
		// A store that is off limits or awaits adoption has no bindings now, and that must not refuse the tenant.
		var stores []model.StoreRef
		var unknown []string
		for _, s := range t.Stores {
			ref := t.Refer(s)
			ref.Unnamed = false
			stores = append(stores, ref)
			if s.ObserveOnly || s.AwaitsAdoption {
				unknown = append(unknown, model.BindingPrefix(s.Name))
			}
		}
		bindings := t.StoreBindings(model.Workload{Grants: resolveGrants(t, declared, stores)})
		maps.Copy(bindings, usedBindings(spec, declared))
		for _, name := range sortedKeys(declared.Env) {
			field, source := fmt.Sprintf("spec.workloads[%d].env[%.80s]", i, name), declared.Env[name]
			_, taken := bindings[name]
			switch _, known := bindings[source]; {
			case taken && name != source:
				found.Add(field, "%q cannot take the name of another binding; choose another name", source)
			case known, dependsOnAWS(source, unknown):
			case len(bindings) == 0:
				found.Add(field, "%.80q is not a binding, since this workload has access to no store; add the store to its access", source)
			default:
				found.Add(field, "%.80q is not one of this workload's bindings; use %s", source, problem.Or(sortedKeys(bindings)))
			}
		}
	}
}

// dependsOnAWS reports whether a binding is one that an observed store has only if AWS reports it, such as its readers' host.
func dependsOnAWS(binding string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool {
		return binding == prefix+datastore.ReaderHost || binding == prefix+"_DLQ_URL"
	})
}

// workloadWarnings warns about two stores that give a workload one variable, and about a database that nobody can make a table in.
func workloadWarnings(t *model.Tenant) problem.List {
	var found problem.List
	owned := map[string]bool{}
	for _, w := range t.Workloads {
		givenBy := map[string]string{}
		for _, g := range w.Grants {
			owned[g.Store.ID] = owned[g.Store.ID] || g.Level == v1alpha1.Owner
			for _, name := range sortedKeys(g.Bindings()) {
				if other := givenBy[name]; other != "" && other != g.Store.Name {
					found.Add("spec.datastores", "stores %q and %q both give workload %s the binding %s, and only the second's arrives; rename one, with createdAs", other, g.Store.Name, w.Name, name)
				}
				givenBy[name] = g.Store.Name
			}
		}
	}
	for _, s := range t.Stores {
		if s.Location.HasUsers && s.Managed() && !owned[s.ID()] {
			found.Add(s.Field+".relational.logins", "%q lets only an owner create tables, and no workload is one; give level: owner to the workload that runs migrations", s.Relational.Logins)
		}
	}
	return found
}
