package scenarios

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"

	"leasehold.dev/leasehold/apis/aws"
)

func TestInstallActivatesAndLetsCrossplaneManageEveryKindThatIsEmitted(t *testing.T) {
	activated := read("package/install/activation.yaml")[0].texts("spec.activate")
	rules := slices.Concat(read("package/install/crossplane-rbac.yaml")[0].objects("rules"), read("package/install/optional/profile-rbac.yaml")[0].objects("rules"))
	local := tenant(t).asRecord("dev")

	managed := map[string]bool{}
	worlds := variety(t)
	worlds["observed issuer"] = tenant(t).editRecord("dev", "identity: irsa").asRecord("dev")
	worlds["vault policy"] = atTier(t, "hipaa", everyKind).editRecord("dev", withVaultPolicy)
	worlds["created"] = created(t)
	for name, w := range worlds {
		checked := map[bool]*world{true: w, false: local}[name == "created"]
		for _, o := range w.previewed().desired {
			kind := o.unstructured().GroupVersionKind()
			resource, _ := meta.UnsafeGuessKindToResource(kind)
			crd := resource.Resource + "." + kind.Group
			if service, isAWS := strings.CutSuffix(kind.Group, ".aws.m.upbound.io"); isAWS {
				crd = aws.Kind{Service: service, Name: kind.Kind}.CRD()
				// This fails the test unless the local TenantCluster checks that the CRD is installed.
				checked.record(crd)
			}
			if o.get("spec.forProvider") != nil {
				managed[crd] = true
			}
			// Crossplane's own role covers Secrets.
			if kind.Kind != "Secret" && !slices.ContainsFunc(rules, func(rule object) bool {
				resources := rule.texts("resources")
				return slices.Contains(rule.texts("apiGroups"), kind.Group) && slices.Contains(rule.texts("verbs"), "patch") &&
					(resources[0] == "*" || slices.Contains(resources, resource.Resource))
			}) {
				t.Errorf("Crossplane's role lacks %s", crd)
			}
		}
	}
	expectEqual(t, "activated kinds", slices.Sorted(maps.Keys(managed)), slices.Sorted(slices.Values(activated)))
}
