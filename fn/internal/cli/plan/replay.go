package plan

import (
	"maps"
	"reflect"
	"slices"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/progress"
	"leasehold.dev/leasehold/fn/internal/pipeline"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
)

// A past is what a replay of the history has found. It presumes that the cluster was given every commit, in order.
type past struct {
	// tenants holds, by object, the tenants that some commit declares.
	tenants map[string]*held
	// left holds the stores that lost their entry, each as it last was.
	left map[storeKey]leftStore
	// guarded holds the stores of the tenants that Git deleted and that a guard should have kept. The guard needs a tenant's status, so it can miss one.
	guarded map[storeKey]store
	// keys holds, by tenant ID, the region of each tenant that has had a KMS key. A key is never deleted.
	keys map[string]string
	// cut says why older commits are unknown. It is empty if the history is whole.
	cut string
	// noHistory means that there is none to read, as with a folder for a base.
	noHistory bool
}

// A leftStore is a store whose entry or tenant was removed.
type leftStore struct {
	store
	// tenantDeleted means that the tenant has gone since, and its status with it.
	tenantDeleted bool
	// position is that of the commit that removed it.
	position int
}

// A step is one commit, prepared for every tenant's replay.
type step struct {
	Commit
	tenants map[string]*declared.Tenant
	// partial means that a file cannot be read, so a tenant that is missing may not have been removed.
	partial bool
	// sameRecords means that the records are those of the step before.
	sameRecords bool
}

// replay runs the tenants that have one of some names through every commit, up to and including the base. It goes by name
// and not by object, because a claim that was in another namespace had the same stores.
func replay(log Log, base *declared.Set, names map[string]bool) *past {
	commits := log.Commits
	if len(commits) == 0 || commits[len(commits)-1].Set != base {
		commits = append(slices.Clip(commits), Commit{Set: base})
	}
	steps, objects := make([]step, len(commits)), map[string]bool{}
	for i, commit := range commits {
		steps[i] = step{Commit: commit, tenants: map[string]*declared.Tenant{}, partial: slices.ContainsFunc(commit.Set.FileProblems, hidesObjects)}
		steps[i].sameRecords = i > 0 && slices.EqualFunc(commits[i-1].Set.Records, commit.Set.Records, func(a, b *declared.Record) bool { return a.Object.Equal(b.Object) })
		for _, t := range commit.Set.Tenants {
			if names[t.Name] {
				steps[i].tenants[t.Object.String()], objects[t.Object.String()] = t, true
			}
		}
	}
	found := &past{tenants: map[string]*held{}, left: map[storeKey]leftStore{}, guarded: map[storeKey]store{}, keys: map[string]string{}, cut: log.Cut}
	sorted := slices.Sorted(maps.Keys(objects))
	for i, l := range progress.Map(base.Progress, "replaying tenants", sorted, func(object string) *life { return live(object, steps) }) {
		found.tenants[sorted[i]] = &l.held
		maps.Copy(found.keys, l.keys)
		for _, s := range l.guarded {
			found.guarded[s.key] = s
		}
		for key, s := range l.left {
			if other, ok := found.left[key]; !ok || other.position < s.position {
				found.left[key] = s
			}
		}
	}
	return found
}

// A life is the replay of one object.
type life struct {
	held
	// last is the object as Git last had it, which differs from the held declaration while it is paused.
	last *declared.Tenant
	// position is that of the commit that last had it.
	position int
	// accepted is the last commit whose declaration was accepted.
	accepted Commit
	// inForceBy is the request that gave what is in force.
	inForceBy *admit.Request
	left      map[storeKey]leftStore
	// guarded lists its stores as they were at each deletion that the guard refuses, retained ones included.
	guarded []store
	// keys is its part of past.keys.
	keys map[string]string
}

func live(object string, steps []step) *life {
	l := &life{left: map[storeKey]leftStore{}}
	for position, s := range steps {
		switch t := s.tenants[object]; {
		case t != nil:
			l.apply(t, s, position)
		case l.last != nil && !s.partial:
			l.remove(position)
		}
	}
	l.shrink()
	return l
}

