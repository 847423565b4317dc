package scenarios

import (
	"fmt"
	"strings"
	"testing"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
)

// appsWith returns a list of apps that starts with web, which has previews. Its fields are changed by some YAML.
func appsWith(changes string, others ...string) string {
	app := parse(`{name: web, repoURL: "https://github.com/alpha/web.git", path: k8s, previews: {}}`)
	app.merge(parse("{" + changes + "}"))
	return "apps: [" + strings.Join(append([]string{asJSON(app)}, others...), ", ") + "]"
}

func TestEachRuleForPreviewsRefusesByItself(t *testing.T) {
	const other = `{name: %s, repoURL: "https://github.com/alpha/web", path: %s}`
	long := "*." + strings.Repeat(strings.Repeat("a", 55)+".", 4) + "alpha.example.org"
	for name, tc := range map[string]struct{ spec, record, want string }{
		"flight":           {spec: "environment: {tier: flight}", want: "spec.apps[0].previews: cannot be used while spec.environment.tier is flight"},
		"elevated":         {spec: "complianceTier: elevated", want: "spec.apps[0].previews: cannot be used while spec.complianceTier is elevated"},
		"vcluster":         {spec: "isolation: {mode: vcluster}", want: "spec.apps[0].previews: cannot be used in vcluster mode"},
		"helm":             {spec: appsWith("helm: {valueFiles: [a.yaml]}"), want: "spec.apps[0].previews: cannot be used with helm"},
		"a branch":         {spec: appsWith("branch: live"), want: `spec.apps[0].branch: "live" has no effect`},
		"no wildcard":      {spec: "hostnames: [a.alpha.example.org]", want: "spec.apps[0].previews: needs a wildcard"},
		"a long wildcard":  {spec: fmt.Sprintf("hostnames: [%q]", long), want: `spec.apps[0].name: "web" leaves a preview's hostname`},
		"a taken hostname": {spec: `hostnames: ["*.pr.alpha.example.org", web-pr-7.pr.alpha.example.org]`, want: `spec.hostnames[1]: "web-pr-7.pr.alpha.example.org" is also`},
		"a taken name":     {spec: appsWith("", fmt.Sprintf(other, "web-pr-7", "stable")), want: `spec.apps[1].name: "web-pr-7" is also the name of a preview of app "web"`},
		"a folder twice":   {spec: appsWith("", fmt.Sprintf(other, "api", "./k8s, previews: {}")), want: `spec.apps[1].path: "./k8s" has previews in app "web" too`},
		"a folder by SSH":  {spec: appsWith("", `{name: api, repoURL: "ssh://git@github.com/Alpha/web", path: k8s, previews: {}}`), want: `"k8s" has previews in app "web" too`},
		"no token":         {record: "gitops: {pullRequests: null}", want: "spec.apps[0].previews: needs spec.gitops.pullRequests on TenantCluster dev"},
		"another host":     {record: "gitops: {pullRequests: {host: git.example.org}}", want: "write https://git.example.org/OWNER/REPOSITORY"},
		"a template":       {spec: appsWith(`previews: {label: "{{.title}}"}`), want: `spec.apps[0].previews.label: "{{.title}}"`},
		"too high a limit": {spec: appsWith("previews: {limit: 101}"), want: "spec.apps[0].previews.limit: 101"},
	} {
		t.Run(name, func(t *testing.T) {
			refusal := previewing(t, "dev", v1alpha1.Flux).edit("{"+tc.spec+"}").editRecord("dev", "{"+tc.record+"}").pass().refusal()
			expectText(t, refusal, tc.want)
			expectEqual(t, "problems in "+refusal, 1, strings.Count(refusal, "spec.apps[")+strings.Count(refusal, "spec.hostnames["))
		})
	}
	w := previewing(t, "dev", v1alpha1.Flux).editRecord("dev", "zone: upper").edit("environment: {production: true}")
	expectText(t, w.pass().refusal(), "spec.apps[0].previews: cannot be used while spec.environment.production is true")
	previewing(t, "dev", v1alpha1.Flux).edit(appsWith("", fmt.Sprintf(other, "web-pr-x", "k8s"), fmt.Sprintf(other, "api", "api, previews: {}"))).previewed()
}

func TestNoRepositoryURLSteersTheToken(t *testing.T) {
	for _, url := range []string{
		"https://example.org/alpha/web", "https://github.com.example.org/alpha/web", "https://github.com@example.org/alpha/web", "https://github.com:8443/alpha/web",
		"https://api.github.com/alpha/web", "ssh://git@example.org/alpha/web", "https://example.org/github.com/alpha/web",
		"https://github.com/alpha", "https://github.com/alpha/web/issues", "https://github.com/../user", "https://github.com/alpha/..", "https://github.com/alpha/...git",
		"https://github.com/alpha/web%2F..", "https://github.com//web",
	} {
		w := previewing(t, "dev", v1alpha1.Flux).edit(appsWith(fmt.Sprintf("repoURL: %q", url)))
		expectText(t, w.pass().refusal(), fmt.Sprintf("spec.apps[0].repoURL: %q is not a repository on github.com", url))
	}
	for url, host := range map[string]string{
		"https://GitHub.com/alpha/web/": "github.com", "https://me@github.com/alpha/web.git": "github.com",
		"ssh://git@git.example.org:2222/alpha/web.git": "git.example.org:8443", "https://git.example.org:8443/alpha/web": "git.example.org:8443",
	} {
		w := previewing(t, "dev", v1alpha1.Flux).edit(appsWith(fmt.Sprintf("repoURL: %q", url))).editRecord("dev", fmt.Sprintf("gitops: {pullRequests: {host: %q}}", host))
		expectEqual(t, url, "https://"+host+"/alpha/web", w.previewed().resource(requestsKey).text("spec.url"))
	}
}

func TestARecordNamesOnlyAHostAndAKnownProvider(t *testing.T) {
	for settings, want := range map[string]string{
		`host: "https://github.com"`: `host: "https://github.com"`, `host: github.com/api`: `host: "github.com/api"`,
		"provider: gitlab": `provider: "gitlab"`, "secretName: null": "secretName",
	} {
		w := previewing(t, "dev", v1alpha1.Flux).editRecord("dev", "gitops: {pullRequests: {"+settings+"}}")
		expectText(t, w.asRecord("dev").pass().refusal(), "spec.gitops.pullRequests."+want)
	}
}

func TestOnlyAnAppWithPreviewsNeedsTheirCRDs(t *testing.T) {
	for engine, crds := range model.PreviewCRDs {
		for _, crd := range crds {
			w := previewing(t, "dev", engine).edit(webApp)
			record := w.asRecord("dev").remove(crd).mustBeReady().publish()
			expect(t, record.xr, "status.missingCRDs: ["+crd+"]")
			expectText(t, w.mustBeReady().edit(appsWith("")).settle().refusal(), "spec.apps[0].previews: needs ", "which TenantCluster dev does not have")

			record.add(object{"kind": "CustomResourceDefinition", "metadata": map[string]any{"name": crd}}).mustBeReady().publish()
			w.mustBeReady().resource(setKeys[engine])
		}
	}
}
