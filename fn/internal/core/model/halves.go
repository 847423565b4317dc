package model

import (
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/naming"
)

// Two tenants that share something never read each other's composite, whose status is busy and whose spec may be refused. Each publishes
// its half in a ConfigMap in the infrastructure namespace, and reads the other's. The types in this file are that stored data.

// A TenantID names a tenant.
type TenantID struct {
	Team   string `json:"team"`
	Tenant string `json:"tenant"`
}

func (id TenantID) String() string { return id.Team + "/" + id.Tenant }

// Compare orders tenants by team, and then by name.
func (id TenantID) Compare(other TenantID) int {
	if id.Team != other.Team {
		return strings.Compare(id.Team, other.Team)
	}
	return strings.Compare(id.Tenant, other.Tenant)
}

// A Pair is a tenant that owns ports or stores, and one that uses them.
type Pair struct {
	Owner TenantID `json:"owner"`
	User  TenantID `json:"user"`
}

// OfferName returns the name of the ConfigMap that holds the owner's half.
func (p Pair) OfferName() string { return p.name("offer") }

// RequestName returns the name of the ConfigMap that holds the user's half.
func (p Pair) RequestName() string { return p.name("request") }

func (p Pair) name(half string) string {
	const longest = 253
	return naming.Unique(longest, half, p.Owner.Team, p.Owner.Tenant, p.User.Team, p.User.Tenant)
}

// HalfKey is the key of a ConfigMap's data under which a half is stored, as JSON.
const HalfKey = "half.json"

// A Place is what decides whether another tenant may share with this one.
type Place struct {
	Cluster   string                  `json:"cluster"`
	Namespace string                  `json:"namespace"`
	Account   string                  `json:"account,omitempty"`
	Region    string                  `json:"region,omitempty"`
	Zone      v1alpha1.Zone           `json:"zone"`
	Tier      v1alpha1.ComplianceTier `json:"complianceTier"`
}

// An Offer is all that an active tenant grants to one other tenant.
type Offer struct {
	Pair

	Place  Place          `json:"place"`
	Ports  []int32        `json:"ports,omitempty"`
	Stores []OfferedStore `json:"stores,omitempty"`
}

// An OfferedStore is a granted store, with all that its clients need to know of it.
type OfferedStore struct {
	Name     string                 `json:"name"`
	ID       string                 `json:"id"`
	Kind     v1alpha1.DatastoreKind `json:"kind"`
	AWSName  string                 `json:"awsName"`
	ARN      string                 `json:"arn"`
	Bindings map[string]string      `json:"bindings"`
	KeyARN   string                 `json:"keyARN,omitempty"`
	OwnKeys  []string               `json:"ownKeys,omitempty"`
	Scopes   []Scope                `json:"scopes"`
}

// A UseRequest is all that an active tenant asks of one other tenant.
type UseRequest struct {
	Pair

	Place Place   `json:"place"`
	Ports []int32 `json:"ports,omitempty"`
	// Credential is the one that manages the user's roles.
	Credential string           `json:"credential,omitempty"`
	Stores     []RequestedStore `json:"stores,omitempty"`
}

// A RequestedStore is a store that a tenant uses, with those of its workloads and queues that name it.
type RequestedStore struct {
	// Name is the owner's name for it.
	Name      string              `json:"name"`
	Workloads []RequestedWorkload `json:"workloads,omitempty"`
	Queues    []RequestedQueue    `json:"queues,omitempty"`
}

// A RequestedWorkload is one workload's access to a used store.
type RequestedWorkload struct {
	Name string `json:"name"`
	// Role is empty until the role can take another tenant's policy.
	Role   string  `json:"role,omitempty"`
	Scopes []Scope `json:"scopes"`
}

// A RequestedQueue is a queue that has a used topic as a source.
type RequestedQueue struct {
	Name string `json:"name"`
	FIFO bool   `json:"fifo,omitempty"`
	// ARN is empty until AWS shows that the queue admits the topic.
	ARN    string              `json:"arn,omitempty"`
	Filter map[string][]string `json:"filter,omitempty"`
}

// Halves holds what other tenants have published, by pair. A half that is missing means that there is no consent.
type Halves struct {
	Offers   map[Pair]*Offer
	Requests map[Pair]*UseRequest
}

// A Scope is a level of access to a store, within a key prefix.
type Scope struct {
	Level  v1alpha1.Level `json:"level"`
	Prefix string         `json:"prefix,omitempty"`
}

// Within returns what two scopes both allow. It reports false if that is nothing.
func (s Scope) Within(other Scope) (Scope, bool) {
	if Breadth(other.Level) < Breadth(s.Level) {
		s.Level = other.Level
	} else if Breadth(other.Level) == Breadth(s.Level) && other.Level != s.Level {
		return Scope{}, false
	}
	if strings.HasPrefix(other.Prefix, s.Prefix) {
		s.Prefix = other.Prefix
	}
	return s, strings.HasPrefix(s.Prefix, other.Prefix)
}

func (s Scope) String() string {
	if s.Prefix == "" {
		return string(s.Level)
	}
	return string(s.Level) + " under " + s.Prefix
}
