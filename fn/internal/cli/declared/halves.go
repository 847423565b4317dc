package declared

import (
	"maps"
	"slices"
	"sync"

	"leasehold.dev/leasehold/fn/internal/cli/parallel"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
)

// A Party resolves one tenant, given what the others publish. It returns nil if the tenant does not run.
type Party func(model.Halves) *model.Tenant

// Exchange returns what some tenants publish once each has seen the others' halves. An offer depends
// on no other tenant, and a request only on offers, so two rounds reach what a cluster settles on.
func Exchange(parties []Party) model.Halves {
	round := func(parties []Party, known model.Halves) []model.Halves {
		return parallel.Map(parties, func(resolve Party) model.Halves {
			if t := resolve(known); t != nil {
				return t.Halves()
			}
			return model.Halves{}
		})
	}
	all := model.Halves{Offers: map[model.Pair]*model.Offer{}, Requests: map[model.Pair]*model.UseRequest{}}
	var users []Party
	for i, published := range round(parties, model.Halves{}) {
		maps.Copy(all.Offers, published.Offers)
		if len(published.Requests) > 0 {
			users = append(users, parties[i])
		}
	}
	for _, published := range round(users, all) {
		maps.Copy(all.Requests, published.Requests)
	}
	return all
}

// Shares reports whether a declaration names another tenant. It is false for nil.
func Shares(d *admit.Declaration) bool { return d != nil && len(d.Spec.Grants)+len(d.Spec.Uses) > 0 }

// RefusedPeers returns the tenants that one names and that would be refused. They publish nothing
// here, although on a cluster each may still share what its last accepted declaration does.
func (s *Set) RefusedPeers(t *Tenant) []*Tenant {
	named := map[model.TenantID]bool{}
	for _, link := range slices.Concat(t.Pairs()) {
		named[link.Owner], named[link.User] = true, true
	}
	return slices.DeleteFunc(slices.Clone(s.Tenants), func(peer *Tenant) bool {
		return peer == t || !named[peer.Declaration.ID()] || admit.Tenant(s.Request(peer)).Tenant != nil
	})
}

// WithRecords returns the set with other records. Its tenants' halves are worked out when they are first needed.
func (s *Set) WithRecords(records []*Record) *Set {
	changed := *s
	changed.Records, changed.Platform = records, NewPlatform(records)
	changed.halves = sync.OnceValue(changed.exchange)
	return &changed
}

func (s *Set) exchange() model.Halves {
	var parties []Party
	for _, t := range s.Tenants {
		if Shares(t.Declaration) {
			parties = append(parties, func(known model.Halves) *model.Tenant { return admit.Tenant(s.RequestAmong(t, known)).Tenant })
		}
	}
	return Exchange(parties)
}

// Request returns the request that previews a tenant as if it and the set's other tenants were new.
func (s *Set) Request(t *Tenant) *admit.Request {
	if !Shares(t.Declaration) {
		return s.RequestAmong(t, model.Halves{})
	}
	return s.RequestAmong(t, s.halves())
}

// RequestAmong returns the request that previews a tenant as if it were new, and the other tenants had published some halves.
func (s *Set) RequestAmong(t *Tenant, halves model.Halves) *admit.Request {
	return &admit.Request{Input: s.Input, Platform: s.Platform, Declaration: t.Declaration, Halves: halves, Preview: true}
}
