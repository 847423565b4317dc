package authorize

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"leasehold.dev/leasehold/test/conformance/emulator"
)

const account = "111122223333"

// call makes a call from "service:Operation Name=value ...". A name that starts with # is a tag.
func call(text string) emulator.Call {
	words := strings.Fields(text)
	c := emulator.Call{
		Identity: emulator.Identity{Name: "app", Account: account}, Region: "eu-west-1", Writes: true,
		Parameters: map[string]string{}, RequestTags: map[string]string{},
	}
	c.Service, c.Operation, _ = strings.Cut(words[0], ":")
	for _, word := range words[1:] {
		name, value, _ := strings.Cut(word, "=")
		if tag, ok := strings.CutPrefix(name, "#"); ok {
			c.RequestTags[tag] = value
		} else {
			c.Parameters[name] = strings.ReplaceAll(value, "~", " ")
		}
	}
	return c
}

func replay(t *testing.T, texts ...string) []Check {
	t.Helper()
	var log []emulator.Call
	for _, text := range texts {
		log = append(log, call(text))
	}
	checks, err := Replay(log, func(emulator.Call) bool { return true })
	if err != nil {
		t.Fatal(err)
	}
	return checks
}

func TestACallNeedsWhatAWSChecks(t *testing.T) {
	for text, want := range map[string][]string{
		"s3:HeadBucket Bucket=b":                        {"s3:ListBucket b"},
		"s3:PutObject Bucket=b Key=k Tagging=a=b":       {"s3:PutObject b/k", "s3:PutObjectTagging b/k"},
		"s3:CopyObject Bucket=b Key=k CopySource=a%2Fj": {"s3:PutObject b/k", "s3:GetObject a/j", "s3:GetObjectTagging a/j"},
		"s3:DeleteObjects Bucket=b Delete.Objects.1.Key=j Delete.Objects.2.Key=k Delete.Objects.2.VersionId=1": {"s3:DeleteObject b/j", "s3:DeleteObjectVersion b/k"},
		"dynamodb:TransactWriteItems TransactItems.1.Put.TableName=a TransactItems.2.ConditionCheck.TableName=b": {
			"dynamodb:PutItem table/a", "dynamodb:ConditionCheckItem table/b",
		},
		`dynamodb:ExecuteStatement Statement=select~*~from~"t"."i"`:          {"dynamodb:PartiQLSelect table/t/index/i"},
		`dynamodb:ExecuteStatement Statement=UPDATE~"t"~SET~a=1`:             {"dynamodb:PartiQLUpdate table/t"},
		"ec2:CreateSubnet VpcId=vpc-1 #team=a":                               {"ec2:CreateSubnet subnet/subnet-new", "ec2:CreateSubnet vpc/vpc-1", "ec2:CreateTags subnet/subnet-new"},
		"ec2:AllocateAddress #team=a":                                        {"ec2:AllocateAddress elastic-ip/eipalloc-new", "ec2:CreateTags elastic-ip/eipalloc-new"},
		"ec2:ModifyVpcEndpoint VpcEndpointId=vpce-1 AddSubnetIds.1=subnet-1": {"ec2:ModifyVpcEndpoint vpc-endpoint/vpce-1", "ec2:ModifyVpcEndpoint subnet/subnet-1"},
		"eks:CreateCluster name=c roleArn=arn:aws:iam::1:role/r #team=a":     {"eks:CreateCluster *", "iam:PassRole role/r", "eks:TagResource cluster/c"},
		"sqs:CreateQueue QueueName=q #team=a":                                {"sqs:CreateQueue q", "sqs:TagQueue q"},
		"sqs:SendMessageBatch QueueUrl=https://sqs.example/1/q":              {"sqs:SendMessage q"},
		"sns:CreateTopic Name=t #team=a":                                     {"sns:CreateTopic t", "sns:TagResource t"},
		"sns:Unsubscribe SubscriptionArn=arn:aws:sns:eu-west-1:1:t:5f":       {"sns:Unsubscribe t"},
		"dynamodb:RestoreTableToPointInTime SourceTableName=a TargetTableName=b": {
			"dynamodb:BatchWriteItem table/b", "dynamodb:DeleteItem table/b", "dynamodb:GetItem table/b", "dynamodb:PutItem table/b",
			"dynamodb:Query table/b", "dynamodb:Scan table/b", "dynamodb:UpdateItem table/b", "dynamodb:RestoreTableToPointInTime table/a",
		},
		"iam:CreateRole RoleName=r Path=/p/ #team=a":                                   {"iam:CreateRole role/p/r", "iam:TagRole role/p/r"},
		"eks:CreatePodIdentityAssociation clusterName=c roleArn=arn:aws:iam::1:role/r": {"eks:CreatePodIdentityAssociation cluster/c", "iam:PassRole role/r"},
	} {
		var got []string
		for _, need := range replay(t, text)[0].Needs {
			parts := strings.SplitN(need.Resource, ":", 6)
			got = append(got, need.Action+" "+parts[len(parts)-1])
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: -want, +got:\n%s", text, diff)
		}
	}
}

