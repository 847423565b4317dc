package cli

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"leasehold.dev/leasehold/fn/internal/cli/clitest"
)

var (
	readsPullRequests = cluster("namespace: flux-system}", "namespace: flux-system, pullRequests: {secretName: token}}")
	shopWithWildcard  = shop("cart.alpha.example.org]", `"*.pr.alpha.example.org"]`)
	shopWithApp       = shop("  datastores:\n", "  apps: [{name: web, repoURL: 'https://github.com/alpha/web'}]\n  datastores:\n")
	shopWithPreviews  = shop("{name: web,", "{name: web, previews: {limit: 3},")
	withPreviews      = []edit{readsPullRequests, shopWithWildcard, shopWithApp, shopWithPreviews}
)

const whichRequests = `each pull request of https://github.com/alpha/web with the label "preview", at web-pr-<number>.pr.alpha.example.org, `

func TestAPlanSaysWhatHappensToPreviews(t *testing.T) {
	const pruned, deleted = "alpha/shop pruned app web", "deletes all of its previews"
	testPlans(t, exitOK, map[string]planCase{
		"InPlaceOfABranch": {
			reason: "The branch's objects stay.", base: withPreviews[:3], head: withPreviews[3:],
			want: []string{"alpha/shop changed apps[web].previews.label", "alpha/shop changed apps[web].previews.limit", "alpha/shop gained app web", "alpha/shop changed app web"},
			says: []string{"all of the tenant's rights and data", "what it deployed stays"},
		},
		"Removed": {
			reason: "Unlike an app's objects, previews go.", base: withPreviews, head: []edit{shop("{name: web, previews: {limit: 3}, repoURL: 'https://github.com/alpha/web'}", "")},
			want: []string{"alpha/shop changed apps", pruned}, says: []string{deleted},
		},
		"AnotherLabel": {
			reason: "Requests with the old label lose theirs.", base: withPreviews, head: []edit{shop("limit: 3", "limit: 3, label: deploy")},
			want: []string{"alpha/shop changed apps[web].previews.label", pruned}, says: []string{`"deploy"`},
		},
		"LowerLimit": {
			reason: "The oldest requests lose theirs.", base: withPreviews, head: []edit{shop("limit: 3", "limit: 2")},
			want: []string{"alpha/shop changed apps[web].previews.limit", pruned}, says: []string{"up to 2 at a time"},
		},
		"HigherLimit": {
			reason: "No preview goes.", base: withPreviews, head: []edit{shop("limit: 3", "limit: 4")},
			want: []string{"alpha/shop changed apps[web].previews.limit", "alpha/shop changed app web"}, says: []string{"up to 4 at a time"},
		},
	})
	for name, change := range map[string]edit{
		"Suspended":        shop("team: alpha", "team: alpha\n  lifecycle: suspended"),
		"AnotherEngine":    onArgoCD,
		"AnotherNamespace": cluster("namespace: flux-system", "namespace: flux"),
	} {
		t.Run(name, func(t *testing.T) {
			propose(t, withPreviews, []edit{change})
			run(t, "plan", "--base", "main", ".").expect(t, "What makes the previews goes.", exitOK, deleted)
		})
	}
}

func TestPreviewsAreExplainedAndALimitOnArgoCDIsAWarning(t *testing.T) {
	files := enter(t, withPreviews...)
	run(t, "check", "--strict", ".").expect(t, "Flux enforces the limit.", exitOK)
	run(t, "explain", "--tenant=alpha/shop", ".").expect(t, "It follows no branch.", exitOK, whichRequests+"up to 3 at a time")
	run(t, "explain", "--tenant=alpha/shop", "-o", "json", ".").expect(t, "JSON has the same.", exitOK, `"label": "preview"`, `"limit": 3`, `"branch": ""`)

	clitest.Write(t, ".", apply(t, files, []edit{onArgoCD}))
	run(t, "explain", "--tenant=alpha/shop", ".").expect(t, "Argo CD has no limit.", exitOK, whichRequests+"as many as the quota allows")
	run(t, "check", ".").expect(t, "The limit is accepted.", exitOK, "tenants/shop.yaml:", "spec.apps[0].previews.limit", "3 is not enforced")
	run(t, "check", "--strict", ".").expect(t, "It is a warning.", exitInvalid)
}

func TestAPreviewsWithNoValueIsAWarning(t *testing.T) {
	enter(t, shopWithApp, shop("{name: web,", "{name: web, previews: null,"))
	run(t, "check", ".").expect(t, "A null means that the field is left out.", exitOK, "spec.apps[0].previews", "write previews: {}")
}

func TestPreviewsBlockARollback(t *testing.T) {
	enter(t, withPreviews...)
	run(t, "status", "--rollback", newHub(t).export()).expect(t, "The last release would deploy the branch.", exitInvalid, "spec.apps[0].previews", "spec.gitops.pullRequests")
}

func TestTheStepForForksTakesOffOnlyThePreviewLabel(t *testing.T) {
	var workflow struct {
		Env  map[string]string
		Jobs map[string]struct{ Steps []struct{ Uses, Run string } }
	}
	text, err := os.ReadFile("../../../examples/ci/previews-from-forks.yaml")
	if err == nil {
		err = yaml.Unmarshal(text, &workflow)
	}
	steps := workflow.Jobs["unlabel"].Steps
	if err != nil || len(steps) != 1 || steps[0].Uses != "" || strings.Contains(steps[0].Run, "${{") {
		t.Fatalf("want one step, which checks nothing out and has no expression in its script; got %+v (%v)", steps, err)
	}
	for name, tc := range map[string]struct {
		label, inPath string
		answer        int
		fails         bool
	}{
		"Labelled":          {label: workflow.Env["LABEL"], inPath: "preview", answer: http.StatusOK},
		"NotLabelled":       {label: "preview", inPath: "preview", answer: http.StatusNotFound},
		"OddLabel":          {label: "env: a/b/c d", inPath: "env:%20a%2Fb%2Fc%20d", answer: http.StatusOK},
		"CannotChangeLabel": {label: "preview", inPath: "preview", answer: http.StatusForbidden, fails: true},
	} {
		t.Run(name, func(t *testing.T) {
			var calls []string
			gitHub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				calls = append(calls, r.Method+" "+r.RequestURI+" "+r.Header.Get("Authorization"))
				w.WriteHeader(tc.answer)
			}))
			cmd := exec.CommandContext(t.Context(), "bash", "-eo", "pipefail", "-c", steps[0].Run)
			cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GITHUB_API_URL=" + gitHub.URL + "/api/v3", "GITHUB_REPOSITORY=alpha/web", "NUMBER=7", "TOKEN=secret", "LABEL=" + tc.label}
			output, err := cmd.CombinedOutput()
			gitHub.Close()
			want := "DELETE /api/v3/repos/alpha/web/issues/7/labels/" + tc.inPath + " Bearer secret"
			if strings.Join(calls, "\n") != want || (err != nil) != tc.fails {
				t.Errorf("want %q, and an error only if GitHub refuses; got %q (%v)\n%s", want, calls, err, output)
			}
		})
	}
}
