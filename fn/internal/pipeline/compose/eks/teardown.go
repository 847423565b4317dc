package eks

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/naming"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/resource"
)

const storeGroupKeyPrefix = "store-group/"

// deleteOnly holds the management policies of a resource in its last pass.
var deleteOnly = []string{"Observe", "Delete"}

// lastPass returns a resource that its provider will delete, with a credential, once it is dropped.
func lastPass(r resource.Resource, credential string) resource.Resource {
	spec := r.Spec()
	spec.ManagementPolicies, spec.ProviderConfigRef.Name = deleteOnly, credential
	r.Optional = true
	return r
}

// isArmed reports whether the cluster may be torn down. Only an active record arms it, so one change cannot do both. A record that is
// taking a cluster back arms it only once it holds the cluster and all of the inventory, or a teardown would leave some behind.
func (c *Creation) isArmed(groups ...[]resource.Resource) bool {
	state := c.f.Observed
	switch {
	case c.Cluster.Create.DeletionPolicy != v1alpha1.Delete:
		return false
	case state.Get(keyLogGroup).Metadata.Annotations.Armed == "true":
		return true
	case c.Cluster.Decommissioning():
		return false
	case c.Preview:
		return true
	case !state.Get(keyLogGroup).May("Update"), !state.Has(c.Cluster.EKSKey()) && !state.Get(keyLookUp).NotFound():
		return false
	}
	return !slices.ContainsFunc(slices.Concat(groups...), func(r resource.Resource) bool { return c.inventory.ids[r.Key] != "" && !state.Has(r.Key) })
}

func (c *Creation) keyTeardownTrial() string {
	return "teardown-lookup/" + naming.Hash(c.Cluster.ProviderConfigs.Teardown)
}

// tryTeardown composes a lookup of the log group with the teardown credential, once the cluster is armed. A credential for the
// wrong account would find nothing to delete, and the teardown would seem to succeed.
func (c *Creation) tryTeardown() []resource.Resource {
	if !c.Armed || c.Preview {
		return nil
	}
	r := c.f.AWS(c.keyTeardownTrial(), resource.LookedUp(c.Cluster.ProviderConfigs.Teardown), LogGroupName(c.Cluster), aws.LookUp{Of: aws.LogGroup{}.Kind(), Region: c.Cluster.AWS.Region})
	r.Optional = true
	return []resource.Resource{r}
}

// Obstacle says why an armed cluster could not be torn down yet. It is empty if it could.
func (c *Creation) Obstacle() string {
	eks, trial := c.seen(), c.f.Observed.Get(c.keyTeardownTrial())
	// The provider reports nothing while it creates a cluster, which then has the protection that it was asked for at first.
	creating := c.f.Observed.Has(c.Cluster.EKSKey()) && !eks.Exists() && eks.Failure() == ""
	switch {
	case !c.inOwnAccount(trial):
		return fmt.Sprintf("waiting for the teardown credential to find the cluster's log group; check that %s is for account %s, and has the policy teardownClusters",
			c.Cluster.ProviderConfigs.Teardown, c.Cluster.AWS.AccountID)
	case creating || observed.AtProvider[aws.CreatedEKSClusterObservation](eks).DeletionProtection:
		return "waiting for AWS to turn deletion protection off"
	}
	return ""
}

// Freeze leaves out every resource that does not exist yet. A record that is decommissioning creates nothing, whether or not it may delete.
func (c *Creation) Freeze() {
	for i := range c.Steps {
		c.Steps[i].Resources = slices.DeleteFunc(c.Steps[i].Resources, func(r resource.Resource) bool {
			return !c.f.Observed.Has(r.Key) && r.Key != c.keyTeardownTrial()
		})
	}
	c.forgetNeeds()
}

// forgetNeeds removes every need for a resource that is no longer composed.
func (c *Creation) forgetNeeds() {
	all := c.Resources()
	for _, step := range c.Steps {
		for i := range step.Resources {
			r := &step.Resources[i]
			r.Needs = slices.DeleteFunc(r.Needs, func(key string) bool {
				return !slices.ContainsFunc(all, func(other resource.Resource) bool { return other.Key == key })
			})
		}
	}
}

