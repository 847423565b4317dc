package pipeline

import (
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
)

// lookUpHalves looks up what the tenants that a declaration names have published for it.
func lookUpHalves(from Source, namespace string, d *admit.Declaration) model.Halves {
	halves := model.Halves{Offers: map[model.Pair]*model.Offer{}, Requests: map[model.Pair]*model.UseRequest{}}
	asOwner, asUser := d.Pairs()
	// A half must name its own pair, so that two pairs whose names have one hash cannot stand in for each other.
	for _, pair := range asOwner {
		if request := admit.ReadHalf[model.UseRequest](from.ObjectIn(namespace, "v1", "ConfigMap", pair.RequestName())); request.Pair == pair {
			halves.Requests[pair] = request
		}
	}
	for _, pair := range asUser {
		if offer := admit.ReadHalf[model.Offer](from.ObjectIn(namespace, "v1", "ConfigMap", pair.OfferName())); offer.Pair == pair {
			halves.Offers[pair] = offer
		}
	}
	return halves
}
