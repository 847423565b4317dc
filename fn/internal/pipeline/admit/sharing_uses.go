package admit

import (
	"fmt"
	"slices"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/iam"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/datastore"
)

// hadPolicy says why a workload that once attached a Team's policy cannot use another tenant's store. Nothing shows that AWS has detached that policy.
const hadPolicy = "workload %s has had a Team's policy, which could reach more than is granted; rename the workload, which gives it a new role"

// A usesResolver works out a tenant's requests, and what the other tenants' offers make of them.
type usesResolver struct {
	r    *Request
	t    *model.Tenant
	spec *v1alpha1.TenantSpec
	// taken counts the characters of other tenants' policies on each workload's role.
	taken map[string]int
}

func resolveGrantors(r *Request, t *model.Tenant, accepted *v1alpha1.Accepted) {
	spec, results := &accepted.Spec, map[model.TenantID]comparison{}
	resolver := &usesResolver{r: r, t: t, spec: spec, taken: map[string]int{}}
	for _, owner := range peersOf(spec.Uses, grantorOf) {
		if whyDormant(accepted, owner) == "" {
			results[owner] = resolver.addGrantor(owner)
		}
	}
	for i, u := range spec.Uses {
		share := model.Share{Field: useField(i), Name: u.Name, Peer: grantorOf(u), Datastore: u.Datastore, State: model.Dormant, Reason: whyDormant(accepted, grantorOf(u))}
		if result := results[share.Peer]; share.Reason == "" {
			result.judge(&share, u.Ports, fmt.Sprintf("waiting for %s to be active and to list this in its spec.grants", share.Peer))
		}
		t.Sharing.Uses = append(t.Sharing.Uses, share)
		for _, w := range spec.Workloads {
			if u.Datastore != "" && len(scopesOn(w, u.Name)) > 0 {
				resolver.workload(w.Name).NamesUsedStore = true
			}
		}
	}
}

func (u *usesResolver) workload(name string) *model.Workload {
	return &u.t.Workloads[slices.IndexFunc(u.t.Workloads, func(w model.Workload) bool { return w.Name == name })]
}

// addGrantor gives the tenant its request to one owner, and the access that the owner's offer agrees to.
func (u *usesResolver) addGrantor(owner model.TenantID) comparison {
	request := u.requestTo(owner)
	offer := u.r.Halves.Offers[request.Pair]
	refusals := u.withhold(&request, compare(offer, &request))
	u.nameQueues(&request, compare(offer, &request))
	result := compare(offer, &request)
	for store, reasons := range refusals {
		if known := result.stores[store]; known != nil {
			known.refusals = append(known.refusals, reasons...)
		}
	}

	grantor := model.Grantor{Request: request, Agreement: result.Agreement, Fingerprint: useFingerprint(u.t, u.spec, owner)}
	if offer != nil {
		grantor.Namespace = offer.Place.Namespace
	}
	for i := range grantor.Sources {
		grantor.Sources[i].Topic.Name = u.nameOf(owner, grantor.Sources[i].Topic.Name)
	}
	for _, agreed := range grantor.Workloads {
		for i := range agreed.Grants {
			agreed.Grants[i].Store.Name = u.nameOf(owner, agreed.Grants[i].Store.Name)
		}
		w := u.workload(agreed.Name)
		w.Used = append(w.Used, agreed.Grants...)
	}
	u.t.Sharing.Grantors = append(u.t.Sharing.Grantors, grantor)
	return result
}

// nameOf returns the tenant's own name for a store that it uses.
func (u *usesResolver) nameOf(owner model.TenantID, store string) string {
	return u.spec.Uses[slices.IndexFunc(u.spec.Uses, func(use v1alpha1.Use) bool { return grantorOf(use) == owner && use.Datastore == store })].Name
}

// requestTo returns the request as the tenant can publish it now.
func (u *usesResolver) requestTo(owner model.TenantID) model.UseRequest {
	t := u.t
	request := declaredRequest(u.spec, owner)
	request.User, request.Place = model.TenantID{Team: t.Team, Tenant: t.Name}, placeOf(t)
	for i := range request.Stores {
		store := &request.Stores[i]
		for j := range store.Workloads {
			w := &store.Workloads[j]
			request.Credential = t.Cluster.ProviderConfigs.Identity
			// The owner's policy waits until it could not keep the role from being deleted.
			role, seen := u.workload(w.Name).RoleName, u.role(w.Name)
			if t.Preview || observed.AtProvider[aws.Role](seen).ForceDetachPolicies || (observed.ForProvider[aws.Role](seen).ForceDetachPolicies && u.hasPublished(owner, role)) {
				w.Role = role
			}
		}
		store.Queues = slices.DeleteFunc(store.Queues, func(q model.RequestedQueue) bool {
			queue := t.StoreNamed(q.Name)
			return queue == nil || !queue.Managed()
		})
	}
	return request
}

