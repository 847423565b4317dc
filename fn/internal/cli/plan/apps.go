package plan

import (
	"path"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
)

// apps lists the changes to a tenant's apps, and what they do to the objects that the apps deployed.
func (c *changes) apps(before, after *model.Tenant) {
	c.extraKinds(before, after)
	c.previews(before, after)
	for _, is := range after.Apps {
		was, _ := appNamed(before, is.Name)
		c.helmSettings(was, is)
		c.helmRelease(before, after, is)
	}
	for _, was := range before.Apps {
		subject := "app " + was.Name
		switch is, kept := appNamed(after, was.Name); {
		case model.HasPreviews(was):
			// The changes to its previews are listed already.
		case !kept || model.HasPreviews(is):
			c.add(Changed, subject, "what it deployed stays, and is no longer synced")
		case before.InVCluster() != after.InVCluster():
			// The app starts afresh inside the virtual cluster, so a new source prunes nothing.
		case (was.Helm == nil) != (is.Helm == nil):
			c.helmSwitch(subject, after.Cluster.GitOps.Engine)
		case is.RepoURL != was.RepoURL || is.Branch != was.Branch || path.Clean(is.Path) != path.Clean(was.Path):
			c.add(Pruned, subject, "GitOps deletes what it deployed and its new source lacks, volume claims included")
		case !slices.Equal(valueFilesOf(was), valueFilesOf(is)) || model.HelmValues(was) != model.HelmValues(is):
			c.add(Pruned, subject, "GitOps deletes whatever its chart no longer renders with the new values, volume claims included")
		}
	}
}

func appNamed(t *model.Tenant, name string) (app v1alpha1.App, found bool) {
	if i := slices.IndexFunc(t.Apps, func(app v1alpha1.App) bool { return app.Name == name }); i >= 0 {
		return t.Apps[i], true
	}
	return app, false
}

// fluxLabelOf returns the label that Flux puts on what an app applies.
func fluxLabelOf(app v1alpha1.App) string {
	if app.Helm != nil {
		return "helm.toolkit.fluxcd.io/name=" + app.Name
	}
	return "kustomize.toolkit.fluxcd.io/name=" + app.Name
}

// extraKindsOf lists the kinds beyond a developer's that a tenant's apps may hold. A virtual cluster has its own kinds.
func extraKindsOf(t *model.Tenant) []string {
	if len(t.Apps) == 0 || t.InVCluster() {
		return nil
	}
	var names []string
	for _, kind := range t.Cluster.ExtraKinds() {
		names = append(names, strings.TrimSuffix(kind.Kind+"."+kind.Group, "."))
	}
	return slices.Compact(names)
}

// extraKinds lists the kinds that a tenant's apps gain or lose.
func (c *changes) extraKinds(before, after *model.Tenant) {
	was, is := extraKindsOf(before), extraKindsOf(after)
	for _, kind := range is {
		if !slices.Contains(was, kind) {
			c.add(Gained, "apps", "may hold %s", kind)
		}
	}
	for _, kind := range was {
		if !slices.Contains(is, kind) && len(after.Apps) > 0 {
			c.add(Lost, "apps", "may no longer hold %s; such objects stay, and an app that still has one fails to sync", kind)
		}
	}
}
