package admit

import (
	"strconv"

	"k8s.io/apimachinery/pkg/util/validation"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/datastore"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit/schema"
)

// A Declaration is a Tenant or XTenant, with the problems that can be found without the platform's records.
type Declaration struct {
	// Name is the claim's name, or the XTenant's if it has no claim.
	Name string
	// ObjectName is the name of the object that was read.
	ObjectName     string
	Claimed        bool
	ClaimNamespace string
	Spec           *v1alpha1.TenantSpec
	Problems       problem.List
	// Warnings are likely mistakes that are accepted all the same.
	Warnings problem.List
}

// ReadTenant reads a Tenant or an XTenant.
func ReadTenant(object map[string]any) *Declaration {
	name, namespace := text(object, "metadata", "name"), text(object, "metadata", "namespace")
	d := &Declaration{Name: name, ObjectName: name}
	var found problem.List
	switch claim := text(object, "spec", "claimRef", "name"); {
	case text(object, "kind") == v1alpha1.KindTenant:
		d.Claimed, d.ClaimNamespace = true, namespace
	case namespace != "":
		found.Add("metadata.namespace", "%.63q is set, but an XTenant is cluster-scoped; remove it, or use kind: Tenant", namespace)
	case claim != "":
		d.Name, d.Claimed, d.ClaimNamespace = claim, true, text(object, "spec", "claimRef", "namespace")
	}
	if len(validation.IsDNS1123Label(d.Name)) > 0 {
		found.Add("metadata.name", "%.80q cannot be part of a namespace's name; use lowercase letters, digits and hyphens", d.Name)
	}

	d.Spec, d.Problems = schema.Tenant(object)
	controls := compliance.Require(d.Spec.ComplianceTier)
	if compute := d.Spec.Isolation.Compute; compute != "" && compliance.Weaker(compute, controls.ComputeFloor) {
		found.Add("spec.isolation.compute", "%q is below the %s tier's floor; remove it, or use %s", compute, d.Spec.ComplianceTier, controls.ComputeFloor)
	}
	if d.Spec.Environment.Production && d.Spec.Environment.Tier == v1alpha1.Ground {
		found.Add("spec.environment.production", "true needs the flight tier; set spec.environment.tier: flight")
	}
	checkQuantities("spec.quota", &d.Spec.Quota, &found)
	checkContainerDefaults(d.Spec.ContainerDefaults, &found)
	checkStores(d.Spec, controls, &found)
	checkQueueSources(d.Spec, &found)
	warnOfStores(d.Spec, controls, &d.Warnings)
	checkWorkloads(d.Spec, &found)
	checkSharing(d, &found)
	checkTraffic(d.Spec, controls, &found)
	checkApps(d.Spec, &found)
	warnOfHelmApps(object, d.Spec, &d.Warnings)
	warnOfBareAppField(object, "previews", "the app follows its branch", &d.Warnings)
	checkVCluster(d.Spec, &found)
	d.Problems = withoutRewordedLevels(d.Problems, found).Then(found)
	return d
}

func storeField(i int) string { return "spec.datastores[" + strconv.Itoa(i) + "]" }

// addWithin adds problems whose fields are relative to the options of the store at index i.
func addWithin(found *problem.List, i int, d *v1alpha1.Datastore, relative problem.List) {
	for _, p := range relative {
		found.Add(storeField(i)+"."+string(d.Kind)+"."+p.Field, "%s", p.Message)
	}
}

func checkStores(spec *v1alpha1.TenantSpec, controls compliance.Requirements, found *problem.List) {
	for i := range spec.Datastores {
		d := &spec.Datastores[i]
		if first := declaredAs(spec, d.ID()); first.Name != d.Name {
			found.Add(storeField(i), "%q and %q are both the store that was created as %q; rename one, or correct createdAs", first.Name, d.Name, d.ID())
		}
		checkRestoreEntry(d, storeField(i), found)
		if kind := datastore.KindOf(d.Kind); kind != nil && kind.Check != nil {
			var relative problem.List
			kind.Check(d, controls, &relative)
			addWithin(found, i, d, relative)
		}
	}
}

func warnOfStores(spec *v1alpha1.TenantSpec, controls compliance.Requirements, warnings *problem.List) {
	for i := range spec.Datastores {
		d := &spec.Datastores[i]
		if kind := datastore.KindOf(d.Kind); kind != nil && kind.Warn != nil {
			var relative problem.List
			kind.Warn(d, controls, &relative)
			addWithin(warnings, i, d, relative)
		}
		if d.Kind == v1alpha1.Relational && spec.Environment.Production && !d.Adopt && datastore.Instances(d, controls) == 1 {
			warnings.Add(storeField(i)+".relational.instances", "1 leaves this production database down for up to ten minutes when its instance fails; set it to 2, which doubles the cost")
		}
	}
}

// declaredAs returns the store with an ID, or nil.
func declaredAs(spec *v1alpha1.TenantSpec, id string) *v1alpha1.Datastore {
	for i := range spec.Datastores {
		if spec.Datastores[i].ID() == id {
			return &spec.Datastores[i]
		}
	}
	return nil
}
