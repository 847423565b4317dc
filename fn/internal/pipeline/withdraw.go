package pipeline

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/resource"
	"leasehold.dev/leasehold/fn/internal/datastore"
)

// tenantsOwn lists the kinds under a store's key that lead its data to the tenant, and that must go when the store is withdrawn.
var tenantsOwn = []string{aws.Selection{}.Kind().Name, aws.TopicSubscription{}.Kind().Name, aws.BucketNotification{}.Kind().Name}

// withdrawOnly returns a tenant's resources as they were observed, but with no hold on some stores, without the shares under some keys, and with what its
// Team now allows at admission. It returns nil if that changes nothing. It serves a tenant that has no declaration to compose from, because nothing that a
// team does may keep what was withdrawn in its reach. The stores are given by ID, with their names in AWS. If allowed is nil, it is unknown.
func withdrawOnly(state observed.State, stores map[string]string, shares []string, allowed *model.Allowed) []Output {
	var outputs []Output
	changed := len(shares) > 0
	for _, key := range slices.Sorted(maps.Keys(state)) {
		if slices.Contains(shares, key) {
			continue
		}
		object, keep := asApplied(state[key]), true
		if key == model.KeyNamespace && allowed != nil && state.Live(key) {
			changed = allowOnly(object, state[key].Remote != nil, allowed) || changed
		}
		for id, name := range stores {
			var edited bool
			switch {
			case strings.HasPrefix(key, model.StoreKeyPrefix) && strings.HasSuffix(key, "/"+datastore.SubscriptionPart(id)):
				edited, keep = true, false
			case strings.HasPrefix(key, model.StoreKey(id, "")):
				edited, keep = state[key].May("Create"), !slices.Contains(tenantsOwn, object.GetKind())
				onlyObserve(object)
			case object.GetKind() == aws.RolePolicy{}.Kind().Name:
				edited, keep = revoke(object, name)
			}
			changed = changed || edited
		}
		if keep && state.Live(key) {
			outputs = append(outputs, Output{Key: key, Object: object.Object, Unwrapped: object.Object})
		}
	}
	if !changed {
		return nil
	}
	return outputs
}

// asApplied returns an observed object without its status and the metadata that the API server keeps.
func asApplied(seen *observed.Resource) *unstructured.Unstructured {
	whole := &unstructured.Unstructured{Object: observed.As[map[string]any](seen)}
	object := &unstructured.Unstructured{Object: maps.Clone(whole.Object)}
	delete(object.Object, "status")
	delete(object.Object, "metadata")
	object.SetName(whole.GetName())
	object.SetNamespace(whole.GetNamespace())
	object.SetLabels(whole.GetLabels())
	annotations := whole.GetAnnotations()
	// These are the provider's record of a creation, which an old copy would corrupt.
	maps.DeleteFunc(annotations, func(key, _ string) bool { return strings.HasPrefix(key, "crossplane.io/external-create-") })
	object.SetAnnotations(annotations)
	return object
}

// allowOnly makes a namespace, or the Object that wraps one, say what its Team allows. It reports whether that changed anything.
func allowOnly(object *unstructured.Unstructured, wrapped bool, allowed *model.Allowed) bool {
	path := []string{"metadata", "annotations"}
	if wrapped {
		path = append([]string{"spec", "forProvider", "manifest"}, path...)
	}
	before, _, _ := unstructured.NestedStringMap(object.Object, path...)
	after := allowed.NamespaceAnnotations()
	for key, value := range before {
		if !slices.Contains(model.AllowedAnnotations, key) {
			after[key] = value
		}
	}
	return !maps.Equal(before, after) && unstructured.SetNestedStringMap(object.Object, after, path...) == nil
}

func onlyObserve(object *unstructured.Unstructured) {
	// Neither can fail, since a managed resource's spec and annotations are maps.
	_ = unstructured.SetNestedStringSlice(object.Object, resource.LookUp, "spec", "managementPolicies")
	_ = unstructured.SetNestedField(object.Object, string(v1alpha1.AdoptionWithdrawn), "metadata", "annotations", v1alpha1.AnnotationAdoption)
}

// revoke takes a store out of what a role's policy allows. It reports whether that changed the policy, and whether any statement is left.
func revoke(object *unstructured.Unstructured, store string) (changed, left bool) {
	var policy struct {
		Version   string           `json:"Version"`
		Statement []map[string]any `json:"Statement"`
	}
	text, _, _ := unstructured.NestedString(object.Object, "spec", "forProvider", "policy")
	if json.Unmarshal([]byte(text), &policy) != nil {
		return false, true
	}
	// This matches the ARNs of the store, of what it holds, and of its dead-letter queue.
	ofStore := regexp.MustCompile(`[:/]` + regexp.QuoteMeta(strings.TrimSuffix(store, ".fifo")) + `(-dlq)?(\.fifo)?($|/)`)
	policy.Statement = slices.DeleteFunc(policy.Statement, func(statement map[string]any) bool {
		arns, _, _ := unstructured.NestedStringSlice(statement, "Resource")
		if statement["Effect"] != "Allow" || !slices.ContainsFunc(arns, ofStore.MatchString) {
			return false
		}
		kept := slices.DeleteFunc(arns, ofStore.MatchString)
		changed, statement["Resource"] = true, kept
		return len(kept) == 0
	})
	if changed {
		narrowed, _ := json.Marshal(policy) // It was just decoded.
		_ = unstructured.SetNestedField(object.Object, string(narrowed), "spec", "forProvider", "policy")
	}
	return changed, len(policy.Statement) > 0
}
