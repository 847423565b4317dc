package scenarios

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/datastore"
)

// A walkedClaim is a tenant's declaration in the fleet walk's repository. It is a value, so that the walk can go back to one.
type walkedClaim struct {
	tier, environment, lifecycle string
	badHostname                  bool
	// borrows means that it uses every store that the other tenant could lend.
	borrows bool
	stores  map[string]claimedStore
}

type claimedStore struct {
	kind                    v1alpha1.DatastoreKind
	delete, adopt, expiring bool
	// granted means that the tenant's one workload may use it.
	granted bool
	// lent means that it is granted to the other tenant.
	lent bool
}

func (c walkedClaim) clone() walkedClaim {
	c.stores = maps.Clone(c.stores)
	return c
}

// A walkedTenant is a tenant both in the repository and on the cluster.
type walkedTenant struct {
	team, name, cluster string
	other               *walkedTenant
	// inGit is nil while the repository has no claim, and world while the cluster has no tenant.
	inGit *walkedClaim
	world *world
	// synced is the declaration on the cluster, and accepted the last one that the function accepted.
	synced, accepted walkedClaim
	// securityGroup is adopted from the time that the tenant is first deleted, as the manual says.
	securityGroup string
	// dying says, for each store whose deletion has begun and not ended, whether a plan announced it.
	dying map[string]bool
	// failed means that its last pass did not finish, and fresh that it has had no pass since its status was lost.
	failed, fresh bool
}

func (t *walkedTenant) id() string { return t.team + "/" + t.name }

func (t *walkedTenant) claim() object {
	c := t.inGit
	var stores, access, grants, uses []string
	for _, name := range slices.Sorted(maps.Keys(c.stores)) {
		s, policy, options := c.stores[name], v1alpha1.Retain, ""
		if s.delete {
			policy = v1alpha1.Delete
		}
		if s.expiring {
			options = "lifecycleExpireDays: 1"
		}
		stores = append(stores, fmt.Sprintf("{name: %s, kind: %s, adopt: %t, deletionPolicy: %s, %[2]s: {%[5]s}}", name, s.kind, s.adopt, policy, options))
		if s.granted {
			access = append(access, "{datastore: "+name+", level: readwrite}")
		}
		if s.lent {
			grants = append(grants, fmt.Sprintf("{team: %s, tenant: %s, datastore: %s, level: readwrite}", t.other.team, t.other.name, name))
		}
	}
	for _, name := range lendable() {
		if c.borrows {
			uses = append(uses, fmt.Sprintf("{name: their-%s, team: %s, tenant: %s, datastore: %[1]s}", name, t.other.team, t.other.name))
			access = append(access, "{datastore: their-"+name+", level: readwrite}")
		}
	}
	claim := record(v1alpha1.KindTenant, t.name, fmt.Sprintf(
		"{team: %s, cluster: %s, complianceTier: %s, environment: {tier: %s}, lifecycle: %s, datastores: [%s], workloads: [{name: app, access: [%s]}]}",
		t.team, t.cluster, c.tier, c.environment, c.lifecycle, strings.Join(stores, ", "), strings.Join(access, ", ")))
	claim.set("metadata.namespace", t.team)
	claim.object("spec").merge(parse("{grants: [" + strings.Join(grants, ", ") + "], uses: [" + strings.Join(uses, ", ") + "]}"))
	if c.badHostname {
		claim.object("spec").merge(parse(badHostname))
	}
	return claim
}

// lendable returns the names of the stores that one tenant may grant to the other.
func lendable() []string {
	names := []string{sharedStore}
	for _, kind := range datastore.Shareable() {
		names = append(names, walkedID(kind.Name))
	}
	return names
}

// sharedStore is the name under which either tenant declares the bucket whose adoption moves between them.
const sharedStore, sharedBucket = "shared", "legacy-bucket"

