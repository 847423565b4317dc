package model

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
)

// PreviewCRDs lists the CRDs that an app with previews needs on each engine.
var PreviewCRDs = map[v1alpha1.Engine][]string{
	v1alpha1.ArgoCD: {"applicationsets.argoproj.io"},
	v1alpha1.Flux:   {"resourcesetinputproviders.fluxcd.controlplane.io", "resourcesets.fluxcd.controlplane.io"},
}

const defaultPreviewLimit = 10

// Previews is what is in force for an app that follows pull requests.
type Previews struct {
	App v1alpha1.App
	// PullRequests is the cluster's setting, and the only source of the host that the token is sent to.
	v1alpha1.PullRequests
	Repository
	// Domain is the tenant's wildcard hostname, without its star and first dot.
	Domain string
	// Limit is the most previews at a time. It is 0 on Argo CD, which has none.
	Limit int32
}

// HasPreviews reports whether an app follows pull requests, and not a branch.
func HasPreviews(app v1alpha1.App) bool { return app.Previews != nil }

// PreviewsOf returns an app's previews, or nil if it has none now. A running tenant has none while it is not active,
// and loses them when its records withdraw the token, its host or the wildcard, or move its cluster to the upper zone.
func (t *Tenant) PreviewsOf(app v1alpha1.App) *Previews {
	settings, domain := t.Cluster.PullRequests(), PreviewDomain(t.Hostnames)
	if !HasPreviews(app) || !t.Active() || t.Cluster.Zone != v1alpha1.Lower || settings == nil || domain == "" {
		return nil
	}
	repository, ok := RepositoryOn(settings.Host, app.RepoURL)
	if !ok {
		return nil
	}
	p := &Previews{App: app, PullRequests: *settings, Repository: repository, Domain: domain}
	if t.Cluster.GitOps.Engine == v1alpha1.Flux {
		p.Limit = cmp.Or(app.Previews.Limit, defaultPreviewLimit)
	}
	return p
}

// PullRequests returns where the cluster's engine asks for pull requests, or nil if it does not.
func (c Cluster) PullRequests() *v1alpha1.PullRequests {
	if c.GitOps == nil {
		return nil
	}
	return c.GitOps.PullRequests
}

// PreviewSuffix returns what ends the name of each object of a request's preview.
func PreviewSuffix(number string) string { return "-pr-" + number }

// NameFor returns the name of a request's preview.
func (p *Previews) NameFor(number string) string { return p.App.Name + PreviewSuffix(number) }

// HostnameFor returns where a request's preview is served. The number is in the first label, since a wildcard certificate covers only one.
func (p *Previews) HostnameFor(number string) string { return p.NameFor(number) + "." + p.Domain }

// AnyRequest stands for a request's number in text for people.
const AnyRequest = "<number>"

// String says which requests get a preview, and where.
func (p *Previews) String() string {
	limit := "as many as the quota allows"
	if p.Limit > 0 {
		limit = fmt.Sprintf("up to %d at a time", p.Limit)
	}
	return fmt.Sprintf("each pull request of %s with the label %q, at %s, %s", p.App.RepoURL, p.App.Previews.Label, p.HostnameFor(AnyRequest), limit)
}

// PreviewDomain returns the domain of the first wildcard in alphabetical order, or nothing if there is no wildcard.
func PreviewDomain(hostnames []string) string {
	for _, hostname := range slices.Sorted(slices.Values(hostnames)) {
		if domain, isWildcard := strings.CutPrefix(hostname, "*."); isWildcard {
			return domain
		}
	}
	return ""
}

// A Repository is a repository as GitHub's API names it.
type Repository struct{ Owner, Repo string }

// repositoryURL takes only what GitHub allows in names, because they become part of a URL that is called with the platform's token.
var repositoryURL = regexp.MustCompile(`^(https|ssh)://(?:[^/@]+@)?([^/@]+)/([\w-]+)/([\w.-]+?)(?:\.git)?/?$`)

// RepositoryOn returns the repository that a URL names, and reports whether it is one on a host.
func RepositoryOn(host, repoURL string) (Repository, bool) {
	parts := repositoryURL.FindStringSubmatch(repoURL)
	if parts == nil || strings.Trim(parts[4], ".") == "" {
		return Repository{}, false
	}
	scheme, named := parts[1], parts[2]
	if scheme == "ssh" {
		// SSH has a port of its own.
		host, _, _ = strings.Cut(host, ":")
		named, _, _ = strings.Cut(named, ":")
	}
	return Repository{Owner: parts[3], Repo: parts[4]}, strings.EqualFold(named, host)
}
