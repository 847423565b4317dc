package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/hack/manifests"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
)

// halves holds, by name, the ConfigMaps in which tenants publish their offers and requests.
type halves map[string]object

// collect keeps the halves among some objects.
func (h halves) collect(objects []object) {
	for _, o := range objects {
		if _, isHalf, _ := unstructured.NestedString(o.Object, "data", model.HalfKey); isHalf && o.GetKind() == "ConfigMap" {
			h[o.GetName()] = o
		}
	}
}

// readBy returns the halves that an object's function asks for.
func (h halves) readBy(o object) []object {
	var read []object
	for _, name := range namesRead(o) {
		if half := h[name]; half != nil {
			read = append(read, half)
		}
	}
	return read
}

func isTenant(o object) bool {
	return ours(o) && (o.GetKind() == v1alpha1.KindTenant || o.GetKind() == v1alpha1.KindXTenant)
}

func pairsOf(o object) (asOwner, asUser []model.Pair) {
	if !isTenant(o) {
		return nil, nil
	}
	return admit.ReadTenant(o.Object).Pairs()
}

// namesRead returns the names of the other tenants' halves of an object's grants and uses.
func namesRead(o object) []string {
	asOwner, asUser := pairsOf(o)
	return append(namesOf(asOwner, model.Pair.RequestName), namesOf(asUser, model.Pair.OfferName)...)
}

func namesOf(pairs []model.Pair, name func(model.Pair) string) []string {
	names := make([]string, len(pairs))
	for i, pair := range pairs {
		names[i] = name(pair)
	}
	return names
}

// exchange returns the halves that the subjects read. It previews the tenants that publish them, owners first,
// because a request depends on the offers that its tenant has. A half in OBSERVED exists already, and is kept.
func (r renderer) exchange(ctx context.Context) halves {
	existing := halves{}
	existing.collect(r.observed)
	owners, users := r.publishers()
	r.preview, r.observed, r.halves = true, nil, maps.Clone(existing)
	refused := map[object]bool{}
	for _, tenant := range slices.Concat(owners, users) {
		if refused[tenant] || ctx.Err() != nil {
			continue
		}
		_, output, err := r.run(ctx, tenant)
		var composed []object
		if err == nil {
			composed, err = manifests.Parse(output)
		}
		// A subject's problems are reported when it is rendered.
		if refused[tenant] = err != nil; err != nil && ctx.Err() == nil && !slices.Contains(r.subjects, tenant) {
			fmt.Fprintf(os.Stderr, "%s in PEERS shares nothing, since it cannot be rendered: %v\n", describe(tenant), err)
		}
		r.halves.collect(composed)
		maps.Copy(r.halves, existing)
	}
	return r.halves
}

// publishers returns the tenants whose requests the subjects read, and those whose offers the subjects or those users read.
// In a real pass a subject has published only what is observed.
func (r renderer) publishers() (owners, users []object) {
	candidates := r.peers
	if r.preview {
		candidates = slices.Concat(r.subjects, r.peers)
	}
	wanted := map[string]bool{}
	want := func(readers []object) {
		for _, o := range readers {
			for _, name := range namesRead(o) {
				wanted[name] = true
			}
		}
	}
	isWanted := func(name string) bool { return wanted[name] }
	want(r.subjects)
	for _, o := range candidates {
		if _, asUser := pairsOf(o); slices.ContainsFunc(namesOf(asUser, model.Pair.RequestName), isWanted) {
			users = append(users, o)
		}
	}
	want(users)
	for _, o := range candidates {
		if asOwner, _ := pairsOf(o); slices.ContainsFunc(namesOf(asOwner, model.Pair.OfferName), isWanted) {
			owners = append(owners, o)
		}
	}
	return owners, users
}

// otherTenants returns the tenants among some objects that are not subjects, whether as a claim or as an XTenant.
func otherTenants(objects, subjects []object) []object {
	taken := map[model.TenantID]bool{}
	for _, o := range subjects {
		if isTenant(o) {
			taken[admit.ReadTenant(o.Object).ID()] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(objects), func(o object) bool { return !isTenant(o) || taken[admit.ReadTenant(o.Object).ID()] })
}
