package explain

import (
	"fmt"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/page"
	"leasehold.dev/leasehold/fn/internal/core/model"
)

// An App is a folder of a Git repository that the cluster's engine applies for the tenant.
type App struct {
	Name    string          `json:"name"`
	Engine  v1alpha1.Engine `json:"engine"`
	RepoURL string          `json:"repoURL"`
	Branch  string          `json:"branch"`
	Path    string          `json:"path"`
	// Helm is set if the folder is a Helm chart.
	Helm *v1alpha1.Helm `json:"helm,omitempty"`
	// Previews is set if the app follows pull requests. Branch is then empty.
	Previews *Previews `json:"previews,omitempty"`
}

// Previews says which pull requests get a preview, and where.
type Previews struct {
	Label string `json:"label"`
	// Hostname has <number> in place of a request's number. It is empty while the tenant has no previews.
	Hostname string `json:"hostname,omitempty"`
	// Limit is the most previews at a time, if the engine enforces one.
	Limit int32 `json:"limit,omitempty"`

	inWords string
}

func appsOf(t *model.Tenant) []App {
	apps := make([]App, len(t.Apps))
	for i, app := range t.Apps {
		apps[i] = App{Name: app.Name, Engine: t.Cluster.GitOps.Engine, RepoURL: app.RepoURL, Branch: app.Branch, Path: app.Path, Helm: app.Helm}
		if model.HasPreviews(app) {
			apps[i].Branch, apps[i].Previews = "", previewsOf(t, app)
		}
	}
	return apps
}

func previewsOf(t *model.Tenant, app v1alpha1.App) *Previews {
	p := t.PreviewsOf(app)
	if p == nil {
		return &Previews{Label: app.Previews.Label, inWords: "no pull request of " + app.RepoURL + ", since previews need an active tenant, a lower cluster, a wildcard and the cluster's token"}
	}
	return &Previews{Label: app.Previews.Label, Hostname: p.HostnameFor(model.AnyRequest), Limit: p.Limit, inWords: p.String()}
}

func (a App) item() page.Item {
	if a.Previews != nil {
		return page.Item{Label: "App", Text: fmt.Sprintf("%s: %s applies the folder %q of %s", a.Name, a.Engine, a.Path, a.Previews.inWords)}
	}
	what, with := "folder", ""
	if a.Helm != nil {
		sources := append([]string{"its own values"}, a.Helm.ValueFiles...)
		if a.Helm.Values != nil {
			sources = append(sources, "the claim's values")
		}
		what, with = "Helm chart", ", with "+strings.Join(sources, ", then ")
	}
	return page.Item{Label: "App", Text: fmt.Sprintf("%s: %s applies the %s %q of %s, branch %s%s", a.Name, a.Engine, what, a.Path, a.RepoURL, a.Branch, with)}
}
