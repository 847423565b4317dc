// Package aws has the fields of provider-aws v2.6.0's namespaced kinds that
// Leasehold sets or reads, named as the provider names them. Tests check every
// emitted object against the provider's own CRDs.
//
// A setting that can be turned off has no omitempty, because the provider fills
// a missing field with the value that it observes in AWS.
package aws

import (
	"strings"
)

// A Kind is a managed resource kind.
type Kind struct {
	Service string
	Name    string
}

// Group returns the kind's API group.
func (k Kind) Group() string { return k.Service + ".aws.m.upbound.io" }

// APIVersion returns the kind's group and its only version.
func (k Kind) APIVersion() string { return k.Group() + "/v1beta1" }

// CRD returns the name of the kind's CustomResourceDefinition.
func (k Kind) CRD() string {
	plural := strings.ToLower(k.Name)
	switch {
	case strings.HasSuffix(plural, "s"):
		plural += "e"
	case strings.HasSuffix(plural, "y") && !strings.HasSuffix(plural, "ey") && !strings.HasSuffix(plural, "ay"):
		plural = strings.TrimSuffix(plural, "y") + "ie"
	}
	return plural + "s." + k.Group()
}

// Parameters are one kind's spec.forProvider.
type Parameters interface {
	Kind() Kind
}

// A LookUp is the parameters of a resource that is only observed, which the provider finds by its external name.
type LookUp struct {
	Of     Kind   `json:"-"`
	Region string `json:"region"`
}

// Kind implements Parameters.
func (l LookUp) Kind() Kind { return l.Of }

// Tags are AWS tags.
type Tags = map[string]string

// Tagged holds the tags of any kind that takes them.
type Tagged struct {
	Tags Tags `json:"tags,omitempty"`
}
