package admit

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit/profile"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit/schema"
)

// mostProfileBytes limits the total size of a tenant's profiles, because its status holds a copy of each.
const mostProfileBytes = 128 << 10

// A Profile is a TenantProfile record, with the problems that it has by itself.
type Profile struct {
	*model.Profile
	Problems problem.List
	// Warnings are likely mistakes that are accepted all the same.
	Warnings problem.List

	// onCilium and elsewhere are the problems for which a tenant is refused, on a cluster with and without Cilium.
	onCilium, elsewhere problem.List

	// selector is nil if it is malformed.
	selector      labels.Selector
	allowsTraffic bool
	selectedSize  int
}

// ReadProfile reads a TenantProfile.
func ReadProfile(object map[string]any) *Profile {
	spec, problems := schema.Profile(object)
	p := newProfile(text(object, "metadata", "name"), spec, problems)
	p.selectedSize = selectedSize(spec)
	p.Warnings = append(profile.Templates(spec), valueless(object, "spec.selector.matchLabels", "the profile selects tenants without that label too")...)

	cilium := profile.CheckCilium(p.Profile)
	p.elsewhere, p.Problems = p.Problems, p.Problems.Then(cilium.Dropped)
	p.onCilium = p.Problems.Then(cilium.Widened)
	p.Warnings = slices.Concat(p.Warnings, cilium.Widened, cilium.Warnings)
	return p
}

// problemsOn returns the problems that matter to a tenant on a cluster.
func (p *Profile) problemsOn(cluster *v1alpha1.TenantClusterSpec) problem.List {
	if cluster.CNI == v1alpha1.CNICilium {
		return p.onCilium
	}
	return p.elsewhere
}

// valueless returns a warning for each null in a map, which a template leaves for a value that is not set.
func valueless(object map[string]any, path, consequence string) problem.List {
	var warnings problem.List
	field, _, _ := unstructured.NestedFieldNoCopy(object, strings.Split(path, ".")...)
	entries, _ := field.(map[string]any)
	for key, value := range entries {
		if value == nil {
			warnings.Add(path+"["+key+"]", "has no value, so it is dropped and %s; give it a value", consequence)
		}
	}
	return warnings.Sorted()
}

func newProfile(name string, spec *v1alpha1.TenantProfileSpec, problems problem.List) *Profile {
	read, found := profile.Read(name, spec)
	p := &Profile{Profile: read, allowsTraffic: read.AllowsTraffic(), selector: labels.Everything()}
	if spec.Selector != nil {
		p.selector = profile.CheckSelector(spec.Selector, "spec.selector", &found)
	}
	if p.selector != nil {
		if unknown := unknownSelectorKeys(p.selector); len(unknown) > 0 {
			p.selector, found = nil, append(found, unknown...)
		}
	}
	checkQuantities("spec.quota", &spec.Quota, &found)
	checkContainerDefaults(spec.ContainerDefaults, &found)
	p.Problems = problems.Then(found)
	return p
}

// unknownSelectorKeys finds the leasehold.dev/ keys in a selector that are not labels of any tenant.
func unknownSelectorKeys(selector labels.Selector) problem.List {
	known := []string{v1alpha1.LabelTeam, v1alpha1.LabelTenant, v1alpha1.LabelComplianceTier, v1alpha1.LabelEnvironmentTier, v1alpha1.LabelMode}
	var found problem.List
	requirements, _ := selector.Requirements()
	for _, r := range requirements {
		if strings.HasPrefix(r.Key(), v1alpha1.Group+"/") && !slices.Contains(known, r.Key()) {
			found.Add("spec.selector", "%q is not a label that a tenant has; use %s", r.Key(), problem.Or(known))
		}
	}
	return found
}

// selects reports whether the profile applies to a namespace with these labels. A profile that allows
// traffic applies at a tier with an egress allow-list only if its selector names that tier.
func (p *Profile) selects(namespaceLabels labels.Set, controls compliance.Requirements) bool {
	if p.selector == nil || !p.selector.Matches(namespaceLabels) {
		return false
	}
	return !p.allowsTraffic || !controls.EgressAllowList || p.NamesTier()
}