// hasPublished reports whether the tenant's last request to an owner had a role's name or a queue's ARN. Such a value
// stays while its resource has no status, as after a restore, because the owner would otherwise delete what it made for it.
func (u *usesResolver) hasPublished(owner model.TenantID, value string) bool {
	for _, store := range ReadHalf[model.UseRequest](u.r.Observed.Get(model.UseKey(owner, model.RequestPart))).Stores {
		if slices.ContainsFunc(store.Workloads, func(w model.RequestedWorkload) bool { return w.Role == value }) ||
			slices.ContainsFunc(store.Queues, func(q model.RequestedQueue) bool { return q.ARN == value }) {
			return true
		}
	}
	return false
}

func (u *usesResolver) role(workload string) *observed.Resource {
	return u.r.Observed.Get(model.WorkloadKey(workload, "role"))
}

// withhold takes out of a request the workloads whose roles cannot take the owner's policy. It returns the reasons, by store.
func (u *usesResolver) withhold(request *model.UseRequest, result comparison) map[string][]string {
	reasons := map[string]string{}
	for _, w := range u.t.Workloads {
		if len(w.PolicyARNs) > 0 || observed.ForProvider[aws.Role](u.role(w.Name)).Tags[datastore.NamePrefixTag] != "" {
			reasons[w.Name] = fmt.Sprintf(hadPolicy, w.Name)
		}
	}
	for _, agreed := range result.Workloads {
		// A role's inline policies share one limit. Its own policy comes first, so that no other tenant can shorten it.
		size := datastore.PolicySize(u.t.Cluster, agreed.Grants)
		if all := datastore.PolicySize(u.t.Cluster, u.workload(agreed.Name).Grants) + u.taken[agreed.Name] + size; all > iam.InlineLimit {
			reasons[agreed.Name] = fmt.Sprintf("the policies of workload %s would have %d characters, and IAM allows %d; use fewer or shorter prefixes, or split the workload",
				agreed.Name, all, iam.InlineLimit)
			continue
		}
		u.taken[agreed.Name] += size
	}
	refusals := map[string][]string{}
	for i := range request.Stores {
		store := &request.Stores[i]
		store.Workloads = slices.DeleteFunc(store.Workloads, func(w model.RequestedWorkload) bool {
			reason, withheld := reasons[w.Name]
			if withheld {
				refusals[store.Name] = append(refusals[store.Name], reason)
			}
			return withheld
		})
	}
	return refusals
}

// nameQueues gives a request the ARN of each queue that is ready for its topic's messages. SNS would drop those that it sent earlier.
func (u *usesResolver) nameQueues(request *model.UseRequest, result comparison) {
	for _, source := range result.Sources {
		queue := u.t.StoreNamed(source.Queue.Name)
		lostStatus := !u.r.Observed.Get(queue.Key(datastore.Of(queue.Datastore).Primary)).Exists() || (u.t.Controls.TenantKey && !u.r.Observed.Get(model.KeyKMSKey).Exists())
		if !datastore.Admits(u.t, u.r.Observed, queue, source.Topic) && (!lostStatus || !u.hasPublished(request.Owner, queue.Location.ARN)) {
			continue
		}
		store := requested(request, source.Topic.Name)
		store.Queues[slices.IndexFunc(store.Queues, func(q model.RequestedQueue) bool { return q.Name == queue.Name })].ARN = queue.Location.ARN
	}
}

// warnOfFormerPolicies warns of each workload that an edit moves from a Team's policy to another tenant's store.
func warnOfFormerPolicies(last, spec *v1alpha1.TenantSpec, found *problem.List) {
	for i, w := range spec.Workloads {
		had := slices.ContainsFunc(last.Workloads, func(was v1alpha1.Workload) bool { return was.Name == w.Name && len(was.Policies) > 0 })
		if had && slices.ContainsFunc(w.Access, func(a v1alpha1.Access) bool { return useNamed(spec, a.Datastore) != nil }) {
			found.Add(fmt.Sprintf("spec.workloads[%d].access", i), "gives no other tenant's store, since "+hadPolicy, w.Name)
		}
	}
}
