package datastore

import (
	"cmp"
	"encoding/json"
	"path"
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
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

const (
	partQueue      = "queue"
	partDeadLetter = "dead-letter"

	fifoSuffix = ".fifo"
	// longestRetentionSeconds is the most that SQS allows. A dead-letter queue has it, because a message keeps its age when it is moved.
	longestRetentionSeconds = 14 * 24 * 60 * 60
	// mostReceives is the highest maxReceiveCount that SQS allows. It stands in for turning redrive off, which the provider cannot do.
	mostReceives = 1000
)

var queue = &Kind{
	Name:       v1alpha1.Queue,
	OtherNames: []string{"sqs"},
	Service:    "SQS",
	Primary:    partQueue,
	Emits:      []aws.Parameters{aws.Queue{}, aws.TopicSubscription{}},

	NameLimit: 80 - len("-dlq"+fifoSuffix),
	ValidName: regexp.MustCompile(`^[A-Za-z0-9_-]{1,71}(\.fifo)?$`),
	// The provider knows a queue by its URL.
	ToExternal: func(c model.Cluster, d *v1alpha1.Datastore, name string) string {
		name = strings.TrimSuffix(path.Base(name), fifoSuffix)
		if d.Queue != nil && d.Queue.FIFO {
			name += fifoSuffix
		}
		return queueURL(c, name)
	},
	FromExternal: func(url string) string { return url[strings.LastIndex(url, "/")+1:] },

	Hosts:         func(c model.Cluster, _ string) []string { return []string{c.Host("sqs")} },
	KeyService:    "sqs",
	SharedBinding: "_QUEUE_URL",
	MoreLevels:    []v1alpha1.Level{v1alpha1.Send},

	Check: checkQueue,
	Fixed: func(d *v1alpha1.Datastore) map[string]string {
		return map[string]string{"fifo": strconv.FormatBool(d.Queue != nil && d.Queue.FIFO)}
	},
	findLosses:  queueLosses,
	Locate:      locateQueue,
	Grants:      grantQueue,
	Optional:    []string{"sqs:CancelMessageMoveTask", "sqs:ListDeadLetterSourceQueues", "sqs:ListMessageMoveTasks", "sqs:ListQueueTags"},
	reportedKey: queueKey,
	compose:     composeQueue,
	cost:        queueCost,
	sibling:     deadLetterQueue,

	Manage:  []string{"sqs:CreateQueue", "sqs:GetQueueAttributes", "sqs:GetQueueUrl", "sqs:ListQueueTags", "sqs:SetQueueAttributes", "sqs:TagQueue", "sqs:UntagQueue"},
	Wire:    []string{"sns:GetSubscriptionAttributes", "sns:ListSubscriptionsByTopic", "sns:SetSubscriptionAttributes", "sns:Subscribe", "sns:Unsubscribe"},
	Destroy: []string{"sqs:DeleteQueue"},
	Data:    []string{"sqs:DeleteMessage", "sqs:PurgeQueue", "sqs:ReceiveMessage", "sqs:SendMessage", "sqs:StartMessageMoveTask"},
	Named:   func(c model.Cluster, pattern string) []string { return []string{anywhere(c, "sqs", pattern)} },
	Evidence: map[compliance.ID]compliance.Evidence{
		compliance.Encrypted:     {Note: "SQS's own key is turned on, or the tenant's key is set"},
		compliance.TenantKey:     setting(partQueue, "Queue", "kmsMasterKeyId", compliance.IsTenantKey),
		compliance.Recovery:      noBackups,
		compliance.FixedRecovery: noBackups,
		compliance.LongRecovery:  noBackups,
		compliance.LockedVault:   notInAWSBackup,
	},
}

func checkQueue(d *v1alpha1.Datastore, _ compliance.Requirements, problems *problem.List) {
	if d.Queue != nil && d.Queue.ContentBasedDeduplication && !d.Queue.FIFO {
		problems.Add("contentBasedDeduplication", "true is for a FIFO queue; set fifo: true on a new queue, or remove it")
	}
}

func queueLosses(before, after *v1alpha1.Datastore, found *losses) {
	if after.Queue == nil {
		return
	}
	was, is := int32(0), after.Queue.MessageRetentionSeconds
	if before != nil && before.Queue != nil {
		was = before.Queue.MessageRetentionSeconds
	}
	found.addIf(was == 0 && is < longestRetentionSeconds, "messageRetentionSeconds", "unread messages now last %d seconds", is)
	found.addIf(is < was, "messageRetentionSeconds", "unread messages last %d seconds, down from %d", is, was)
}

func queueURL(c model.Cluster, name string) string {
	return "https://" + c.Host("sqs") + "/" + c.AWS.AccountID + "/" + name
}

// DeadLetterName returns the name of a queue's dead-letter queue.
func DeadLetterName(queueName string) string {
	if name, fifo := strings.CutSuffix(queueName, fifoSuffix); fifo {
		return name + "-dlq" + fifoSuffix
	}
	return queueName + "-dlq"
}

// hasDeadLetters reports whether a queue has a dead-letter queue. Once it has one it keeps it,
// because that queue may hold messages and the provider cannot turn redrive off.
func hasDeadLetters(s *model.Store, state observed.State) bool {
	return (s.Queue != nil && s.Queue.MaxReceiveCount > 0) || state.Has(s.Key(partDeadLetter)) || (s.Before != nil && s.Before.CompanionARN != "")
}

// deadLetterQueue returns the name of a located store's dead-letter queue, or nothing if it has none.
func deadLetterQueue(s *model.Store) string {
	if url := s.Location.Bindings["_DLQ_URL"]; url != "" {
		return path.Base(url)
	}
	return ""
}

func locateQueue(t *model.Tenant, s *model.Store, state observed.State) model.Location {
	at := model.Location{ARN: t.Cluster.ARN("sqs", s.AWSName), Endpoint: s.ExternalName, Bindings: map[string]string{"_QUEUE_URL": s.ExternalName}}
	if s.ObserveOnly {
		var redrive aws.RedrivePolicy
		// A queue with no dead-letter queue has no policy to decode.
		_ = json.Unmarshal([]byte(observed.AtProvider[aws.QueueObservation](state.Get(s.Key(partQueue))).RedrivePolicy), &redrive)
		// The adoption names only the queue, so the dead-letter queue comes with it under the same rule as in a full adoption.
		if name := DeadLetterName(s.AWSName); redrive.DeadLetterTargetARN == t.Cluster.ARN("sqs", name) {
			at.Bindings["_DLQ_URL"], at.CompanionARN = queueURL(t.Cluster, name), redrive.DeadLetterTargetARN
		}
	} else if hasDeadLetters(s, state) {
		url := state.ExternalName(s.Key(partDeadLetter), queueURL(t.Cluster, DeadLetterName(s.AWSName)))
		at.Bindings["_DLQ_URL"], at.CompanionARN = url, t.Cluster.ARN("sqs", path.Base(url))
	}
	return at
}

// grantQueue returns the statement for access to a queue. A reader may delete messages, because consuming a message includes deleting it.
// A sender has no right on the dead-letter queue.
func grantQueue(_ model.Cluster, g model.Grant) []iam.Statement {
	if g.Level == v1alpha1.Send {
		return []iam.Statement{iam.Grant([]string{"sqs:GetQueueAttributes", "sqs:GetQueueUrl", "sqs:SendMessage"}, g.Store.Location.ARN)}
	}
	actions := []string{
		"sqs:ChangeMessageVisibility", "sqs:DeleteMessage", "sqs:GetQueueAttributes", "sqs:GetQueueUrl",
		"sqs:ListDeadLetterSourceQueues", "sqs:ListMessageMoveTasks", "sqs:ListQueueTags", "sqs:ReceiveMessage",
	}
	if g.Level == v1alpha1.ReadWrite {
		actions = append(actions, "sqs:CancelMessageMoveTask", "sqs:SendMessage", "sqs:StartMessageMoveTask")
	}
	at := g.Store.Location
	grant := iam.Grant(actions, at.ARN)
	if at.CompanionARN != "" {
		grant.Resource = append(grant.Resource, at.CompanionARN)
	}
	return []iam.Statement{grant}
}

func composeQueue(b *builder) {
	s, options := b.Store, b.Store.Queue
	source := newQueue(b, partQueue, s.AWSName, options.MessageRetentionSeconds)
	source.VisibilityTimeoutSeconds = options.VisibilityTimeoutSeconds
	source.ContentBasedDeduplication = deduplication(b)
	source.Policy = iam.Document(append([]iam.Statement{iam.RequireTLS("sqs", s.Location.ARN)}, admitSources(b.tenant, s)...)...)
	subscribe(b)
	url := b.Store.Location.Bindings["_DLQ_URL"]
	if url == "" {
		b.add(b.primary(source))
		return
	}
	if mayRedrive(b) {
		redrive, _ := json.Marshal(aws.RedrivePolicy{DeadLetterTargetARN: s.Location.CompanionARN, MaxReceiveCount: cmp.Or(options.MaxReceiveCount, mostReceives)})
		source.RedrivePolicy = string(redrive)
	}
	b.add(b.part(partDeadLetter, url, newQueue(b, partDeadLetter, path.Base(url), longestRetentionSeconds)))
	b.add(b.primary(source).After(s.Key(partDeadLetter)))
}

// deduplication returns a FIFO queue's setting. Once asked for, it must be turned off explicitly. An imported queue that
// does not declare it keeps what it came with, since its senders may rely on that.
func deduplication(b *builder) *bool {
	asked := observed.ForProvider[aws.Queue](b.seen(partQueue)).ContentBasedDeduplication
	switch {
	case b.Store.Queue.ContentBasedDeduplication:
		return new(true)
	case asked != nil && !b.imported():
		return new(false)
	case asked != nil && *asked:
		b.keep("contentBasedDeduplication")
	}
	return nil
}

// mayRedrive reports whether a queue can be given its redrive policy. SQS refuses one whose target does not exist.
// A new queue waits for the target as a whole, but a running one cannot be held back, so its policy waits.
func mayRedrive(b *builder) bool {
	if b.tenant.Preview || b.seen(partDeadLetter).Exists() || !b.factory.Observed.Has(b.primaryKey()) {
		return true
	}
	return strings.Contains(observed.ForProvider[aws.QueueObservation](b.seen(partQueue)).RedrivePolicy, strconv.Quote(b.Store.Location.CompanionARN))
}

func newQueue(b *builder, part, name string, retentionSeconds int32) *aws.Queue {
	q := &aws.Queue{
		Region:                  b.region,
		Name:                    name,
		FIFOQueue:               b.Store.Queue.FIFO,
		MessageRetentionSeconds: retentionSeconds,
		KMSMasterKeyID:          b.tenant.KeyARN(),
		Policy:                  iam.Document(iam.RequireTLS("sqs", b.tenant.Cluster.ARN("sqs", name))),
		Tags:                    b.tags,
	}
	// The provider copies a key that the queue came with into the spec, and would then turn the two kinds of encryption on in turn.
	asked := observed.ForProvider[aws.QueueObservation](b.seen(part))
	if q.KMSMasterKeyID == "" {
		q.KMSMasterKeyID = asked.KMSMasterKeyID
		if q.KMSMasterKeyID == "" && !b.seen(part).May("Update") {
			q.KMSMasterKeyID = observed.AtProvider[aws.QueueObservation](b.seen(part)).KMSMasterKeyID
		}
		if q.KMSMasterKeyID != "" && !b.tenant.Controls.TenantKey {
			b.keep("kmsMasterKeyId")
		}
	}
	// A queue cannot have both a KMS key and SQS's own encryption, and SQS's own stays on until it is turned off explicitly.
	if q.KMSMasterKeyID == "" {
		q.SQSManagedSSEEnabled = new(true)
	} else if asked.SQSManagedSSEEnabled != nil {
		q.SQSManagedSSEEnabled = new(false)
	}
	return q
}

func queueCost(d *v1alpha1.Datastore, _ compliance.Requirements) charge.Bill {
	rate, what := "sqs.requests", "requests"
	if d.Queue != nil && d.Queue.FIFO {
		rate, what = "sqs.fifoRequests", "FIFO requests"
	}
	return charge.Bill{Charges: []charge.Charge{charge.ByUsage(rate, what, charge.PerMillion)}}
}
