package profile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/netip"
	"regexp"
	"strings"

	netv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	kjson "sigs.k8s.io/json"

	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/core/resource"
)

// CiliumFindings are the faults of a profile's network policies that only Cilium has. The API server accepts most of them.
type CiliumFindings struct {
	// Dropped are the faults for which Cilium enforces nothing of a CiliumNetworkPolicy, denials included.
	Dropped problem.List
	// Widened are the selectors of a NetworkPolicy that match everything on Cilium. They are right on other clusters.
	Widened problem.List
	// Warnings are the faults that depend on Cilium's settings, or on what a selector matches.
	Warnings problem.List
}

// CheckCilium returns what Cilium 1.19 would refuse or misread in a profile. It passes over what Read could not decode.
// The tests in test/conformance/cilium compare these verdicts with Cilium's own.
func CheckCilium(p *model.Profile) CiliumFindings {
	if len(p.Objects) == 0 {
		// This includes a profile that is too large to read.
		return CiliumFindings{}
	}
	var c ciliumCheck
	var widened problem.List
	for i, raw := range p.Spec.Resources {
		var head metav1.TypeMeta
		if !bytes.Contains(raw.Raw, []byte("NetworkPolicy")) || !decodes(raw.Raw, &head) {
			continue
		}
		switch field := element("spec.resources", i); head.Kind {
		case model.KindCiliumPolicy:
			c.policy(raw.Raw, field)
		case "NetworkPolicy":
			findLongKeys(raw.Raw, field, &widened)
		}
	}
	return CiliumFindings{Dropped: c.nulls.Then(c.problems), Widened: widened.Sorted(), Warnings: c.warnings.Sorted()}
}

func decodes(raw []byte, into any) bool {
	return kjson.UnmarshalCaseSensitivePreserveInts(raw, into) == nil
}

// A ciliumCheck collects what Cilium's CRD or its agent refuses in CiliumNetworkPolicies.
type ciliumCheck struct {
	// nulls are kept apart, because a null entry also decodes as an empty one, which has faults of its own.
	nulls, problems, warnings problem.List
	// inspections are those of the policy that is being checked.
	inspections []inspection
}

func (c *ciliumCheck) policy(raw []byte, field string) {
	var policy ciliumPolicy
	var loose map[string]any
	if !decodes(raw, &loose) {
		return
	}
	// Cilium never sees a null field, and a null label would decode as an empty one.
	resource.DropNulls(loose)
	if stored, err := json.Marshal(loose); err != nil || !decodes(stored, &policy) {
		return
	}
	if policy.Spec == nil && policy.Specs == nil {
		c.problems.Add(field+".spec", "is missing; give spec or specs")
	}
	c.inspections = nil
	if policy.Spec != nil {
		c.spec(policy.Spec, field+".spec")
	}
	for i := range policy.Specs {
		c.spec(&policy.Specs[i], element(field+".specs", i))
	}
	findEmptyEntries(loose["spec"], field+".spec", &c.nulls)
	findEmptyEntries(loose["specs"], field+".specs", &c.nulls)
}

func element(field string, i int) string { return fmt.Sprintf("%s[%d]", field, i) }

// findEmptyEntries adds a problem for each null in a list, which the API server refuses.
func findEmptyEntries(value any, field string, problems *problem.List) {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			findEmptyEntries(member, field+"."+key, problems)
		}
	case []any:
		for i, entry := range value {
			if entry == nil {
				problems.Add(element(field, i), "is null; fill it in, or remove it")
			}
			findEmptyEntries(entry, element(field, i), problems)
		}
	}
}

func (c *ciliumCheck) spec(s *ciliumSpec, field string) {
	if s.EndpointSelector == nil {
		c.problems.Add(field+".endpointSelector", "is missing; select the pods that the policy is for, or write {} for all of the tenant's")
	} else {
		c.selector(s.EndpointSelector, field+".endpointSelector")
	}
	if len(s.Ingress)+len(s.IngressDeny)+len(s.Egress)+len(s.EgressDeny) == 0 {
		c.problems.Add(field, "has no rule; give at least one under ingress, ingressDeny, egress or egressDeny")
	}
	for i, r := range s.Ingress {
		rule, at := r.rule(r.ToPorts), element(field+".ingress", i)
		c.rule(rule, at)
		c.clashes(s, rule, at)
	}
	for i, r := range s.IngressDeny {
		c.rule(r.rule(barePorts(r.ToPorts)), element(field+".ingressDeny", i))
	}
	for i, r := range s.Egress {
		rule, at := r.rule(r.ToPorts, r.ToFQDNs), element(field+".egress", i)
		c.rule(rule, at)
		c.clashes(s, rule, at)
	}
	for i, r := range s.EgressDeny {
		c.rule(r.rule(barePorts(r.ToPorts), nil), element(field+".egressDeny", i))
	}
}

// ciliumEntities are those that the CRD allows, which are fewer than the agent knows.
var ciliumEntities = []string{"all", "world", "cluster", "host", "init", "ingress", "unmanaged", "remote-node", "health", "none", "kube-apiserver"}

