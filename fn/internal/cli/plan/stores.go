package plan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/datastore"
	"leasehold.dev/leasehold/fn/internal/pipeline"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
)

func (c *changes) stores(before, after []store) {
	fresh := slices.DeleteFunc(slices.Clone(after), func(s store) bool { _, ok := find(before, s); return ok })
	unclaimed := slices.Clone(fresh)
	for _, was := range before {
		if is, ok := find(after, was); ok {
			c.storeKept(was, is)
			continue
		}
		hint := ""
		if i := likelyRename(was, unclaimed); i >= 0 {
			hint = "; if " + unclaimed[i].Name + " is the same store, give it createdAs: " + was.ID()
			unclaimed = slices.Delete(unclaimed, i, i+1)
		}
		c.storeRemoved(was, hint)
	}
	for _, s := range fresh {
		c.storeAdded(s)
	}
}

// likelyRename returns the index of the new store that is most like a removed one, or -1 if none could be the same store.
func likelyRename(gone store, fresh []store) int {
	couldBe := func(s store) bool { return s.Kind == gone.Kind && maps.Equal(s.fixed, gone.fixed) }
	for _, alike := range []func(store) bool{
		func(s store) bool { return s.Name == gone.Name },
		func(s store) bool { return len(differences(options(gone), options(s))) == 0 },
		couldBe,
	} {
		if i := slices.IndexFunc(fresh, func(s store) bool { return couldBe(s) && alike(s) }); i >= 0 {
			return i
		}
	}
	return -1
}

// about ties the last change to a store that the tenant lets go of or takes, so that a move between tenants can be found.
func (c changes) about(s store) { c[len(c)-1].store = &s }

// markLostRights marks the adopted stores whose adoption an outcome no longer has.
func markLostRights(stores []store, is pipeline.TenantOutcome) []store {
	for i := range stores {
		s := &stores[i]
		s.losesRight = s.right != "" && !admit.Lists(&is.Status.Accepted.Team, s.Kind, s.externalName)
	}
	return stores
}

func (c *changes) storeRemoved(s store, hint string) {
	name := cmp.Or(s.key.name, "it")
	switch {
	case s.armed && s.losesRight:
		c.add(Destroyed, s.subject(), "%s is armed, so it is deleted from AWS, with its data, if this edit reaches the cluster before the Team's; "+
			"withdraw the adoption first, and remove the entry in a later change", name)
		(*c)[len(*c)-1].Possible = true
	case s.armed:
		c.add(Destroyed, s.subject(), "this %s store is deleted from AWS, with its data%s", s.Kind, hint)
	case s.disarmedIn != nil:
		c.add(Destroyed, s.subject(), "this %s store may be deleted from AWS, with its data: the last change to its entry disarmed it%s, and the cluster "+
			"may not have seen that; merge this only once its status no longer shows armed: true, which --state checks%s", s.Kind, s.disarmedIn.in(), hint)
		(*c)[len(*c)-1].Possible = true
	case s.withdrawn():
		c.add(Changed, s.subject(), "its entry is removed; %s is not touched, since its adoption was withdrawn earlier", name)
		return
	case s.observeOnly:
		c.add(Changed, s.subject(), "its entry is removed; %s is not touched, since it was only observed", name)
		return
	case s.unborn:
		c.add(Changed, s.subject(), "its entry is removed before the store was created")
		return
	case s.awaits:
		c.add(Orphaned, s.subject(), "if it was ever adopted, it is retained in AWS, out of every workload's reach%s", hint)
		return
	case s.DeletionPolicy == v1alpha1.Delete && s.right != v1alpha1.AdoptionUnlisted:
		c.add(Orphaned, s.subject(), "%s is retained in AWS, because the cluster has not armed it yet; once it has, this change deletes the data%s", name, hint)
	default:
		c.add(Orphaned, s.subject(), "%s is retained in AWS, out of every workload's reach%s", name, hint)
	}
	c.about(s)
}

