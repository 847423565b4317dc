// Package iam writes policy documents. One serialiser with a stable order keeps
// the provider from update loops, and keeps users' text inside JSON strings.
package iam

import (
	"encoding/json"
	"maps"
	"slices"
)

const (
	// InlineLimit is how many characters a role's inline policies may have in all.
	InlineLimit = 10240
	// ManagedLimit is how many characters a managed policy may have.
	ManagedLimit = 6144
)

// Effects.
const (
	Allow = "Allow"
	Deny  = "Deny"
)

// A Statement is one rule of a policy.
type Statement struct {
	Sid       string     `json:"Sid,omitempty"`
	Effect    string     `json:"Effect"`
	Principal *Principal `json:"Principal,omitempty"`
	Action    []string   `json:"Action"`
	Resource  []string   `json:"Resource,omitempty"`
	// NotResource takes the place of Resource, and matches every resource but these.
	NotResource []string  `json:"NotResource,omitempty"`
	Condition   Condition `json:"Condition,omitempty"`
	// Optional means that the statement is left out of a policy that would otherwise be too long.
	Optional bool `json:"-"`
}

// A Principal is the caller that a resource policy or trust policy applies to.
type Principal struct {
	AWS       Values `json:"AWS,omitempty"`
	Service   string `json:"Service,omitempty"`
	Federated string `json:"Federated,omitempty"`
}

// Anyone is the principal that matches every caller.
var Anyone = &Principal{AWS: Values{"*"}}

// A Condition maps an operator to the keys that it tests.
type Condition map[string]Keys

// Keys maps a condition key to its values.
type Keys map[string]Values

// Values are the values of a policy element. A single value is written without a list, because AWS returns it that way.
type Values []string

// MarshalJSON implements json.Marshaler.
func (v Values) MarshalJSON() ([]byte, error) {
	if len(v) == 1 {
		return json.Marshal(v[0])
	}
	return json.Marshal([]string(v))
}

// When returns a condition on one key.
func When(operator, key string, values ...string) Condition {
	return Condition{operator: {key: values}}
}

// Grant returns a statement that allows actions on resources.
func Grant(actions []string, resources ...string) Statement {
	return Statement{Effect: Allow, Action: actions, Resource: resources}
}

// TrustPods returns a trust statement that lets some ServiceAccounts of one namespace and cluster assume a role by Pod Identity.
func TrustPods(clusterARN, namespace string, serviceAccounts ...string) Statement {
	return Statement{
		Effect: Allow, Principal: &Principal{Service: "pods.eks.amazonaws.com"}, Action: []string{"sts:AssumeRole", "sts:TagSession"},
		Condition: Condition{"StringEquals": {
			"aws:RequestTag/eks-cluster-arn":            {clusterARN},
			"aws:RequestTag/kubernetes-namespace":       {namespace},
			"aws:RequestTag/kubernetes-service-account": serviceAccounts,
		}},
	}
}

// RequireTLS returns a statement that denies a service's requests unless they use TLS.
func RequireTLS(service string, resources ...string) Statement {
	return Statement{
		Sid: "RequireTLS", Effect: Deny, Principal: Anyone, Action: []string{service + ":*"}, Resource: resources,
		Condition: When("Bool", "aws:SecureTransport", "false"),
	}
}

// Merge joins the statements that differ in their resources alone, so that many stores fit one policy.
func Merge(statements []Statement) []Statement {
	var merged []Statement
	for _, s := range statements {
		i := slices.IndexFunc(merged, s.sameRule)
		if i < 0 {
			s.Resource = slices.Clone(s.Resource)
			merged = append(merged, s)
			continue
		}
		merged[i].Resource = append(merged[i].Resource, s.Resource...)
	}
	for i := range merged {
		slices.Sort(merged[i].Resource)
		merged[i].Resource = slices.Compact(merged[i].Resource)
	}
	return merged
}

func (s Statement) sameRule(other Statement) bool {
	return s.Sid == other.Sid && s.Optional == other.Optional && s.Effect == other.Effect && s.Principal == other.Principal && slices.Equal(s.Action, other.Action) &&
		slices.Equal(s.NotResource, other.NotResource) &&
		maps.EqualFunc(s.Condition, other.Condition, func(a, b Keys) bool { return maps.EqualFunc(a, b, slices.Equal) })
}

// A Policy is a policy document.
type Policy struct {
	Version   string      `json:"Version"`
	Statement []Statement `json:"Statement"`
}

// NewPolicy makes a document of statements.
func NewPolicy(statements ...Statement) Policy {
	return Policy{Version: "2012-10-17", Statement: statements}
}

// Document returns a policy of the statements as JSON with no spaces.
func Document(statements ...Statement) string {
	text, _ := json.Marshal(NewPolicy(statements...)) //nolint:errchkjson // Nothing but strings.
	return string(text)
}
