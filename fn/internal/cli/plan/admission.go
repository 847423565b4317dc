package plan

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/page"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
)

const (
	subjectDefaults  = "containerDefaults"
	subjectImages    = "images"
	subjectAdmission = "admission"
	// staysRunning follows whatever is withdrawn, because admission evicts nothing and the harm shows only later.
	staysRunning = "; what runs stays, but a pod that needs this cannot be replaced"
)

// admission describes the changes to a tenant's container defaults, and to what its Team allows at admission.
func (c *changes) admission(before, after *model.Tenant) {
	for _, d := range differences(before.ContainerDefaults, after.ContainerDefaults) {
		c.add(Changed, subjectDefaults+"."+d.path, "%s, for new pods", d.text)
	}
	c.images(before.Allowed.Images, after.Allowed.Images)
	was, is := before.Allowed.Exceptions(), after.Allowed.Exceptions()
	for _, exception := range is {
		if !slices.Contains(was, exception) {
			c.add(Gained, subjectAdmission, "%s", exception)
		}
	}
	for _, exception := range was {
		if !slices.Contains(is, exception) {
			c.add(Lost, subjectAdmission, "%s%s", exception, staysRunning)
		}
	}
}

// newAdmission describes where a new tenant differs from one whose records and claim say nothing about admission.
func (c *changes) newAdmission(t *model.Tenant) {
	if len(differences(admit.BuiltInContainerDefaults(), t.ContainerDefaults)) > 0 {
		c.add(Created, subjectDefaults, "a container %s", t.ContainerDefaults)
	}
	if t.Allowed.Images != nil {
		c.add(Created, subjectImages, "pods may run %s", cmp.Or(strings.Join(t.Allowed.Images, ", "), "no image"))
	}
	for _, exception := range t.Allowed.Exceptions() {
		c.add(Gained, subjectAdmission, "%s", exception)
	}
}

// images describes the images that pods begin or cease to be allowed. A nil list allows any.
func (c *changes) images(before, after []string) {
	switch {
	case before != nil && after == nil:
		c.add(Gained, subjectImages, "any image")
	case before == nil && after != nil:
		c.add(Lost, subjectImages, "%s%s", strings.TrimSuffix("every image but "+strings.Join(after, ", "), " but "), staysRunning)
	default:
		if gained := uncoveredImages(after, before); gained != "" {
			c.add(Gained, subjectImages, "%s", gained)
		}
		if lost := uncoveredImages(before, after); lost != "" {
			c.add(Lost, subjectImages, "%s%s", lost, staysRunning)
		}
	}
}

// uncoveredImages lists the prefixes that allow an image that none of the others does.
func uncoveredImages(prefixes, others []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(prefixes), func(prefix string) bool {
		return slices.ContainsFunc(others, func(other string) bool { return model.ImagePrefixCovers(other, prefix) })
	}), ", ")
}

// newRulesChange describes an edit of the annotation that makes a remote cluster's newest admission rules warn. The older record may be nil.
func newRulesChange(was, is *declared.Record) []string {
	value := func(r *declared.Record) string {
		if r == nil {
			return ""
		}
		return (&unstructured.Unstructured{Object: r.Object.Value()}).GetAnnotations()[v1alpha1.AnnotationNewRules]
	}
	local, _, _ := unstructured.NestedBool(is.Object.Value(), "spec", "local")
	switch now := value(is); {
	case is.Kind.Name != v1alpha1.KindTenantCluster || local || now == value(was):
		return nil
	case now == v1alpha1.NewRulesWarn:
		return []string{"its newest admission rules only warn"}
	case now == "":
		return []string{"its newest admission rules are enforced"}
	default:
		return []string{"its newest admission rules are enforced, because " + v1alpha1.AnnotationNewRules + " is " + page.Value(now) + " and not " + v1alpha1.NewRulesWarn}
	}
}