func TestACallThatCannotBeMappedIsAnError(t *testing.T) {
	for _, text := range []string{
		"sns:AddPermission TopicArn=a", "s3:RestoreObject Bucket=b Key=k", "s3:GetObject Bucket=b", "s3:DeleteObjects Bucket=b", "dynamodb:ExecuteStatement Statement=nonsense",
	} {
		checks, err := Replay([]emulator.Call{call(text)}, func(emulator.Call) bool { return true })
		if err == nil || len(checks) > 0 {
			t.Errorf("%s: got %v and the error %v", text, checks, err)
		}
	}
}

func TestACallIsJudgedByWhatEarlierCallsLeft(t *testing.T) {
	const policy = `{"Version":"2012-10-17","Statement":[
		{"Effect":"Allow","Action":"sqs:*","Resource":"*","Condition":{"StringEquals":{"aws:ResourceTag/team":"a"}}},
		{"Effect":"Allow","Action":"iam:PutRolePolicy","Resource":"arn:aws:iam::*:role/p/*","Condition":{"Null":{"iam:PermissionsBoundary":"false"}}}]}`
	const send, put = "sqs:SendMessage QueueUrl=q", "iam:PutRolePolicy RoleName=r"
	checks := replay(t,
		send, "sqs:TagQueue QueueUrl=q #team=a",
		send, "sqs:SetQueueAttributes QueueUrl=q Attributes.KmsMasterKeyId=1",
		send, "sqs:UntagQueue QueueUrl=q TagKeys.1=team",
		send, put, "iam:CreateRole RoleName=r Path=/p/ PermissionsBoundary=arn:aws:iam::1:policy/b", put)
	var questions []Question
	for _, check := range checks {
		if slices.Contains([]string{"SendMessage", "PutRolePolicy"}, check.Call.Operation) {
			questions = append(questions, Question{Role: Role{ARN: "arn:aws:iam::" + account + ":role/app", Policies: []string{policy}}, Check: check})
		}
	}
	var got []string
	for _, verdict := range Judge(t, questions) {
		var actions []string
		for _, denial := range verdict.Denied {
			actions = append(actions, strings.Fields(denial)[0])
		}
		got = append(got, strings.Join(actions, " "))
	}
	want := []string{"sqs:SendMessage", "", "kms:Decrypt kms:GenerateDataKey", "sqs:SendMessage kms:Decrypt kms:GenerateDataKey", "iam:PutRolePolicy", ""}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("denied actions: -want, +got:\n%s", diff)
	}
}

func TestAVaultsTagsAreJudgedAsTheVaults(t *testing.T) {
	const policy = `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"backup:*","Resource":"*"},
		{"Effect":"Deny","Action":"backup:UntagResource","NotResource":"arn:aws:rds:*:*:db:a","Condition":{"Null":{"aws:ResourceTag/team":"true"}}}]}`
	const untag = "backup:UntagResource ResourceArn=arn:aws:backup:eu-west-1:" + account + ":backup-vault:v"
	checks, role := replay(t, untag, "backup:CreateBackupVault BackupVaultName=v #team=a", untag), Role{ARN: "arn:aws:iam::" + account + ":role/app", Policies: []string{policy}}
	verdicts := Judge(t, []Question{{Role: role, Check: checks[0]}, {Role: role, Check: checks[2]}})
	if len(verdicts[0].Denied) != 1 || len(verdicts[1].Denied) != 0 {
		t.Errorf("want a denial only before the vault has its tag, got %v and then %v", verdicts[0].Denied, verdicts[1].Denied)
	}
}
