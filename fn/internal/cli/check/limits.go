package check

import (
	"fmt"

	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

// overfullTeams returns a problem for each Team that has more tenants than it may. The problem is the
// Team's, because files do not show which of its tenants a cluster had first.
func overfullTeams(s *declared.Set) []load.Problem {
	names := map[string][]string{}
	for _, t := range s.Tenants {
		names[t.Spec.Team] = append(names[t.Spec.Team], t.Name)
	}
	var problems []load.Problem
	for _, r := range s.Records {
		if r.Team == nil {
			continue
		}
		tenants := names[r.Team.Name]
		if most, limited := s.Platform.TenantLimit(r.Team.Name); limited && len(tenants) > most {
			problems = append(problems, r.Object.Problem("spec.limits.tenants", fmt.Sprintf(
				"%d is fewer than the %d that these files declare (%s), so a cluster would refuse those that do not run yet; declare fewer tenants, or raise the limit",
				most, len(tenants), problem.FirstFew(tenants, ", "))))
		}
	}
	return problems
}
