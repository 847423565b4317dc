//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/controlplane"
	"leasehold.dev/leasehold/test/standin"
)

// A team is a Team that belongs to one test, which keeps that test apart from the others. In the YAML
// that its methods take, $TEAM stands for its name, and a spec is written without its outer braces.
type team struct {
	t    *testing.T
	name string
}

var teams atomic.Int32

// newTeam creates a Team and its claim namespace, and waits until it is Ready.
func newTeam(t *testing.T, spec string) *team {
	t.Helper()
	return newTeamNamed(t, fmt.Sprintf("t%02d", teams.Add(1)), spec)
}

func newTeamNamed(t *testing.T, name, spec string) *team {
	t.Helper()
	needPlatform(t)
	tm := &team{t: t, name: name}
	must(t, hub.Apply(t.Context(), namespace(name), tm.declare("Team", name, spec)))
	t.Cleanup(func() { pause(t, tm.record()) })
	waitForCondition(t, tm.record(), "Ready", "True")
	return tm
}

func (tm *team) expand(text string) string {
	return strings.ReplaceAll(text, "$TEAM", tm.name)
}

func (tm *team) declare(kind, name, spec string) *object {
	tm.t.Helper()
	return parse(tm.t, "{apiVersion: %s, kind: %s, metadata: {name: %s}, spec: {%s}}", v1alpha1.APIVersion, kind, name, tm.expand(spec))
}

func (tm *team) record() *object {
	return record("Team", tm.name)
}

// patch merges fields into the spec of an object on the hub.
func (tm *team) patch(o *object, spec string) {
	tm.t.Helper()
	must(tm.t, hub.Client.Patch(tm.t.Context(), o.DeepCopy(), mergePatch(tm.t, tm.expand("spec: {"+spec+"}")), client.FieldValidation("Strict")))
}

func (tm *team) edit(spec string) {
	tm.t.Helper()
	tm.patch(tm.record(), spec)
}

// developer returns a client for a member of the team's group.
func (tm *team) developer(c *controlplane.Cluster) client.Client {
	tm.t.Helper()
	if c == spoke {
		// The spoke's policies come from its record, and are stored a moment before they are enforced.
		must(tm.t, c.AwaitPolicies(tm.t.Context()))
	}
	developer, err := c.As("developer", "team-"+tm.name+":developers")
	must(tm.t, err)
	return developer
}

// registerSpoke registers the spoke as the cluster $TEAM, with changes to testdata/remote.yaml.
func (tm *team) registerSpoke(changes string) *controlplane.Link {
	t := tm.t
	t.Helper()
	link := spoke.Link()
	must(t, providers.Connect(tm.name, link.Config))
	must(t, spoke.Apply(t.Context(), namespace(tm.name+"-flux")))

	file, err := os.ReadFile("testdata/remote.yaml")
	must(t, err)
	cluster := parse(t, "%s", tm.expand(string(file)))
	base, err := cluster.MarshalJSON()
	must(t, err)
	patch, err := tm.declare("TenantCluster", tm.name, changes).MarshalJSON()
	must(t, err)
	merged, err := jsonpatch.MergePatch(base, patch)
	must(t, err)
	must(t, hub.Apply(t.Context(), parse(t, "%s", merged)))
	t.Cleanup(func() { pause(t, tm.cluster()) })
	return link
}

func (tm *team) cluster() *object {
	return record("TenantCluster", tm.name)
}

// intercept runs a hook on the AWS calls made for the team's tenants, until remove is called or the test ends.
func (tm *team) intercept(hook standin.Hook) (remove func()) {
	remove = cloud.Intercept(func(call standin.Call) error {
		if owner, _ := claimOf(call.Labels); owner != tm.name {
			return nil
		}
		return hook(call)
	})
	tm.t.Cleanup(remove)
	return remove
}

// failCreating makes AWS answer err whenever the team's tenants create one kind of resource.
func (tm *team) failCreating(kind standin.Kind, err error) (remove func()) {
	return tm.intercept(func(call standin.Call) error {
		if call.Verb == standin.Create && call.Kind == kind {
			return err
		}
		return nil
	})
}
