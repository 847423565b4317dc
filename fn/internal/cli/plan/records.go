package plan

import (
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/check"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/pipeline"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
)

// A Record is a Team, TenantCluster or TenantProfile that the change edits.
type Record struct {
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Action Action `json:"action"`
	// Hub is set if the tree has overlays for several hubs.
	Hub     string   `json:"hub,omitempty"`
	Changes []string `json:"changes,omitempty"`
	// Effects say what happens to a cluster that the record creates.
	Effects changes `json:"effects,omitempty"`
	// Reaches names the running tenants that come out differently because of it.
	Reaches []string `json:"reaches,omitempty"`

	// record is its version in the head or, if it is deleted, in the base.
	record admit.Record
	// was and is are its two versions, if the edit is valid and would be applied. Either may be nil.
	was, is *declared.Record
	// undone returns the head's records with this one edit reverted.
	undone func() *admit.Platform
}

func (r *Record) String() string { return r.Kind + " " + r.Name }

// compareRecords returns the records that differ, the edits that the API server would refuse, and the head without those edits.
func compareRecords(base, head *declared.Set, known Known) (records []*Record, refused []load.Problem, applied *declared.Set) {
	applied = new(*head)
	before, after := byName(base.Records), byName(head.Records)
	for _, name := range allKeys(before, after) {
		was, is := before[name], after[name]
		r := compareRecord(was, is)
		if r == nil {
			continue
		}
		// An edit is checked against the base only if the base is valid. An invalid record may never
		// have been applied, and its fix must not be refused.
		if was != nil && isValid(base, was) {
			if problems := refusals(was, is, known); len(problems) > 0 {
				r.Action, refused = Refuse, append(refused, problems...)
				applied.Records, is = replace(applied.Records, is, was), was
			}
		}
		if was == nil && is.Cluster != nil {
			refused = append(refused, is.Object.Problems(creationRefusals(nil, is.Cluster))...)
		}
		if r.Action != Refuse {
			r.Effects = clusterEffects(was, is)
			if is == nil || is.Cluster == nil || len(is.Cluster.Problems) == 0 {
				r.was, r.is = was, is
			}
		}
		r.undone = sync.OnceValue(func() *admit.Platform { return declared.NewPlatform(replace(applied.Records, is, was)) })
		records = append(records, r)
	}
	applied = applied.WithRecords(applied.Records)
	for _, r := range records {
		r.Changes = append(r.Changes, r.hubAccess(applied)...)
	}
	return records, refused, applied
}

func isValid(s *declared.Set, r *declared.Record) bool {
	problems, _ := check.Record(s, r)
	return len(problems)+len(s.Repeats[r.Object]) == 0
}

func byName(records []*declared.Record) map[string]*declared.Record {
	named := make(map[string]*declared.Record, len(records))
	for _, r := range records {
		named[r.Object.String()] = r
	}
	return named
}

// replace swaps one record for another. Either may be nil.
func replace(records []*declared.Record, out, in *declared.Record) []*declared.Record {
	records = slices.DeleteFunc(slices.Clone(records), func(r *declared.Record) bool { return r == out })
	if in != nil {
		records = append(records, in)
	}
	return records
}

func compareRecord(was, is *declared.Record) *Record {
	if is == nil {
		return &Record{Kind: was.Object.Kind, Name: was.Object.Name, Action: Delete, record: was.Record}
	}
	r := &Record{Kind: is.Object.Kind, Name: is.Object.Name, Action: Update, record: is.Record}
	for _, d := range differences(specOf(was), specOf(is)) {
		r.Changes = append(r.Changes, d.String())
	}
	r.Changes = append(r.Changes, newRulesChange(was, is)...)
	if was == nil {
		r.Action = Create
		return r
	}
	if mayBeDeleted(is) && !mayBeDeleted(was) {
		r.Changes = append(r.Changes, "may now be deleted")
	}
	if len(r.Changes) == 0 {
		return nil
	}
	return r
}

func specOf(r *declared.Record) any {
	if r == nil {
		return nil
	}
	return r.DeclaredSpec()
}

// mayBeDeleted reports whether the admission policy leasehold-platform-deletion lets a record be deleted.
func mayBeDeleted(r *declared.Record) bool {
	_, annotated := (&unstructured.Unstructured{Object: r.Object.Value()}).GetAnnotations()[v1alpha1.AnnotationAllowDeletion]
	return annotated || r.Kind.Name == v1alpha1.KindTenantProfile
}

func refusals(was, is *declared.Record, known Known) []load.Problem {
	switch {
	case is != nil:
		return is.Object.Problems(editProblems(known.stored(was), is))
	case mayBeDeleted(was):
		return nil
	}
	return []load.Problem{was.Object.Problem("metadata.annotations",
		"lacks "+v1alpha1.AnnotationAllowDeletion+", so this record cannot be deleted; put it back with that annotation, and delete it in a later change")}
}

// editProblems returns what the API server or the function would refuse if a record replaced the stored one.
func editProblems(stored map[string]any, is *declared.Record) problem.List {
	return append(is.Kind.XRD.Edit(stored, is.Object.Value()), creationRefusals(stored, is.Cluster)...).Sorted()
}

// reachedBy returns the records whose edits affect a tenant. It reverts each edit in turn, and sees whether the tenant comes out differently.
func (c *comparison) reachedBy(request admit.Request, was, is pipeline.TenantOutcome) []string {
	var names []string
	for _, r := range c.records {
		// Any cluster or profile can be the cause of a refusal.
		if !r.serves(was.Tenant) && !r.serves(is.Tenant) && (len(is.Problems) == 0 || r.Kind == v1alpha1.KindTeam) {
			continue
		}
		request.Platform = r.undone()
		sameDevelopers := slices.Equal(principalsOf(c.head.Platform, is.Tenant), principalsOf(request.Platform, is.Tenant))
		if !sameDevelopers || !sameOutcome(is, pipeline.Tenant(&request)) {
			names = append(names, r.String())
		}
	}
	return names
}

func (r *Record) serves(t *model.Tenant) bool { return t != nil && r.record.Serves(t) }

func sameOutcome(a, b pipeline.TenantOutcome) bool {
	if a.Tenant != nil && b.Tenant != nil && !maps.EqualFunc(a.Tenant.KeptSubnets, b.Tenant.KeptSubnets, slices.Equal) {
		return false
	}
	return len(a.Problems) == len(b.Problems) && len(differingKeys(a.Resources, b.Resources)) == 0
}
