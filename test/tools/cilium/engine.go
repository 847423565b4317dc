package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/cilium/cilium/pkg/endpoint/regeneration"
	envoypolicy "github.com/cilium/cilium/pkg/envoy/policy"
	"github.com/cilium/cilium/pkg/identity"
	"github.com/cilium/cilium/pkg/identity/identitymanager"
	"github.com/cilium/cilium/pkg/policy"
	"github.com/cilium/cilium/pkg/policy/api"
	"github.com/cilium/cilium/pkg/policy/types"
	"github.com/cilium/cilium/pkg/spanstat"
	testpolicy "github.com/cilium/cilium/pkg/testutils/policy"
	"github.com/cilium/cilium/pkg/u8proto"
)

// An engine holds each endpoint by its name, with the policy that Cilium has worked out for it.
type engine map[string]resolved

type resolved struct {
	id     identity.NumericIdentity
	policy *policy.EndpointPolicy
}

func newEngine(policies []parsed, endpoints map[string]endpoint) (engine, error) {
	manager := identitymanager.NewIDManager(logger)
	repository := policy.NewPolicyRepository(logger, nil, nil, envoypolicy.NewEnvoyL7RulesTranslator(logger, nil), manager, testpolicy.NewPolicyMetricsNoop())
	var hosts []api.FQDNSelector
	for _, p := range policies {
		repository.MustAddPolicyEntries(p.entries)
		hosts = append(hosts, p.hosts...)
	}
	identities, labelled := map[string]*identity.Identity{}, identity.IdentityMap{}
	for i, name := range slices.Sorted(maps.Keys(endpoints)) {
		id, err := endpoints[name].identity(identity.MinimalNumericIdentity+identity.NumericIdentity(i), hosts)
		if err != nil {
			return nil, fmt.Errorf("cannot give endpoint %q an identity: %w", name, err)
		}
		identities[name], labelled[id.ID] = id, id.LabelArray
	}
	var updated sync.WaitGroup
	repository.GetSelectorCache().UpdateIdentities(labelled, nil, &updated)
	repository.GetSubjectSelectorCache().UpdateIdentities(labelled, nil, &updated)
	updated.Wait()

	e := engine{}
	for name, id := range identities {
		manager.Add(id)
		selected, _, err := repository.GetSelectorPolicy(id, 0, &owner{}, ownerID)
		if err != nil {
			return nil, fmt.Errorf("cannot resolve the policy of endpoint %q: %w", name, err)
		}
		e[name] = resolved{id: id.ID, policy: selected.DistillPolicy(logger, &owner{}, redirects(selected))}
	}
	return e, nil
}

// tryOut returns the error with which Cilium fails to work out the policy of a pod that all of a policy's rules select.
func tryOut(p parsed) error {
	var forEveryPod parsed
	for _, entry := range p.entries {
		widened := *entry
		widened.Subject = types.WildcardSelector
		forEveryPod.entries = append(forEveryPod.entries, &widened)
	}
	_, err := newEngine([]parsed{forEveryPod}, map[string]endpoint{"pod": {Namespace: "any"}})
	return err
}

// redirects gives a proxy port to each rule that needs one, as the agent does. Cilium leaves out an HTTP or DNS rule that
// has none, which is why its own LookupFlow will not do.
func redirects(selected policy.SelectorPolicy) map[string]uint16 {
	const anyProxyPort = 10000
	ports := map[string]uint16{}
	for filter, peers := range selected.RedirectFilters() {
		ports[policy.ProxyID(ownerID, filter.Ingress, string(filter.Protocol), filter.Port, peers.Policy.GetListener())] = anyProxyPort
	}
	return ports
}

// judge looks a flow up in its source's egress policy and its destination's ingress policy.
func (e engine) judge(f flow) (verdict, error) {
	from, to := e[f.From], e[f.To]
	if from.policy == nil || to.policy == nil {
		return verdict{}, errors.New("the request has no such endpoint")
	}
	protocol, err := u8proto.ParseProtocol(f.Protocol)
	if err != nil {
		return verdict{}, err
	}
	out, _, _ := from.policy.Lookup(policy.EgressKey().WithIdentity(to.id).WithPortProto(protocol, f.Port))
	in, _, _ := to.policy.Lookup(policy.IngressKey().WithIdentity(from.id).WithPortProto(protocol, f.Port))
	return verdict{Allowed: !out.IsDeny() && !in.IsDeny(), Proxied: out.IsRedirectEntry() || in.IsRedirectEntry()}, nil
}

const ownerID = 1

// An owner stands for the agent's record of an endpoint, which the engine needs. It has no named ports.
type owner struct{ timer spanstat.SpanStat }

func (*owner) GetID() uint64                                     { return ownerID }
func (*owner) GetNamedPort(bool, string, u8proto.U8proto) uint16 { return 0 }
func (*owner) PolicyDebug(string, ...any)                        {}
func (*owner) IsHost() bool                                      { return false }
func (*owner) PreviousMapState() *policy.MapState                { return nil }
func (o *owner) WaitingForPolicyRepository() *spanstat.SpanStat  { return &o.timer }
func (o *owner) SelectorPolicyCalculation() *spanstat.SpanStat   { return &o.timer }

func (*owner) RegenerateIfAlive(*regeneration.ExternalRegenerationMetadata) <-chan bool {
	done := make(chan bool)
	close(done)
	return done
}
