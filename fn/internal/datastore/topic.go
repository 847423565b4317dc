package datastore

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/charge"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
	"leasehold.dev/leasehold/fn/internal/core/iam"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
)

const (
	partTopic = "topic"
	// snsKey is the key that AWS manages for SNS. Unlike SQS, SNS encrypts nothing unless it is given a key.
	snsKey = "alias/aws/sns"
)

var topic = &Kind{
	Name:       v1alpha1.Topic,
	OtherNames: []string{"sns", "pubsub"},
	Service:    "SNS",
	Primary:    partTopic,
	Emits:      []aws.Parameters{aws.Topic{}},

	// AWS allows 256, but 24 such names would not fit one IAM policy.
	NameLimit: 75,
	ValidName: regexp.MustCompile(`^[A-Za-z0-9_-]{1,250}(\.fifo)?$`),
	ToExternal: func(_ model.Cluster, d *v1alpha1.Datastore, name string) string {
		name = strings.TrimSuffix(name, fifoSuffix)
		if isFIFOTopic(d) {
			return name + fifoSuffix
		}
		return name
	},

	Hosts:         func(c model.Cluster, _ string) []string { return []string{c.Host("sns")} },
	KeyService:    "sns",
	SharedBinding: "_TOPIC_ARN",
	NoRead:        "a topic keeps no messages; read a queue that has it in its sources, use send",
	MoreLevels:    []v1alpha1.Level{v1alpha1.Send},

	Fixed: func(d *v1alpha1.Datastore) map[string]string {
		return map[string]string{"fifo": strconv.FormatBool(isFIFOTopic(d))}
	},
	Locate: func(t *model.Tenant, s *model.Store, _ observed.State) model.Location {
		arn := t.Cluster.ARN("sns", s.AWSName)
		return model.Location{ARN: arn, Endpoint: arn, Bindings: map[string]string{"_TOPIC_ARN": arn}}
	},
	// No level may subscribe, because a subscription would outlast the access that made it.
	Grants: func(_ model.Cluster, g model.Grant) []iam.Statement {
		return []iam.Statement{iam.Grant([]string{"sns:GetTopicAttributes", "sns:Publish"}, g.Store.Location.ARN)}
	},
	reportedKey: topicKey,
	compose:     composeTopic,
	cost:        topicCost,

	Manage:  []string{"sns:CreateTopic", "sns:GetTopicAttributes", "sns:ListTagsForResource", "sns:SetTopicAttributes", "sns:TagResource", "sns:UntagResource"},
	Destroy: []string{"sns:DeleteTopic"},
	Data:    []string{"sns:Publish"},
	Named:   func(c model.Cluster, pattern string) []string { return []string{anywhere(c, "sns", pattern)} },
	Evidence: map[compliance.ID]compliance.Evidence{
		compliance.Encrypted:     {Note: "SNS's own key or the tenant's key is set"},
		compliance.TenantKey:     setting(partTopic, "Topic", "kmsMasterKeyId", compliance.IsTenantKey),
		compliance.Recovery:      noBackups,
		compliance.FixedRecovery: noBackups,
		compliance.LongRecovery:  noBackups,
		compliance.LockedVault:   notInAWSBackup,
	},
}

func isFIFOTopic(d *v1alpha1.Datastore) bool { return d.Topic != nil && d.Topic.FIFO }

func topicKey(seen *observed.Resource) string {
	return observed.AtProvider[aws.Topic](seen).KMSMasterKeyID
}

func composeTopic(b *builder) {
	key := cmp.Or(b.tenant.KeyARN(), snsKey)
	// An imported topic keeps a key of its own, unless the tenant has one.
	seen := b.seen(partTopic)
	own := cmp.Or(topicKey(seen), observed.ForProvider[aws.Topic](seen).KMSMasterKeyID, snsKey)
	if b.imported() && !b.tenant.Controls.TenantKey && own != snsKey {
		key = own
		b.keep("kmsMasterKeyId")
	}
	b.add(b.primary(&aws.Topic{Region: b.region, FIFOTopic: isFIFOTopic(b.Store.Datastore), KMSMasterKeyID: key, Policy: topicPolicy(b), Tags: b.tags}))
}

// topicPolicy requires TLS and denies other tenants. It replaces SNS's default policy, which admits the account's services.
// SNS refuses the action sns:* in a topic's policy, so the actions that reach messages are named.
func topicPolicy(b *builder) string {
	arn := b.Store.Location.ARN
	tls, others := iam.RequireTLS("sns", arn), denyOtherTenants(b.tenant, "sns", arn)
	tls.Action, others.Action = []string{"sns:Publish"}, []string{"sns:Publish", "sns:Subscribe"}
	return iam.Document(tls, others)
}

func topicCost(d *v1alpha1.Datastore, _ compliance.Requirements) charge.Bill {
	rate, what := "sns.requests", "requests"
	if isFIFOTopic(d) {
		rate, what = "sns.fifoRequests", "FIFO requests"
	}
	return charge.Bill{Charges: []charge.Charge{charge.ByUsage(rate, what, charge.PerMillion)}}
}
