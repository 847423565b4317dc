package resource

import "leasehold.dev/leasehold/fn/internal/core/observed"

// applicationSetHealth returns the state of an ApplicationSet. It leaves out how each preview fares, so that no pull request can fail its tenant.
func applicationSetHealth(object *observed.Resource, _ string) (health Health, reported bool) {
	switch failed := object.Condition("ErrorOccurred"); {
	case failed.Status == "True":
		return Health{Failure: failed.Reason + ": " + failed.Message}, true
	case object.Is("ResourcesUpToDate"):
		return Health{Ready: true}, true
	}
	return Health{Delay: "Argo CD's ApplicationSet controller has not looked at it yet"}, false
}

// fluxOperatorHealth returns the state of a ResourceSet or a ResourceSetInputProvider. Neither waits for a preview to work.
func fluxOperatorHealth(object *observed.Resource, lastFailure string) (health Health, reported bool) {
	revisions := observed.As[struct {
		Applied  string `json:"lastAppliedRevision"`
		Exported string `json:"lastExportedRevision"`
	}](object, "status")
	switch state := object.Condition("Ready"); {
	case state.Status == "":
		return Health{Delay: "Flux Operator has not looked at it yet"}, false
	case isOlder(state.ObservedGeneration, object):
		return Health{Delay: "Flux Operator has not looked at its latest change yet"}, true
	case state.Status == "False":
		return Health{Failure: state.Reason + ": " + state.Message}, true
	case state.Status == "True":
		return Health{Ready: true}, true
	// Ready is Unknown during each pass, so the result of the pass before stands.
	case lastFailure != "":
		return Health{Failure: lastFailure}, true
	case revisions.Applied != "" || revisions.Exported != "":
		return Health{Ready: true}, true
	}
	return Health{Delay: "Flux Operator is working on it"}, true
}
