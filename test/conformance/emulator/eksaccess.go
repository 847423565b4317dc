package emulator

import (
	"cmp"
	"fmt"
	"strings"

	"leasehold.dev/leasehold/test/conformance/emulator/wire"
)

// association is a Pod Identity association, which moto lacks.
type association struct {
	ClusterName        string `json:"clusterName"`
	Namespace          string `json:"namespace"`
	ServiceAccount     string `json:"serviceAccount"`
	RoleARN            string `json:"roleArn"`
	TargetRoleARN      string `json:"targetRoleArn,omitempty"`
	DisableSessionTags bool   `json:"disableSessionTags"`
	ID                 string `json:"associationId"`
	ARN                string `json:"associationArn"`
	Tags               tags   `json:"tags"`
	CreatedAt          int64  `json:"createdAt"`
	ModifiedAt         int64  `json:"modifiedAt"`
}

type associationOutput struct {
	Association *association `json:"association"`
}

// accessEntry is an access entry, which moto lacks.
type accessEntry struct {
	ClusterName      string   `json:"clusterName"`
	PrincipalARN     string   `json:"principalArn"`
	KubernetesGroups []string `json:"kubernetesGroups"`
	Username         string   `json:"username"`
	Type             string   `json:"type"`
	ARN              string   `json:"accessEntryArn"`
	Tags             tags     `json:"tags"`
	CreatedAt        int64    `json:"createdAt"`
	ModifiedAt       int64    `json:"modifiedAt"`

	// policies is by the policy's ARN.
	policies map[string]accessPolicy
}

type accessEntryOutput struct {
	AccessEntry *accessEntry `json:"accessEntry"`
}

func (x *exchange) associationsOf(cluster string) []*association {
	return under(x.state.associations, x.arn("eks", "podidentityassociation/"+cluster+"/"))
}

// createAssociation refuses a role that does not exist and a second association for a service account, as EKS does.
func createAssociation(x *exchange, in association) (any, error) {
	if _, err := x.eksCluster(in.ClusterName); err != nil {
		return nil, err
	}
	if x.lacksRole(in.RoleARN) {
		return nil, refusal(eksInvalid, "The role %s does not exist.", in.RoleARN)
	}
	for _, other := range x.associationsOf(in.ClusterName) {
		if other.Namespace == in.Namespace && other.ServiceAccount == in.ServiceAccount {
			return nil, conflict(eksInUse, "Association already exists: %s", other.ID)
		}
	}
	in.ID = "a-" + newID(17)
	in.ARN = x.arn("eks", "podidentityassociation/"+in.ClusterName+"/"+in.ID)
	in.Tags, in.CreatedAt, in.ModifiedAt = x.keepTags(in.ARN), epochNow(), epochNow()
	x.state.associations[in.ARN] = &in
	return associationOutput{&in}, nil
}

// onAssociation describes, updates or deletes an association.
func onAssociation(x *exchange, in association) (any, error) {
	found := x.state.associations[x.arn("eks", "podidentityassociation/"+in.ClusterName+"/"+in.ID)]
	switch {
	case found == nil:
		return nil, missing(eksNotFound, "The cluster %s has no association %s.", in.ClusterName, in.ID)
	case x.lacksRole(in.RoleARN):
		return nil, refusal(eksInvalid, "The role %s does not exist.", in.RoleARN)
	case strings.HasPrefix(x.op.Name, "Update"):
		found.ModifiedAt = epochNow()
		return associationOutput{found}, x.input.Into(found)
	case strings.HasPrefix(x.op.Name, "Delete"):
		delete(x.state.associations, found.ARN)
		delete(x.state.tags, found.ARN)
	}
	return associationOutput{found}, nil
}

func listAssociations(x *exchange, in association) (any, error) {
	matching := []*association{}
	for _, a := range x.associationsOf(in.ClusterName) {
		if cmp.Or(in.Namespace, a.Namespace) == a.Namespace && cmp.Or(in.ServiceAccount, a.ServiceAccount) == a.ServiceAccount {
			matching = append(matching, a)
		}
	}
	return map[string][]*association{"associations": matching}, nil
}

func (x *exchange) entriesOf(cluster string) []*accessEntry {
	return under(x.state.entries, x.arn("eks", "access-entry/"+cluster+"/"))
}

func (x *exchange) entryFor(cluster, principal string) *accessEntry {
	for _, e := range x.entriesOf(cluster) {
		if e.PrincipalARN == principal {
			return e
		}
	}
	return nil
}