// A Removal is how far a teardown has come.
type Removal struct {
	// Step is the step that is being removed. It is empty once only the log group is left.
	Step string
	// Awaited holds the lookups that must answer before the network may go.
	Awaited []resource.Resource
	// KeptFor lists the stores' security groups that keep the network.
	KeptFor []string
}

// TearDown removes the last step of a frozen creation: first what nothing else in it needs. Each resource gets the teardown
// credential in one pass, and is dropped in the next. Nothing more goes while an earlier one is still leaving.
func (c *Creation) TearDown(leaving bool) Removal {
	last := len(c.Steps) - 1
	for last > 0 && len(c.Steps[last].Resources) == 0 {
		last--
	}
	step := &c.Steps[last]
	removal := Removal{Step: step.Name}
	var lookUps []resource.Resource
	if step.Name == StepNetwork {
		lookUps = c.lookUpStoreGroups(&removal)
	}
	// This pass may already drop something, such as a replaced node group.
	paused := leaving || len(c.unwanted("", c.Resources())) > len(c.unwanted(storeGroupKeyPrefix, nil))
	if !paused {
		// Nothing is on its way out, so whatever is not observed is gone.
		maps.DeleteFunc(c.inventory.ids, func(key, _ string) bool { return !c.f.Observed.Has(key) })
	}
	if last > 0 {
		step.Resources = c.withoutLeaves(step.Resources, paused || len(lookUps) > 0)
	}
	c.Steps[0].Resources = slices.Concat(c.tryTeardown(), lookUps, []resource.Resource{c.logGroup()})
	if last == 0 {
		removal.Step = ""
	}
	c.forgetNeeds()
	return removal
}

// withoutLeaves removes a step's leaves, which are the resources that none of the others needs. A leaf in AWS is marked
// for deletion in one pass, and dropped in the next. While the teardown is paused, no leaf is marked or dropped.
func (c *Creation) withoutLeaves(resources []resource.Resource, paused bool) []resource.Resource {
	var kept []resource.Resource
	credentials := c.Cluster.ProviderConfigs
	for _, r := range resources {
		managed, isManaged := r.Object.(*resource.Managed)
		inAWS := isManaged && strings.Contains(managed.APIVersion, ".aws.") && managed.Spec.ProviderConfigRef.Name == credentials.Provision
		marked := c.f.Observed.Get(r.Key).May("Delete")
		switch {
		case slices.ContainsFunc(resources, func(other resource.Resource) bool { return slices.Contains(other.Needs, r.Key) }):
			kept = append(kept, r)
		case inAWS && !marked && !paused:
			kept = append(kept, lastPass(r, credentials.Teardown))
		case inAWS && marked && paused:
			// The mark stays. Otherwise a later pass could read a stale mark, drop the resource, and leave it in AWS.
			kept = append(kept, lastPass(r, credentials.Teardown))
		case paused:
			kept = append(kept, r)
		}
	}
	return kept
}

// lookUpStoreGroups composes a lookup of each security group that a store has had, and forgets those that are gone.
// A retained store has no managed resource, and its group is never deleted, so the group is the sign that one may be there.
func (c *Creation) lookUpStoreGroups(removal *Removal) []resource.Resource {
	c.inventory.storeGroups = slices.DeleteFunc(c.inventory.storeGroups, func(id string) bool { return c.f.Observed.Get(storeGroupKeyPrefix + id).NotFound() })
	var lookUps []resource.Resource
	for _, id := range c.inventory.storeGroups {
		r := c.f.AWS(storeGroupKeyPrefix+id, resource.LookedUp(c.Cluster.ProviderConfigs.Provision), id, aws.LookUp{Of: aws.SecurityGroup{}.Kind(), Region: c.Cluster.AWS.Region})
		if c.f.Observed.Get(r.Key).Exists() {
			removal.KeptFor = append(removal.KeptFor, id)
		} else {
			removal.Awaited = append(removal.Awaited, r)
		}
		lookUps = append(lookUps, r)
	}
	return lookUps
}
