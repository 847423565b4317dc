// Package deliver wraps Kubernetes objects for a remote cluster, and unwraps what
// is observed of them. No other stage knows the shape of the wrapper.
package deliver

import (
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/resource"
)

type manifest struct {
	Manifest any `json:"manifest"`
}

type readiness struct {
	Policy   string `json:"policy"`
	CELQuery string `json:"celQuery,omitempty"`
}

func when(query string) readiness { return readiness{Policy: "DeriveFromCelQuery", CELQuery: query} }

// isCurrent is true of an object whose status describes its newest spec.
const isCurrent = `has(object.status.observedGeneration) && object.status.observedGeneration == object.metadata.generation`

func conditionIsTrue(conditionType string) string {
	return `has(object.status) && has(object.status.conditions) && object.status.conditions.exists(c, c.type == "` + conditionType + `" && c.status == "True")`
}

// isReadyAtThisGeneration is for Flux Operator, which records a generation only in its conditions.
const isReadyAtThisGeneration = `has(object.status) && has(object.status.conditions) && object.status.conditions.exists(c, ` +
	`c.type == "Ready" && c.status == "True" && has(c.observedGeneration) && c.observedGeneration == object.metadata.generation)`

// applicationIsAtRest is true of an Application that is in sync with its newest source, and has no error and no sync under way.
const applicationIsAtRest = `has(object.status) && has(object.status.sync) && object.status.sync.status == "Synced" && ` +
	`(!has(object.status.sync.comparedTo) || object.status.sync.comparedTo.source == object.spec.source) && ` +
	`(!has(object.status.health) || !has(object.status.health.status) || !(object.status.health.status in ["Degraded", "Progressing"])) && ` +
	`(!has(object.status.conditions) || !object.status.conditions.exists(c, c.type.endsWith("Error"))) && ` +
	`(!has(object.status.operationState) || object.status.operationState.phase != "Running")`

// readinessOf holds the provider-kubernetes readiness policy for each way of being ready. The provider reads an object again
// every 30 seconds until it is ready, and then every 10 minutes. So a query stays false for as long as a controller has more to report.
var readinessOf = map[resource.Readiness]readiness{
	resource.WhenPresent:    {Policy: "SuccessfulCreate"},
	resource.WhenActive:     when(`has(object.status) && has(object.status.phase) && object.status.phase == "Active"`),
	resource.WhenReconciled: when(conditionIsTrue("Ready") + " && " + isCurrent),
	resource.WhenDeployed:   when(applicationIsAtRest),
	resource.WhenReported:   when(conditionIsTrue("Complete")),
	resource.UnlessSealed:   when(conditionIsTrue("Synced") + " && " + isCurrent),
	resource.WhenGenerated:  when(conditionIsTrue("ResourcesUpToDate")),
	resource.WhenOperated:   when(isReadyAtThisGeneration),
}

// To returns the object that Crossplane must compose for a resource to reach a cluster: the resource itself, or a wrapper around it.
func To(c model.Cluster, f *resource.Factory, r *resource.Resource) any {
	if c.Local || r.OnHub || r.Readiness == resource.WhenSynced {
		return r.Object
	}
	how := resource.Disposable(c.ProviderConfigs.Kubernetes)
	switch {
	case r.Unclaimed:
		how.Policies = resource.CreateOnly
	case r.Lasting:
		how.Policies = resource.Retain
	}
	return f.Managed(r.Key, resource.ObjectType, how, "",
		resource.ManagedSpec{ForProvider: manifest{Manifest: r.Object}, Readiness: readinessOf[r.Readiness], Watch: r.Readiness.ReportedByController()}).Object
}

// Unwrap fills in Remote on each observed resource that wraps an object for a remote cluster.
func Unwrap(state observed.State) {
	for _, seen := range state {
		if seen.Kind == resource.ObjectType.Kind {
			seen.Remote = &observed.Remote{
				Asked:  seen.Within("spec", "forProvider", "manifest"),
				Actual: seen.Within("status", "atProvider", "manifest"),
			}
		}
	}
}
