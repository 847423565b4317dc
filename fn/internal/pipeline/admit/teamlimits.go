package admit

import (
	"fmt"
	"slices"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

// findTeam returns the tenant's Team if it can be used.
func findTeam(r *Request, found *problem.List) *Team {
	name := r.Declaration.Spec.Team
	switch team := r.Platform.Team(name); {
	case name == "":
		// The schema has already reported the missing team.
	case team == nil:
		found.Add("spec.team", "%q is not a Team; correct the name, or ask the platform team to create it", name)
	case len(team.Problems) > 0:
		found.Add("spec.team", "Team %q is invalid, which the platform team must fix: %s", name, oneLine(team.Problems))
	default:
		return team
	}
	return nil
}

// checkTeamLimits refuses whatever a declaration asks for that its Team does not allow.
func checkTeamLimits(d *Declaration, team *Team, found *problem.List) {
	spec, allowed := d.Spec, team.Spec
	refuse := func(field, value, setting string, choices []string) {
		remedy := "remove it"
		if len(choices) > 0 {
			remedy = "use " + problem.Or(choices)
		}
		found.Add(field, "%.260q is not allowed by spec.%s of Team %s; %s, or ask the platform team", value, setting, team.Name, remedy)
	}
	if d.Claimed && d.ClaimNamespace != allowed.ClaimNamespace {
		found.Add("spec.team", "%q keeps its claims in namespace %q, and this one's is %q; set metadata.namespace to that, or name your own team",
			team.Name, allowed.ClaimNamespace, d.ClaimNamespace)
	}
	if !slices.Contains(allowed.ComplianceTiers, spec.ComplianceTier) {
		refuse("spec.complianceTier", string(spec.ComplianceTier), "complianceTiers", asStrings(allowed.ComplianceTiers))
	}
	checkSharesWith(spec, team, found)
	for key, value := range spec.Labels {
		if !allowsLabel(allowed, key, value) {
			refuse("spec.labels["+key+"]", value, "labels", allowed.Labels[key])
		}
	}
	for i, hostname := range spec.Hostnames {
		if !allowsHostname(allowed, hostname) {
			refuse(fmt.Sprintf("spec.hostnames[%d]", i), hostname, "domains", allowed.Domains)
		}
	}
	for i, store := range spec.Datastores {
		if allowed.DatastoreKinds != nil && !slices.Contains(allowed.DatastoreKinds, store.Kind) {
			refuse(storeField(i)+".kind", string(store.Kind), "datastoreKinds", asStrings(allowed.DatastoreKinds))
		}
	}
	for i, w := range spec.Workloads {
		for j, policy := range w.Policies {
			if allowed.Policies[policy] == "" {
				refuse(fmt.Sprintf("spec.workloads[%d].policies[%d]", i, j), policy, "policies", sortedKeys(allowed.Policies))
			}
		}
	}
}

func allowsLabel(team *v1alpha1.TeamSpec, key, value string) bool {
	return slices.Contains(team.Labels[key], value)
}

func allowsHostname(team *v1alpha1.TeamSpec, hostname string) bool {
	return slices.ContainsFunc(model.CoveringDomains(hostname), func(domain string) bool { return slices.Contains(team.Domains, domain) })
}

func asStrings[S ~string](values []S) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return texts
}