// records returns the platform's records as the repository has them.
func (f *fleetWalk) records() []object {
	records := []object{cluster("dev"), cluster("far", "{local: false, aws: {clusterName: far}}")}
	for _, t := range f.tenants {
		var adoptions []string
		if f.holder == t {
			adoptions = append(adoptions, fmt.Sprintf("{tenant: %s, resource: datastore/%s, externalName: %s}", t.name, sharedStore, sharedBucket))
		}
		if t.securityGroup != "" {
			adoptions = append(adoptions, fmt.Sprintf("{tenant: %s, resource: securityGroup, externalName: %s}", t.name, t.securityGroup))
		}
		records = append(records, record(v1alpha1.KindTeam, t.team, "{complianceTiers: [standard, elevated], sharesWith: [alpha, bravo], adoptions: ["+strings.Join(adoptions, ", ")+"]}"))
	}
	return records
}

func (f *fleetWalk) oneIn(n int) bool { return f.random.IntN(n) == 0 }

func (f *fleetWalk) oneOf(choices ...string) string { return choices[f.random.IntN(len(choices))] }

// edit makes one change to the repository, and describes it.
func (f *fleetWalk) edit() string {
	t := f.tenants[f.random.IntN(len(f.tenants))]
	if t.inGit == nil {
		t.inGit = &walkedClaim{tier: f.oneOf("standard", "elevated"), environment: f.oneOf("ground", "flight"), lifecycle: "active", borrows: true, stores: map[string]claimedStore{}}
		for name, s := range t.accepted.stores {
			t.inGit.stores[name] = claimedStore{kind: s.kind, adopt: s.adopt, granted: true}
		}
		return "create " + t.id()
	}
	c := t.inGit
	switch n := f.random.IntN(45); {
	case n < 24:
		f.editStore(c)
	case n < 27:
		f.holder = append(f.tenants, nil)[f.random.IntN(len(f.tenants)+1)]
		return fmt.Sprintf("give the adoption to tenant %d", slices.Index(f.tenants, f.holder))
	case n < 29:
		c.badHostname = true
	case n < 30:
		c.tier = f.oneOf("standard", "elevated")
	case n < 31:
		c.environment = f.oneOf("ground", "flight")
	case n < 33:
		c.lifecycle = f.oneOf("active", "active", "suspended", "decommissioning")
	case n < 35 && c.environment == "flight" && c.lifecycle != "decommissioning":
		c.lifecycle = "decommissioning"
	case n < 35:
		t.inGit = nil
		return "delete " + t.id()
	case n < 36:
		c.borrows = !c.borrows
	default:
		t.followRemedies()
	}
	return fmt.Sprintf("change %s to %+v", t.id(), *c)
}

func (f *fleetWalk) editStore(c *walkedClaim) {
	// A tenant that is created again cannot find a store that AWS knows by ID. The walk of one tenant covers those kinds.
	kinds := slices.DeleteFunc(slices.Clone(datastore.Kinds), func(k *datastore.Kind) bool { return k.Name == v1alpha1.Stream })
	kind := kinds[f.random.IntN(len(kinds))].Name
	name := walkedID(kind)
	if f.oneIn(2) {
		kind, name = v1alpha1.ObjectStore, f.oneOf(sharedStore, walkedID(v1alpha1.ObjectStore))
	}
	s, declared := c.stores[name]
	switch n := f.random.IntN(10); {
	case !declared:
		s = claimedStore{kind: kind, adopt: name == sharedStore, granted: true, lent: slices.Contains(lendable(), name)}
	case n < 2:
		delete(c.stores, name)
		return
	case n < 5:
		s.delete = !s.delete
	case n < 7:
		s.granted = !s.granted
	case n < 8:
		s.lent = slices.Contains(lendable(), name) && !s.lent
	default:
		s.expiring = kind == v1alpha1.ObjectStore && !s.expiring
	}
	c.stores[name] = s
}

// followRemedies edits the claim as its refusal asks, so that a walk does not stay refused for long.
func (t *walkedTenant) followRemedies() {
	c := t.inGit
	c.badHostname = false
	if t.world == nil || t.accepted.stores == nil || t.fresh {
		return
	}
	c.tier, c.environment = t.accepted.tier, t.accepted.environment
	if strings.Contains(t.world.refusal(), "spec.complianceTier to elevated") {
		c.tier = "elevated"
	}
	if strings.Contains(t.world.refusal(), "spec.environment.tier to flight") {
		c.environment = "flight"
	}
}
