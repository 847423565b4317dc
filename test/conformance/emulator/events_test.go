package emulator_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

// admitting returns a policy that allows a service some actions for one source, as a JSON string.
func admitting(service, actions, source string) string {
	return strconv.Quote(fmt.Sprintf(`{"Version":"2012-10-17","Statement":[
		{"Effect":"Deny","Principal":"*","Action":"*","Resource":"*","Condition":{"Bool":{"aws:SecureTransport":"false"}}},
		{"Effect":"Allow","Principal":{"Service":"%s.amazonaws.com"},"Action":%s,"Resource":"*","Condition":{"ArnEquals":{"aws:SourceArn":%q}}}]}`, service, actions, source))
}

const sending, encrypting = `"sqs:SendMessage"`, `["kms:GenerateDataKey*","kms:Decrypt"]`

func (s script) setQueue(attribute, value string) {
	s.Helper()
	s.ok("sqs:SetQueueAttributes", fmt.Sprintf(`{"QueueUrl":"$queue","Attributes":{%q:%s}}`, attribute, value))
}

// receives expects the queue to hold one message with some text, or none if the text is empty.
func (s script) receives(text string) {
	s.Helper()
	got, err := s.try("sqs:ReceiveMessage", `{"QueueUrl":"$queue","MaxNumberOfMessages":10,"VisibilityTimeout":600}`)
	if body := got["Messages.1.Body"]; err != nil || !strings.Contains(body, text) || (text == "") != (body == "") || got["Messages.2.Body"] != "" {
		s.Errorf("want the message %q, got %v and the error %v", text, got, err)
	}
}

func TestATopicDeliversOnlyToAQueueThatAdmitsIt(t *testing.T) {
	s := newScript(t)
	s.ok("sns:CreateTopic", `{"Name":"news"}`, "TopicArn>topic")
	denying := func(action string) string {
		return strconv.Quote(fmt.Sprintf(`{"Statement":[{"Effect":"Deny","Principal":"*","Action":%q,"Resource":"*"}]}`, action))
	}
	s.refused("InvalidParameter", "sns:SetTopicAttributes", `{"TopicArn":"$topic","AttributeName":"Policy","AttributeValue":`+denying("sns:*")+`}`)
	s.ok("sns:SetTopicAttributes", `{"TopicArn":"$topic","AttributeName":"Policy","AttributeValue":`+denying("sns:Publish")+`}`)
	s.ok("sqs:CreateQueue", `{"QueueName":"readers"}`, "QueueUrl>queue")
	const subscribe = `{"TopicArn":"$topic","Protocol":"sqs","Endpoint":"arn:aws-us-gov:sqs:$at:readers","Attributes":{"RawMessageDelivery":"true","FilterPolicy":%q}}`
	s.ok("sns:Subscribe", fmt.Sprintf(subscribe, `{"type":["a"]}`), "SubscriptionArn>subscription")
	s.ok("sns:Subscribe", fmt.Sprintf(subscribe, `{"type":["a"]}`), "SubscriptionArn=$subscription")
	s.refused("InvalidParameter", "sns:Subscribe", fmt.Sprintf(subscribe, `{"type":["b"]}`))
	publish := func(kind, arrives string) {
		t.Helper()
		s.ok("sns:Publish", fmt.Sprintf(`{"TopicArn":"$topic","Message":"hello","MessageAttributes":{"type":{"DataType":"String","StringValue":%q}}}`, kind))
		s.receives(arrives)
	}
	publish("a", "")
	s.setQueue("Policy", admitting("sns", sending, "${topic}-other"))
	publish("a", "")
	s.setQueue("Policy", admitting("sns", sending, "$topic"))
	publish("a", "hello")
	publish("b", "")

	s.ok("kms:CreateKey", `{}`, "KeyMetadata.Arn>key")
	s.setQueue("KmsMasterKeyId", `"$key"`)
	publish("a", "")
	s.ok("kms:PutKeyPolicy", `{"KeyId":"$key","PolicyName":"default","Policy":`+admitting("sns", encrypting, "$topic")+`}`)
	publish("a", "hello")

	s.ok("sns:SetSubscriptionAttributes", `{"SubscriptionArn":"$subscription","AttributeName":"FilterPolicy","AttributeValue":"{}"}`)
	s.ok("sns:GetSubscriptionAttributes", `{"SubscriptionArn":"$subscription"}`, "Attributes.FilterPolicy=", "Attributes.FilterPolicyScope=")
	publish("b", "hello")
}

func TestABucketTakesOnlyNotificationsThatItCanDeliver(t *testing.T) {
	s := newScript(t)
	s.ok("s3:CreateBucket", `{"Bucket":"eventful","CreateBucketConfiguration":{"LocationConstraint":"`+region+`"}}`)
	s.ok("s3:PutBucketVersioning", `{"Bucket":"eventful","VersioningConfiguration":{"Status":"Enabled"}}`)
	s.ok("sqs:CreateQueue", `{"QueueName":"events"}`, "QueueUrl>queue")
	rule := func(event, name, value string) string {
		return fmt.Sprintf(`{"QueueArn":"arn:aws-us-gov:sqs:$at:events","Events":["s3:%s"],"Filter":{"Key":{"FilterRules":[{"Name":%q,"Value":%q}]}}}`, event, name, value)
	}
	const put = "s3:PutBucketNotificationConfiguration"
	with := func(rules ...string) string {
		return `{"Bucket":"eventful","NotificationConfiguration":{"QueueConfigurations":[` + strings.Join(rules, ",") + `]}}`
	}
	created := rule("ObjectCreated:*", "prefix", "in/")
	s.refused("InvalidArgument", put, with(created))
	s.setQueue("Policy", admitting("s3", sending, "arn:aws-us-gov:s3:::eventful"))
	s.refused("InvalidArgument", put, with(created, rule("ObjectCreated:Put", "prefix", "in/new/")))
	s.refused("InvalidArgument", put, with(created, rule("ObjectCreated:*", "suffix", ".csv")))
	s.ok(put, with(created, rule("ObjectCreated:*", "prefix", "out/"), rule("ObjectRemoved:*", "prefix", "in/")))
	s.receives("s3:TestEvent")

	change := func(operation, key, event string) {
		t.Helper()
		s.ok(operation, fmt.Sprintf(`{"Bucket":"eventful","Key":%q}`, key))
		s.receives(event)
	}
	change("s3:PutObject", "in/a", "ObjectCreated:Put")
	change("s3:DeleteObject", "in/a", "ObjectRemoved:DeleteMarkerCreated")
	change("s3:PutObject", "other/a", "")
	change("s3:DeleteObject", "other/a", "")

	s.setQueue("KmsMasterKeyId", `"alias/aws/sqs"`)
	s.refused("InvalidArgument", put, with(created))
	s.ok(put, with())
	s.ok("s3:GetBucketNotificationConfiguration", `{"Bucket":"eventful"}`, "QueueConfigurations.1.Id=")
}
