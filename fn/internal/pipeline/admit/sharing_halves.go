package admit

import (
	"encoding/json"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
)

// ReadHalf returns the offer or request in a ConfigMap. It is empty if the ConfigMap is missing, is being deleted or cannot be read.
func ReadHalf[Half model.Offer | model.UseRequest](configMap *observed.Resource) *Half {
	if configMap == nil || configMap.Metadata.DeletionTimestamp != "" {
		return new(Half)
	}
	content := observed.As[struct {
		Data map[string]string `json:"data"`
	}](configMap)
	half := new(Half)
	if json.Unmarshal([]byte(content.Data[model.HalfKey]), half) != nil {
		return new(Half)
	}
	return half
}

// ID returns the tenant's team and name.
func (d *Declaration) ID() model.TenantID { return model.TenantID{Team: d.Spec.Team, Tenant: d.Name} }

// Pairs returns each pair in which a declaration makes the tenant the owner, and each in which it makes it the user.
// The other tenant's halves of those are all that the tenant needs to know of it.
func (d *Declaration) Pairs() (asOwner, asUser []model.Pair) {
	for _, user := range peersOf(d.Spec.Grants, granteeOf) {
		asOwner = append(asOwner, model.Pair{Owner: d.ID(), User: user})
	}
	for _, owner := range peersOf(d.Spec.Uses, grantorOf) {
		asUser = append(asUser, model.Pair{Owner: owner, User: d.ID()})
	}
	return asOwner, asUser
}

// peersOf returns the tenants that some entries name, in order and each once.
func peersOf[Entry any](entries []Entry, peerOf func(Entry) model.TenantID) []model.TenantID {
	peers := make([]model.TenantID, len(entries))
	for i, entry := range entries {
		peers[i] = peerOf(entry)
	}
	slices.SortFunc(peers, model.TenantID.Compare)
	return slices.Compact(peers)
}

func placeOf(t *model.Tenant) model.Place {
	return model.Place{
		Cluster: t.Cluster.Name, Namespace: t.Namespace, Account: t.Cluster.AWS.AccountID, Region: t.Cluster.AWS.Region, Zone: t.Cluster.Zone, Tier: t.ComplianceTier,
	}
}

// declaredRequest returns the part of a request that follows from the declaration alone.
func declaredRequest(spec *v1alpha1.TenantSpec, owner model.TenantID) model.UseRequest {
	request := model.UseRequest{Pair: model.Pair{Owner: owner}}
	for _, use := range spec.Uses {
		if grantorOf(use) != owner {
			continue
		}
		request.Ports = append(request.Ports, use.Ports...)
		// A declaration that uses one store twice is refused, and is still read to learn what it withdraws.
		if use.Datastore != "" && requested(&request, use.Datastore) == nil {
			request.Stores = append(request.Stores, requestedStore(spec, use))
		}
	}
	request.Ports = sorted(request.Ports)
	slices.SortFunc(request.Stores, func(a, b model.RequestedStore) int { return strings.Compare(a.Name, b.Name) })
	return request
}

// requested returns the store of a request that its owner has a name for, or nil.
func requested(request *model.UseRequest, name string) *model.RequestedStore {
	if i := slices.IndexFunc(request.Stores, func(s model.RequestedStore) bool { return s.Name == name }); i >= 0 {
		return &request.Stores[i]
	}
	return nil
}

func requestedStore(spec *v1alpha1.TenantSpec, use v1alpha1.Use) model.RequestedStore {
	store := model.RequestedStore{Name: use.Datastore}
	for _, w := range spec.Workloads {
		if scopes := scopesOn(w, use.Name); len(scopes) > 0 {
			store.Workloads = append(store.Workloads, model.RequestedWorkload{Name: w.Name, Scopes: sortedScopes(scopes)})
		}
	}
	for _, s := range sourcesOf(spec) {
		if s.Datastore == use.Name && s.queue.Kind == v1alpha1.Queue {
			store.Queues = append(store.Queues, model.RequestedQueue{Name: s.queue.Name, FIFO: s.queue.Queue.FIFO, Filter: s.Filter})
		}
	}
	slices.SortFunc(store.Workloads, func(a, b model.RequestedWorkload) int { return strings.Compare(a.Name, b.Name) })
	slices.SortFunc(store.Queues, func(a, b model.RequestedQueue) int { return strings.Compare(a.Name, b.Name) })
	return store
}
