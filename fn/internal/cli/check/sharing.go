package check

import (
	"fmt"
	"slices"

	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

// checkSharing adds the findings on every entry of grants and uses, and on every Team's sharesWith. An entry that
// cannot be given is a problem here. On a cluster it only shows in status, so that no tenant can get another one refused.
func (f *Findings) checkSharing(s *declared.Set, tenants []checkedTenant) {
	var teams []string
	for _, r := range s.Records {
		if r.Team != nil {
			teams = append(teams, r.Team.Name)
		}
	}
	for _, r := range s.Records {
		if r.Team != nil {
			f.addWarnings(r.Object.Problems(unknownTeams(s, r, teams))...)
		}
	}
	if !slices.ContainsFunc(tenants, func(t checkedTenant) bool { return len(t.grants)+len(t.uses) > 0 }) {
		return
	}
	known := newDirectory(s, teams)
	for _, t := range tenants {
		var problems, warnings problem.List
		judge := func(shares []model.Share, own side) {
			for i, share := range shares {
				switch {
				case share.State == model.Refused:
					problems.Add(share.Field, "%s", share.Reason)
				case share.State != model.Agreed:
					known.warnIfAlone(t.Tenant, own, i, share.Field, &warnings)
				case share.Reason == "":
				case share.Datastore == "":
					warnings.Add(share.Field+".ports", "%s; list the same ports in both tenants", share.Reason)
				case own == usesSide:
					warnings.Add(share.Field, "%s; ask for less, or ask %s to grant more", share.Reason, share.Peer)
				}
			}
		}
		judge(t.grants, grantsSide)
		judge(t.uses, usesSide)
		f.addProblems(t.Object.Problems(problems)...)
		f.addWarnings(t.Object.Problems(warnings)...)
	}
}

// unknownTeams returns a warning for each name in a Team's sharesWith that no Team has.
func unknownTeams(s *declared.Set, r *declared.Record, teams []string) problem.List {
	var found problem.List
	for i, name := range r.Team.Spec.SharesWith {
		field := fmt.Sprintf("spec.sharesWith[%d]", i)
		malformed := slices.ContainsFunc(r.Team.Problems, func(p problem.Problem) bool { return p.Field == field })
		if !malformed && s.Platform.Team(name) == nil {
			found.Add(field, "%.80q is not a Team in these files, so nothing is shared with it; correct the name%s, or keep it if that Team is declared elsewhere or is yet to come",
				name, didYouMean(name, teams))
		}
	}
	return found
}

// didYouMean is problem.DidYouMean, unless there are so many choices that comparing every entry with each would slow a large tree down.
func didYouMean(written string, choices []string) string {
	const mostCompared = 500
	if len(choices) > mostCompared {
		return ""
	}
	return problem.DidYouMean(written, choices)
}
