package status

import (
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/state"
)

// ofShares adds each entry of grants and uses that is not Ready.
func (f *findings) ofShares(t *state.Tenant) {
	add := func(list Type, subject string, s v1alpha1.ShareStatus) {
		if s.Phase != v1alpha1.Ready {
			f.add(list, "%s is %s", subject, strings.TrimSuffix(string(s.Phase)+": "+s.Message, ": "))
		}
	}
	what := func(s v1alpha1.ShareStatus) string {
		if s.Datastore == "" {
			return "ports"
		}
		return "store " + s.Datastore
	}
	for _, s := range t.Status.Grants {
		add(Grant, "the entry that gives "+what(s)+" to "+s.Team+"/"+s.Tenant, s)
	}
	for _, s := range t.Status.Uses {
		add(Use, s.Name+", for "+what(s)+" of "+s.Team+"/"+s.Tenant+",", s)
	}
}
