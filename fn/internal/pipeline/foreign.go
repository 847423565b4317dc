package pipeline

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

// setAsideForeign takes the resources of the Composition's other steps out of the observed
// state. Crossplane shows every step all of them, and no rule may mistake one for ours.
func (r *Request) setAsideForeign(owns func(key string, seen *observed.Resource) bool) {
	r.foreign = map[string]string{}
	for key, seen := range r.Observed {
		if owns != nil && !owns(key, seen) {
			r.foreign[key] = wrongKind(key, seen)
		}
	}
	for _, key := range r.EarlierKeys {
		r.foreign[key] = fmt.Sprintf("an earlier step of the Composition composes a resource called %q, and Leasehold needs that name for its own; rename it in that step", key)
	}
	for key := range r.foreign {
		delete(r.Observed, key)
	}
}

// clashes returns a problem for each of our keys that a foreign resource has.
func (r *Request) clashes(keys []string) problem.List {
	var found problem.List
	for _, key := range keys {
		if message, taken := r.foreign[key]; taken {
			found.Add("", "%s", message)
		}
	}
	return found.Sorted()
}

// tenantKeyRoots holds the first part of every key that a tenant composes.
var tenantKeyRoots = []string{
	"access", "app", "backup", "datastore", "gitops", "grant", "key", "limits", "logins", "namespace",
	"network", "nodes", "profile", "quota", "security-group", "ticket", "use", "vcluster", "workload",
}

// rememberedKinds holds the expected kind for each key that admit reads to learn what a tenant had
// before. Admit reads these keys even when the tenant does not compose them.
var rememberedKinds = map[string]string{
	model.KeyKMSKey:        aws.Key{}.Kind().Name,
	model.KeyKMSAlias:      aws.Alias{}.Kind().Name,
	model.KeySecurityGroup: aws.SecurityGroup{}.Kind().Name,
	model.KeyVault:         aws.Vault{}.Kind().Name,
	model.KeyVCluster:      "Release",
}

// tenantOwns reports whether an observed resource may be one that a tenant composed.
func tenantOwns(key string, seen *observed.Resource) bool {
	root, _, _ := strings.Cut(key, "/")
	kind, remembered := rememberedKinds[key]
	return slices.Contains(tenantKeyRoots, root) && (!remembered || seen.Kind == "" || seen.Kind == kind)
}

// wrongKinds finds the observed objects that have one of our keys and another kind than ours.
// Crossplane takes the key from an annotation, and would give that object's name to our resource.
func (o *Outcome) wrongKinds(state observed.State) problem.List {
	var found problem.List
	for _, r := range o.Resources {
		typed, ok := r.Object.(interface{ GetObjectKind() schema.ObjectKind })
		seen := state.Get(r.Key)
		if ok && seen.Kind != "" && seen.Kind != typed.GetObjectKind().GroupVersionKind().Kind {
			found.Add("", "%s", wrongKind(r.Key, seen))
		}
	}
	return found.Sorted()
}

func wrongKind(key string, seen *observed.Resource) string {
	return fmt.Sprintf("%s %q claims to be the composed resource %s; if a later step of the Composition composes it, rename it there, "+
		"and otherwise delete it, and Crossplane makes it again", seen.Kind, seen.Metadata.Name, key)
}
