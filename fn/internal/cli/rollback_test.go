package cli

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"leasehold.dev/leasehold/fn/internal/cli/status"
)

func TestATenantsStatusIsEnoughToFindNewKubernetesFields(t *testing.T) {
	const defaults = "containerDefaults: {limits: {}}"
	enter(t, mayBalance, aBalancer, withIngress("TCP"),
		demo("spec:\n", "spec:\n  "+defaults+"\n"),
		large("spec:\n", "spec:\n  "+defaults+"\n"),
		bravo("spec:\n", "spec:\n  images: []\n  admission: {priorityClasses: [batch]}\n"),
		cluster("name: shared}", "name: shared, from: {namespaces: [proxies]}}"),
		cluster("namespace: flux-system}", "namespace: flux-system, extraKinds: [{group: external-secrets.io, kind: ExternalSecret}]}"),
		cluster("spec:\n", "spec:\n  dns: {cidrs: [172.20.0.10/32]}\n  network: {startupTaint: none}\n  vcluster: {imageRegistry: mirror.example.org}\n"))
	run(t, "check", ".").expect(t, "Each field is valid.", exitOK)
	var places []string
	for _, b := range decode[status.Rollback](t, run(t, "status", "--rollback", "-o", "json", newHub(t).export())).Blockers {
		places = append(places, b.Object+" "+b.Field)
	}
	want := []string{
		"TenantCluster dev spec.dns", "TenantCluster dev spec.gateway.from", "TenantCluster dev spec.gitops.extraKinds",
		"TenantCluster dev spec.network", "TenantCluster dev spec.vcluster", "TenantProfile large spec.containerDefaults",
		"Tenant bravo/demo spec.containerDefaults", "Tenant bravo/demo spec.ingress", "Team bravo spec.admission", "Team bravo spec.images",
	}
	if diff := cmp.Diff(want, places); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestARollbackNamesTheFlowsThatItCloses(t *testing.T) {
	notes := func(edits ...edit) []string {
		enter(t, edits...)
		got := decode[status.Rollback](t, run(t, "status", "--rollback", "-o", "json", newHub(t).export()))
		if got.Blocked {
			t.Errorf("want no blocker, got %v", got.Blockers)
		}
		return got.Notes
	}
	usual := notes()
	want := append([]string{
		"Under release 449f3bc, *.example.com in the egress of Tenant alpha/shop matches only one label.",
		"Release 449f3bc gives the pods of Tenant alpha/shop no flow to the Kubernetes API. If they use a profile's binding, add a network policy for it to the profile.",
		"Release 449f3bc opens no flow to AWS for a Team's policy or a profile's role. If the pods of Tenant alpha/shop need one, add it to spec.egress.",
	}, usual...)
	got := notes(aReader, shop("api.example.com", "'*.example.com'"), shop("{name: reports,", "{name: reports, policies: [mail],"),
		cluster("      id: vpc-01\n", "      id: vpc-01\n      endpointCIDRs: [10.10.5.0/28]\n"))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
