package emulator

import (
	"maps"
	"slices"

	"leasehold.dev/leasehold/test/conformance/emulator/wire"
)

// ruleChange is the description and source of a rule between two groups. moto describes and modifies only rules for address ranges.
type ruleChange struct {
	Description string
	Source      string `json:"ReferencedGroupId"`
}

type groupInput struct {
	GroupID string `json:"GroupId"`
}

type groupRule struct {
	ID                  string `json:"SecurityGroupRuleId"`
	GroupID             string `json:"GroupId"`
	IsEgress            bool
	Protocol            string `json:"IpProtocol"`
	FromPort, ToPort    int
	ReferencedGroupInfo groupInput
}

type ruleSource struct {
	GroupID     string `json:"GroupId"`
	Description string
}

type ingressInput struct {
	GroupID     string `json:"GroupId"`
	Permissions []struct {
		Protocol         string `json:"IpProtocol"`
		FromPort, ToPort int
		Sources          []ruleSource `json:"UserIdGroupPairs"`
	} `json:"IpPermissions"`
}

type modifyRulesInput struct {
	SecurityGroupRules []struct {
		ID                string `json:"SecurityGroupRuleId"`
		SecurityGroupRule ruleChange
	}
}

func ec2Handlers() handlers {
	all := groupHandlers()
	maps.Copy(all, vpcHandlers())
	maps.Copy(all, endpointHandlers())
	return all
}

func groupHandlers() handlers {
	return handlers{
		"AuthorizeSecurityGroupIngress": correct(authorizeIngress),
		"ModifySecurityGroupRules": correct(func(x *exchange, in modifyRulesInput) (any, error) {
			return x.forwardThen(func() {
				for _, rule := range in.SecurityGroupRules {
					x.state.ruleChanges[rule.ID] = rule.SecurityGroupRule
				}
			})
		}),
		"DescribeSecurityGroupRules": mend(describeRule, "SecurityGroupRules"),
		"DeleteSecurityGroup":        correct(deleteSecurityGroup),
	}
}

func describeRule(x *exchange, seen groupRule, object wire.Document) error {
	change := x.state.ruleChanges[seen.ID]
	if change.Source == "" {
		return nil
	}
	object["Description"] = change.Description
	if change.Description == "" {
		delete(object, "Description")
	}
	for _, source := range object.Objects("ReferencedGroupInfo") {
		source.Set(groupInput{change.Source})
	}
	return nil
}

func (s session) groupRules() ([]groupRule, error) {
	var found struct{ SecurityGroupRules []groupRule }
	err := s.do("ec2", "DescribeSecurityGroupRules", nil, &found)
	return found.SecurityGroupRules, err
}

// sourceOf returns the source in the request that stands for the same traffic as a rule.
func (in ingressInput) sourceOf(rule groupRule) (ruleSource, bool) {
	for _, p := range in.Permissions {
		if rule.GroupID != in.GroupID || rule.IsEgress || rule.Protocol != p.Protocol || rule.FromPort != p.FromPort || rule.ToPort != p.ToPort {
			continue
		}
		for _, source := range p.Sources {
			if source.GroupID == rule.ReferencedGroupInfo.GroupID {
				return source, true
			}
		}
	}
	return ruleSource{}, false
}

// authorizeIngress keeps a rule's description, and refuses a second rule for the same traffic whatever its description, as EC2 does.
func authorizeIngress(x *exchange, in ingressInput) (any, error) {
	rules, err := x.groupRules()
	if err != nil {
		return nil, err
	}
	for _, rule := range rules {
		if source, same := in.sourceOf(rule); same {
			return nil, refusal("InvalidPermission.Duplicate", "The rule for %s on %s ports %d to %d already exists.", source.GroupID, rule.Protocol, rule.FromPort, rule.ToPort)
		}
	}
	return mend(func(x *exchange, seen groupRule, object wire.Document) error {
		if source, same := in.sourceOf(seen); same {
			x.state.ruleChanges[seen.ID] = ruleChange{source.Description, source.GroupID}
		}
		return describeRule(x, seen, object)
	}, "SecurityGroupRules")(x)
}

// deleteSecurityGroup refuses a group that the network interfaces of a store, a cluster or an endpoint have, or that another group's rule refers to, as EC2 does.
func deleteSecurityGroup(x *exchange, in groupInput) (any, error) {
	rules, err := x.groupRules()
	if err != nil {
		return nil, err
	}
	var used []string
	for _, rule := range rules {
		if rule.GroupID != in.GroupID {
			used = append(used, rule.ReferencedGroupInfo.GroupID)
		}
	}
	clusters, err := x.dbClusters("")
	if err != nil {
		return nil, err
	}
	for _, cluster := range clusters {
		for _, group := range cluster.VpcSecurityGroups {
			used = append(used, group.ID)
		}
	}
	for _, cache := range x.state.caches {
		used = append(used, cache.SecurityGroupIDs...)
	}
	for _, cache := range x.state.replicationGroups {
		used = append(used, cache.SecurityGroupIDs...)
	}
	for _, stream := range x.state.streams {
		for _, network := range stream.Serverless.VpcConfigs {
			used = append(used, network.SecurityGroupIDs...)
		}
	}
	for _, cluster := range x.state.clusters {
		used = append(used, cluster.Network.ClusterGroupID)
	}
	endpoints, err := x.endpoints(func(e endpoint) bool { return slices.Contains(e.Groups, in) })
	if err != nil {
		return nil, err
	}
	if len(endpoints) > 0 || (in.GroupID != "" && slices.Contains(used, in.GroupID)) {
		return nil, refusal(inUse, "resource %s has a dependent object", in.GroupID)
	}
	return x.send()
}
