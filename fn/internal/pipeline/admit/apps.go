package admit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

func appField(i int) string { return fmt.Sprintf("spec.apps[%d]", i) }

func checkApps(spec *v1alpha1.TenantSpec, found *problem.List) {
	checkHelmApps(spec, found)
	checkPreviewApps(spec, found)
	sealed := map[string]string{}
	for i, app := range spec.Apps {
		field := appField(i)
		if namesAToken(app.RepoURL) {
			// The message leaves out the value, because it ends up in logs and pull requests.
			found.Add(field+".repoURL", "has what looks like a token before its @, and everyone who can read the tenant would see it; "+
				"revoke the token, remove it from the URL, and give credentials as docs/apps.md says")
		}
		if slices.Contains(strings.Split(app.Path, "/"), "..") {
			found.Add(field+".path", "%q leaves the repository; remove the ..", app.Path)
		}
		if app.KnownHosts != "" && (app.SealedKey == "" || !strings.HasPrefix(app.RepoURL, "ssh://")) {
			found.Add(field+".knownHosts", "is used only with an ssh:// repoURL and a sealedKey; remove it")
		}
		if app.SealedKey == "" {
			continue
		}
		secret := model.GitSecretName(app)
		if other, taken := sealed[secret]; taken {
			found.Add(field+".sealedKey", "would write Secret %q, as app %q does; keep secretName and remove one sealedKey", secret, other)
		}
		sealed[secret] = app.Name
	}
}

// token matches the prefixes of Git hosts' tokens, and text that is too long for a user's name.
var token = regexp.MustCompile(`^(gh[a-z]_|github_pat_|gl[a-z]{2,5}-.{20}|AT[A-Z]{2}[A-Za-z0-9]{8})|.{31}|^[A-Za-z0-9]{20,}$`)

// namesAToken reports whether the user in an https URL looks like a token, which some Git hosts take in that place.
// A user that the path repeats is the name of an organization, however it looks.
func namesAToken(repoURL string) bool {
	user := model.HTTPSUser(repoURL)
	return token.MatchString(user) && !strings.Contains(strings.ToLower(repoURL), "/"+strings.ToLower(user)+"/")
}

func (n *needs) ofApps(spec *v1alpha1.TenantSpec, missingCRDs []string) {
	if len(spec.Apps) == 0 {
		return
	}
	engine := n.cluster.GitOps
	n.require("spec.apps", "gitops", engine != nil)
	n.ofVirtualApps(spec)
	n.ofPreviews(spec, missingCRDs)
	for i, app := range spec.Apps {
		field := appField(i)
		if engine != nil && engine.Engine == v1alpha1.ArgoCD && model.GitSecretName(app) != "" {
			n.found.Add(field, "has secretName or sealedKey, which are Flux's, and TenantCluster %s runs Argo CD; "+
				"remove them, and ask the platform team to register the repository there", n.cluster.Name)
		}
		if app.Helm != nil && slices.Contains(missingCRDs, model.HelmReleaseCRD) {
			n.found.Add(field+".helm", "needs Flux's helm-controller 1.6 or later, which TenantCluster %s does not have; "+
				"ask the platform team, or commit what `helm template` prints and remove helm", n.cluster.Name)
		}
		if app.SealedKey != "" && slices.Contains(missingCRDs, model.SealedSecretCRD) {
			n.found.Add(field+".sealedKey", "needs Sealed Secrets, which TenantCluster %s does not have; use secretName, or ask the platform team", n.cluster.Name)
		}
	}
}

// warnOfBareAppField points out each app that has a field with no value. The API server drops such a field, with the consequence given.
func warnOfBareAppField(object map[string]any, name, consequence string, warnings *problem.List) {
	declared, _, _ := unstructured.NestedFieldNoCopy(object, "spec", "apps")
	written, _ := declared.([]any)
	for i, item := range written {
		fields, _ := item.(map[string]any)
		if value, named := fields[name]; named && value == nil {
			warnings.Add(appField(i)+"."+name, "has no value, so it is dropped and %s; write %s: {}, or remove it", consequence, name)
		}
	}
}
