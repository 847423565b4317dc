package admit

import (
	"cmp"
	"slices"

	"leasehold.dev/leasehold/fn/internal/core/problem"
)

// A Ticket is a new tenant's turn under its Team's limit on tenants.
type Ticket struct {
	Tenant string
	// Number is the resourceVersion of the ticket's object, which is written once. It rises with each ticket, so
	// a tenant that sees its own ticket sees every earlier one. Creation times, in whole seconds, could tie.
	Number string
}

func (t Ticket) isBefore(other Ticket) bool {
	return cmp.Or(cmp.Compare(len(t.Number), len(other.Number)), cmp.Compare(t.Number, other.Number)) < 0
}

// TenantLimit returns the most tenants that a Team may have. It returns false if the Team sets no limit, is missing or is invalid.
func (p *Platform) TenantLimit(team string) (most int, limited bool) {
	t := p.Team(team)
	if t == nil || len(t.Problems) > 0 || t.Spec.Limits.Tenants == nil {
		return 0, false
	}
	return int(*t.Spec.Limits.Tenants), true
}

// CheckRoom refuses a new tenant if those of its team that have a namespace or an earlier ticket fill the limit.
// A tenant whose own namespace is still there, as after a restore, is not new and is never refused.
func CheckRoom(p *Platform, team string, own Ticket, tickets []Ticket, withNamespace []string) problem.List {
	most, limited := p.TenantLimit(team)
	if !limited || slices.Contains(withNamespace, own.Tenant) {
		return nil
	}
	ahead := slices.Clone(withNamespace)
	for _, ticket := range tickets {
		if ticket.Tenant != own.Tenant && ticket.isBefore(own) {
			ahead = append(ahead, ticket.Tenant)
		}
	}
	var found problem.List
	if ahead = sorted(ahead); len(ahead) >= most {
		found.Add("spec.team", "%q has no room for another tenant: its spec.limits.tenants allows %d, and it has %d running or ahead of this one; "+
			"delete a tenant, or ask the platform team, and this one starts when there is room", team, most, len(ahead))
	}
	return found
}
