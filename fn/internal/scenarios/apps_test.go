package scenarios

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"leasehold.dev/leasehold/fn/internal/pipeline/compose/gitops"
	"leasehold.dev/leasehold/test/upstream"
)

const externalSecrets = "gitops: {extraKinds: [{group: external-secrets.io, kind: ExternalSecret}]}"

func TestExtraKindsJoinAnArgoCDProjectAndMakeItTryAgain(t *testing.T) {
	w := tenant(t, webApp).editRecord("dev", onArgoCD).mustBeReady()
	before := w.resource(applicationKey)
	w.editRecord("dev", `gitops: {extraKinds: [{group: external-secrets.io, kind: ExternalSecret}, {kind: Secret}, {group: argoproj.io, kind: Rollout}]}`).mustBeReady()
	kinds := w.under("gitops/project/").objects("spec.namespaceResourceWhitelist")[len(gitops.DeveloperKinds):]
	expectEqual(t, "added kinds", []object{parse("{group: argoproj.io, kind: Rollout}"), parse("{group: external-secrets.io, kind: ExternalSecret}")}, kinds)
	expectFieldOnlyIn(t, "spec.source.name", w.resource(applicationKey), before)
	upstream.Check(t, w.resource(applicationKey))

	withBoth := w.resource(applicationKey).text("spec.source.name")
	if w.editRecord("dev", externalSecrets).pass().resource(applicationKey).text("spec.source.name") == withBoth {
		t.Error("the source keeps its name when the kinds change")
	}
	expectKeyOnlyIn(t, "gitops/extra-kinds", tenant(t).editRecord("dev", externalSecrets).asRecord("dev").previewed().desired, w.asRecord("dev").previewed().desired)
}

func TestExtraKindsAreOneRoleThatFluxHasOnlyInEachNamespace(t *testing.T) {
	for name, w := range map[string]*world{"dev": tenant(t, webApp), "far": remote(t, webApp)} {
		w.editRecord(name, `gitops: {extraKinds: [{group: external-secrets.io, kind: ExternalSecret}, {group: a.example.org, kind: Elasticsearch},
			{group: b.example.org, kind: RetryPolicy}, {group: c.example.org, kind: ApiKey}, {group: d.example.org, kind: Redis, plural: redis}]}`).mustBeReady()
		role := w.asRecord(name).previewed().resource("gitops/extra-kinds").unwrapped()
		var granted []string
		for _, rule := range role.objects("rules") {
			granted = append(granted, rule.text("resources[0]")+"."+rule.text("apiGroups[0]"))
			expect(t, rule, "verbs: [get, list, watch, create, update, patch, delete]")
		}
		expectEqual(t, "resources", strings.Fields(`elasticsearches.a.example.org retrypolicies.b.example.org apikeys.c.example.org
			redis.d.example.org externalsecrets.external-secrets.io`), granted)
		expect(t, w.resource("gitops/extra-kinds").unwrapped(), fmt.Sprintf(`{kind: RoleBinding, metadata.namespace: team-alpha-shop, roleRef.name: %q,
			subjects: [{kind: ServiceAccount, name: leasehold-deployer, namespace: team-alpha-shop}]}`, role.text("metadata.name")))

		// A withdrawal reaches a tenant whose own edit is refused.
		with := w.desired
		expectKeyOnlyIn(t, "gitops/extra-kinds", with, w.edit("colour: red").editRecord(name, "gitops: {extraKinds: null}").settle().desired)
	}
}

func TestNoTenantBindsExtraKindsBeforeTheRecordHasItsRole(t *testing.T) {
	w := tenant(t, webApp).mustBeReady().editRecord("dev", externalSecrets)
	// Crossplane writes no status after the API server refuses the role.
	w.record("dev").merge(parse("{metadata: {generation: 2}, status: {observedGeneration: 1, conditions: [{type: Ready, status: 'True'}]}}"))
	before := w.mustBeReady().desired
	w.record("dev").merge(parse("status: {observedGeneration: 2}"))
	expectKeyOnlyIn(t, "gitops/extra-kinds", w.mustBeReady().desired, before)
}

