package model

import (
	"slices"

	"leasehold.dev/leasehold/fn/internal/core/naming"
)

// Sharing is what a tenant has to do with other tenants.
type Sharing struct {
	// Grants and Uses have the state of each declared entry, in the declared order.
	Grants, Uses []Share
	// Grantees and Grantors have one item for each other tenant. Both are empty unless the tenant is active.
	Grantees []Grantee
	Grantors []Grantor
}

// A Share is one entry of grants or uses.
type Share struct {
	// Field is where it is declared, such as spec.uses[1].
	Field string
	// Name is the name of a uses entry.
	Name string
	Peer TenantID
	// Datastore is the owner's name for the store. It is empty for ports.
	Datastore string
	// Ports are those of the entry's ports that both tenants declare.
	Ports []int32
	State ShareState
	// Reason explains the state. For an entry that is Agreed, it says what gets less than it asks, if anything does.
	Reason string
}

// A ShareState says whether an entry of grants or uses gives access.
type ShareState int

// The states of an entry.
const (
	// Unmatched means that the other tenant publishes no half for it.
	Unmatched ShareState = iota
	// Dormant means that this tenant publishes no half for it yet, or no longer.
	Dormant
	// Refused means that both halves exist, and that all or a part of what they declare cannot be given.
	Refused
	// Agreed means that both tenants declare it.
	Agreed
)

// An Agreement is what an offer and a request both declare.
type Agreement struct {
	Ports []int32
	// Namespace is the other tenant's. It is empty if no port is agreed.
	Namespace string
	Workloads []AgreedWorkload
	Sources   []AgreedSource
}

// An AgreedWorkload is the access of one of the user's workloads to the owner's stores.
type AgreedWorkload struct {
	Name, Role string
	Grants     []Grant
}

// An AgreedSource leads one of the owner's topics into one of the user's queues.
type AgreedSource struct {
	Topic StoreRef
	Queue RequestedQueue
}

// A Grantee is a tenant that this one grants to.
type Grantee struct {
	Offer Offer
	Agreement
	// Credential is the one that manages the grantee's roles.
	Credential string
	// OfferFingerprint identifies the declared grants, and Fingerprint those and the grantee's request. Both are empty in preview.
	OfferFingerprint, Fingerprint string
}

// A Grantor is a tenant that this one uses.
type Grantor struct {
	Request UseRequest
	Agreement
	// Fingerprint identifies what is declared of the grantor. It is empty in preview.
	Fingerprint string
}

// These start the keys of the resources that a tenant composes for another one.
const (
	GrantKeyPrefix = "grant/"
	UseKeyPrefix   = "use/"
)

// These are the last parts of the keys of the two halves, and of the network policy for the agreed ports.
const (
	OfferPart   = "offer"
	RequestPart = "request"
	FlowPart    = "ports"
)

// GrantKey returns the key of one of the resources that an owner composes for a user.
func GrantKey(user TenantID, part string) string { return GrantKeyPrefix + user.String() + "/" + part }

// UseKey returns the key of one of the resources that a user composes for an owner.
func UseKey(owner TenantID, part string) string { return UseKeyPrefix + owner.String() + "/" + part }

// GranteePolicyKey returns the key of the owner's policy on a user's role. It depends on the role, which AWS cannot change.
func GranteePolicyKey(user TenantID, w AgreedWorkload) string {
	return GrantKey(user, "policy/"+w.Name+"/"+naming.Hash(w.Role))
}

// GranteeSourceKey returns the key of the subscription of a user's queue to the owner's topic.
func GranteeSourceKey(user TenantID, s AgreedSource) string {
	return GrantKey(user, "subscription/"+naming.Hash(s.Topic.ID, s.Queue.ARN))
}

// GranteesOf returns the tenants, as TEAM/NAME, that have a workload with access to a store that meets a test.
func (t *Tenant) GranteesOf(test func(StoreRef) bool) []string {
	var ids []string
	reaches := func(w AgreedWorkload) bool {
		return slices.ContainsFunc(w.Grants, func(g Grant) bool { return test(g.Store) })
	}
	for _, grantee := range t.Sharing.Grantees {
		if slices.ContainsFunc(grantee.Workloads, reaches) {
			ids = append(ids, grantee.Offer.User.String())
		}
	}
	return ids
}

// UsedSources returns the other tenants' topics that lead into the tenant's queues.
func (t *Tenant) UsedSources() []AgreedSource {
	var sources []AgreedSource
	for _, grantor := range t.Sharing.Grantors {
		sources = append(sources, grantor.Sources...)
	}
	return sources
}

// Halves returns what the tenant publishes to other tenants.
func (t *Tenant) Halves() Halves {
	halves := Halves{Offers: map[Pair]*Offer{}, Requests: map[Pair]*UseRequest{}}
	for i := range t.Sharing.Grantees {
		offer := &t.Sharing.Grantees[i].Offer
		halves.Offers[offer.Pair] = offer
	}
	for i := range t.Sharing.Grantors {
		request := &t.Sharing.Grantors[i].Request
		halves.Requests[request.Pair] = request
	}
	return halves
}
