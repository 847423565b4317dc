package admit

import (
	"fmt"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/datastore"
	"leasehold.dev/leasehold/fn/internal/network"
)

// A comparison is the result of comparing an offer with a request. Owner and user both work it out, so they cannot disagree.
type comparison struct {
	model.Agreement
	// ports holds the outcome for the ports, and stores that for each store that both halves name, by the owner's name for it.
	ports  outcome
	stores map[string]*outcome
	// shared are the ports that both halves name, even if they are refused.
	shared []int32
}

// An outcome lists what cannot be given of something that both halves name, and what is given only in part.
type outcome struct {
	refusals, shortfalls []string
}

func (o *outcome) refuse(format string, args ...any) {
	o.refusals = append(o.refusals, fmt.Sprintf(format, args...))
}

// settle gives an entry that has a partner its state.
func (o *outcome) settle(share *model.Share) {
	// The reasons are limited, because the other tenant decides how many there are, and they go in this tenant's status.
	const mostReasons = 3
	reasons := slices.Concat(o.refusals, o.shortfalls)
	if more := len(reasons) - mostReasons; more > 0 {
		reasons = append(reasons[:mostReasons], fmt.Sprintf("and %d more", more))
	}
	share.State, share.Reason = model.Agreed, strings.Join(reasons, "; ")
	if len(o.refusals) > 0 {
		share.State = model.Refused
	}
}

// compare works out what an offer and a request both declare. Either may be nil.
func compare(offer *model.Offer, request *model.UseRequest) comparison {
	c := comparison{stores: map[string]*outcome{}}
	if offer == nil || request == nil {
		return c
	}
	c.shared = commonPorts(offer.Ports, request.Ports)
	switch {
	case refusePair(offer, request, &c.ports):
	case offer.Place.Cluster != request.Place.Cluster:
		c.ports.refuse("%s is on cluster %s and %s on %s, and ports are shared only within a cluster; call it through its hostname",
			offer.Owner, offer.Place.Cluster, offer.User, request.Place.Cluster)
	default:
		c.Ports = c.shared
	}
	for _, asked := range request.Stores {
		i := slices.IndexFunc(offer.Stores, func(s model.OfferedStore) bool { return s.Name == asked.Name })
		if i < 0 || datastore.KindOf(offer.Stores[i].Kind) == nil {
			continue
		}
		result := &outcome{}
		c.stores[asked.Name] = result
		switch owner, user := offer.Place, request.Place; {
		case refusePair(offer, request, result):
		case owner.Account != user.Account || owner.Region != user.Region:
			result.refuse("%s is in account %s and %s, and %s in %s and %s, and stores are shared only within one account and region; remove the entry",
				offer.Owner, owner.Account, owner.Region, offer.User, user.Account, user.Region)
		default:
			c.agreeOnStore(datastore.ReferOffered(offer.Owner, offer.Stores[i]), offer.Stores[i].Scopes, asked, result)
		}
	}
	return c
}

// refusePair records why a user may have nothing of an owner's, and reports whether that is so.
func refusePair(offer *model.Offer, request *model.UseRequest, result *outcome) bool {
	owner, user := offer.Place, request.Place
	if compliance.Below(user.Tier, owner.Tier) {
		result.refuse("%s is at the %s tier, below the %s tier of %s; raise its complianceTier, or remove the entry", offer.User, user.Tier, owner.Tier, offer.Owner)
	}
	if owner.Zone == v1alpha1.Upper && user.Zone != v1alpha1.Upper {
		result.refuse("%s is in the lower zone and %s in the upper one; use it from a tenant in the upper zone", offer.User, offer.Owner)
	}
	return len(result.refusals) > 0
}

