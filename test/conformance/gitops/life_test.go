//go:build conformance

package gitops

import (
	"errors"
	"testing"

	"leasehold.dev/leasehold/test/conformance/engines"
)

// webDeployment has no replicas, because no node here would run them.
const webDeployment = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 0
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: "registry.example.org/web:1"}]
`

func testLife(t *testing.T, s *site) {
	tn := s.newTenant(t)
	tn.commit(engines.Files{
		"web/deployment.yaml": webDeployment,
		"web/settings.yaml":   configMap("settings", "one"),
		"web/old.yaml":        configMap("old", "one"),
		"emptied/app.yaml":    configMap("emptied", "one"),
		"removed/app.yaml":    configMap("removed", "one"),
	})
	tn.create(tn.apps("web", "emptied", "removed"))
	tn.waitApplied("web", "emptied", "removed")
	tn.waitReady()
	get(t, s.cluster, tn.ref("apps/v1", "Deployment", "web"))
	must(t, errors.Join(tn.has("settings", "one"), tn.has("old", "one"), tn.has("emptied", "one"), tn.has("removed", "one")))

	t.Log("A removed file is pruned, and so is all of a folder that keeps only the documented placeholder.")
	placeholder := documented(t, "-removed")
	tn.push(engines.Files{"emptied/placeholder.yaml": placeholder}, "web/old.yaml", "emptied/app.yaml")
	tn.waitApplied("web", "emptied")
	must(t, errors.Join(tn.lacks("old"), tn.lacks("emptied"), tn.has("settings", "one"), tn.has(parse(t, "%s", placeholder).GetName(), "")))

	t.Log("A removed app leaves what it applied.")
	tn.edit(tn.apps("web"))
	tn.waitRemoved("removed")
	must(t, tn.has("removed", "one"))

	t.Log("A suspended tenant gets no new commit, and loses nothing.")
	tn.edit("lifecycle: suspended")
	tn.waitPaused("web")
	tn.push(engines.Files{"web/settings.yaml": configMap("settings", "two")})
	// The engine has handled the webhook, so a sync that it had begun would make it busy or would show.
	report, err := s.engine.Report(t.Context(), tn.repo.URL, "web")
	must(t, errors.Join(err, expect(report.Paused && report.Applied != tn.head, "the engine reports %+v", report), tn.has("settings", "one")))

	t.Log("Once active again, it catches up.")
	tn.edit("lifecycle: active")
	tn.waitApplied("web")
	tn.waitReady()
	must(t, errors.Join(tn.has("settings", "two"), tn.has("removed", "one")))

	t.Log("A folder that is gone altogether is a wrong path, and prunes nothing.")
	tn.push(nil, "web")
	tn.waitFailed(noSuchPath)
	must(t, tn.has("settings", "two"))
}
