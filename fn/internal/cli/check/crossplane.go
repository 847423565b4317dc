package check

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

// isExported reports whether an object was read back from a cluster, where Crossplane filled in its own fields.
func isExported(o *load.Object) bool {
	uid, _, _ := unstructured.NestedString(o.Value(), "metadata", "uid")
	return uid != ""
}

// claimProblems returns what the admission policy leasehold-claims would refuse in a claim.
func claimProblems(o *load.Object) problem.List {
	if o.Kind != v1alpha1.KindTenant {
		return nil
	}
	var found problem.List
	spec, _ := o.Value()["spec"].(map[string]any)
	if spec["resourceRef"] != nil && !isExported(o) {
		found.Add("spec.resourceRef", "could bind another team's tenant, so only Crossplane sets it; remove it")
	}
	if spec["compositionUpdatePolicy"] == "Manual" {
		found.Add("spec.compositionUpdatePolicy", `"Manual" would pin an old Composition; remove it`)
	}
	if spec["compositionRevisionSelector"] != nil {
		found.Add("spec.compositionRevisionSelector", "would pin an old Composition; remove it")
	}
	return found
}

// ignoredCrossplaneFields returns a warning for each of Crossplane's fields that is set and has no effect on Leasehold's kinds.
func ignoredCrossplaneFields(o *load.Object) problem.List {
	if isExported(o) {
		return nil
	}
	// A tenant has Crossplane's fields directly in its spec. The other kinds have them under spec.crossplane.
	parent := "spec"
	fields, _ := o.Value()["spec"].(map[string]any)
	if o.Kind != v1alpha1.KindTenant && o.Kind != v1alpha1.KindXTenant {
		parent = "spec.crossplane"
		fields, _ = fields["crossplane"].(map[string]any)
	}
	var found problem.List
	warn := func(field, reasonAndRemedy string) {
		if fields[field] != nil && fields[field] != "" {
			found.Add(parent+"."+field, "has no effect, since %s", reasonAndRemedy)
		}
	}
	warn("compositionRef", "the XRD enforces Leasehold's Composition; remove it")
	warn("compositionSelector", "the XRD enforces Leasehold's Composition; remove it")
	warn("writeConnectionSecretToRef", "Leasehold publishes no connection details; remove it, and read a store's address from the ConfigMap <workload>-datastores")
	if fields["compositionUpdatePolicy"] != "Manual" {
		warn("compositionRevisionRef", "Crossplane replaces it with the newest revision; remove it")
	}
	if o.Kind == v1alpha1.KindXTenant {
		warn("compositeDeletePolicy", "it applies only to a claim; remove it")
		warn("crossplane", "an XTenant has Crossplane's fields directly under spec; remove it")
	}
	return found
}
