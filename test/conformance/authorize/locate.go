package authorize

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"leasehold.dev/leasehold/test/conformance/emulator"
)

var placeholder = regexp.MustCompile(`\{[^}]+\}`)

// ec2Types gives the type of resource that each prefix of an ID stands for.
var ec2Types = map[string]string{
	"eipalloc": "elastic-ip", "igw": "internet-gateway", "nat": "natgateway", "rtb": "route-table", "sg": "security-group",
	"sgr": "security-group-rule", "subnet": "subnet", "vpc": "vpc", "vpce": "vpc-endpoint",
}

// locate returns the ARNs for a rule's resources. Each is "*", or forms that are separated by | and tried in order. A form is
// SERVICE:RESOURCE or a whole ARN. In it, {A,B,=c} stands for the call's parameter or result A, or else B, or else the text c.
func (l *ledger) locate(call emulator.Call, resources string) ([]string, error) {
	var arns []string
	for resource := range strings.FieldsSeq(resources) {
		var filled string
		for form := range strings.SplitSeq(resource, "|") {
			filled = cmp.Or(filled, fill(call, form))
		}
		if filled == "" {
			return nil, fmt.Errorf("it lacks the parameters for %s", resource)
		}
		arns = append(arns, l.resolve(call, filled))
	}
	return arns, nil
}

// fill returns a form with its placeholders filled in, or nothing if the call lacks one of them.
func fill(call emulator.Call, form string) string {
	complete := true
	filled := placeholder.ReplaceAllStringFunc(form, func(names string) string {
		var value string
		for name := range strings.SplitSeq(strings.Trim(names, "{}"), ",") {
			text, isText := strings.CutPrefix(name, "=")
			if !isText {
				text = cmp.Or(call.Parameters[name], call.Results[name])
			}
			value = cmp.Or(value, text)
		}
		complete = complete && value != ""
		return value
	})
	if !complete {
		return ""
	}
	return filled
}

// resolve turns SERVICE:RESOURCE into the ARN that IAM sees, whichever way the caller named the resource.
func (l *ledger) resolve(call emulator.Call, name string) string {
	service, resource, _ := strings.Cut(name, ":")
	switch {
	case call.Operation == "ListTagsForResource" && strings.Contains(name, ":access-entry/"):
		// AWS's reference gives this action no such type of resource, so the simulator can say only whether it is allowed at all.
		return "*"
	case name == "*", service == "arn":
		return name
	case call.Operation == "CancelMessageMoveTask" && l.redrives[call.Identity] != "":
		return l.redrives[call.Identity]
	case service == "sqs":
		name = "sqs:" + resource[strings.LastIndexAny(resource, "/:")+1:]
	case service == "sns" && strings.HasPrefix(resource, "arn:"):
		// A subscription's ARN is its topic's with one more part, and IAM judges it as the topic.
		parts := strings.Split(resource, ":")
		return strings.Join(parts[:min(len(parts), 6)], ":")
	case service == "s3" && call.Operation == "CopyObject":
		source, _ := url.PathUnescape(resource)
		name = "s3:" + strings.TrimPrefix(source, "/")
	case strings.HasPrefix(name, "kms:key/"):
		return l.keyARN(call, strings.TrimPrefix(resource, "key/"))
	case service == "ec2" && ec2Types[strings.Split(resource, "-")[0]] != "" && !strings.Contains(resource, "/"):
		name = "ec2:" + ec2Types[strings.Split(resource, "-")[0]] + "/" + resource
	case strings.HasPrefix(name, "iam:oidc-provider/"):
		name = strings.Replace(name, "https://", "", 1)
	case strings.HasPrefix(name, "eks:nodegroup/"):
		return cmp.Or(l.wholeARNs[arnOf(call, name)], arnOf(call, name+"/unknown"))
	}
	// A role that does not exist has no path, as far as IAM knows.
	return cmp.Or(l.wholeARNs[arnOf(call, name)], arnOf(call, name))
}

// keyARN returns the ARN of the key that an ID, an alias or the ARN of either names.
func (l *ledger) keyARN(call emulator.Call, id string) string {
	if _, alias, ok := strings.Cut(id, "alias/"); ok {
		return cmp.Or(l.aliases[arnOf(call, "kms:alias/"+alias)], arnOf(call, "kms:key/unknown"))
	}
	if strings.HasPrefix(id, "arn:") {
		return id
	}
	return arnOf(call, "kms:key/"+id)
}

// arnOf returns the ARN of SERVICE:RESOURCE in the caller's account and region.
func arnOf(call emulator.Call, name string) string {
	service, resource, _ := strings.Cut(name, ":")
	partition, region, account := "aws", call.Region, call.Account
	switch {
	case strings.Contains(region, "us-gov"):
		partition = "aws-us-gov"
	case strings.HasPrefix(region, "cn-"):
		partition = "aws-cn"
	}
	switch service {
	case "iam":
		region = ""
	case "s3":
		region, account = "", ""
	}
	return strings.Join([]string{"arn", partition, service, region, account, resource}, ":")
}

// storeOf returns the ARN of an object's bucket or an index's table, whose tags, policy and key apply to it. Other ARNs are returned as they are.
func storeOf(arn string) string {
	separator := "/index/"
	if strings.Contains(arn, ":s3:::") {
		separator = "/"
	}
	store, _, _ := strings.Cut(arn, separator)
	return store
}
