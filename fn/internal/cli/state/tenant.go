package state

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
)

// The conditions that Crossplane sets, and the reason that it gives while an object is paused.
const (
	ConditionReady  = "Ready"
	ConditionSynced = "Synced"
	reasonPaused    = "ReconcilePaused"
)

// An Object is one exported object.
type Object struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name              string            `json:"name"`
		Namespace         string            `json:"namespace"`
		Generation        int64             `json:"generation"`
		DeletionTimestamp string            `json:"deletionTimestamp"`
		Annotations       map[string]string `json:"annotations"`
	} `json:"metadata"`
	Conditions []Condition `json:"-"`
	// Value is the whole object.
	Value map[string]any `json:"-"`
}

// A Condition is a status condition.
type Condition observed.Condition

// False reports whether the condition is present and False.
func (c Condition) False() bool { return c.Status == "False" }

// Why returns the condition's message, or its reason if it has none.
func (c Condition) Why() string { return cmp.Or(c.Message, c.Reason, "no reason is given") }

// String names the object as kubectl would find it, such as "Tenant alpha/shop".
func (o *Object) String() string {
	if o.Metadata.Namespace != "" {
		return o.Kind + " " + o.Metadata.Namespace + "/" + o.Metadata.Name
	}
	return o.Kind + " " + o.Metadata.Name
}

// Condition returns the condition of a type, or an empty one.
func (o *Object) Condition(conditionType string) Condition {
	if i := slices.IndexFunc(o.Conditions, func(c Condition) bool { return c.Type == conditionType }); i >= 0 {
		return o.Conditions[i]
	}
	return Condition{}
}

// Paused reports whether the object has Crossplane's pause annotation. It is false for a nil object.
func (o *Object) Paused() bool {
	return o != nil && o.Metadata.Annotations[meta.AnnotationKeyReconciliationPaused] == "true"
}

// SyncError returns the error of Crossplane's last pass, if it failed. Such a pass leaves Ready and the rest of the status as they were.
func (o *Object) SyncError() string {
	if synced := o.Condition(ConditionSynced); synced.False() && synced.Reason != reasonPaused {
		return synced.Why()
	}
	return ""
}

// A Tenant is an exported XTenant.
type Tenant struct {
	*Object
	// Declaration is the XTenant's own spec. While its claim is paused, that is the spec from before the pause.
	Declaration *admit.Declaration
	Status      v1alpha1.TenantStatus
	// Claim is nil unless the export includes the tenant's claim.
	Claim *Object
	// Twin is the name of another XTenant that has the same claim, as happens after a faulty restore.
	Twin string
}

func newTenant(o *Object, status v1alpha1.TenantStatus) *Tenant {
	return &Tenant{Object: o, Declaration: admit.ReadTenant(o.Value), Status: status}
}

// ID returns the tenant's name as TEAM/NAME. The accepted team comes first, because an edit of spec.team is refused.
func (t *Tenant) ID() string { return t.Team() + "/" + t.Declaration.Name }

// Team returns the name of the Team that the tenant runs under.
func (t *Tenant) Team() string {
	if t.Status.Accepted != nil {
		return t.Status.Accepted.Spec.Team
	}
	return t.Declaration.Spec.Team
}

// Key names the object that declares the tenant in Git: its claim, or the XTenant itself if it has none.
func (t *Tenant) Key() string {
	if d := t.Declaration; d.Claimed {
		return v1alpha1.KindTenant + " " + d.ClaimNamespace + "/" + d.Name
	}
	return t.String()
}

// Refusal returns why the function refuses the tenant's declaration. It is empty if the function does not.
func (t *Tenant) Refusal() string {
	if accepted := t.Condition(v1alpha1.ConditionAccepted); accepted.False() {
		return accepted.Why()
	}
	return ""
}

// NeverRan reports whether the function has seen the tenant and composed nothing but a ticket, because it is refused or waits for its cluster.
func (t *Tenant) NeverRan() bool {
	spec, _ := t.Value["spec"].(map[string]any)
	refs, _ := spec["resourceRefs"].([]any)
	return t.Status.Accepted == nil && (len(refs) == 0 || len(refs) == 1 && isTicket(refs[0])) && t.Condition(v1alpha1.ConditionAccepted).Status != ""
}

// isTicket reports whether an entry of resourceRefs is the ConfigMap with which a new tenant waits for room in its Team.
func isTicket(ref any) bool {
	fields, _ := ref.(map[string]any)
	name, _ := fields["name"].(string)
	return fields["kind"] == "ConfigMap" && strings.HasPrefix(name, model.TicketPrefix)
}

// Behind returns why the tenant's status may be older than its resources or its spec. It is empty if the status is current, or if there is none.
func (t *Tenant) Behind() string {
	if t.Status.Accepted == nil {
		return ""
	}
	seen := t.Condition(ConditionSynced).ObservedGeneration
	switch {
	case t.SyncError() != "":
		return "Crossplane's last pass failed, and may have applied a part of the declaration"
	case seen != 0 && seen < t.Metadata.Generation:
		return fmt.Sprintf("Crossplane has seen generation %d, and the XTenant is at %d", seen, t.Metadata.Generation)
	case t.Refusal() == "" && !admit.Accepts(t.Status.Accepted, t.Declaration):
		return "its spec is neither accepted nor refused yet"
	}
	return ""
}

// Doubt returns why the export does not show what the tenant's resources are, in words that follow its name. It is empty if the export does.
func (t *Tenant) Doubt() string {
	switch behind := t.Behind(); {
	case t.Twin != "":
		return "has two XTenants, " + t.Metadata.Name + " and " + t.Twin
	case t.Metadata.DeletionTimestamp != "":
		return "is being deleted"
	case t.Status.Accepted == nil && !t.NeverRan():
		return "has no status"
	case behind != "":
		return "has a status that is behind (" + behind + ")"
	}
	return ""
}
