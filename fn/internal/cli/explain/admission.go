package explain

import (
	"cmp"
	"strings"

	"leasehold.dev/leasehold/fn/internal/cli/page"
	"leasehold.dev/leasehold/fn/internal/core/model"
)

// Admission is what the API server gives a tenant's containers, and what its Team allows there.
type Admission struct {
	ContainerDefaults model.ContainerDefaults `json:"containerDefaults"`
	model.Allowed
}

func admissionOf(t *model.Tenant) Admission {
	return Admission{ContainerDefaults: t.ContainerDefaults, Allowed: t.Allowed}
}

func (a *Admission) items() []page.Item {
	items := []page.Item{{Label: "Defaults", Text: "a container " + a.ContainerDefaults.String()}}
	if a.Images != nil {
		items = append(items, page.Item{Label: "Images", Text: cmp.Or(strings.Join(a.Images, ", "), "none")})
	}
	for _, exception := range a.Exceptions() {
		items = append(items, page.Item{Label: "May use", Text: exception})
	}
	return items
}
