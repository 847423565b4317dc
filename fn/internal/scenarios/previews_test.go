package scenarios

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/upstream"
)

const (
	requestsKey  = "app/web/pull-requests/engine"
	previewerKey = "gitops/previewer/engine/"
)

// setKeys holds, for each engine, the key of the object that makes the previews of the app web.
var setKeys = map[v1alpha1.Engine]string{v1alpha1.Flux: "app/web/resource-set/engine", v1alpha1.ArgoCD: "app/web/application-set/engine"}

// previewing returns a tenant on the cluster dev or far, whose one app has previews.
func previewing(t failer, on string, engine v1alpha1.Engine) *world {
	place := map[string]func(failer, ...string) *world{"dev": tenant, "far": remote}[on]
	return place(t, `{workloads: [], hostnames: [a.alpha.example.org, "*.z.alpha.example.org", "*.pr.alpha.example.org"]}`, appsWith("")).
		editRecord(on, fmt.Sprintf("gitops: {engine: %s, namespace: engine, pullRequests: {secretName: token}}", engine))
}

// previewWorlds returns the example's tenant, and one with previews for each engine, on the local cluster and on a remote one.
func previewWorlds(t failer) map[string]*world {
	worlds := map[string]*world{"previews/example": newWorld(t, asComposite(read("examples/previews/tenants/*.yaml")[0]), read("examples/previews/platform/*.yaml")...)}
	for engine := range setKeys {
		for _, on := range []string{"dev", "far"} {
			worlds["previews/"+string(engine)+"/"+on] = previewing(t, on, engine)
		}
	}
	return worlds
}

func asJSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It came from JSON.
	return strings.TrimSpace(text.String())
}

// expectJSON checks some fields of an object that has no Go type.
func expectJSON(t *testing.T, o object, fields string) {
	t.Helper()
	for path, want := range parse(fields) {
		expectEqual(t, path, asJSON(want), asJSON(o.get(path)))
	}
}

func TestArgoCDGivesEachRequestAnApplicationInTheTenantsProject(t *testing.T) {
	w := previewing(t, "dev", v1alpha1.ArgoCD).mustBeReady()
	set, project := w.resource(setKeys[v1alpha1.ArgoCD]), w.under("gitops/project/")
	expectEqual(t, "the app's resources", []string{setKeys[v1alpha1.ArgoCD]}, keysUnder("app/", w.desired))
	expectJSON(t, set, fmt.Sprintf(`{metadata.namespace: engine,
		"spec.generators[0].pullRequest.github": {owner: alpha, repo: web, labels: [preview], tokenRef: {secretName: token, key: token}},
		spec.template.metadata.labels: {leasehold.dev/team: alpha, leasehold.dev/tenant: shop},
		spec.template.metadata.finalizers: [resources-finalizer.argocd.argoproj.io],
		spec.template.spec.project: %s, spec.template.spec.destination.namespace: team-alpha-shop,
		spec.template.spec.source.targetRevision: "{{.head_sha}}"}`, project.text("metadata.name")))

	w.editRecord("dev", "gitops: {pullRequests: {host: git.example.org}}").edit(appsWith(`repoURL: "ssh://git@git.example.org/alpha/web"`)).mustBeReady()
	expectJSON(t, w.resource(setKeys[v1alpha1.ArgoCD]), `{"spec.generators[0].pullRequest.github.api": "https://git.example.org/api/v3/"}`)

	// The project must outlast previews that are still being deleted.
	expectJSON(t, w.edit(webApp).mustBeReady().under("gitops/project/"), "metadata.finalizers: [resources-finalizer.argocd.argoproj.io]")
	expect(t, tenant(t, webApp).editRecord("dev", onArgoCD).mustBeReady().under("gitops/project/"), "metadata.finalizers: null")
}

