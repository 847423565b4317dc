package admit

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

// longestRequestNumber stands for the longest number that a pull request can have.
const longestRequestNumber = "9999999999"

// previewName matches the name of a preview, and gives the name of its app.
var previewName = regexp.MustCompile(`^(.+)` + model.PreviewSuffix(`\d+`) + `$`)

// checkPreviewApps finds the problems of apps with previews that the declaration alone shows.
func checkPreviewApps(spec *v1alpha1.TenantSpec, found *problem.List) {
	for i, app := range spec.Apps {
		if owner := previewOwner(spec, app.Name); owner != "" {
			found.Add(appField(i)+".name", "%q is also the name of a preview of app %q; choose another name", app.Name, owner)
		}
		if !model.HasPreviews(app) {
			continue
		}
		field := appField(i) + ".previews"
		// The schema's default cannot be told from the same value written out.
		if app.Branch != "" && app.Branch != "main" {
			found.Add(appField(i)+".branch", "%.128q has no effect, since an app with previews follows pull requests; remove it, and add another app for the branch", app.Branch)
		}
		if app.Helm != nil {
			found.Add(field, "cannot be used with helm, because Leasehold keeps a preview's names, selectors and hostname apart with Kustomize; "+
				"commit what `helm template` prints beside a kustomization, and remove helm")
		}
		if spec.Isolation.Mode == v1alpha1.ModeVCluster {
			found.Add(field, "cannot be used in vcluster mode, because the policies that keep a preview's traffic apart do not reach inside; "+
				"move the app to a tenant in namespace mode")
		}
		if j := slices.IndexFunc(spec.Apps[:i], func(other v1alpha1.App) bool { return model.HasPreviews(other) && sameFolder(app, other) }); j >= 0 {
			found.Add(appField(i)+".path", "%.256q has previews in app %q too, and their objects would have the same names; remove one of the two", app.Path, spec.Apps[j].Name)
		}
	}
	checkPreviewHostnames(spec, found)
}

// sameFolder ignores the scheme, user and host of the URLs, since all of a cluster's previews come from one host.
func sameFolder(a, b v1alpha1.App) bool {
	repository := func(app v1alpha1.App) string {
		_, rest, _ := strings.Cut(app.RepoURL, "://")
		_, name, _ := strings.Cut(rest, "/")
		return strings.TrimSuffix(strings.TrimSuffix(name, "/"), ".git")
	}
	return strings.EqualFold(repository(a), repository(b)) && path.Clean(a.Path) == path.Clean(b.Path)
}

// previewOwner returns the app one of whose previews could have a name, or nothing if there is none.
func previewOwner(spec *v1alpha1.TenantSpec, name string) string {
	parts := previewName.FindStringSubmatch(name)
	if parts == nil || !slices.ContainsFunc(spec.Apps, func(app v1alpha1.App) bool { return model.HasPreviews(app) && app.Name == parts[1] }) {
		return ""
	}
	return parts[1]
}

func checkPreviewHostnames(spec *v1alpha1.TenantSpec, found *problem.List) {
	domain := model.PreviewDomain(spec.Hostnames)
	for i, app := range spec.Apps {
		previews := model.Previews{App: app, Domain: domain}
		switch {
		case !model.HasPreviews(app):
		case domain == "":
			found.Add(appField(i)+".previews", "needs a wildcard to serve previews under, and spec.hostnames has none; add one such as \"*.preview.example.org\"")
		case len(previews.HostnameFor(longestRequestNumber)) > validation.DNS1123SubdomainMaxLength:
			found.Add(appField(i)+".name", "%q leaves a preview's hostname under *.%s no room within %d characters; shorten the name or the wildcard",
				app.Name, domain, validation.DNS1123SubdomainMaxLength)
		}
	}
	for i, hostname := range spec.Hostnames {
		first, rest, _ := strings.Cut(hostname, ".")
		if owner := previewOwner(spec, first); owner != "" && rest == domain {
			found.Add(fmt.Sprintf("spec.hostnames[%d]", i), "%q is also the hostname of a preview of app %q; remove it, or rename the app", hostname, owner)
		}
	}
}

// checkPreviews finds the problems that need the records. They are not among a tenant's needs, which would keep a running
// tenant on the earlier record: when the platform team withdraws the token, the previews must go.
func checkPreviews(t *model.Tenant, spec *v1alpha1.TenantSpec, found *problem.List) {
	const shared = "since a preview runs unmerged code with all of its tenant's data; move the app to a tenant that is "
	for i, app := range spec.Apps {
		if !model.HasPreviews(app) {
			continue
		}
		field := appField(i) + ".previews"
		switch {
		case t.Environment.Production:
			found.Add(field, "cannot be used while spec.environment.production is true, "+shared+"not in production")
		case t.InFlight():
			found.Add(field, "cannot be used while spec.environment.tier is %s, "+shared+"on the ground tier", t.Environment.Tier)
		}
		if t.ComplianceTier != v1alpha1.TierStandard {
			found.Add(field, "cannot be used while spec.complianceTier is %s, "+shared+"on the standard tier", t.ComplianceTier)
		}
		settings := t.Cluster.PullRequests()
		if settings == nil {
			found.Add(field, "needs spec.gitops.pullRequests on TenantCluster %s; ask the platform team to set it", t.Cluster.Name)
		} else if _, ok := model.RepositoryOn(settings.Host, app.RepoURL); !ok && !namesAToken(app.RepoURL) {
			found.Add(appField(i)+".repoURL", "%.512q is not a repository on %s, the only host whose pull requests TenantCluster %s reads; "+
				"write https://%[2]s/OWNER/REPOSITORY, or remove previews", app.RepoURL, settings.Host, t.Cluster.Name)
		}
	}
}

// ofPreviews refuses previews on a local cluster that lacks their controller's CRDs.
func (n *needs) ofPreviews(spec *v1alpha1.TenantSpec, missingCRDs []string) {
	if n.cluster.PullRequests() == nil {
		return
	}
	engine, controller := n.cluster.GitOps.Engine, "Flux Operator"
	if engine == v1alpha1.ArgoCD {
		controller = "Argo CD's ApplicationSet controller"
	}
	missing := slices.ContainsFunc(model.PreviewCRDs[engine], func(crd string) bool { return slices.Contains(missingCRDs, crd) })
	for i, app := range spec.Apps {
		if missing && model.HasPreviews(app) {
			n.found.Add(appField(i)+".previews", "needs %s, which TenantCluster %s does not have; ask the platform team, or remove the app", controller, n.cluster.Name)
		}
	}
}

// previewWarnings points out a limit that the cluster's engine cannot enforce.
func previewWarnings(t *model.Tenant, spec *v1alpha1.TenantSpec) problem.List {
	var warnings problem.List
	for i, app := range spec.Apps {
		if model.HasPreviews(app) && app.Previews.Limit > 0 && t.Cluster.GitOps.Engine == v1alpha1.ArgoCD {
			warnings.Add(appField(i)+".previews.limit", "%d is not enforced, because TenantCluster %s runs Argo CD, which has no such limit; "+
				"only the quota caps previews, so size spec.quota for them and remove limit", app.Previews.Limit, t.Cluster.Name)
		}
	}
	return warnings
}
