package plan

import (
	"path"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
)

// previews lists whose unmerged code a tenant starts or stops running. A record can cause either, with no edit to the tenant.
func (c *changes) previews(before, after *model.Tenant) {
	for _, app := range before.Apps {
		kept, _ := appNamed(after, app.Name)
		if before.PreviewsOf(app) != nil && after.PreviewsOf(kept) == nil {
			c.add(Pruned, "app "+app.Name, "GitOps deletes all of its previews, volume claims included")
		}
	}
	for _, app := range after.Apps {
		earlier, _ := appNamed(before, app.Name)
		switch was, is, subject := before.PreviewsOf(earlier), after.PreviewsOf(app), "app "+app.Name; {
		case is == nil:
		case was == nil:
			c.add(Gained, subject, "deploys %s; that code has all of the tenant's rights and data", is)
		case engineMoves(before.Cluster.GitOps, after.Cluster.GitOps):
			c.add(Pruned, subject, "GitOps deletes all of its previews, volume claims included, and then deploys %s", is)
		case earlier.RepoURL != app.RepoURL || path.Clean(earlier.Path) != path.Clean(app.Path) || earlier.Previews.Label != app.Previews.Label || is.Limit < was.Limit:
			c.add(Pruned, subject, "now deploys %s; GitOps deletes what its previews no longer hold, volume claims included", is)
		case was.String() != is.String():
			c.add(Changed, subject, "now deploys %s", is)
		}
	}
}

// engineMoves reports whether the objects that make previews are replaced, which takes the previews with them.
func engineMoves(was, is *v1alpha1.GitOps) bool {
	return was.Engine != is.Engine || was.Namespace != is.Namespace
}
