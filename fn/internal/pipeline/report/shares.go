package report

import (
	"cmp"
	"slices"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/resource"
)

// Shares returns the status of a tenant's grants and of its uses, given the resources that it composes for them.
func (v View) Shares(t *model.Tenant, shared []resource.Resource) (grants, uses []v1alpha1.ShareStatus) {
	for _, share := range t.Sharing.Grants {
		keys, awaited := grantKeys(t, share)
		if share.State == model.Agreed && len(keys) == 0 {
			share.State, share.Reason = model.Unmatched, "waiting for "+share.Peer.String()+" to give it to a workload or a queue; its status.uses may say why it has not"
		}
		progress := v.progressOf(shared, keys)
		progress.Awaited = append(progress.Awaited, awaited...)
		grants = append(grants, shareStatus(share, progress))
	}
	for _, share := range t.Sharing.Uses {
		uses = append(uses, shareStatus(share, v.progressOf(shared, []string{model.UseKey(share.Peer, model.RequestPart), model.UseKey(share.Peer, model.FlowPart)})))
	}
	return grants, uses
}

// grantKeys returns the keys of the resources that carry a grant out, and what the other tenant has yet to make for it.
func grantKeys(t *model.Tenant, share model.Share) (keys, awaited []string) {
	if share.Datastore == "" {
		return []string{model.GrantKey(share.Peer, model.FlowPart)}, nil
	}
	i := slices.IndexFunc(t.Sharing.Grantees, func(g model.Grantee) bool { return g.Offer.User == share.Peer })
	if i < 0 {
		return nil, nil
	}
	add := func(key, assigned, description string) {
		if assigned == "" {
			awaited = append(awaited, description+" of "+share.Peer.String())
		}
		keys = append(keys, key)
	}
	for _, w := range t.Sharing.Grantees[i].Workloads {
		if slices.ContainsFunc(w.Grants, func(g model.Grant) bool { return g.Store.Name == share.Datastore }) {
			add(model.GranteePolicyKey(share.Peer, w), w.Role, "workload "+w.Name)
		}
	}
	for _, s := range t.Sharing.Grantees[i].Sources {
		if s.Topic.Name == share.Datastore {
			add(model.GranteeSourceKey(share.Peer, s), s.Queue.ARN, "queue "+s.Queue.Name)
		}
	}
	return keys, awaited
}

// progressOf returns how far the resources with some keys have come, even those that their tenant can be Ready without.
func (v View) progressOf(resources []resource.Resource, keys []string) Progress {
	var chosen []resource.Resource
	for _, r := range resources {
		if slices.Contains(keys, r.Key) {
			r.Optional = false
			chosen = append(chosen, r)
		}
	}
	progress := v.Progress(chosen)
	progress.Started = true
	return progress
}

func shareStatus(share model.Share, progress Progress) v1alpha1.ShareStatus {
	status := v1alpha1.ShareStatus{
		Name: share.Name, Team: share.Peer.Team, Tenant: share.Peer.Tenant, Datastore: share.Datastore, Ports: share.Ports, Phase: v1alpha1.Pending, Message: share.Reason,
	}
	switch share.State {
	case model.Refused:
		status.Phase = v1alpha1.Failed
	case model.Agreed:
		status.Phase, status.Message = phase(progress), cmp.Or(progress.Message(), share.Reason)
	case model.Unmatched, model.Dormant:
	}
	return status
}
