//go:build e2e

package e2e

import (
	"errors"
	"strings"
	"testing"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/controlplane"
)

const foreignHost = "would make external-dns publish shop.south.example.org"

// annotateSpoke changes an annotation of the record of a fleet's remote cluster, as docs/releasing.md does.
func annotateSpoke(t *testing.T, f *fleet, change string) {
	t.Helper()
	_, err := kubectl(t, "", "annotate", "tenantcluster", f.remote.team.cluster().GetName(), change)
	must(t, err)
}

// waitForWarning waits until a new rule admits what it would refuse in a tenant's namespace, with a warning. An older rule must still refuse.
func waitForWarning(t *testing.T, c *controlplane.Cluster, tn *tenant) {
	t.Helper()
	var warnings strings.Builder
	config := rest.CopyConfig(c.Config)
	config.WarningHandler = rest.NewWarningWriter(&warnings, rest.WarningWriterOptions{})
	user, err := client.New(config, client.Options{Mapper: c.Client.RESTMapper()})
	must(t, err)
	eventually(t, "a new rule warns in "+tn.namespace, func() error {
		return errors.Join(tryCreate(t, user, tn.reported("dns-annotation/service.yaml")), mentions(warnings.String(), foreignHost))
	})
	must(t, refused(tryCreate(t, user, service(t, tn.namespace, "type: NodePort")), "NodePort"))
}

// enforceNewRules checks that the new rules have reached the spoke as warnings, and then enforces them there.
func enforceNewRules(t *testing.T, f *fleet) {
	t.Helper()
	waitForWarning(t, spoke, f.remote)
	annotateSpoke(t, f, v1alpha1.AnnotationNewRules+"-")
	for c, tn := range map[*controlplane.Cluster]*tenant{hub.Cluster: f.local, spoke: f.remote} {
		eventually(t, "a new rule is enforced in "+tn.namespace, func() error {
			return refused(tryCreate(t, c.Client, tn.reported("dns-annotation/service.yaml")), foreignHost)
		})
	}
}