func (c *changes) storeAdded(s store) {
	expiry := s.kind().Expiry(s.Datastore)
	switch {
	case s.withdrawn():
		c.add(Changed, s.subject(), "is declared again, but gives no access to %s until the Team lists its adoption", s.key.name)
		return
	case s.observeOnly:
		c.add(Adopted, s.subject(), "the %s store %s is only observed: workloads can reach it, and nothing is written to it", s.Kind, s.key.name)
		return
	case s.RestoreFrom != nil && !s.remembered && s.earlier == nil:
		c.storeRestored(s)
	case s.remembered || s.earlier != nil || s.adopted():
		c.storeTaken(s)
	case s.awaits:
		c.add(Created, s.subject(), "%s, which waits for its entry in the Team's adoptions", s.Kind)
	case expiry != "":
		c.add(Created, s.subject(), "%s, whose %s", s.Kind, expiry)
		c.about(s)
	default:
		c.add(Created, s.subject(), "%s", s.Kind)
		c.about(s)
	}
	c.arming(store{}, s)
}

// storeRestored describes a new store that starts with another's data. An expiry applies to that data at once, however old it is.
func (c *changes) storeRestored(s store) {
	c.add(Created, s.subject(), "%s, restored from %s; the source, %s, is not touched", s.Kind, datastore.DescribeRestore(s.Datastore), s.source)
	c.about(s)
	if expiry := s.kind().Expiry(s.Datastore); expiry != "" {
		c.add(Expiry, s.subject(), "%s, so those that are restored after their time are deleted again; leave that option out until you have what you need", expiry)
	}
}

// storeTaken describes an entry that gets a store which already has data. If the store's present settings are unknown, any expiry counts as new.
func (c *changes) storeTaken(s store) {
	switch {
	// Another tenant may have held an adopted store in between, so only a store that the tenant created counts as taken back.
	case s.earlier != nil && s.earlier.tenantDeleted && s.earlier.tenant == s.tenant && s.right == "":
		c.add(Adopted, s.subject(), "the %s store %s, which this tenant left in AWS when it was deleted, is taken back with its data", s.Kind, s.key.name)
	case s.remembered && s.right == "":
		c.add(Adopted, s.subject(), "the retained %s store %s is taken back, with its data", s.Kind, s.key.name)
	default:
		c.add(Adopted, s.subject(), "the %s store %s, with its data; the tenant is refused if the store's AWS tags show a higher tier", s.Kind, s.key.name)
	}
	c.about(s)
	if s.earlier != nil {
		c.options(s.earlier.store, s)
		return
	}
	for _, loss := range s.kind().Losses(nil, s.Datastore) {
		c.add(Expiry, s.subject(), "%s, and the data that it has already is not spared", loss.Text)
	}
}

func (c *changes) storeKept(was, is store) {
	switch {
	case is.withdrawn():
		c.storeWithdrawn(was, is)
		return
	case is.observeOnly && (was.awaits || was.withdrawn()):
		c.storeAdded(is)
		return
	case is.observeOnly && !was.observeOnly:
		c.add(Changed, is.subject(), "is only observed from now on, so %s keeps its settings as they are, and leaves any backup plan", is.key.name)
	case was.withdrawn() || (was.awaits && is.adopted()) || (was.observeOnly && !is.observeOnly):
		is.remembered = false
		c.storeTaken(is)
		c.arming(was, is)
		return
	case was.offLimits && is.earlier != nil && is.earlier.above(is):
		return
	case (was.unborn || was.offLimits) && (is.earlier != nil || is.adopted()):
		c.storeAdded(is)
		return
	case was.awaits && !is.awaits:
		c.add(Created, is.subject(), "%s, in place of the one that it was to adopt", is.Kind)
	case was.right == v1alpha1.AdoptionUnlisted && is.adopted():
		c.add(Changed, is.subject(), "its Team lists the adoption of %s again", is.key.name)
	}
	if was.Name != is.Name {
		c.add(Changed, is.subject(), "is renamed from %s, with its bindings, and keeps its data", was.Name)
	}
	if was.RestoreFrom != nil && is.RestoreFrom == nil {
		c.add(Changed, is.subject(), "restoreFrom is removed, which changes nothing unless the restore has failed; the store would then be created empty")
	}
	c.options(was, is)
	c.arming(was, is)
}