func TestFluxAppliesEachRequestAsTheDeployer(t *testing.T) {
	w := previewing(t, "dev", v1alpha1.Flux).mustBeReady()
	expectJSON(t, w.resource(requestsKey), "{metadata.namespace: engine, spec.secretRef.name: token, spec.filter: {labels: [preview], limit: 10}}")
	w.edit(appsWith("previews: {label: ship it, limit: 3}, secretName: own")).mustBeReady()
	expectJSON(t, w.resource(requestsKey), "spec.filter: {labels: [ship it], limit: 3}")
	expectEqual(t, "the app's resources", []string{requestsKey, setKeys[v1alpha1.Flux]}, slices.Sorted(slices.Values(keysUnder("app/", w.desired))))

	set := w.resource(setKeys[v1alpha1.Flux])
	filledIn := strings.NewReplacer("<<inputs.id>>", "7", "<<inputs.sha|quote>>", "abc", "<<inputs.sha>>", "abc")
	source, sync := parse(filledIn.Replace(asJSON(set.get("spec.resources[0]")))), parse(filledIn.Replace(asJSON(set.get("spec.resources[1]"))))
	upstream.Check(t, source, sync)
	expectJSON(t, source, "{metadata: {name: web-pr-7, namespace: team-alpha-shop}, spec.ref: {commit: abc}, spec.interval: 24h, spec.secretRef.name: own}")
	expectJSON(t, sync, `{metadata: {name: web-pr-7, namespace: team-alpha-shop}, spec.sourceRef.name: web-pr-7, spec.nameSuffix: -pr-7,
		spec.serviceAccountName: leasehold-deployer, spec.targetNamespace: team-alpha-shop, spec.deletionPolicy: Delete, spec.prune: true}`)
	expectText(t, asJSON(sync), "web-pr-7.pr.alpha.example.org")

	// Only a ServiceAccount that no pod of the tenant can run as may write Flux's objects, and only in the tenant's namespace.
	account := set.text("spec.serviceAccountName")
	expect(t, w.resource(previewerKey+"account"), "{metadata.namespace: engine, metadata.name: "+account+"}")
	expect(t, w.resource(previewerKey+"access"),
		"{kind: RoleBinding, metadata.namespace: team-alpha-shop, subjects: [{kind: ServiceAccount, namespace: engine, name: "+account+"}]}")
	expectJSON(t, w.resource(previewerKey+"role"), `{"rules[0].resources": [gitrepositories], "rules[1].resources": [kustomizations], "rules[2]": null}`)
}

func TestOnlyARequestsNumberAndCommitReachATemplate(t *testing.T) {
	for engine, want := range map[v1alpha1.Engine][]string{
		v1alpha1.ArgoCD: {"{{.head_sha}}", "{{.number}}"}, v1alpha1.Flux: {"<<inputs.id>>", "<<inputs.sha>>", "<<inputs.sha|quote>>"},
	} {
		found := regexp.MustCompile(`\{\{.*?\}\}|<<.*?>>`).FindAllString(asJSON(previewing(t, "dev", engine).previewed().desired), -1)
		expectEqual(t, "expressions", want, slices.Compact(slices.Sorted(slices.Values(found))))
	}
}

func TestOnlyTheEnginesNamespaceNamesTheToken(t *testing.T) {
	for engine := range setKeys {
		var places []string
		for _, o := range previewing(t, "dev", engine).editRecord("dev", "gitops: {pullRequests: {secretName: the-token}}").previewed().desired {
			if strings.Contains(asJSON(o), "the-token") {
				places = append(places, o.text("metadata.namespace"))
			}
		}
		expectEqual(t, "namespaces", []string{"engine"}, places)
	}
}

func TestTheGuardsOfPreviewsSelectOnlyTenantsThatHaveThem(t *testing.T) {
	with, without := previewing(t, "dev", v1alpha1.Flux).previewed().resource("namespace"), tenant(t, webApp).previewed().resource("namespace")
	policies := slices.DeleteFunc(read("package/install/tenant-previews.yaml"), func(o object) bool { return o.text("kind") != "ValidatingAdmissionPolicy" })
	expectEqual(t, "policies", 3, len(policies))
	for _, policy := range policies {
		label := policy.text("spec.matchConstraints.namespaceSelector.matchExpressions[0].key")
		expectEqual(t, label, []any{"true", nil}, []any{with.object("metadata.labels")[label], without.object("metadata.labels")[label]})
	}
}

func TestPreviewsGoWhenTheTenantOrItsRecordsWithdrawThem(t *testing.T) {
	for name, withdraw := range map[string]func(*world){
		"suspended":             func(w *world) { w.edit("lifecycle: suspended") },
		"decommissioning":       func(w *world) { w.edit("lifecycle: decommissioning") },
		"suspended and refused": func(w *world) { w.edit("{lifecycle: suspended, colour: red}") },
		"no token":              func(w *world) { w.editRecord("dev", "gitops: {pullRequests: null}") },
		"no engine":             func(w *world) { w.editRecord("dev", "gitops: null") },
		"no token or gateway":   func(w *world) { w.editRecord("dev", "{gateway: null, gitops: {pullRequests: null}}") },
		"another host":          func(w *world) { w.editRecord("dev", "gitops: {pullRequests: {host: git.example.org}}") },
		"the upper zone":        func(w *world) { w.editRecord("dev", "zone: upper") },
		"upper and no gateway":  func(w *world) { w.editRecord("dev", "{gateway: null, zone: upper}") },
		"no domain":             func(w *world) { w.editRecord("alpha", "domains: [a.alpha.example.org]") },
	} {
		for engine := range setKeys {
			t.Run(name+"/"+string(engine), func(t *testing.T) {
				w := previewing(t, "dev", engine).mustBeReady()
				before := w.desired
				withdraw(w)
				expectKeyOnlyIn(t, "app/", before, w.settle().desired)
				w.resource("namespace")
			})
		}
	}
}

