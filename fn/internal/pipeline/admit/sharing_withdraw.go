package admit

import (
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
)

// Consent ends as soon as the newest declaration lacks it, whatever else is wrong with that declaration.

// keepCommonSharing narrows an accepted declaration to the grants and uses that the newest one has too.
func keepCommonSharing(accepted, newest *v1alpha1.TenantSpec) {
	var grants []v1alpha1.Grant
	for _, g := range accepted.Grants {
		if common, ok := commonGrant(accepted, newest, g); ok {
			grants = append(grants, common)
		}
	}
	accepted.Grants = grants

	var uses []v1alpha1.Use
	for _, u := range accepted.Uses {
		asked := declaredRequest(newest, grantorOf(u))
		store := requested(&asked, u.Datastore)
		u.Ports = commonPorts(u.Ports, asked.Ports)
		if store != nil {
			keepCommonUse(accepted, newest, u.Name, store)
		}
		if store != nil || len(u.Ports) > 0 {
			uses = append(uses, u)
		}
	}
	accepted.Uses = uses
}

// commonGrant returns the part of an accepted grant that the newest declaration has too. It reports false if there is none.
func commonGrant(accepted, newest *v1alpha1.TenantSpec, g v1alpha1.Grant) (v1alpha1.Grant, bool) {
	name := g.Datastore
	if store := storeNamed(accepted, name); store != nil {
		renamed := declaredAs(newest, store.ID())
		if renamed == nil {
			return g, false
		}
		name = renamed.Name
	}
	var ports []int32
	var scopes []model.Scope
	for _, now := range grantsTo(newest, granteeOf(g)) {
		if now.Datastore == name {
			ports, scopes = append(ports, now.Ports...), append(scopes, scopeOfGrant(now))
		}
	}
	if g.Datastore == "" {
		g.Ports = commonPorts(g.Ports, ports)
		return g, len(g.Ports) > 0
	}
	scope, ok := commonScope(scopeOfGrant(g), scopes)
	if scope != scopeOfGrant(g) {
		g.Level, g.Prefix = scope.Level, scope.Prefix
	}
	return g, ok
}

// commonScope returns a scope if one of some others includes it, and otherwise a part of it that one of them includes. It reports false if there is none.
func commonScope(scope model.Scope, others []model.Scope) (model.Scope, bool) {
	switch common := overlap(scope, others); {
	case len(common) == 0:
		return scope, false
	case slices.Contains(common, scope):
		return scope, true
	default:
		return common[0], true
	}
}

// keepCommonUse narrows the access and the sources that name a used store to what the newest declaration asks of it.
func keepCommonUse(accepted, newest *v1alpha1.TenantSpec, name string, asked *model.RequestedStore) {
	for i := range accepted.Workloads {
		w := &accepted.Workloads[i]
		var scopes []model.Scope
		if j := slices.IndexFunc(asked.Workloads, func(now model.RequestedWorkload) bool { return now.Name == w.Name }); j >= 0 {
			scopes = asked.Workloads[j].Scopes
		}
		var kept []v1alpha1.Access
		for _, access := range w.Access {
			if scope, ok := commonScope(scopeOfAccess(access), scopes); access.Datastore != name {
				kept = append(kept, access)
			} else if ok {
				kept = append(kept, v1alpha1.Access{Datastore: name, Level: scope.Level, Prefix: scope.Prefix})
			}
		}
		w.Access = kept
	}
	for _, d := range accepted.Datastores {
		now := declaredAs(newest, d.ID())
		subscribed := now != nil && slices.ContainsFunc(asked.Queues, func(q model.RequestedQueue) bool { return q.Name == now.Name })
		if d.Queue != nil && !subscribed {
			d.Queue.Sources = slices.DeleteFunc(d.Queue.Sources, func(s v1alpha1.QueueSource) bool { return s.Datastore == name })
		}
	}
}

