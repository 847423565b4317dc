// Package authorize works out which permissions AWS would check for the calls in the emulator's log, and asks the IAM
// simulator for them. The emulator enforces no policy, so this is what shows that a call would be allowed.
package authorize

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"leasehold.dev/leasehold/test/conformance/emulator"
)

// A Need is one permission that AWS checks.
type Need struct {
	Action string
	// Resource is an ARN, or * for an action that takes none.
	Resource string
	// Context holds the condition keys that come from the request and the resource. Each is a string or a []string.
	Context map[string]any
	// ResourcePolicy is the bucket's, queue's, topic's or key's policy at the time of the call.
	ResourcePolicy string
}

// A Check is a call with all that it needs. AWS allows the call only if it allows each need.
type Check struct {
	Call  emulator.Call
	Needs []Need
}

// Replay reads a whole log in order, and returns a Check for each call that is wanted. It reads the other calls too,
// because they set the tags and policies that later calls are judged by. A wanted call that no rule covers is an error.
func Replay(log []emulator.Call, wanted func(emulator.Call) bool) ([]Check, error) {
	known, unmapped := newLedger(), map[string]error{}
	var checks []Check
	for _, call := range log {
		needs, err := known.needsOf(call)
		switch {
		case !wanted(call):
		case err != nil:
			unmapped[call.Service+":"+call.Operation] = fmt.Errorf("cannot tell what IAM checks for %v: %w", call, err)
		default:
			checks = append(checks, Check{Call: call, Needs: needs})
		}
		if len(needs) > 0 && call.Writes && call.ErrorCode == "" {
			known.record(call, needs[0].Resource)
		}
	}
	var problems []error
	for _, operation := range slices.Sorted(maps.Keys(unmapped)) {
		problems = append(problems, unmapped[operation])
	}
	return checks, errors.Join(problems...)
}

// needsOf returns a call's needs. The first is on the resource that the call is about.
func (l *ledger) needsOf(call emulator.Call) ([]Need, error) {
	if call.Service == "sts" && call.Operation == "GetCallerIdentity" {
		// No policy can deny this call.
		return nil, nil
	}
	var needs []Need
	for _, part := range parts(call) {
		found, err := l.needsByRules(part)
		if err != nil {
			return nil, err
		}
		needs = append(needs, found...)
	}
	if len(needs) == 0 {
		return nil, errors.New("it names nothing to act on")
	}
	if len(call.RequestTags) > 0 && creates(call) {
		tagging, err := l.taggingOnCreate(call, needs[0].Resource)
		return append(needs, tagging), err
	}
	return needs, nil
}

// taggingOnCreate returns the further need of a call that creates a resource with tags.
func (l *ledger) taggingOnCreate(call emulator.Call, resource string) (Need, error) {
	action := cmp.Or(tagOnCreate[call.Operation], tagOnCreate[call.Service])
	if action == "" {
		return Need{}, errors.New("it sets tags, and tagOnCreate lacks its service")
	}
	need := l.need(call, action, l.created(call, resource))
	if call.Service == "ec2" {
		need.Context["ec2:CreateAction"] = call.Operation
	}
	return need, nil
}

func creates(call emulator.Call) bool {
	return !slices.Contains([]string{"CreateTags", "CreateMultipartUpload"}, call.Operation) &&
		(strings.HasPrefix(call.Operation, "Create") || slices.Contains([]string{"AllocateAddress", "AuthorizeSecurityGroupIngress", restoreCluster}, call.Operation))
}

func (l *ledger) needsByRules(call emulator.Call) ([]Need, error) {
	var needs []Need
	covered := false
	for _, r := range rules[call.Service] {
		if !r.appliesTo(call) {
			continue
		}
		covered = covered || r.when == ""
		resources, err := l.locate(call, r.on)
		if err != nil {
			return nil, err
		}
		for _, resource := range resources {
			for _, action := range r.actionsFor(call) {
				need := l.need(call, action, resource)
				if r.passedTo != "" {
					need.Context["iam:PassedToService"] = r.passedTo
				}
				needs = append(needs, need)
			}
			needs = append(needs, l.onStoresKey(call, r.withKey, resource)...)
		}
	}
	if !covered {
		return nil, errors.New("no rule covers the operation; add one to test/conformance/authorize/rules.go")
	}
	return needs, nil
}

// onStoresKey returns what a call needs of the KMS key that encrypts a store, if it has one.
func (l *ledger) onStoresKey(call emulator.Call, actions, resource string) []Need {
	var needs []Need
	if key := l.storeKeys[storeOf(resource)]; key != "" {
		for action := range strings.FieldsSeq(actions) {
			needs = append(needs, l.need(call, "kms:"+action, key))
		}
	}
	return needs
}

// conditionKeys gives the condition key that carries each parameter of a request.
var conditionKeys = map[string]string{
	"Prefix":                         "s3:prefix",
	"ServerSideEncryption":           "s3:x-amz-server-side-encryption",
	"SSEKMSKeyId":                    "s3:x-amz-server-side-encryption-aws-kms-key-id",
	"BypassPolicyLockoutSafetyCheck": "kms:BypassPolicyLockoutSafetyCheck",
	"Endpoint":                       "sns:Endpoint",
	"Protocol":                       "sns:Protocol",
	"PermissionsBoundary":            "iam:PermissionsBoundary",
	"PolicyArn":                      "iam:PolicyARN",

	"accessConfig.bootstrapClusterCreatorAdminPermissions": "eks:bootstrapClusterCreatorAdminPermissions",
}

func (l *ledger) need(call emulator.Call, action, resource string) Need {
	context := map[string]any{}
	for key, value := range l.tags[storeOf(resource)] {
		context["aws:ResourceTag/"+key] = value
	}
	for key, value := range call.RequestTags {
		context["aws:RequestTag/"+key] = value
	}
	if boundary := l.boundaries[resource]; boundary != "" {
		context["iam:PermissionsBoundary"] = boundary
	}
	if aliases := l.aliasesOf(resource); len(aliases) > 0 {
		context["kms:ResourceAliases"] = aliases
	}
	for parameter, key := range conditionKeys {
		if value, ok := call.Parameters[parameter]; ok {
			context[key] = value
		}
	}
	policy := l.policies[storeOf(resource)]
	if strings.HasPrefix(action, "kms:") && call.Service != "kms" {
		context["kms:ViaService"] = call.Service + "." + call.Region + ".amazonaws.com"
	}
	if strings.Contains(resource, ":key/") && strings.HasPrefix(action, "kms:") && policy == "" {
		policy = defaultKeyPolicy(call)
	}
	return Need{Action: action, Resource: resource, Context: context, ResourcePolicy: policy}
}

// defaultKeyPolicy returns the policy that KMS gives a key, which leaves the decision to IAM.
func defaultKeyPolicy(call emulator.Call) string {
	return fmt.Sprintf(`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"AWS":%q},"Action":"kms:*","Resource":"*"}]}`, arnOf(call, "iam:root"))
}