// storeWithdrawn describes a store whose adoption is withdrawn, by this change or by an earlier one.
func (c *changes) storeWithdrawn(was, is store) {
	switch losses := is.kind().Losses(was.Datastore, is.Datastore); {
	case was.observeOnly && !was.withdrawn():
		c.add(Changed, is.subject(), "its adoption is withdrawn, so no workload reaches %s, which was only observed", is.key.name)
	case !was.withdrawn():
		c.add(Orphaned, is.subject(), "its adoption is withdrawn, so %s stays in AWS, out of every workload's reach; to go on using it, keep its entry in the Team's adoptions", is.key.name)
		c.about(was)
	case !was.exported && len(losses) > 0:
		for _, loss := range losses {
			c.add(Expiry, is.subject(), "%s, if its adoption went while the first release ran, since the tenant then still holds %s; --state shows whether it does", loss.Text, is.key.name)
			(*c)[len(*c)-1].Possible = true
		}
	case len(differences(was.Datastore, is.Datastore)) > 0:
		c.add(Changed, is.subject(), "the edit has no effect: its adoption was withdrawn, so this tenant can neither reach, change nor delete %s", is.key.name)
	}
}

// options describes each option that differs between two entries for one store.
func (c *changes) options(was, is store) {
	if is.observeOnly {
		if len(differences(options(was), options(is))) > 0 {
			c.add(Changed, is.subject(), "the edit of its options has no effect, since it is only observed")
		}
		return
	}
	c.logins(was, is)
	losses := is.kind().Losses(was.Datastore, is.Datastore)
	for _, loss := range losses {
		c.add(Expiry, is.subject(), "%s", loss.Text)
	}
	for _, d := range differences(options(was), options(is)) {
		switch {
		case slices.ContainsFunc(losses, func(l datastore.Loss) bool { return l.Option == d.path || l.Also == d.path }):
		case strings.HasPrefix(d.path, "sources"), d.path == "logins", d.path == "passwordGeneration":
			// These have lines of their own.
		case d.path == "maxStorageGB" && shrinks(was.Cache, is.Cache):
			c.add(Shrunk, is.subject(), "%s; a cache that reaches its limit may evict keys or refuse writes", d)
		case d.path == "instances" && is.instances < was.instances:
			c.add(Shrunk, is.subject(), "%s; if a deleted instance is the writer, connections drop while another takes over", d)
		case d.path == "nodeType":
			c.add(Changed, is.subject(), "%s; AWS replaces the nodes, and refuses a type that is too small for the data", d)
		case d.path == "replicas" && is.Cache.Replicas != nil && *is.Cache.Replicas == 0:
			c.add(Shrunk, is.subject(), "%s; a node that fails then loses what the cache holds", d)
		default:
			c.add(Changed, is.subject(), "%s", d)
		}
	}
}

func shrinks(was, is *v1alpha1.CacheOptions) bool {
	return was != nil && is != nil && is.MaxStorageGB > 0 && (was.MaxStorageGB == 0 || is.MaxStorageGB < was.MaxStorageGB)
}

func (c *changes) arming(was, is store) {
	asked := func(s store) bool { return s.Datastore != nil && s.DeletionPolicy == v1alpha1.Delete && !s.withdrawn() }
	switch {
	case is.armed && !was.armed && (!asked(was) || was.right != is.right):
		c.add(Armed, is.subject(), "deletion protection goes off; from now on, removing its entry or the tenant destroys it")
	case asked(is) && !asked(was) && !is.armed:
		c.add(Changed, is.subject(), "asks to be armed and is not, since its Team does not list its adoption")
	case (was.armed && !is.armed) || (asked(was) && !asked(is)):
		c.add(Changed, is.subject(), "is no longer armed; once its status shows that, removing its entry would leave it in AWS")
	}
}
