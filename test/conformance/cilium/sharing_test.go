//go:build conformance

package cilium

import (
	"path/filepath"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"leasehold.dev/leasehold/test/conformance/flows"
	"leasehold.dev/leasehold/test/upstream"
)

// Real packets are judged in the same states, by the same probes.
func TestCiliumOpensAPortBetweenTenantsOnlyWhileBothDeclareIt(t *testing.T) {
	t.Parallel()
	platform, judged := filepath.Join(onCilium(t).Folder, "platform.yaml"), map[string]bool{}
	for _, consent := range flows.Consents() {
		if judged[consent.Name] {
			continue
		}
		judged[consent.Name] = true
		t.Run(consent.Name, func(t *testing.T) {
			claims, _ := consent.Write(t)
			objects := rendered(t, platform, claims)
			policies := policiesIn(t, objects)
			upstream.Check(t, policies...)
			report(t, consent.Judge(betweenTenants(t, objects, policies)))
			if consent.Open {
				report(t, flows.JudgeUnguarded(betweenTenants(t, objects, nil)))
			}
		})
	}
}

// betweenTenants returns whether Cilium allows each probe between the sharing tenants, whose namespaces are among some objects.
func betweenTenants(t *testing.T, objects, policies []object) map[flows.Probe]bool {
	t.Helper()
	probes := flows.SharingProbes()
	req := requestFor(flows.SharingEndpoints(), policies, probes)
	for name, e := range req.Endpoints {
		e.NamespaceLabels = labelsOfNamespace(t, objects, e.Namespace)
		req.Endpoints[name] = e
	}
	allowed := map[flows.Probe]bool{}
	for i, v := range mustParse(t, req).Verdicts {
		allowed[probes[i]] = v.Allowed
	}
	return allowed
}

func labelsOfNamespace(t *testing.T, objects []object, name string) map[string]string {
	t.Helper()
	for _, o := range objects {
		if u := (unstructured.Unstructured{Object: o}); u.GetKind() == "Namespace" && u.GetName() == name {
			return u.GetLabels()
		}
	}
	t.Fatalf("nothing composes the namespace %s", name)
	return nil
}
