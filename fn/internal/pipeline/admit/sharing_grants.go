package admit

import (
	"cmp"
	"fmt"
	"slices"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/datastore"
)

// whyDormant says why a tenant publishes no half for another one. It returns nothing if it does publish one.
func whyDormant(accepted *v1alpha1.Accepted, peer model.TenantID) string {
	switch spec := &accepted.Spec; {
	case spec.Lifecycle != v1alpha1.Active:
		return "this tenant is " + string(spec.Lifecycle)
	case !mayShareWith(&accepted.Team, spec, peer.Team):
		return fmt.Sprintf("spec.sharesWith of Team %s no longer lists %s", spec.Team, peer.Team)
	}
	return ""
}

// resolveGrantees works out a tenant's offers, and what the other tenants' requests make of them.
func resolveGrantees(r *Request, t *model.Tenant, accepted *v1alpha1.Accepted) {
	spec, results := &accepted.Spec, map[model.TenantID]comparison{}
	for _, user := range peersOf(spec.Grants, granteeOf) {
		if whyDormant(accepted, user) != "" {
			continue
		}
		grantee := model.Grantee{Offer: offerTo(t, spec, user)}
		request := r.Halves.Requests[grantee.Offer.Pair]
		results[user] = compare(&grantee.Offer, request)
		grantee.Agreement = results[user].Agreement
		if request != nil {
			grantee.Namespace, grantee.Credential = request.Place.Namespace, request.Credential
		}
		grantee.OfferFingerprint, grantee.Fingerprint = grantFingerprints(t, spec, user, request)
		t.Sharing.Grantees = append(t.Sharing.Grantees, grantee)
	}
	for i, g := range spec.Grants {
		share := model.Share{Field: grantField(i), Peer: granteeOf(g), Datastore: g.Datastore, State: model.Dormant, Reason: whyDormant(accepted, granteeOf(g))}
		if g.Datastore != "" {
			share.Reason = cmp.Or(share.Reason, whyNotOffered(t, t.StoreNamed(g.Datastore)))
		}
		if result := results[share.Peer]; share.Reason == "" {
			result.judge(&share, g.Ports, fmt.Sprintf("waiting for %s to be active and to list this in its spec.uses", share.Peer))
		}
		t.Sharing.Grants = append(t.Sharing.Grants, share)
	}
}

// whyNotOffered says why a granted store is left out of the offer. It returns nothing if it is in.
func whyNotOffered(t *model.Tenant, s *model.Store) string {
	switch {
	case s == nil || !slices.Contains(datastore.Shareable(), datastore.KindOf(s.Kind)) || !s.Managed():
		return "the store is not this tenant's to grant"
	case !t.Preview && (!s.Vetted || s.AwaitsAdoption):
		return "waiting for store " + s.Name
	}
	return ""
}

func offerTo(t *model.Tenant, spec *v1alpha1.TenantSpec, user model.TenantID) model.Offer {
	offer := model.Offer{Pair: model.Pair{Owner: model.TenantID{Team: t.Team, Tenant: t.Name}, User: user}, Place: placeOf(t)}
	scopes := map[string][]model.Scope{}
	for _, g := range grantsTo(spec, user) {
		offer.Ports = append(offer.Ports, g.Ports...)
		scopes[g.Datastore] = append(scopes[g.Datastore], scopeOfGrant(g))
	}
	offer.Ports = sorted(offer.Ports)
	for _, s := range t.Stores {
		if granted := scopes[s.Name]; len(granted) > 0 && whyNotOffered(t, s) == "" {
			store := datastore.Offered(t.Refer(s))
			store.Scopes = sortedScopes(granted)
			offer.Stores = append(offer.Stores, store)
		}
	}
	return offer
}

// grantsTo returns a declaration's grants to one tenant, in an order that does not depend on the declared one.
func grantsTo(spec *v1alpha1.TenantSpec, user model.TenantID) []v1alpha1.Grant {
	var grants []v1alpha1.Grant
	for _, g := range spec.Grants {
		if granteeOf(g) == user {
			g.Ports = sorted(g.Ports)
			grants = append(grants, g)
		}
	}
	slices.SortFunc(grants, func(a, b v1alpha1.Grant) int {
		return cmp.Or(cmp.Compare(a.Datastore, b.Datastore), slices.Compare(a.Ports, b.Ports), cmp.Compare(a.Level, b.Level), cmp.Compare(a.Prefix, b.Prefix))
	})
	return grants
}

func sortedScopes(scopes []model.Scope) []model.Scope {
	slices.SortFunc(scopes, func(a, b model.Scope) int {
		return cmp.Or(cmp.Compare(a.Prefix, b.Prefix), cmp.Compare(a.Level, b.Level))
	})
	return slices.Compact(scopes)
}
