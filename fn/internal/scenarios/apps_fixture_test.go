package scenarios

import (
	"strings"
	"testing"

	"github.com/google/cel-go/cel"

	"leasehold.dev/leasehold/apis/v1alpha1"
)

const (
	onArgoCD       = "gitops: {engine: argocd, namespace: argocd}"
	applicationKey = "app/web/application/argocd"
)

// locallyAndRemotely runs a test on a Ready tenant with one app, on the local cluster and then through an Object.
func locallyAndRemotely(t *testing.T, engine v1alpha1.Engine, apps string, test func(t *testing.T, w *world)) {
	t.Helper()
	for name, place := range map[string]func(failer, ...string) *world{"dev": tenant, "far": remote} {
		t.Run(name, func(t *testing.T) {
			w := place(t, "workloads: []", apps)
			if engine == v1alpha1.ArgoCD {
				w.editRecord(name, onArgoCD)
			}
			test(t, w.mustBeReady())
		})
	}
}

// engineReports gives an object a status at generation 2, as its controller would, and runs a pass.
// In the status, $SOURCE stands for the source that webApp declares, and $OTHER for an earlier one.
func (w *world) engineReports(key, status string) *world {
	const source = `{repoURL: "https://git.example.org/web", path: k8s, targetRevision: live}`
	status = strings.NewReplacer("$SOURCE", source, "$OTHER", strings.Replace(source, "k8s", "old", 1)).Replace(status)
	stored := w.stored[key]
	live := stored.unwrapped().clone()
	live.merge(parse("metadata: {generation: 2, creationTimestamp: '2026-01-01T00:00:00Z'}"))
	live["status"] = map[string]any(parse(status))
	if stored.text("kind") != "Object" {
		w.stored[key] = live
		return w.pass()
	}
	stored.set("metadata.creationTimestamp", "2026-01-01T00:00:00Z")
	stored.set("status.atProvider.manifest", map[string]any(live))
	return w.pass()
}

// publishWorkloads writes the WorkloadsReady condition to the composite's status, as Crossplane does after a pass.
func (w *world) publishWorkloads() *world {
	condition := w.condition(v1alpha1.ConditionWorkloadsReady)
	w.xr.set("status.conditions", []any{map[string]any{"type": condition.GetType(), "reason": condition.GetReason(), "message": condition.GetMessage()}})
	return w
}

// expectWorkloads checks WorkloadsReady's reason and a part of its message, and that the tenant is Ready only if that condition is.
func expectWorkloads(t *testing.T, w *world, what, reason, text string) {
	t.Helper()
	condition := w.condition(v1alpha1.ConditionWorkloadsReady)
	expectEqual(t, what+": "+condition.GetMessage(), reason, condition.GetReason())
	expectText(t, condition.GetMessage(), text)
	expectEqual(t, what+": Ready", reason == "Available", w.ready())
}

// wrapperIsReady runs an Object's readiness query on the object that it has read, as provider-kubernetes does.
func wrapperIsReady(t *testing.T, wrapper object) bool {
	t.Helper()
	env, err := cel.NewEnv(cel.Variable("object", cel.AnyType))
	if err != nil {
		t.Fatal(err)
	}
	query, issues := env.Compile(wrapper.text("spec.readiness.celQuery"))
	if issues.Err() != nil || !query.OutputType().IsExactType(cel.BoolType) {
		t.Fatalf("the query is not a condition: %v", issues)
	}
	program, err := env.Program(query)
	if err != nil {
		t.Fatal(err)
	}
	result, _, err := program.Eval(map[string]any{"object": wrapper.get("status.atProvider.manifest")})
	if err != nil {
		t.Fatal(err)
	}
	return result.Value() == true
}
