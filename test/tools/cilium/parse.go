package main

import (
	"encoding/json"
	"fmt"
	"log/slog"

	"github.com/cilium/cilium/pkg/k8s"
	ciliumv2 "github.com/cilium/cilium/pkg/k8s/apis/cilium.io/v2"
	netv1 "github.com/cilium/cilium/pkg/k8s/slim/k8s/api/networking/v1"
	"github.com/cilium/cilium/pkg/option"
	"github.com/cilium/cilium/pkg/policy"
	"github.com/cilium/cilium/pkg/policy/api"
	"github.com/cilium/cilium/pkg/policy/types"
	"github.com/cilium/cilium/pkg/policy/utils"
)

const clusterName = "default"

var logger = slog.New(slog.DiscardHandler)

// configure gives Cilium the settings that its agent has by default on Kubernetes.
func configure() {
	option.Config.EnableIPv4 = true
	option.Config.EnableL7Proxy = true
	option.Config.EnableICMPRules = true
	option.Config.EnableNonDefaultDenyPolicies = true
	option.Config.AllowLocalhost = option.AllowLocalhostAlways
	policy.SetPolicyEnabled(option.DefaultEnforcement)
	api.InitEntities(clusterName)
}

// A parsed policy is in the form that the engine takes.
type parsed struct {
	entries types.PolicyEntries
	// hosts are its selectors of host names.
	hosts []api.FQDNSelector
}

func parse(raw []byte) (parsed, error) {
	var head struct {
		Kind string `json:"kind"`
	}
	if err := json.Unmarshal(raw, &head); err != nil {
		return parsed{}, err
	}
	switch head.Kind {
	case "NetworkPolicy":
		return parsePlain(raw)
	case "CiliumNetworkPolicy":
		return parseCilium(raw)
	}
	return parsed{}, fmt.Errorf("%q is not a kind of network policy", head.Kind)
}

func parsePlain(raw []byte) (parsed, error) {
	var object netv1.NetworkPolicy
	if err := json.Unmarshal(raw, &object); err != nil {
		return parsed{}, err
	}
	entries, err := k8s.ParseNetworkPolicy(logger, clusterName, &object)
	return parsed{entries: entries}, err
}

func parseCilium(raw []byte) (parsed, error) {
	var object ciliumv2.CiliumNetworkPolicy
	if err := json.Unmarshal(raw, &object); err != nil {
		return parsed{}, err
	}
	rules, err := object.Parse(logger, clusterName)
	if err != nil {
		return parsed{}, err
	}
	result := parsed{entries: utils.RulesToPolicyEntries(rules)}
	for _, rule := range rules {
		for _, egress := range rule.Egress {
			result.hosts = append(result.hosts, egress.ToFQDNs...)
		}
	}
	return result, nil
}
