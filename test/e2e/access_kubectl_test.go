//go:build e2e

package e2e

import (
	"errors"
	"strings"
	"testing"

	"leasehold.dev/leasehold/test/controlplane"
)

func testKubectlGetAll(t *testing.T, c *controlplane.Cluster) {
	g := newGuarded(t, c, "everything", "")
	must(t, c.Apply(t.Context(), deployment(t, g.name), parse(t, `{apiVersion: %s, kind: RoleBinding, metadata: {name: viewer, namespace: %s},
		roleRef: {kind: ClusterRole, name: tenant-viewer}, subjects: [{kind: User, name: viewer}]}`, rbacV1, g.name)))
	for _, user := range []string{"developer", "viewer"} {
		eventually(t, "`kubectl get all` works for a "+user, func() error {
			out, err := g.kubectl("--as", user, "get", "all")
			return errors.Join(err, mentions(out, "deployment.apps/web"), expect(!strings.Contains(out, "Forbidden"), "it prints: %s", out))
		})
	}
	mayNot(t, g.developer, g.name, writeVerbs, []string{"daemonsets.apps", "replicationcontrollers"})
}
