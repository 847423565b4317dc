//go:build conformance

package aws

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/hack/catalogue"
	"leasehold.dev/leasehold/test/conformance/applications"
	"leasehold.dev/leasehold/test/conformance/authorize"
)

// A hearing runs one kind's application against the owner's stores, and gathers how its calls should be judged for the user's roles.
type hearing struct {
	*pair
	kind                  v1alpha1.DatastoreKind
	app                   applications.Application
	ownersSide, usersSide *deployment
	trials                []trial
}

// hear holds a hearing for each shared kind, with the roles that AWS has now. If bindings is not nil, the user's pods have those.
func (p *pair) hear(bindings map[string]map[string]string, hold func(*hearing)) []trial {
	owners, users := deploy(p.owner), deploy(p.user)
	if bindings != nil {
		users.bindings = bindings
	}
	var trials []trial
	for _, kind := range sharedKinds {
		h := &hearing{pair: p, kind: kind, app: applications.ByKind[kind], ownersSide: owners, usersSide: users}
		hold(h)
		trials = append(trials, h.trials...)
	}
	return trials
}

func (h *hearing) judge(checks []authorize.Check, allowed bool, workloads ...string) {
	for _, workload := range workloads {
		role, ok := h.usersSide.roles[workload]
		must(h.t, expect(ok, "the user has no workload %s", workload))
		for _, check := range checks {
			h.trials = append(h.trials, trial{Question: authorize.Question{Role: role, Check: check}, kind: h.kind, allowed: allowed})
		}
	}
}

// run runs a step in a new pod, and returns its calls.
func (h *hearing) run(step applications.Step, d *deployment, workload, store, prefix string) []authorize.Check {
	h.pods++
	pod := d.pod(h.kind, workload, prefix)
	pod.Store, pod.Used, pod.Identity.Name = store, d == h.usersSide, fmt.Sprintf("%s-%s-%d", d.team.GetName(), workload, h.pods)
	checks := d.step(step, pod)
	if step != nil && len(checks) == 0 {
		h.t.Errorf("%s made no call to %s.", pod.Identity.Name, store)
	}
	return checks
}

// asUser runs a step with the bindings of one of the user's workloads, within the granted prefix.
func (h *hearing) asUser(step applications.Step, workload string) []authorize.Check {
	return h.run(step, h.usersSide, workload, storeOf(h.kind), uploads)
}

// asOwner runs the whole application as the owner does, with no prefix.
func (h *hearing) asOwner(store string) []authorize.Check {
	return slices.Concat(h.run(h.app.Write, h.ownersSide, "writer", store, ""), h.run(h.app.Read, h.ownersSide, "writer", store, ""))
}

// atReadWrite returns the trials for grants at readwrite.
func (p *pair) atReadWrite() []trial {
	return p.hear(nil, func(h *hearing) {
		writes, reads := h.asUser(h.app.Write, "writer"), h.asUser(h.app.Read, "reader")
		h.judge(slices.Concat(writes, reads), true, "writer")
		h.judge(slices.Concat(writes, reads), false, "bystander")
		h.judge(reads, true, "reader")
		h.judge(writes, false, "reader")
		h.judge(keyAlone(writes), false, "writer")
		if h.app.Send != nil {
			h.judge(h.asUser(h.app.Send, "sender"), true, "sender")
			h.judge(h.asUser(h.app.Read, "writer"), true, "writer")
			h.judge(slices.DeleteFunc(reads, func(c authorize.Check) bool { return sendersCall.MatchString(c.Call.Operation) }), false, "sender")
		}

		// The owner's own calls to a shared store also reach outside the prefix, and to a queue's dead letters.
		shared := p.owner.store(storeOf(h.kind)).ARN
		beyond := slices.DeleteFunc(h.asOwner(storeOf(h.kind)), func(c authorize.Check) bool {
			if catalogue.TakesPrefix(h.kind) {
				return c.Call.Operation == "GetBucketLocation"
			}
			return c.Needs[0].Resource == shared
		})
		must(p.t, expect(len(beyond) > 0 || h.kind == v1alpha1.KeyValue || h.kind == v1alpha1.Topic, "no call goes beyond the grant of the %s", h.kind))
		h.judge(slices.Concat(beyond, h.asOwner(privateStoreOf(h.kind))), false, "writer", "reader", "sender", "bystander")
	})
}

// belowReadWrite returns the trials for grants that have been lowered to read, or revoked.
func (p *pair) belowReadWrite(bindings map[string]map[string]string, mayRead bool) []trial {
	return p.hear(bindings, func(h *hearing) {
		h.judge(h.asUser(h.app.Write, "writer"), false, "writer", "reader")
		h.judge(h.asUser(h.app.Read, "reader"), mayRead, "writer", "reader")
	})
}

// keyAlone returns a check for each use of a key in some calls, as if the caller had asked KMS itself.
func keyAlone(checks []authorize.Check) []authorize.Check {
	var direct []authorize.Check
	for _, check := range checks {
		for _, need := range check.Needs {
			if strings.HasPrefix(need.Action, "kms:") {
				need.Context = maps.Clone(need.Context)
				delete(need.Context, "kms:ViaService")
				direct = append(direct, authorize.Check{Call: check.Call, Needs: []authorize.Need{need}})
			}
		}
	}
	return direct
}
