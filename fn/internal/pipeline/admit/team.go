package admit

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit/schema"
)

// A Team is a Team record, with the problems that it has by itself.
type Team struct {
	Name     string
	Spec     *v1alpha1.TeamSpec
	Problems problem.List
	// Warnings are likely mistakes that are accepted all the same.
	Warnings problem.List
}

var (
	teamName        = regexp.MustCompile(`^[a-z]([-a-z0-9]{0,38}[a-z0-9])?$`)
	keyID           = regexp.MustCompile(`^(arn:[a-z-]+:kms:[a-z0-9-]+:[0-9]{12}:key/)?[a-z0-9-]+$`)
	securityGroupID = regexp.MustCompile(`^sg-[0-9a-z]+$`)
	reservedLabel   = regexp.MustCompile(`(^|\.)(leasehold\.dev|kubernetes\.io|k8s\.io|crossplane\.io)/`)
)

// ReadTeam reads a Team, and fills in the defaults that follow from its name.
func ReadTeam(object map[string]any) *Team {
	t := &Team{Name: text(object, "metadata", "name")}
	t.Spec, t.Problems = schema.Team(object)
	t.Spec.ClaimNamespace = cmp.Or(t.Spec.ClaimNamespace, t.Name)
	t.Spec.Developers.Group = cmp.Or(t.Spec.Developers.Group, "team-"+t.Name+":developers")

	var found problem.List
	if !teamName.MatchString(t.Name) {
		found.Add("metadata.name", "%.80q is not a team's name; use up to 40 lowercase letters, digits and hyphens, with a letter first", t.Name)
	}
	if group := t.Spec.Developers.Group; strings.HasPrefix(group, "system:") {
		found.Add("spec.developers.group", "%q is one of Kubernetes' own, and would let others in; name the team's group", group)
	}
	checkQuantities("spec.maxQuota", &t.Spec.MaxQuota, &found)
	checkAllowedLabels(t.Spec.Labels, &found)
	checkAllowed(t.Spec, &found)
	checkLimitedKinds(t.Spec.Limits, &found)
	checkTags("spec.tags", t.Spec.Tags, &found, &t.Warnings)
	t.Warnings = append(t.Warnings, valueless(object, "spec.tags", "nothing gets that tag from this Team")...)
	for name := range t.Spec.Policies {
		if !teamName.MatchString(name) {
			found.Add("spec.policies["+name+"]", "no workload could name this; use up to 40 lowercase letters, digits and hyphens, with a letter first")
		}
	}
	for i, adoption := range t.Spec.Adoptions {
		checkAdoption(fmt.Sprintf("spec.adoptions[%d]", i), adoption, &found)
	}
	checkObservedAdoptions(t.Spec, &found)
	t.Warnings = append(t.Warnings, teamAdoptionWarnings(t.Spec)...)
	t.Problems = t.Problems.Then(found)
	return t
}

func checkAllowedLabels(labels map[string][]string, found *problem.List) {
	for key, values := range labels {
		field := "spec.labels[" + key + "]"
		if reservedLabel.MatchString(key) {
			found.Add(field, "is reserved for Leasehold, Crossplane or Kubernetes; choose another key")
		}
		if len(validation.IsQualifiedName(key)) > 0 {
			found.Add(field, "is not a label key; use up to 63 letters, digits and -_. after an optional domain and slash")
		}
		for _, value := range values {
			if len(validation.IsValidLabelValue(value)) > 0 {
				found.Add(field, "%.80q is not a label value; use up to 63 letters, digits and -_.", value)
			}
		}
	}
}

func checkAdoption(field string, a v1alpha1.Adoption, found *problem.List) {
	var want string
	switch {
	case a.Resource == v1alpha1.AdoptNamespace && (len(validation.IsDNS1123Label(a.ExternalName)) > 0 || isSystemNamespace(a.ExternalName)):
		want = "the name of a namespace that is not the cluster's own"
	case a.Resource == v1alpha1.AdoptKey && !keyID.MatchString(a.ExternalName):
		want = "the key's ID or ARN, not an alias"
	case a.Resource == v1alpha1.AdoptSecurityGroup && !securityGroupID.MatchString(a.ExternalName):
		want = "the group's ID, such as sg-0a1b2c3d4e5f60001"
	}
	if want != "" {
		found.Add(field+".externalName", "%q cannot be adopted as a %s; give %s", a.ExternalName, a.Resource, want)
	}
	if a.TakenOver && !isOfStore(a) {
		found.Add(field+".takenOver", "true applies to a datastore, not a %s; remove it", a.Resource)
	}
	if a.Kind != "" && !strings.HasPrefix(a.Resource, v1alpha1.AdoptDatastorePrefix) {
		found.Add(field+".kind", "%q applies to a datastore, not a %s; remove it", a.Kind, a.Resource)
	}
}

func isSystemNamespace(name string) bool {
	return name == "default" || name == "crossplane-system" || strings.HasPrefix(name, "kube-")
}

// MayUse reports whether the Team's tenants may run on a cluster.
func (t *Team) MayUse(c *Cluster) bool {
	return len(t.Spec.Clusters) == 0 || slices.ContainsFunc(t.Spec.Clusters, c.answersTo)
}

// teamSubset returns the part of a Team that one tenant uses. The tenant keeps a copy of it in its status.
func teamSubset(t *Team, tenant string, spec *v1alpha1.TenantSpec) v1alpha1.TeamSpec {
	part := v1alpha1.TeamSpec{
		MaxQuota: t.Spec.MaxQuota, Limits: t.Spec.Limits, Tags: t.Spec.Tags, Developers: v1alpha1.Developers{Group: t.Spec.Developers.Group},
		Labels: map[string][]string{}, Policies: map[string]string{}, Images: t.Spec.Images, Admission: t.Spec.Admission,
	}
	for _, hostname := range spec.Hostnames {
		if allowsHostname(t.Spec, hostname) {
			part.Domains = append(part.Domains, hostname)
		}
	}
	for key, value := range spec.Labels {
		if allowsLabel(t.Spec, key, value) {
			part.Labels[key] = []string{value}
		}
	}
	for _, w := range spec.Workloads {
		for _, policy := range w.Policies {
			if arn := t.Spec.Policies[policy]; arn != "" {
				part.Policies[policy] = arn
			}
		}
	}
	for _, peer := range append(peersOf(spec.Grants, granteeOf), peersOf(spec.Uses, grantorOf)...) {
		if slices.Contains(t.Spec.SharesWith, peer.Team) {
			part.SharesWith = sorted(append(part.SharesWith, peer.Team))
		}
	}
	for _, adoption := range t.Spec.Adoptions {
		if adoption.Tenant == tenant {
			part.Adoptions = append(part.Adoptions, adoption)
		}
	}
	return part
}

// adopted returns the entry for a resource, or an empty one.
func adopted(team *v1alpha1.TeamSpec, resource string) v1alpha1.Adoption {
	if i := slices.IndexFunc(team.Adoptions, func(a v1alpha1.Adoption) bool { return a.Resource == resource }); i >= 0 {
		return team.Adoptions[i]
	}
	return v1alpha1.Adoption{}
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