func TestCrossplaneMayWriteOnlyThatClusterRoleAndNeverEscalate(t *testing.T) {
	name := tenant(t).editRecord("dev", externalSecrets).asRecord("dev").previewed().resource("gitops/extra-kinds").text("metadata.name")
	var writable [][]string
	for _, rule := range read("package/install/crossplane-rbac.yaml")[0].objects("rules") {
		expectEqual(t, "escalate", false, slices.Contains(rule.texts("verbs"), "escalate"))
		if slices.Contains(rule.texts("resources"), "clusterroles") && slices.Contains(rule.texts("verbs"), "patch") {
			writable = append(writable, rule.texts("resourceNames"))
		}
	}
	expectEqual(t, "writable ClusterRoles", [][]string{{name}}, writable)
}

// refusalOfKinds returns what a TenantCluster says of some entries of extraKinds, each written as KIND.GROUP or as YAML.
func refusalOfKinds(t *testing.T, engine string, kinds ...string) string {
	entries := slices.Clone(kinds)
	for i, entry := range entries {
		if !strings.HasPrefix(entry, "{") {
			kind, group, _ := strings.Cut(entry, ".")
			entries[i] = fmt.Sprintf("{group: %q, kind: %q}", group, kind)
		}
	}
	return tenant(t).editRecord("dev", fmt.Sprintf("gitops: {engine: %s, extraKinds: [%s]}", engine, strings.Join(entries, ", "))).asRecord("dev").pass().refusal()
}

func TestAKindThatWouldUndoAGuardIsRefused(t *testing.T) {
	for reason, list := range map[string]string{
		"open the tenant's network": `NetworkPolicy.networking.k8s.io CiliumNetworkPolicy.cilium.io NetworkSet.crd.projectcalico.org NetworkPolicy.new-cni.example.org
			ApplicationNetworkPolicy.networking.k8s.aws PolicyEndpoint.networking.k8s.aws SecurityGroupPolicy.vpcresources.k8s.aws NetworkAttachmentDefinition.k8s.cni.cncf.io`,
		"traffic or hostnames": `Endpoints EndpointSlice.discovery.k8s.io Ingress.networking.k8s.io Gateway.gateway.networking.k8s.io ReferenceGrant.gateway.networking.k8s.io
			TCPRoute.gateway.networking.k8s.io XListenerSet.gateway.networking.x-k8s.io TargetGroupBinding.elbv2.k8s.aws TargetGroupBinding.eks.amazonaws.com
			DNSEndpoint.externaldns.k8s.io Backend.gateway.envoyproxy.io VirtualService.networking.istio.io IngressRoute.traefik.io`,
		"give itself rights":      "Role.rbac.authorization.k8s.io RoleBinding.rbac.authorization.k8s.io",
		"quota, limits or nodes":  "ResourceQuota LimitRange Binding DaemonSet.apps ResourceClaim.resource.k8s.io",
		"what the cluster admits": "Namespace PolicyException.kyverno.io",
		"controller's rights": `Kustomization.kustomize.toolkit.fluxcd.io HelmRelease.helm.toolkit.fluxcd.io ResourceSet.fluxcd.controlplane.io
			Application.argoproj.io ApplicationSet.argoproj.io AppProject.argoproj.io`,
		"platform's own credentials": "Tenant.leasehold.dev Object.kubernetes.m.crossplane.io Role.iam.aws.m.upbound.io Bucket.s3.services.k8s.aws",
		"cluster-scoped":             "ClusterSecretStore.external-secrets.io",
		"wildcard":                   "*.example.org Thing.* Thing.*.io Thing.example.org/v1 things.example.org",
		"is not an API group":        "PodTemplate.core",
	} {
		for _, engine := range []string{"flux", "argocd"} {
			kinds := strings.Fields(list)
			problems := strings.Split(refusalOfKinds(t, engine, kinds...), "\n")
			for i, kind := range kinds {
				field := fmt.Sprintf("spec.gitops.extraKinds[%d].", i)
				if !slices.ContainsFunc(problems, func(p string) bool { return strings.HasPrefix(p, field) && strings.Contains(p, reason) }) {
					t.Errorf("%s on %s: want %q in %q", kind, engine, reason, problems)
				}
			}
		}
	}
	expectText(t, refusalOfKinds(t, "flux", "{kind: Thing, plural: resourcequotas}"), "extraKinds[0].plural", "quota, limits or nodes")
	expectText(t, refusalOfKinds(t, "flux", "{kind: Pod, plural: pods/status}"), "extraKinds[0].plural", "no subresource")
	expectText(t, refusalOfKinds(t, "argocd", "{group: a.example.org, kind: Redis, plural: redis}"), "extraKinds[0].plural", "only by Flux")
}

