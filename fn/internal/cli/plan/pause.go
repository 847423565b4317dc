package plan

import (
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
)

const pauseAnnotation = meta.AnnotationKeyReconciliationPaused

func isPaused(t *declared.Tenant) bool {
	return t != nil && meta.IsPaused(&unstructured.Unstructured{Object: t.Object.Value()})
}

// isClaim reports whether Git declares a tenant by a claim, and not by an XTenant.
func isClaim(t *declared.Tenant) bool { return t != nil && t.Object.Kind == v1alpha1.KindTenant }

// A pause says whether a tenant is paused before and after the change.
type pause struct {
	was, is bool
	// whole means that the XTenant itself is paused, so the edits of records wait too. Crossplane does not copy a claim's pause to its XTenant.
	whole bool
}

func pauseOf(p *pair, h *held) pause {
	found := pause{was: isPaused(p.before), is: isPaused(p.after), whole: isPaused(p.after) && !isClaim(p.after)}
	// An annotation that Git did not set was set by hand, so no sync removes it.
	switch e := h.exported; {
	case e == nil:
	case e.Paused() && (!found.was || isClaim(p.before)):
		return pause{was: true, is: true, whole: true}
	case e.Claim.Paused() && !found.was:
		return pause{was: true, is: true}
	}
	return found
}

// wait marks every change as one that happens only when the tenant resumes.
func (c changes) wait() {
	for i := range c {
		c[i].Waits = true
	}
}

// pausing notes that reconciliation is paused or resumes. Without the note, a reviewer could
// believe that an edit, such as withdrawing access, takes effect at once.
func (c *changes) pausing(onlyClaim, was, is bool) {
	var guard string
	if onlyClaim && was && slices.ContainsFunc(*c, func(change Change) bool { return change.Type == Destroyed || change.Type == Orphaned }) {
		guard = "; where the admission policy leasehold-armed-stores is enforced, it refuses to remove a Retain entry from a paused claim, so resume with the entry in place, and remove it later"
	}
	switch {
	case was && !is:
		c.add(Changed, "reconciliation", "resumes, so every edit made during the pause takes effect now, in one step%s", guard)
	case !is || (was && !slices.ContainsFunc(*c, func(change Change) bool { return change.Waits })):
	case onlyClaim:
		c.add(Changed, "reconciliation", "is paused by %s, so the claim's own edits wait until that annotation goes; edits of its records do not%s", pauseAnnotation, guard)
	default:
		c.add(Changed, "reconciliation", "is paused by %s on the XTenant, so all edits wait until that annotation goes", pauseAnnotation)
	}
}
