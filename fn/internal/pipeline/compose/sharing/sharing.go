// Package sharing composes a tenant's side of what it grants to other tenants, and of what it uses of theirs.
// The owner composes everything that gives access, so that it can end that access whatever state the user is in.
package sharing

import (
	"encoding/json"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/iam"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/naming"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/resource"
	"leasehold.dev/leasehold/fn/internal/datastore"
	"leasehold.dev/leasehold/fn/internal/network"
	"leasehold.dev/leasehold/fn/internal/pipeline/compose/isolation"
)

// longestPolicyName is IAM's limit on the name of an inline policy.
const longestPolicyName = 128

// Compose returns the tenant's halves, and what follows from those that have a partner.
func Compose(t *model.Tenant, f *resource.Factory) []resource.Resource {
	var resources []resource.Resource
	add := func(fingerprint string, composed ...resource.Resource) {
		for _, r := range composed {
			r.Annotate(v1alpha1.AnnotationFingerprint, fingerprint)
			resources = append(resources, r)
		}
	}
	for i := range t.Sharing.Grantees {
		grantee := &t.Sharing.Grantees[i]
		user := grantee.Offer.User
		add(grantee.OfferFingerprint, half(f, model.GrantKey(user, model.OfferPart), grantee.Offer.OfferName(), grantee.Offer))
		add(grantee.Fingerprint, isolation.SharedPolicy(t, model.GrantKey(user, model.FlowPart), network.Ingress, user)...)
		add(grantee.Fingerprint, storeAccess(t, f, grantee)...)
	}
	for _, grantor := range t.Sharing.Grantors {
		owner := grantor.Request.Owner
		add(grantor.Fingerprint, half(f, model.UseKey(owner, model.RequestPart), grantor.Request.RequestName(), grantor.Request))
		add(grantor.Fingerprint, isolation.SharedPolicy(t, model.UseKey(owner, model.FlowPart), network.Egress, owner)...)
	}
	return resources
}

// half returns the ConfigMap that publishes an offer or a request. It is in the infrastructure namespace, where no tenant can write.
func half(f *resource.Factory, key, name string, content any) resource.Resource {
	text, _ := json.Marshal(content) // The model's halves always encode.
	r := resource.ConfigMap(key, metav1.ObjectMeta{Name: name, Namespace: f.Namespace, Labels: f.Labels}, map[string]string{model.HalfKey: string(text)})
	r.OnHub = true
	return r
}

// storeAccess returns the policies on a grantee's roles, and the subscriptions of its queues. They are
// optional, because they fail while the grantee's role or queue is gone, and that must not make the owner unready.
func storeAccess(t *model.Tenant, f *resource.Factory, grantee *model.Grantee) []resource.Resource {
	var resources []resource.Resource
	user, policyName := grantee.Offer.User, naming.Unique(longestPolicyName, "granted-by", t.Team, t.Name)
	for _, w := range grantee.Workloads {
		key := model.GranteePolicyKey(user, w)
		if w.Role != "" && !outgrewRole(f.Observed.Get(key)) {
			policy := &aws.RolePolicy{Role: w.Role, Policy: iam.Document(datastore.Statements(t.Cluster, w.Grants)...)}
			resources = append(resources, f.AWS(key, resource.Disposable(grantee.Credential), policyName, policy))
		}
	}
	for _, s := range grantee.Sources {
		if s.Queue.ARN != "" {
			resources = append(resources, datastore.Subscription(t, f, model.GranteeSourceKey(user, s), t.StoreNamed(s.Topic.Name), s.Queue.ARN, s.Queue.Filter))
		}
	}
	for i := range resources {
		resources[i].Optional = true
	}
	return resources
}

// outgrewRole reports whether IAM has no room for a policy's new text, and so keeps the old one. A narrower
// grant can take more characters, so such a policy is deleted, and is made again when there is room.
func outgrewRole(policy *observed.Resource) bool {
	return policy.Exists() && strings.Contains(policy.Failure(), "LimitExceeded")
}