// matchProfiles returns the profiles that select a tenant, and checks that they agree.
func matchProfiles(r *Request, accepted *v1alpha1.Accepted, found *problem.List) map[string]v1alpha1.TenantProfileSpec {
	if len(r.Platform.Profiles) == 0 {
		return nil
	}
	own, controls := namespaceLabels(r.Declaration.Name, accepted), controlsOf(accepted)
	specs := map[string]v1alpha1.TenantProfileSpec{}
	var matched []*Profile
	size := 0
	for _, p := range r.Platform.Profiles {
		// A profile whose selector has become malformed still counts for the tenants that have it,
		// so that a typing error does not delete their objects.
		if lost := p.selector == nil && hadProfile(r, p.Name); !lost && !p.selects(own, controls) {
			continue
		}
		if problems := p.problemsOn(&accepted.Cluster); len(problems) > 0 {
			found.Add("spec.labels", "TenantProfile %s selects this tenant and is invalid, which the platform team must fix: %s", p.Name, oneLine(problems))
			continue
		}
		checkAgreement(p, matched, found)
		checkWorkloadNames(p, &accepted.Spec, found)
		matched, specs[p.Name] = append(matched, p), *p.Spec
		for _, raw := range p.Spec.Resources {
			size += len(raw.Raw)
		}
	}
	if size > mostProfileBytes {
		found.Add("spec.labels", "the profiles that select this tenant hold %d bytes; select fewer, up to %d", size, mostProfileBytes)
	} else {
		checkSelectedSize(r, matched, found)
	}
	return specs
}

func hadProfile(r *Request, name string) bool {
	if r.Status.Accepted == nil {
		return false
	}
	_, ok := r.Status.Accepted.Profiles[name]
	return ok
}

func checkAgreement(p *Profile, earlier []*Profile, found *problem.List) {
	for _, other := range earlier {
		clash := func(what string) {
			found.Add("spec.labels", "TenantProfiles %s and %s both select this tenant and define %s; change the labels, or one of the profiles", other.Name, p.Name, what)
		}
		for _, key := range model.QuotaKeys {
			if key.Get(&p.Spec.Quota) != "" && key.Get(&other.Spec.Quota) != "" {
				clash("quota." + key.Name)
			}
		}
		for _, field := range sharedDefaults(p.Spec.ContainerDefaults, other.Spec.ContainerDefaults) {
			clash(field)
		}
		for _, o := range p.Objects {
			if slices.ContainsFunc(other.Objects, o.Same) {
				clash(o.Kind + " " + o.Name)
			}
		}
	}
}

func checkWorkloadNames(p *Profile, spec *v1alpha1.TenantSpec, found *problem.List) {
	for _, w := range WorkloadsOf(spec) {
		for _, builtIn := range []model.ProfileObject{{Kind: "ServiceAccount", Name: w.Name}, {Kind: "ConfigMap", Name: w.Name + model.BindingsSuffix}} {
			if slices.ContainsFunc(p.Objects, builtIn.Same) {
				found.Add("spec.workloads", "workload %q has %s %s, which TenantProfile %s cannot redefine; rename the workload, or the profile's object",
					w.Name, builtIn.Kind, builtIn.Name, p.Name)
			}
		}
	}
}

// profilesOf returns the accepted profiles with their objects decoded. It reuses the
// platform's decoded copy of a profile that has not changed.
func profilesOf(p *Platform, accepted *v1alpha1.Accepted) []*model.Profile {
	var profiles []*model.Profile
	for _, name := range sortedKeys(accepted.Profiles) {
		spec := accepted.Profiles[name]
		if i := slices.IndexFunc(p.Profiles, func(current *Profile) bool { return current.Spec.Selector == spec.Selector && current.Name == name }); i >= 0 {
			profiles = append(profiles, p.Profiles[i].Profile)
		} else {
			profiles = append(profiles, newProfile(name, &spec, nil).Profile)
		}
	}
	return profiles
}