func operatorReports(status string, generation int) string {
	return fmt.Sprintf("conditions: [{type: Ready, status: %q, reason: Why, message: words, observedGeneration: %d}]", status, generation)
}

func TestFluxKeepsTheRightsToDeletePreviewsUntilTheyHaveGone(t *testing.T) {
	key := setKeys[v1alpha1.Flux]
	for _, on := range []string{"dev", "far"} {
		w := previewing(t, on, v1alpha1.Flux).mustBeReady().engineReports(key, operatorReports("True", 2))
		w.edit("apps: []").pass().pass()
		for _, unfinished := range []string{operatorReports("True", 1), operatorReports("Unknown", 2), operatorReports("False", 2)} {
			emptied := w.engineReports(key, unfinished).resource(key).unwrapped()
			upstream.Check(t, emptied)
			expectJSON(t, emptied, "{spec.resources: null, spec.inputsFrom: null, metadata.namespace: engine}")
			expectEqual(t, "rights", 5, len(keysUnder("gitops/", w.desired)))
		}
		retiring := w.desired
		w.engineReports(key, operatorReports("True", 2))
		expectKeyOnlyIn(t, "app/", retiring, w.desired)
		expectKeyOnlyIn(t, "gitops/", retiring, w.desired)
	}
}

func TestStatusSaysWhetherTheEngineCanListRequests(t *testing.T) {
	fromOperator := map[string]engineStatus{
		"not looked at":  {status: "{}", reason: "Waiting", text: "Flux Operator has not looked at it yet"},
		"first pass":     {status: operatorReports("Unknown", 2), reason: "Waiting", text: "is working on it"},
		"a later pass":   {status: flowMap(operatorReports("Unknown", 2), "lastAppliedRevision: a, lastExportedRevision: a"), reason: "Available"},
		"an unseen edit": {status: operatorReports("True", 1), reason: "Waiting", text: "its latest change"},
		"failed":         {status: operatorReports("False", 2), reason: "Failed", text: "Why: words"},
		"done":           {status: operatorReports("True", 2), reason: "Available", atRest: true},
	}
	fromArgoCD := map[string]engineStatus{
		"not looked at": {status: "{}", reason: "Waiting", text: "ApplicationSet controller has not looked at it yet"},
		"failed": {
			status: "conditions: [{type: ErrorOccurred, status: 'True', reason: Why, message: words}, {type: ResourcesUpToDate, status: 'False'}]",
			reason: "Failed", text: "Why: words",
		},
		"a broken preview": {
			status: "{conditions: [{type: ErrorOccurred, status: 'False'}, {type: ResourcesUpToDate, status: 'True'}], resources: [{health: {status: Degraded}}]}",
			reason: "Available", atRest: true,
		},
	}
	for _, tc := range []struct {
		engine v1alpha1.Engine
		key    string
		cases  map[string]engineStatus
	}{
		{engine: v1alpha1.Flux, key: requestsKey, cases: fromOperator},
		{engine: v1alpha1.Flux, key: setKeys[v1alpha1.Flux], cases: fromOperator},
		{engine: v1alpha1.ArgoCD, key: setKeys[v1alpha1.ArgoCD], cases: fromArgoCD},
	} {
		for _, on := range []string{"dev", "far"} {
			w := previewing(t, on, tc.engine).mustBeReady()
			for name, c := range tc.cases {
				expectWorkloads(t, w.engineReports(tc.key, c.status), name, c.reason, c.text)
				if on == "far" {
					expectEqual(t, name+": the Object is Ready", c.atRest, wrapperIsReady(t, w.stored[tc.key]))
				}
			}
		}
	}
}

func TestFluxOperatorsFailureStandsWhileItTriesAgain(t *testing.T) {
	w := previewing(t, "dev", v1alpha1.Flux).mustBeReady().engineReports(requestsKey, operatorReports("False", 2)).publishWorkloads()
	expectWorkloads(t, w.engineReports(requestsKey, flowMap(operatorReports("Unknown", 2), "lastExportedRevision: a")), "a retry", "Failed", "Why: words")
}
