package datastore

import (
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
)

// Shareable returns the kinds of store that a tenant can grant to another.
func Shareable() []*Kind {
	return slices.DeleteFunc(slices.Clone(Kinds), func(k *Kind) bool { return k.SharedBinding == "" })
}

// SharedLevels returns the levels at which a store of this kind can be granted. They always include read, which on a topic lets queues subscribe.
func (k *Kind) SharedLevels() []string {
	return slices.Compact(append([]string{string(v1alpha1.Read)}, k.Levels()...))
}

// Offered returns what another tenant is told of a store. It leaves out a queue's dead letters, which stay the owner's.
func Offered(s model.StoreRef) model.OfferedStore {
	binding := KindOf(s.Kind).SharedBinding
	return model.OfferedStore{
		Name: s.Name, ID: s.ID, Kind: s.Kind, AWSName: s.AWSName, ARN: s.Location.ARN,
		Bindings: map[string]string{binding: s.Location.Bindings[binding]}, KeyARN: s.KeyARN, OwnKeys: s.OwnKeys,
	}
}

// ReferOffered returns the reference to an offered store.
func ReferOffered(owner model.TenantID, s model.OfferedStore) model.StoreRef {
	return model.StoreRef{
		Owner: owner.String(), ID: s.ID, Name: s.Name, Kind: s.Kind, AWSName: s.AWSName,
		Location: model.Location{ARN: s.ARN, Bindings: s.Bindings}, KeyARN: s.KeyARN, OwnKeys: s.OwnKeys,
	}
}

// IsFIFO reports whether a queue or topic keeps its messages in order.
func IsFIFO(s model.StoreRef) bool { return strings.HasSuffix(s.AWSName, fifoSuffix) }
