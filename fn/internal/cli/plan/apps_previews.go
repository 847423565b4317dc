package plan

import (
	"path"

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
		case was.String() != is.String() || path.Clean(earlier.Path) != path.Clean(app.Path):
			c.add(Pruned, subject, "now deploys %s; GitOps deletes what its previews no longer hold, volume claims included", is)
		}
	}
}