func (c *comparison) agreeOnStore(store model.StoreRef, granted []model.Scope, asked model.RequestedStore, result *outcome) {
	for _, w := range asked.Workloads {
		var grants []model.Grant
		for _, scope := range w.Scopes {
			grants = append(grants, agreeOnScope(store, granted, w.Name, scope, result)...)
		}
		if len(grants) == 0 {
			continue
		}
		i := slices.IndexFunc(c.Workloads, func(known model.AgreedWorkload) bool { return known.Name == w.Name })
		if i < 0 {
			i, c.Workloads = len(c.Workloads), append(c.Workloads, model.AgreedWorkload{Name: w.Name, Role: w.Role})
		}
		c.Workloads[i].Grants = append(c.Workloads[i].Grants, widest(grants)...)
	}
	for _, queue := range asked.Queues {
		switch {
		case store.Kind != v1alpha1.Topic:
			result.refuse("queue %s cannot have %s store %s as a source; only a topic of another tenant can be one", queue.Name, store.Kind, store.Name)
		case len(overlap(model.Scope{Level: v1alpha1.Read}, granted)) == 0:
			result.refuse("queue %s has topic %s as a source, which takes a grant of read or readwrite", queue.Name, store.Name)
		case queue.FIFO && !datastore.IsFIFO(store):
			result.refuse("queue %s is FIFO and topic %s is not, so SNS would refuse it; use a queue that is not FIFO", queue.Name, store.Name)
		default:
			c.Sources = append(c.Sources, model.AgreedSource{Topic: store, Queue: queue})
		}
	}
}

// agreeOnScope returns the grants for one entry of a workload's access.
func agreeOnScope(store model.StoreRef, granted []model.Scope, workload string, asked model.Scope, result *outcome) []model.Grant {
	kind := datastore.KindOf(store.Kind)
	if !slices.Contains(kind.Levels(), string(asked.Level)) || (asked.Prefix != "" && !kind.TakesPrefix) {
		result.refuse("workload %s asks for %s, which %s store %s does not have; use %s", workload, asked, store.Kind, store.Name, strings.Join(kind.Levels(), " or "))
		return nil
	}
	var grants []model.Grant
	for _, scope := range overlap(asked, granted) {
		// What is left may be read on a topic, which is nothing that a workload can do.
		if slices.Contains(kind.Levels(), string(scope.Level)) {
			grants = append(grants, model.Grant{Store: store, Level: scope.Level, Prefix: scope.Prefix})
		}
	}
	mismatch := fmt.Sprintf("workload %s asks for %s, and %s is granted at %s", workload, asked, store.Name, inWords(granted))
	switch {
	case len(grants) == 0:
		result.refuse("%s, which has nothing in common with that; change one of the two", mismatch)
	case !slices.ContainsFunc(grants, func(g model.Grant) bool { return g.Level == asked.Level }):
		result.shortfalls = append(result.shortfalls, mismatch+", which is all that it gets")
	}
	return grants
}

// overlap returns what a scope has in common with each of some others.
func overlap(scope model.Scope, others []model.Scope) []model.Scope {
	var common []model.Scope
	for _, other := range others {
		if both, ok := scope.Within(other); ok {
			common = append(common, both)
		}
	}
	return common
}

func commonPorts(ports, others []int32) []int32 {
	return slices.DeleteFunc(sorted(ports), func(port int32) bool { return !slices.Contains(others, port) })
}

func inWords(scopes []model.Scope) string {
	words := make([]string, len(scopes))
	for i, scope := range scopes {
		words[i] = scope.String()
	}
	return strings.Join(words, " and ")
}

// judge gives an entry its state. The ports are those that it declares.
func (c *comparison) judge(share *model.Share, ports []int32, unmatched string) {
	share.State, share.Reason = model.Unmatched, unmatched
	if result := c.stores[share.Datastore]; result != nil {
		result.settle(share)
	}
	if len(commonPorts(ports, c.shared)) > 0 {
		result := c.ports
		share.Ports = commonPorts(ports, c.Ports)
		if missing := slices.DeleteFunc(sorted(ports), func(port int32) bool { return slices.Contains(c.shared, port) }); len(missing) > 0 {
			result.shortfalls = []string{fmt.Sprintf("%s does not list port %s, which stays closed", share.Peer, problem.Or(network.PortNumbers(missing)))}
		}
		result.settle(share)
	}
}
