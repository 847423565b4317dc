//go:build e2e

package e2e

import (
	"errors"
	"testing"

	"leasehold.dev/leasehold/apis/v1alpha1"
)

func TestATeamGetsNoMoreTenantsThanItsLimit(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, "")
	running := tm.claim("first", "workloads: []").waitReady()
	tm.edit("limits: {tenants: 2}")
	eventually(t, "Crossplane has seen the limit", func() error {
		return expect(running.status().Accepted.Team.Limits.Tenants != nil, "the tenant's status lacks it")
	})

	winner, loser := tm.claim("a", "workloads: []"), tm.claim("b", "workloads: []")
	eventually(t, "of two that arrive together, one is accepted and one refused", func() error {
		if hasCondition(loser.live(), v1alpha1.ConditionAccepted, "True") == nil {
			winner, loser = loser, winner
		}
		return errors.Join(hasCondition(winner.live(), "Ready", "True"), hasCondition(loser.live(), v1alpha1.ConditionAccepted, "False", "spec.limits.tenants allows 2"))
	})
	must(t, absent(t, hub.Cluster, namespace(loser.namespace)))

	before := running.snapshot()
	tm.edit("limits: {tenants: 0}")
	loser.waitFor(v1alpha1.ConditionAccepted, "False", "spec.limits.tenants allows 0")
	must(t, running.waitReady().kept(before))

	tm.edit("limits: {tenants: 2}")
	loser.waitFor(v1alpha1.ConditionAccepted, "False", "spec.limits.tenants allows 2")
	winner.delete()
	loser.waitReady()
}
