package pipeline

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/naming"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/resource"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
	"leasehold.dev/leasehold/fn/internal/pipeline/compose/cluster"
	"leasehold.dev/leasehold/fn/internal/pipeline/report"
)

// A queue is what a tenant knows of its turn under its Team's limit on tenants. A new tenant first composes only a
// ticket, and then counts its team's namespaces and earlier tickets. A tenant that runs looks nothing up.
type queue struct {
	// hasTicket means that Crossplane has composed the tenant's ticket.
	hasTicket bool
	// isNew means that the tenant has no other resource, and has never been accepted.
	isNew bool

	// own is the tenant's ticket, once the lookup shows it. The fields below are then set too.
	own     *admit.Ticket
	tickets []admit.Ticket
	// withNamespace names the team's tenants that have a namespace on any cluster.
	withNamespace []string
}

// countedMetadata is what is read of a ticket or a namespace.
type countedMetadata struct {
	ResourceVersion string            `json:"resourceVersion"`
	Labels          map[string]string `json:"labels"`
}

// lookUpQueue takes the tenant's ticket out of the observed state, where it would make a new tenant look like one
// that runs. If the tenant waits for its turn, it also looks up the others.
func lookUpQueue(r *Request, d *admit.Declaration, from Source) queue {
	q := queue{hasTicket: r.Observed.Has(model.KeyTicket)}
	delete(r.Observed, model.KeyTicket)
	accepted := observed.As[struct {
		Team string `json:"team"`
	}](r.Composite, "status", "accepted", "spec")
	q.isNew = len(r.Observed) == 0 && accepted.Team == ""
	team, namespace := d.Spec.Team, r.Input.InfrastructureNamespace
	if _, limited := r.Platform.TenantLimit(team); !limited || !q.isNew || !q.hasTicket {
		return q
	}
	for _, seen := range from.Labelled(namespace, "v1", "ConfigMap", v1alpha1.LabelTicketFor, team) {
		meta := observed.As[countedMetadata](seen, "metadata")
		ticket := admit.Ticket{Tenant: meta.Labels[v1alpha1.LabelTenant], Number: meta.ResourceVersion}
		q.tickets = append(q.tickets, ticket)
		if seen.Metadata.Name == ticketName(d) {
			q.own = &ticket
		}
	}
	// XTenants are not counted, because each is many times the size of its namespace, and changes often.
	namespaces := from.Labelled("", "v1", "Namespace", v1alpha1.LabelTeam, team)
	if reachesRemoteClusters(r.Platform) {
		namespaces = append(namespaces, labelledObjects(from, namespace, v1alpha1.LabelNamespaceOf, team)...)
	}
	for _, seen := range namespaces {
		if tenant := observed.As[countedMetadata](seen, "metadata").Labels[v1alpha1.LabelTenant]; tenant != "" {
			q.withNamespace = append(q.withNamespace, tenant)
		}
	}
	return q
}

// reachesRemoteClusters reports whether the hub may hold Objects. Looking them up without their CRD would fail the pass.
func reachesRemoteClusters(p *admit.Platform) bool {
	return len(p.Locals()) < len(p.Clusters) && !slices.Contains(p.MissingCRDs(), cluster.ObjectCRD)
}

// takeTurn returns a tenant's outcome if its Team has room for it, and otherwise one that composes only its ticket.
func (r *Request) takeTurn(d *admit.Declaration, out Outcome) Outcome {
	q := r.queue
	_, limited := r.Platform.TenantLimit(d.Spec.Team)
	switch {
	case q.isNew && q.hasTicket && out.Fatal:
		// A Fatal result would leave the ticket in place, and the tenant would hold up those behind it.
		out.Fatal = false
		out.Conditions = append(out.Conditions, notReady(report.ReasonRefused, "nothing is created until the declaration is accepted")...)
		return out
	case !limited || r.Preview || r.Composite.FromFile() || len(out.Resources) == 0:
		return out
	case q.isNew && q.own == nil:
		out = Outcome{Conditions: notReady(report.ReasonWaiting, "waiting for its turn under spec.limits.tenants of Team "+d.Spec.Team), Settling: true}
	case q.isNew:
		if problems := admit.CheckRoom(r.Platform, d.Spec.Team, *q.own, q.tickets, q.withNamespace); len(problems) > 0 {
			conditions := append([]report.Condition{report.Accepted(problems)}, notReady(report.ReasonRefused, "nothing is created until its Team has room")...)
			out = Outcome{Problems: problems, Conditions: conditions}
		}
	case !q.hasTicket || !out.Settling:
		// The ticket stays until the tenant has settled, so that the others see its namespace before the ticket goes.
		return out
	}
	labels := map[string]string{v1alpha1.LabelTicketFor: d.Spec.Team, v1alpha1.LabelTeam: d.Spec.Team, v1alpha1.LabelTenant: d.Name}
	ticket := resource.ConfigMap(model.KeyTicket, metav1.ObjectMeta{Name: ticketName(d), Namespace: r.Input.InfrastructureNamespace, Labels: labels}, nil)
	out.Resources = append(out.Resources, Output{Key: ticket.Key, Object: ticket.Object, Unwrapped: ticket.Object, Ready: true})
	out.keys = append(out.keys, ticket.Key)
	return out
}

// ticketName returns the name of a tenant's ticket. It derives from the XTenant's name, so that two XTenants of one claim do not compete for an object.
func ticketName(d *admit.Declaration) string {
	return model.TicketPrefix + naming.Hash(d.ObjectName)
}