// shrink drops what can be worked out again when the tenant is compared, since a change may reach every tenant of a fleet.
func (l *life) shrink() {
	switch {
	case l.source != nil:
		// Its peers need it too, so it stays resolved.
		l.held = *l.withoutResources()
	case l.inForceBy != nil && len(l.offLimits) == 0:
		// The status of a store that is off limits is not what the request gives.
		l.inForce, l.status, l.folded = pipeline.TenantOutcome{}, v1alpha1.TenantStatus{}, l.inForceBy
	}
}

// apply gives the tenant one commit.
func (l *life) apply(t *declared.Tenant, s step, position int) {
	if len(s.Set.Repeats[t.Object]) > 0 {
		// Either copy may have been applied, or neither.
		return
	}
	first, paused := l.last == nil, isPaused(t)
	unchanged := !first && s.sameRecords && l.position == position-1 && l.last.Object.Equal(t.Object)
	l.last, l.position, l.pausedThroughout = t, position, paused && (first || l.pausedThroughout)
	turnedAway := !unchanged && !paused && l.turnsAway(t)
	switch {
	case unchanged || (paused && !first && !isClaim(t)):
		// A paused XTenant sees no edit at all.
		return
	case first || (!paused && !turnedAway):
		// A tenant that is paused when it first appears is taken as running, since it may have been applied before it came to Git.
		l.declaration = t.Declaration
	}
	request := l.request(s.Set, l.declaration)
	is := pipeline.Tenant(request)
	if len(is.Problems) == 0 && !turnedAway {
		l.accepted, l.acceptedIn = s.Commit, nil
	} else {
		l.acceptedIn = new(l.accepted)
	}
	if is.Tenant != nil {
		l.remember(is, s.Commit, position)
		l.keepSource(request)
		l.inForceBy = request
	}
}

// remember notes what a new outcome does to the stores, and makes it the one in force.
func (l *life) remember(is pipeline.TenantOutcome, commit Commit, position int) {
	after, disarmedIn := storesOf(is), map[string]Commit{}
	for _, was := range markLostRights(l.stores(), is) {
		now, kept := find(after, was)
		earlier, wasDisarmed := l.disarmedIn[was.ID()]
		switch {
		case !kept:
			l.leave(was, position)
		case was.armed && !now.armed:
			disarmedIn[was.ID()] = commit
		case wasDisarmed && reflect.DeepEqual(was.Datastore, now.Datastore):
			disarmedIn[was.ID()] = earlier
		}
	}
	offLimits := map[string]bool{}
	for i, s := range after {
		if left, ok := l.left[s.key]; ok && !left.armed && left.above(s) {
			// The function records no fixed settings for such a store, so that the tier can still be raised.
			offLimits[s.ID()], is.Status.Datastores[i].Fixed = true, nil
		}
	}
	if t := is.Tenant; t.Controls.TenantKey {
		l.keys = map[string]string{t.ID(): t.Cluster.AWS.Region}
	}
	l.inForce, l.status, l.disarmedIn, l.offLimits = is, *is.Status, disarmedIn, offLimits
}

func (l *life) leave(s store, position int) {
	if s.isHeld() {
		s.armed = s.armed && !s.losesRight
		l.left[s.key] = leftStore{store: s, position: position}
	}
}

// remove deletes the tenant, unless the guard on flight tenants keeps it.
func (l *life) remove(position int) {
	if l.inForce.Tenant != nil && l.inForce.Tenant.InFlight() && l.last.Spec.Lifecycle != v1alpha1.Decommissioning {
		for _, s := range l.left {
			l.guarded = append(l.guarded, s.store)
		}
		l.guarded = append(l.guarded, slices.DeleteFunc(l.stores(), func(s store) bool { return !s.isHeld() })...)
		return
	}
	for _, s := range l.stores() {
		l.leave(s, position)
	}
	for key, s := range l.left {
		s.tenantDeleted = true
		l.left[key] = s
	}
	*l = life{left: l.left, guarded: l.guarded, keys: l.keys}
}