func (c *ciliumCheck) rule(r ciliumRule, field string) {
	if kinds := r.peerFields(); len(kinds) > 1 {
		c.problems.Add(field, "has %s, and Cilium takes one kind of peer in a rule; give each a rule of its own", strings.Join(kinds, " and "))
	}
	peers := field + "." + r.side
	for i := range r.endpoints {
		c.selector(&r.endpoints[i], element(peers+"Endpoints", i))
	}
	for i := range r.nodes {
		c.selector(&r.nodes[i], element(peers+"Nodes", i))
	}
	if len(r.nodes) > 0 {
		c.warnings.Add(peers+"Nodes", "makes Cilium ignore the whole policy unless its setting enable-node-selector-labels is on; "+
			"turn that on, or use the entities host and remote-node")
	}
	for i, entity := range r.entities {
		checkChoice(entity, ciliumEntities, "an entity", element(peers+"Entities", i), &c.problems)
	}
	for i, cidr := range r.ranges {
		c.addressRange(cidr, element(peers+"CIDR", i))
	}
	for i, block := range r.blocks {
		c.block(block, element(peers+"CIDRSet", i))
	}
	for i, host := range r.hosts {
		c.name(host, element(peers+"FQDNs", i))
	}
	if len(r.icmps) > 0 && len(r.ports) > 0 {
		c.problems.Add(field, "has both icmps and toPorts; give each a rule of its own")
	}
	for i, icmp := range r.icmps {
		c.icmp(icmp, element(field+".icmps", i))
	}
	for i, ports := range r.ports {
		c.ports(ports, r.side, element(field+".toPorts", i))
	}
}

// peerFields returns the names of the rule's fields that list peers.
func (r ciliumRule) peerFields() []string {
	var fields []string
	add := func(name string, count int) {
		if count > 0 {
			fields = append(fields, r.side+name)
		}
	}
	add("Endpoints", len(r.endpoints))
	add("Nodes", len(r.nodes))
	add("Entities", len(r.entities))
	add("CIDR", len(r.ranges))
	add("CIDRSet", len(r.blocks))
	add("Services", r.services)
	add("FQDNs", len(r.hosts))
	return fields
}

// selector checks a label selector whose keys may start with a source, as k8s:app does.
func (c *ciliumCheck) selector(written *metav1.LabelSelector, field string) {
	// CheckSelector checks the rest, on a copy whose keys Kubernetes accepts.
	plain := written.DeepCopy()
	plain.MatchLabels = map[string]string{}
	for key, value := range written.MatchLabels {
		c.labelKey(key, field+".matchLabels")
		plain.MatchLabels[fmt.Sprint(len(plain.MatchLabels))] = value
	}
	for i, expression := range written.MatchExpressions {
		c.labelKey(expression.Key, element(field+".matchExpressions", i)+".key")
		plain.MatchExpressions[i].Key = "key"
	}
	CheckSelector(plain, field, &c.problems)
}

// labelKey checks a key as Cilium stores it: with its source and a dot in front, and without anything after an equals sign.
func (c *ciliumCheck) labelKey(key, field string) {
	source, name, _ := strings.Cut(key, ":")
	switch {
	case strings.HasPrefix(key, "$"):
		source, name = "reserved", key[1:]
	case source == key && strings.HasPrefix(key, "reserved."):
		source, name, _ = strings.Cut(key, ".")
	case source == key:
		source, name = "any", key
	case source == "":
		source = "any"
	}
	name, _, _ = strings.Cut(name, "=")
	if len(validation.IsQualifiedName(source+"."+name)) > 0 {
		c.problems.Add(field, "%.80q is not a label key that Cilium takes; use letters, digits and -_. after an optional source such as k8s: "+
			"and an optional lowercase domain and slash, and at most %d characters if there is no domain", key, longestLabelName-len("any."))
	}
}

func (c *ciliumCheck) addressRange(cidr, field string) netip.Prefix {
	prefix, err := netip.ParsePrefix(cidr)
	if err != nil {
		c.problems.Add(field, notARange, cidr)
	}
	return prefix
}

func (c *ciliumCheck) block(block netv1.IPBlock, field string) {
	whole := c.addressRange(block.CIDR, field+".cidr")
	for i, cidr := range block.Except {
		at := element(field+".except", i)
		part := c.addressRange(cidr, at)
		if whole.IsValid() && part.IsValid() && !whole.Contains(part.Addr()) {
			c.problems.Add(at, "%q is not a part of %s; correct it, or remove it", cidr, whole)
		}
	}
}

const longestHostName = 255

var (
	hostName    = regexp.MustCompile(`^[\w-]+(\.[\w-]+)*\.?$`)
	hostPattern = regexp.MustCompile(`^[\w*-]+(\.[\w*-]+)*\.?$`)
)

func (c *ciliumCheck) name(n ciliumName, field string) {
	switch {
	case (n.MatchName == nil) == (n.MatchPattern == nil):
		c.problems.Add(field, "needs exactly one of matchName and matchPattern; give each name an entry of its own")
	case n.MatchName != nil && !isHost(*n.MatchName, hostName):
		c.problems.Add(field+".matchName", "%.80q is not a host name; write one such as api.example.com, or use matchPattern for a wildcard", *n.MatchName)
	case n.MatchPattern != nil && !isHost(*n.MatchPattern, hostPattern):
		c.problems.Add(field+".matchPattern", "%.80q is not a pattern of host names; write one such as *.example.com", *n.MatchPattern)
	}
}

func isHost(text string, form *regexp.Regexp) bool {
	return len(text) <= longestHostName && form.MatchString(text)
}
