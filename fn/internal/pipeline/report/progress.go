// Package report turns what is desired and what is observed into readiness, phases and conditions.
package report

import (
	"slices"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/core/resource"
	"leasehold.dev/leasehold/fn/internal/pipeline/gate"
)

// A Condition is a status condition. The same state always gives the same text.
type Condition struct {
	Type    string
	True    bool
	Reason  string
	Message string
}

// These are the reasons of conditions. Refused and Failed need a person to act, and Waiting needs only time.
const (
	ReasonAvailable = "Available"
	ReasonAccepted  = "Accepted"
	ReasonRefused   = "Refused"
	ReasonWaiting   = "Waiting"
	ReasonFailed    = "Failed"
)

// Accepted reports a declaration's problems, or that it has none.
func Accepted(problems problem.List) Condition {
	if len(problems) > 0 {
		return Condition{Type: v1alpha1.ConditionAccepted, Reason: ReasonRefused, Message: problems.String()}
	}
	return Condition{Type: v1alpha1.ConditionAccepted, True: true, Reason: ReasonAccepted}
}

// A View is the state of the desired resources: what is observed of them, and which ones wait.
type View struct {
	Observed observed.State
	Waits    gate.Waits
}

// Progress is how far a group of resources has come.
type Progress struct {
	// Started means that some of them exist.
	Started bool
	// Failures are their controllers' errors.
	Failures []string
	// Awaited is what they wait for.
	Awaited []string
}

// Ready reports whether every resource in the group is ready.
func (p Progress) Ready() bool { return len(p.Failures)+len(p.Awaited) == 0 }

// failureSeparator stands between the failures in a message.
const failureSeparator = "; "

// Message says what has failed or, if nothing has, what is awaited.
func (p Progress) Message() string {
	switch {
	case len(p.Failures) > 0:
		return problem.FirstFew(p.Failures, failureSeparator)
	case len(p.Awaited) > 0:
		return "waiting for " + problem.FirstFew(p.Awaited, ", ")
	}
	return ""
}

// Condition reports the progress under a condition type.
func (p Progress) Condition(conditionType string) Condition {
	switch {
	case p.Ready():
		return Condition{Type: conditionType, True: true, Reason: ReasonAvailable}
	case len(p.Failures) > 0:
		return Condition{Type: conditionType, Reason: ReasonFailed, Message: p.Message()}
	}
	return Condition{Type: conditionType, Reason: ReasonWaiting, Message: p.Message()}
}

// Progress works out how far a group of resources has come.
func (v View) Progress(resources []resource.Resource) Progress {
	var p Progress
	for i := range resources {
		r := &resources[i]
		p.Started = p.Started || v.Observed.Has(r.Key)
		switch health := r.Health(v.Observed); {
		case health.Ready:
		case health.Failure != "":
			p.Failures = append(p.Failures, r.Key+": "+explain(r, health.Failure))
		default:
			if cause := v.cause(r); !slices.Contains(p.Awaited, cause) {
				p.Awaited = append(p.Awaited, cause)
			}
		}
	}
	return p
}

// cause returns what a resource is really waiting for, by following its chain of waits to the end.
func (v View) cause(r *resource.Resource) string {
	wait, held := v.Waits[r.Key]
	switch {
	case held && wait.On != nil:
		return v.cause(wait.On)
	case held:
		return wait.For
	}
	switch health := r.Health(v.Observed); {
	case health.Failure != "":
		return r.Key + " (" + explain(r, health.Failure) + ")"
	case health.Delay != "":
		return r.Key + " (" + Steady(health.Delay) + ")"
	}
	return r.Key
}
