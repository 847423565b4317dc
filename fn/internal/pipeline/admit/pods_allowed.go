package admit

import (
	"fmt"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/util/validation"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

// mostAnnotationBytes limits a Team's allowed annotations, because each tenant's namespace holds them twice.
const mostAnnotationBytes = 16 << 10

// checkAllowed checks what a Team allows at admission.
func checkAllowed(team *v1alpha1.TeamSpec, found *problem.List) {
	for i, prefix := range team.Images {
		if _, ok := model.FullImagePrefix(string(prefix)); !ok {
			found.Add(fmt.Sprintf("spec.images[%d]", i), "%.80q is not the start of an image's name; "+
				"write one such as registry.example.org/shop/, in lowercase and with no scheme or wildcard", prefix)
		}
	}
	for i, class := range team.Admission.PriorityClasses {
		if strings.HasPrefix(class, "system-") {
			found.Add(fmt.Sprintf("spec.admission.priorityClasses[%d]", i), "%.80q is for the cluster's own pods, and no tenant may use it; create a lower class for tenants", class)
		}
	}
	size := 0
	for key, values := range team.Admission.Annotations {
		field := "spec.admission.annotations[" + key + "]"
		if len(validation.IsQualifiedName(strings.ToLower(key))) > 0 {
			found.Add(field, "is not an annotation's key; give the whole key, with no wildcard")
		}
		if len(values) == 0 {
			found.Add(field, "has no values, so it allows nothing; list the values, or %q for any", v1alpha1.AnyValue)
		}
		for _, value := range values {
			size += len(key) + len(value)
			if strings.ContainsFunc(value, unicode.IsControl) {
				found.Add(field, "%.80q has a line break or another control character; write the value on one line", value)
			}
		}
	}
	if size > mostAnnotationBytes {
		found.Add("spec.admission.annotations", "holds %d bytes; keep it to %d", size, mostAnnotationBytes)
	}
}

// allowedBy returns what a Team allows at admission.
func allowedBy(team *v1alpha1.TeamSpec) model.Allowed {
	allowed := model.Allowed{PriorityClasses: sorted(team.Admission.PriorityClasses), CSIDrivers: sorted(team.Admission.CSIDrivers)}
	for key, values := range team.Admission.Annotations {
		for _, value := range values {
			allowed.Annotations = append(allowed.Annotations, key+"="+value)
		}
	}
	allowed.Annotations = sorted(allowed.Annotations)
	var images []string
	for _, prefix := range team.Images {
		if full, ok := model.FullImagePrefix(string(prefix)); ok {
			images = append(images, full)
		}
	}
	if team.Images != nil {
		allowed.Images = append([]string{}, sorted(images)...)
	}
	return allowed
}

// AllowedNow returns what a tenant's Team allows at admission, whatever is wrong with the tenant.
// It returns nil if the Team is missing or invalid, or if the tenant holds no namespace of that Team.
func AllowedNow(r *Request) *model.Allowed {
	team, own := r.Platform.Team(r.Declaration.Spec.Team), ownNamespace(r.Observed)
	if team == nil || len(team.Problems) > 0 || own == nil || own.Metadata.Labels[v1alpha1.LabelTeam] != team.Name {
		return nil
	}
	return new(allowedBy(team.Spec))
}
