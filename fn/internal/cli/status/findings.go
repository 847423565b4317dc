package status

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/state"
	"leasehold.dev/leasehold/fn/internal/pipeline/report"
)

// A Finding is one thing that an operator should know about an object.
type Finding struct {
	Type   Type   `json:"type"`
	Detail string `json:"detail"`
}

// A Type is a sort of finding.
type Type string

// The sorts of finding. The last six are about a store or about another tenant, and leave a tenant Ready.
const (
	Ready      Type = "ready"
	Deleting   Type = "deleting"
	Duplicate  Type = "duplicate"
	Paused     Type = "paused"
	Refused    Type = "refused"
	Stalled    Type = "stalled"
	NoStatus   Type = "no-status"
	Behind     Type = "behind"
	Failed     Type = "failed"
	Waiting    Type = "waiting"
	Withdrawn  Type = "withdrawn"
	Unlisted   Type = "unlisted"
	Armed      Type = "armed"
	Destroying Type = "destroying"
	Grant      Type = "grant"
	Use        Type = "use"
)

type findings []Finding

func (f *findings) add(t Type, format string, args ...any) {
	*f = append(*f, Finding{Type: t, Detail: fmt.Sprintf(format, args...)})
}

// ofObject adds what Crossplane and the function say about any object as a whole.
func (f *findings) ofObject(o *state.Object) {
	if since := o.Metadata.DeletionTimestamp; since != "" {
		f.add(Deleting, "since %s", since)
	}
	if o.Paused() {
		f.add(Paused, "the %s has the annotation crossplane.io/paused, so nothing is repaired and no edit arrives; run `leasehold plan --state` before you remove it", o.Kind)
	}
	accepted, failure := o.Condition(v1alpha1.ConditionAccepted), o.SyncError()
	if accepted.False() {
		for line := range strings.Lines(accepted.Why()) {
			f.add(Refused, "%s", strings.TrimSpace(line))
		}
	}
	switch {
	case failure == "" || (accepted.False() && strings.Contains(failure, accepted.Why())):
	case o.Condition(state.ConditionReady).Status == "True":
		f.add(Stalled, "Ready is True, but that is from before Crossplane's last pass, which failed: %s", failure)
	default:
		f.add(Stalled, "Crossplane's last pass failed: %s", failure)
	}
}

// unready adds the Ready condition, if it is not True and nothing else has explained that.
func (f *findings) unready(o *state.Object) {
	if ready := o.Condition(state.ConditionReady); len(*f) == 0 && ready.Status != "True" {
		f.add(Waiting, "Ready is %s: %s", cmp.Or(ready.Status, "not set"), ready.Why())
	}
}

// ofCreation adds the step that a created cluster is on, unless it is at rest.
func (f *findings) ofCreation(o *state.Object) {
	text := func(path ...string) string {
		value, _, _ := unstructured.NestedString(o.Value, append([]string{"status"}, path...)...)
		return value
	}
	if phase := text("creation", "phase"); phase != "" && phase != string(v1alpha1.ClusterReady) {
		f.add(Waiting, "%s: %s", phase, cmp.Or(text("message"), "step "+text("creation", "step")))
	}
}

func (f *findings) ofTenant(t *state.Tenant) {
	if t.Twin != "" {
		f.add(Duplicate, "XTenants %s and %s have the same claim; delete neither, since that can delete the namespace and armed stores, and follow the manual's page on recovery", t.Metadata.Name, t.Twin)
	}
	f.ofObject(t.Object)
	if t.Claim.Paused() {
		f.add(Paused, "the claim has the annotation crossplane.io/paused, so its edits do not arrive; run `leasehold plan --state` before you remove it")
	} else if t.Claim != nil && t.Claim.SyncError() != "" && t.SyncError() == "" {
		f.add(Stalled, "the claim's edits do not arrive: %s", t.Claim.SyncError())
	}
	switch behind := t.Behind(); {
	case t.Status.Accepted == nil && !t.NeverRan():
		f.add(NoStatus, "it is new, or was restored without its status; do not delete it, and check that Crossplane and the function run")
	case behind != "" && t.SyncError() == "":
		f.add(Behind, "%s", behind)
	}
	for _, conditionType := range []string{v1alpha1.ConditionIsolated, v1alpha1.ConditionDatastoresReady, v1alpha1.ConditionWorkloadsReady} {
		switch c := t.Condition(conditionType); {
		case !c.False():
		case c.Reason == report.ReasonWaiting:
			f.add(Waiting, "%s: %s", conditionType, c.Why())
		default:
			f.add(Failed, "%s: %s", conditionType, c.Why())
		}
	}
	f.unready(t.Object)
}

func (f *findings) ofStores(t *state.Tenant) {
	for _, s := range t.Status.Datastores {
		switch {
		case s.Armed:
			f.add(Armed, "store %s: removing its entry or the tenant destroys %s", s.Name, cmp.Or(s.ExternalName, "it"))
		case s.Adoption == v1alpha1.AdoptionWithdrawn:
			f.add(Withdrawn, "store %s: Team %s no longer lists its adoption, so the tenant cannot reach %s", s.Name, t.Team(), s.ExternalName)
		case s.Adoption == v1alpha1.AdoptionUnlisted:
			f.add(Unlisted, "store %s: Team %s does not list the adoption of %s, so another hub would not find it; --adoptions prints the entry, or names the other tenant that holds the store", s.Name, t.Team(), s.ExternalName)
		}
	}
	for _, s := range t.Status.Destroying {
		f.add(Destroying, "store %s: %s is still in AWS: %s", s.Name, s.ExternalName, cmp.Or(s.Error, "its deletion is under way"))
	}
}
