package plan

import (
	"cmp"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
)

// workloadOf finds a workload by name. It blanks the owner in grants on the tenant's own
// stores, because the base may have named the wrong team for what is the same tenant.
func workloadOf(t *model.Tenant, name string) (model.Workload, bool) {
	i := slices.IndexFunc(t.Workloads, func(w model.Workload) bool { return w.Name == name })
	if i < 0 {
		return model.Workload{}, false
	}
	w := t.Workloads[i]
	w.Grants = slices.Clone(w.Grants)
	for i := range w.Grants {
		if store := &w.Grants[i].Store; store.Owner == t.ID() {
			store.Owner = ""
		}
	}
	return w, true
}

func (c *changes) access(before, after *model.Tenant) {
	var names []string
	for _, w := range slices.Concat(before.Workloads, after.Workloads) {
		names = append(names, w.Name)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		subject := "workload " + name
		was, existed := workloadOf(before, name)
		is, exists := workloadOf(after, name)
		had, has := before.InForce(was), after.InForce(is)
		gained, lost := accessBeyond(has, had), accessBeyond(had, has)
		if !after.Active() {
			gained, lost = deferred(accessBeyond(is, was)), cmp.Or(lost, deferred(accessBeyond(was, is)))
		}
		if !existed && gained == "" && !is.NamesUsedStore {
			c.add(Created, subject, "with no access")
		}
		if gained != "" {
			c.add(Gained, subject, "%s", gained)
		}
		if lost != "" {
			c.add(Lost, subject, "%s", lost)
		}
		if !exists {
			c.add(Changed, subject, "is removed, with its ServiceAccount and role")
		}
		if existed && exists {
			for _, d := range differences(variables{Env: was.Env}, variables{Env: is.Env}) {
				c.add(Changed, subject, "%s", d)
			}
		}
	}
	c.sharedPasswords(before, after)
	c.sources(before, after)
}

// variables holds a workload's env under the name that it has in a claim.
type variables struct {
	Env map[string]string `json:"env"`
}

// deferred adds a note to an edit of a stopped tenant's access. The edit is shown now, though it takes effect later.
func deferred(access string) string {
	if access == "" {
		return ""
	}
	return access + ", once the tenant is active"
}

// accessBeyond describes what one workload may do that another may not, such as "read on a, b; write on c".
func accessBeyond(w, other model.Workload) string {
	targets := map[string][]string{}
	for _, g := range w.Grants {
		target := g.Store.Name
		if g.Prefix != "" {
			target += " under " + g.Prefix
		}
		switch {
		case other.Allows(g):
		case g.Level == v1alpha1.ReadWrite && other.Allows(model.Grant{Store: g.Store, Level: v1alpha1.Read, Prefix: g.Prefix}):
			targets["write"] = append(targets["write"], target)
		default:
			targets[string(g.Level)] = append(targets[string(g.Level)], target)
		}
	}
	var parts []string
	for _, level := range []string{"owner", "readwrite", "write", "read", "send"} {
		if len(targets[level]) > 0 {
			parts = append(parts, level+" on "+strings.Join(targets[level], ", "))
		}
	}
	for _, arn := range w.PolicyARNs {
		if !slices.Contains(other.PolicyARNs, arn) {
			parts = append(parts, "policy "+arn)
		}
	}
	return strings.Join(parts, "; ")
}
