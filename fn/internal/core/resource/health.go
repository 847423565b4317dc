package resource

import (
	"cmp"
	"slices"
	"strings"

	"leasehold.dev/leasehold/fn/internal/core/observed"
)

// Health is the state of a composed resource.
type Health struct {
	Ready bool
	// Failure is what its controller reports, if that is an error that needs a person.
	Failure string
	// Delay says why a resource that has not failed is not ready, if that is known.
	Delay string
}

// Health works out the resource's state from what is observed under its key.
func (r *Resource) Health(state observed.State) Health {
	if r.Optional {
		return Health{Ready: true}
	}
	if r.Blocked != "" {
		return Health{Failure: r.Blocked}
	}
	seen, ok := state[r.Key]
	if !ok || (r.MayBeAbsent && seen.NotFound()) {
		return Health{}
	}
	failure := cmp.Or(seen.Failure(), abandonedRelease(seen))
	switch {
	case seen.Metadata.DeletionTimestamp != "":
		return whileDeleted(failure)
	case r.Readiness.ReportedByController():
		return r.ofController(seen)
	case seen.Remote != nil:
		// The wrapper's own conditions decide.
	case r.Readiness != WhenSynced:
		return Health{Ready: true}
	case failure == "":
		return r.inAWS(seen)
	case r.Mending || passesByItself(failure):
		return Health{Delay: "the provider will try again after " + failure}
	}
	return Health{Ready: failure == "" && r.isSynced(seen), Failure: failure}
}

func (r *Resource) isSynced(seen *observed.Resource) bool {
	return seen.Is("Ready") && seen.Is("Synced") && !r.Unclaimed
}

// whileDeleted returns the state of a resource that is wanted, and whose earlier object is still being deleted.
func whileDeleted(failure string) Health {
	if failure == "" || passesByItself(failure) {
		return Health{Delay: "it is being deleted, and is then made again"}
	}
	return Health{Failure: "it is being deleted, and that fails: " + failure}
}

// inAWS returns the state of a managed resource whose provider reports no error. provider-aws calls whatever exists Ready, so
// AWS's own status counts too. A status that is not listed here, such as modifying or UPDATING, is that of a working resource.
func (r *Resource) inAWS(seen *observed.Resource) Health {
	status := seen.Status.AtProvider.Status
	switch word := strings.ToLower(status); {
	case strings.HasSuffix(word, "failed"), word == "degraded":
		return Health{Failure: "AWS reports it as " + status + "; ask the platform team to read the reason in AWS"}
	case word == "creating", word == "pending", word == "deleting":
		return Health{Delay: "AWS reports it as " + status}
	case r.Lacks != "" && seen.Exists():
		return Health{Delay: "AWS has not reported " + r.Lacks}
	}
	return Health{Ready: r.isSynced(seen)}
}

// passingErrors are AWS's codes for a session that ended during a long operation, and for too many requests.
var passingErrors = []string{"ExpiredToken", "RequestExpired", "Throttling", "RequestThrottled", "RequestLimitExceeded", "TooManyRequests", "SlowDown"}

// passesByItself reports whether the provider's next attempt can succeed with nothing changed.
func passesByItself(failure string) bool {
	return slices.ContainsFunc(passingErrors, func(code string) bool { return strings.Contains(failure, code) })
}

// ofController returns the state of an object that Flux, Argo CD, Sealed Secrets or the login program reports on, whether it is local or remote.
// It reads a remote object's own status, because its wrapper's Ready condition has no message.
func (r *Resource) ofController(seen *observed.Resource) Health {
	object := seen
	if seen.Remote != nil {
		object = seen.Remote.Actual
		switch failure := seen.Failure(); {
		case failure != "":
			return Health{Failure: failure}
		case object.Kind == "" && !seen.FromFile(), seen.Behind():
			return Health{}
		}
	}
	health, reported := r.readStatus(object, seen.LastFailure)
	if !reported && seen.FromFile() {
		// No controller can report on an object that no API server has stored.
		return Health{Ready: seen.Remote == nil || (seen.Is("Ready") && seen.Is("Synced"))}
	}
	return health
}

func (r *Resource) readStatus(object *observed.Resource, lastFailure string) (health Health, reported bool) {
	if r.Readiness == WhenReported {
		return r.ReadReport(object)
	}
	return controllers[r.Readiness](object, lastFailure)
}

// controllers holds the function that reads each controller's status. The function also says whether the controller has reported at all.
// It is given the last failure because the engines clear their error for as long as they try again.
var controllers = map[Readiness]func(object *observed.Resource, lastFailure string) (health Health, reported bool){
	WhenReconciled: fluxHealth,
	WhenDeployed:   argoCDHealth,
	UnlessSealed:   sealedSecretHealth,
	WhenGenerated:  applicationSetHealth,
	WhenOperated:   fluxOperatorHealth,
}

// ReportedByController reports whether readiness comes from what Flux, Argo CD, Sealed Secrets or the login program writes.
func (how Readiness) ReportedByController() bool {
	return how == WhenReported || controllers[how] != nil
}

// abandonedRelease returns the failure of a Helm release that was interrupted, and that provider-helm has stopped trying again.
func abandonedRelease(seen *observed.Resource) string {
	state := seen.Status.AtProvider.State
	if seen.Kind != "Release" || !strings.HasPrefix(state, "pending-") {
		return ""
	}
	release := observed.As[struct {
		Spec struct {
			RollbackLimit int64 `json:"rollbackLimit"`
		} `json:"spec"`
		Status struct {
			Failed int64 `json:"failed"`
		} `json:"status"`
	}](seen)
	if release.Status.Failed == 0 || release.Status.Failed < release.Spec.RollbackLimit {
		return ""
	}
	return "Helm's release is stuck in " + state + ", and provider-helm has used all of its attempts; ask the platform team to roll the release back"
}