func TestOrdinaryKindsAreAccepted(t *testing.T) {
	expectEqual(t, "refusal", "", refusalOfKinds(t, "flux", strings.Fields(`ExternalSecret.external-secrets.io Rollout.argoproj.io ScaledObject.keda.sh
		ServiceMonitor.monitoring.coreos.com Certificate.cert-manager.io SealedSecret.bitnami.com Cluster.postgresql.cnpg.io Lease.coordination.k8s.io
		VolumeSnapshot.snapshot.storage.k8s.io VerticalPodAutoscaler.autoscaling.k8s.io HTTPRoute.gateway.networking.k8s.io PodTemplate`)...))
}

func TestARepositorysURLMayNameAUser(t *testing.T) {
	apps := read("fn/internal/scenarios/testdata/apps/git-urls.yaml")[0].get("spec.apps")
	flux, argo := tenant(t), tenant(t).editRecord("dev", onArgoCD)
	flux.xr.set("spec.apps", apps)
	argo.xr.set("spec.apps", apps)
	for _, app := range flux.xr.objects("spec.apps") {
		name, url := app.text("name"), app.text("repoURL")
		expectEqual(t, "Flux's URL", url, flux.previewed().resource("app/"+name+"/source").text("spec.url"))
		// Argo CD normalizes both, and then takes the project's as a glob.
		expectEqual(t, "Argo CD's URL", url, argo.previewed().under("app/"+name+"/").text("spec.source.repoURL"))
		expectEqual(t, url+" matches itself", true, slices.Contains(argo.under("gitops/project/").texts("spec.sourceRepos"), url) && !strings.ContainsAny(url, `*?[]{}\!`))
	}
	const organization = "AnOrganizationWithAVeryLongNameIndeed"
	for _, url := range []string{"https://jo.smith@bitbucket.org/shop/web.git", "https://" + organization + "@dev.azure.com/" + organization + "/shop/_git/web"} {
		tenant(t, fmt.Sprintf("apps: [{name: a, repoURL: %q}]", url)).previewed()
	}
}

func TestASealedTokenIsSentAsTheUserThatTheURLNames(t *testing.T) {
	for start, user := range map[string]string{"https://": "git", "https://x-token-auth@": "x-token-auth"} {
		w := tenant(t, fmt.Sprintf("apps: [{name: a, repoURL: '%sbitbucket.org/shop/web.git', sealedKey: QUJD}]", start)).previewed()
		expect(t, w.under("gitops/sealed/"), "spec: {encryptedData: {password: QUJD}, template: {data: {username: "+user+"}}}")
	}
}

func TestAPasswordOrTokenInAURLIsRefusedAndNotRepeated(t *testing.T) {
	for _, start := range []string{
		"https://jo:SECRET", "ssh://git:SECRET", "http://SECRET", "https://jo%3ASECRET", "https://ghp_SECRET", "https://github_pat_SECRET",
		"https://glpat-SECRET-0123456789abc", "https://SECRET0123456789abcdef0123456789abcdef01",
	} {
		refusal := tenant(t, fmt.Sprintf("apps: [{name: a, repoURL: '%s@git.example.org/shop/web'}]", start)).pass().refusal()
		expectText(t, refusal, "spec.apps[0].repoURL: ")
		expectEqual(t, refusal, false, strings.Contains(refusal, "SECRET"))
	}
}

func TestFluxCanKeepAnAccountIDAsTextAndTriesAgainSoon(t *testing.T) {
	sync := tenant(t, webApp).previewed().resource("app/web/sync")
	variables := sync.object("spec.postBuild.substitute")
	substituted := strings.NewReplacer("${quote}", variables.text("quote"), "${ACCOUNT_ID}", variables.text("ACCOUNT_ID")).Replace("id: ${quote}${ACCOUNT_ID}${quote}")
	expectEqual(t, "the value", object{"id": "111122223333"}, parse(substituted))
	expect(t, sync, "spec.retryInterval: 1m")
}

func TestArgoCDNeverPrunesAnAppToNothingAndItsDeleteHooksAreGuarded(t *testing.T) {
	application := tenant(t, webApp).editRecord("dev", onArgoCD).previewed().resource(applicationKey)
	// With allowEmpty, an upgrade would delete all that an app with an emptied folder had applied.
	expect(t, application, "spec.syncPolicy: {automated: {prune: true, selfHeal: true}}")
	selected := read("package/install/tenant-apps.yaml")[0].text("spec.matchConstraints.objectSelector.matchExpressions[0].key")
	expectEqual(t, "the label that the policy selects", "shop", application.text("metadata.labels["+selected+"]"))
}
