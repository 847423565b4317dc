package pipeline

import (
	"encoding/json"

	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
)

// lookUpHalves looks up what the tenants that a declaration names have published for it.
func lookUpHalves(from Source, namespace string, d *admit.Declaration) model.Halves {
	halves := model.Halves{Offers: map[model.Pair]*model.Offer{}, Requests: map[model.Pair]*model.UseRequest{}}
	asOwner, asUser := d.Pairs()
	// A half must name its own pair, so that two pairs whose names have one hash cannot stand in for each other.
	for _, pair := range asOwner {
		if request := lookUpHalf[model.UseRequest](from, namespace, pair.RequestName()); request.Pair == pair {
			halves.Requests[pair] = request
		}
	}
	for _, pair := range asUser {
		if offer := lookUpHalf[model.Offer](from, namespace, pair.OfferName()); offer.Pair == pair {
			halves.Offers[pair] = offer
		}
	}
	return halves
}

// lookUpHalf returns the half in a ConfigMap. It is empty if the ConfigMap is missing, is being deleted or cannot be read.
func lookUpHalf[Half any](from Source, namespace, name string) *Half {
	found, half := from.ObjectIn(namespace, "v1", "ConfigMap", name), new(Half)
	if found == nil || found.Metadata.DeletionTimestamp != "" {
		return half
	}
	configMap := observed.As[struct {
		Data map[string]string `json:"data"`
	}](found)
	if json.Unmarshal([]byte(configMap.Data[model.HalfKey]), half) != nil {
		return new(Half)
	}
	return half
}