// createAccessEntry refuses a role that does not exist and a second entry for a principal, as EKS does.
func createAccessEntry(x *exchange, in accessEntry) (any, error) {
	_, err := x.eksCluster(in.ClusterName)
	parts := strings.SplitN(in.PrincipalARN, ":", 6)
	switch {
	case err != nil:
		return nil, err
	case len(parts) < 6 || x.lacksRole(in.PrincipalARN):
		return nil, refusal(eksInvalid, "The specified principalArn is invalid: invalid principal %s.", in.PrincipalARN)
	case x.entryFor(in.ClusterName, in.PrincipalARN) != nil:
		return nil, conflict(eksInUse, "The cluster %s already has an access entry for %s.", in.ClusterName, in.PrincipalARN)
	}
	account, resource := parts[4], parts[5]
	kind, _, _ := strings.Cut(resource, "/")
	name := resource[strings.LastIndex(resource, "/")+1:]
	if kind == "role" {
		in.Username = cmp.Or(in.Username, fmt.Sprintf("arn:%s:sts::%s:assumed-role/%s/{{SessionName}}", x.partition(), account, name))
	}
	in.Username, in.Type = cmp.Or(in.Username, in.PrincipalARN), cmp.Or(in.Type, "STANDARD")
	in.ARN = x.arn("eks", strings.Join([]string{"access-entry", in.ClusterName, kind, account, name, newUUID()}, "/"))
	in.Tags, in.CreatedAt, in.ModifiedAt = x.keepTags(in.ARN), epochNow(), epochNow()
	in.policies = map[string]accessPolicy{}
	x.state.entries[in.ARN] = &in
	return accessEntryOutput{&in}, nil
}

// onAccessEntry describes, updates or deletes an access entry.
func onAccessEntry(x *exchange, in accessEntry) (any, error) {
	found := x.entryFor(in.ClusterName, in.PrincipalARN)
	switch {
	case found == nil:
		return nil, missing(eksNotFound, "The cluster %s has no access entry for %s.", in.ClusterName, in.PrincipalARN)
	case strings.HasPrefix(x.op.Name, "Update"):
		found.ModifiedAt = epochNow()
		return accessEntryOutput{found}, x.input.Into(found)
	case strings.HasPrefix(x.op.Name, "Delete"):
		delete(x.state.entries, found.ARN)
		delete(x.state.tags, found.ARN)
	}
	return accessEntryOutput{found}, nil
}

func listAccessEntries(x *exchange, in accessEntry) (any, error) {
	principals := []string{}
	for _, e := range x.entriesOf(in.ClusterName) {
		principals = append(principals, e.PrincipalARN)
	}
	return map[string][]string{"accessEntries": principals}, nil
}

// accessPolicy is one of EKS's policies, as an access entry has it.
type accessPolicy struct {
	PolicyARN    string        `json:"policyArn"`
	AccessScope  wire.Document `json:"accessScope"`
	AssociatedAt int64         `json:"associatedAt"`
	ModifiedAt   int64         `json:"modifiedAt"`
}

type accessPolicyInput struct {
	accessPolicy
	ClusterName, PrincipalARN string
}

// onAccessPolicies lists, adds to or takes from an access entry's policies. It refuses a principal that has no entry, as EKS does.
func onAccessPolicies(x *exchange, in accessPolicyInput) (any, error) {
	found := x.entryFor(in.ClusterName, in.PrincipalARN)
	if found == nil {
		return nil, missing(eksNotFound, "The cluster %s has no access entry for %s.", in.ClusterName, in.PrincipalARN)
	}
	switch x.op.Name {
	case "AssociateAccessPolicy":
		if !strings.HasPrefix(in.PolicyARN, "arn:"+x.partition()+":eks::aws:cluster-access-policy/") {
			return nil, refusal(eksInvalid, "The policy %s is not one of EKS's.", in.PolicyARN)
		}
		in.AssociatedAt, in.ModifiedAt = epochNow(), epochNow()
		found.policies[in.PolicyARN] = in.accessPolicy
	case "DisassociateAccessPolicy":
		delete(found.policies, in.PolicyARN)
	}
	// Only the members that the operation has are sent.
	return arguments{
		"clusterName": in.ClusterName, "principalArn": in.PrincipalARN,
		"associatedAccessPolicy": in.accessPolicy, "associatedAccessPolicies": under(found.policies, ""),
	}, nil
}
