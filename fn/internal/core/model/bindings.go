package model

import (
	"maps"
	"slices"
	"strings"

	"leasehold.dev/leasehold/fn/internal/core/loginplan"
)

// RegionBinding is the variable that tells AWS's SDKs where a workload's stores are.
const RegionBinding = "AWS_REGION"

// NamespaceBinding is the suffix of the variable that holds the namespace of a tenant whose ports are used.
const NamespaceBinding = "_NAMESPACE"

// A Binding is one variable that a workload is given.
type Binding struct {
	// Store is the ID of the store that it describes. It is empty for RegionBinding and NamespaceBinding.
	Store string
	// Value is empty for a secret, and for what AWS has not assigned yet.
	Value string
	// Secret is the part of a login that the login Job delivers, and User is whose login that is.
	Secret loginplan.Value
	User   string
}

// BindingPrefix returns the start of the names of a store's bindings.
func BindingPrefix(store string) string { return strings.ToUpper(strings.ReplaceAll(store, "-", "_")) }

// Bindings returns the bindings of a grant's store, by name.
func (g Grant) Bindings() map[string]Binding {
	at, prefix, bindings := g.Store.Location, BindingPrefix(g.Store.Name), map[string]Binding{}
	for suffix, value := range at.Bindings {
		bindings[prefix+suffix] = Binding{Store: g.Store.ID, Value: value}
	}
	if g.User != "" {
		bindings[prefix+string(loginplan.ValueUser)] = Binding{Store: g.Store.ID, Value: g.User}
	}
	for _, part := range at.Secrets {
		bindings[prefix+string(part)] = Binding{Store: g.Store.ID, Secret: part, User: g.User}
	}
	return bindings
}

// StoreBindings returns the variables that a workload's grants and its tenant's uses give it, by name. A store that has no name yet gives none.
func (t *Tenant) StoreBindings(w Workload) map[string]Binding {
	bindings := map[string]Binding{}
	for _, grantor := range t.Sharing.Grantors {
		for _, use := range t.Sharing.Uses {
			if use.Peer == grantor.Request.Owner && len(use.Ports) > 0 {
				bindings[BindingPrefix(use.Name)+NamespaceBinding] = Binding{Value: grantor.Namespace}
			}
		}
	}
	for _, g := range slices.Concat(w.Used, w.Grants) {
		if !g.Store.Unnamed {
			maps.Copy(bindings, g.Bindings())
			bindings[RegionBinding] = Binding{Value: t.Cluster.AWS.Region}
		}
	}
	return bindings
}

// Bindings returns a workload's StoreBindings, and the further names that its env gives them.
func (t *Tenant) Bindings(w Workload) map[string]Binding {
	ofStores := t.StoreBindings(w)
	bindings := maps.Clone(ofStores)
	for name, source := range w.Env {
		if binding, ok := ofStores[source]; ok {
			bindings[name] = binding
		}
	}
	return bindings
}