// grantFingerprints returns the fingerprint of a tenant's offer to a user, and that of what the user's request makes of the offer.
func grantFingerprints(t *model.Tenant, spec *v1alpha1.TenantSpec, user model.TenantID, request *model.UseRequest) (offer, agreed string) {
	grants := grantsTo(spec, user)
	for i := range grants {
		if store := storeNamed(spec, grants[i].Datastore); store != nil {
			grants[i].Datastore = store.ID()
		} else if grants[i].Datastore != "" {
			grants[i].Datastore = "no store"
		}
	}
	return fingerprint(t, grants), fingerprint(t, []any{grants, request})
}

func useFingerprint(t *model.Tenant, spec *v1alpha1.TenantSpec, owner model.TenantID) string {
	return fingerprint(t, declaredRequest(spec, owner))
}

// WithdrawnShares returns the keys of the observed resources that may give more than a tenant's newest declaration, its Team and the other
// tenant now agree to. It serves a tenant that has no declaration to compose from, so any change to a pair ends all of that pair's access.
func WithdrawnShares(r *Request, withdrawnStores map[string]string) []string {
	spec, applied := r.Declaration.Spec, &model.Tenant{}
	team := r.Platform.Team(spec.Team)
	current := func(peer model.TenantID) bool {
		// A Team that is missing or invalid withdraws nothing.
		return spec.Lifecycle == v1alpha1.Active && (team == nil || len(team.Problems) > 0 || mayShareWith(team.Spec, spec, peer.Team))
	}
	isWithdrawn := func(name string) bool {
		store := storeNamed(spec, name)
		return store != nil && withdrawnStores[store.ID()] != ""
	}
	// These are the fingerprints that may stay, by the start of their keys.
	stays := map[string][]string{}
	asOwner, asUser := r.Declaration.Pairs()
	for _, pair := range asOwner {
		grantsWithdrawn := slices.ContainsFunc(grantsTo(spec, pair.User), func(g v1alpha1.Grant) bool { return isWithdrawn(g.Datastore) })
		if current(pair.User) && !grantsWithdrawn {
			offer, agreed := grantFingerprints(applied, spec, pair.User, r.Halves.Requests[pair])
			stays[model.GrantKey(pair.User, "")] = []string{offer, agreed}
		}
	}
	for _, pair := range asUser {
		feedsWithdrawn := slices.ContainsFunc(sourcesOf(spec), func(s declaredSource) bool {
			use := useNamed(spec, s.Datastore)
			return use != nil && grantorOf(*use) == pair.Owner && isWithdrawn(s.queue.Name)
		})
		if current(pair.Owner) && !feedsWithdrawn {
			stays[model.UseKey(pair.Owner, "")] = []string{useFingerprint(applied, spec, pair.Owner)}
		}
	}
	return keysOfChangedPairs(r.Observed, stays)
}

// keysOfChangedPairs returns all the keys of each pair that has a resource whose fingerprint may not stay.
// The pair's half goes with the rest, so that the other tenant's status shows that the access has ended.
func keysOfChangedPairs(state observed.State, stays map[string][]string) []string {
	keysOfPair, changed := map[string][]string{}, map[string]bool{}
	for key, seen := range state {
		const partsOfPrefix = 3
		parts := strings.SplitAfter(key, "/")
		if len(parts) > partsOfPrefix && (parts[0] == model.GrantKeyPrefix || parts[0] == model.UseKeyPrefix) && state.Live(key) {
			prefix := strings.Join(parts[:partsOfPrefix], "")
			keysOfPair[prefix] = append(keysOfPair[prefix], key)
			changed[prefix] = changed[prefix] || !slices.Contains(stays[prefix], seen.Fingerprint())
		}
	}
	var keys []string
	for prefix, ofPair := range keysOfPair {
		if changed[prefix] {
			keys = append(keys, ofPair...)
		}
	}
	return keys
}
