package datastore

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/iam"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/naming"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/resource"
)

const (
	partNotification = "notification"

	// notificationPrefix starts the ID of each of Leasehold's entries in a bucket's notification, which tells them from anyone else's.
	notificationPrefix = model.ReservedPrefix + "-"
)

// A sender is an AWS service that puts messages in queues.
type sender struct {
	kind           v1alpha1.DatastoreKind
	sid, principal string
}

var (
	fromTopics  = sender{kind: v1alpha1.Topic, sid: "Topics", principal: "sns.amazonaws.com"}
	fromBuckets = sender{kind: v1alpha1.ObjectStore, sid: "Buckets", principal: "s3.amazonaws.com"}
	senders     = []sender{fromBuckets, fromTopics}

	s3Events = map[v1alpha1.BucketEvent]string{v1alpha1.ObjectCreated: "s3:ObjectCreated:*", v1alpha1.ObjectRemoved: "s3:ObjectRemoved:*"}
)

// admitSources returns the statements of a queue's policy that let its sources, and nothing else, send to it.
func admitSources(t *model.Tenant, queue *model.Store) []iam.Statement {
	var statements []iam.Statement
	for _, service := range senders {
		var arns []string
		for _, s := range t.Sources() {
			if s.Queue == queue && s.From.Kind == service.kind {
				arns = append(arns, s.From.Location.ARN)
			}
		}
		for _, s := range t.UsedSources() {
			if s.Queue.Name == queue.Name && s.Topic.Kind == service.kind {
				arns = append(arns, s.Topic.Location.ARN)
			}
		}
		if len(arns) == 0 {
			continue
		}
		from := iam.When("ArnEquals", "aws:SourceArn", slices.Compact(slices.Sorted(slices.Values(arns)))...)
		if service == fromBuckets {
			// A bucket's ARN names no account, and anybody can take its name once it is deleted.
			from["StringEquals"] = iam.Keys{"aws:SourceAccount": {t.Cluster.AWS.AccountID}}
		}
		statements = append(statements, iam.Statement{
			Sid: service.sid, Effect: iam.Allow, Principal: &iam.Principal{Service: service.principal},
			Action: []string{"sqs:SendMessage"}, Resource: []string{queue.Location.ARN}, Condition: from,
		})
	}
	return statements
}

// keyForSources returns the statements of the key's policy that let sources encrypt what they send. Without them SNS delivers nothing, and reports no error.
func keyForSources(t *model.Tenant) []iam.Statement {
	var statements []iam.Statement
	for _, service := range senders {
		own := slices.ContainsFunc(t.Sources(), func(s model.Source) bool { return s.From.Kind == service.kind })
		if own || (service == fromTopics && len(t.UsedSources()) > 0) {
			statements = append(statements, iam.Statement{
				Sid: service.sid, Effect: iam.Allow, Principal: &iam.Principal{Service: service.principal},
				Action: []string{"kms:Decrypt", "kms:GenerateDataKey*"}, Resource: []string{"*"},
				Condition: iam.When("StringEquals", "aws:SourceAccount", t.Cluster.AWS.AccountID),
			})
		}
	}
	return statements
}

// awaitedBy returns what AWS must show before a source can send to its queue, or nothing if it can already.
func awaitedBy(t *model.Tenant, state observed.State, queue *model.Store, from model.StoreRef, service sender) string {
	policyOf := func(key string) string { return observed.AtProvider[aws.Queue](state.Get(key)).Policy }
	switch {
	case t.Preview:
	case !queue.Vetted || !strings.Contains(policyOf(queue.Key(partQueue)), `"`+from.Location.ARN+`"`):
		return "queue " + queue.Name + " to admit " + from.Name
	case t.Controls.TenantKey && !strings.Contains(policyOf(model.KeyKMSKey), service.principal):
		return "the tenant's key to admit " + from.Name
	}
	return ""
}

// awaitedBySource is awaitedBy for one of the tenant's own sources, which must also be vetted.
func (b *builder) awaitedBySource(s model.Source, service sender) string {
	if !s.From.Vetted && !b.tenant.Preview {
		return "queue " + s.Queue.Name + " to admit " + s.From.Name
	}
	return awaitedBy(b.tenant, b.factory.Observed, s.Queue, b.tenant.Refer(s.From), service)
}

// Admits reports whether AWS shows that a tenant's queue takes a topic's messages.
func Admits(t *model.Tenant, state observed.State, queue *model.Store, topic model.StoreRef) bool {
	return awaitedBy(t, state, queue, topic, fromTopics) == ""
}

// SubscriptionPart returns the last part of the key of a queue's subscription to the topic with an ID.
func SubscriptionPart(topic string) string { return "source/" + topic }

// subscribe composes a queue's subscriptions. AWS keeps one for each topic and queue, so a key names nothing else, and a filter changes in place.
func subscribe(b *builder) {
	for _, s := range b.tenant.Sources() {
		if s.Queue != b.Store || s.From.Kind != v1alpha1.Topic {
			continue
		}
		r := Subscription(b.tenant, b.factory, b.Store.Key(SubscriptionPart(s.From.ID())), s.From, s.Queue.Location.ARN, s.Filter)
		r.HeldFor = b.awaitedBySource(s, fromTopics)
		b.wire(r)
	}
	warnOfOwnKey(b)
}

// Subscription returns the subscription of a queue to one of the tenant's topics.
func Subscription(t *model.Tenant, f *resource.Factory, key string, topic *model.Store, queueARN string, filter map[string][]string) resource.Resource {
	// The queue gets the message as it was published, and not inside SNS's envelope.
	subscription := &aws.TopicSubscription{Region: t.Cluster.AWS.Region, TopicARN: topic.Location.ARN, Protocol: "sqs", Endpoint: queueARN, RawMessageDelivery: true}
	if len(filter) > 0 {
		subscription.FilterPolicy, subscription.FilterPolicyScope = filterPolicy(filter), "MessageAttributes"
	}
	r := f.KnownByID(key, t.Cluster.ProviderConfigs.Data, subscription).After(topic.Key(partTopic))
	if seen := f.Observed.Get(key); seen.ExternalName() != "" && seen.Exists() {
		// Once the ID is saved, late initialisation would only copy back a filter that has been removed.
		r.Spec().ManagementPolicies = resource.WithoutLateInitialize(r.Spec().ManagementPolicies)
	}
	return r
}

func filterPolicy(filter map[string][]string) string {
	sorted := map[string][]string{}
	for attribute, values := range filter {
		sorted[attribute] = slices.Compact(slices.Sorted(slices.Values(values)))
	}
	text, _ := json.Marshal(sorted) //nolint:errchkjson // Nothing but strings.
	return string(text)
}

// warnOfOwnKey tells the team if an imported queue has a key whose policy Leasehold cannot open to its sources.
func warnOfOwnKey(b *builder) {
	hasSources := slices.ContainsFunc(b.tenant.Sources(), func(s model.Source) bool { return s.Queue == b.Store }) ||
		slices.ContainsFunc(b.tenant.UsedSources(), func(s model.AgreedSource) bool { return s.Queue.Name == b.Store.Name })
	if key := queueKey(b.seen(partQueue)); hasSources && key != "" && !b.tenant.Controls.TenantKey {
		b.Notice = "its sources deliver nothing unless the policy of its own key, " + key + ", admits them, which alias/aws/sqs cannot"
	}
}

// notify composes the one notification that holds all of the destinations of a bucket's events. S3 tests each destination and refuses them all if
// one fails, so a new destination joins only once its queue admits the bucket.
func notify(b *builder) {
	seen, notification := b.seen(partNotification), &aws.BucketNotification{Region: b.region, Bucket: b.Store.AWSName}
	asked, awaited := observed.ForProvider[aws.BucketNotification](seen).Queue, ""
	var wanted []aws.QueueNotification
	for _, s := range b.tenant.Sources() {
		if s.From != b.Store {
			continue
		}
		wanted = append(wanted, destination(s))
		known := slices.ContainsFunc(asked, func(q aws.QueueNotification) bool { return q.QueueARN == s.Queue.Location.ARN })
		if wait := b.awaitedBySource(s, fromBuckets); wait != "" && !known {
			awaited = wait
			continue
		}
		notification.Queue = append(notification.Queue, destination(s))
	}
	if len(notification.Queue) == 0 && awaited == "" {
		return
	}
	slices.SortFunc(notification.Queue, func(a, b aws.QueueNotification) int { return cmp.Compare(a.ID, b.ID) })
	how := resource.Disposable(b.tenant.Cluster.ProviderConfigs.Data)
	// Late initialisation would copy back a destination that has been removed.
	how.Policies = resource.WithoutLateInitialize(how.Policies)
	foreign := hasForeignDestinations(seen, wanted)
	// Anyone may have given the bucket destinations, so it is read first, and left alone until every new one can take their place.
	looksFirst := !b.tenant.Preview && !seen.May("Update") && (awaited != "" || (!seen.Exists() && !seen.NotFound()))
	if foreign || looksFirst {
		how.Policies = resource.LookUp
	}
	// Every bucket has a notification, even if it is empty, so the provider finds it by the bucket's name and updates it.
	r := b.factory.AWS(b.Store.Key(partNotification), how, b.Store.AWSName, notification)
	r.MayBeAbsent, r.Unclaimed = looksFirst, looksFirst
	if len(notification.Queue) == 0 {
		r.HeldFor = awaited
	} else if awaited != "" {
		r.Unclaimed = true
	}
	if foreign {
		r.Blocked = "bucket " + b.Store.AWSName + " sends events to destinations that Leasehold did not set, and S3 would replace them; remove those in AWS, or remove the bucket from sources"
	}
	b.wire(r)
}

// asInEvents encodes the characters of a key that S3 encodes before it compares the key with a filter.
var asInEvents = strings.NewReplacer("=", "%3D", "@", "%40", "+", "%2B")

func destination(s model.Source) aws.QueueNotification {
	var events []string
	for _, event := range model.BucketEvents(s.QueueSource) {
		events = append(events, s3Events[event])
	}
	return aws.QueueNotification{
		ID:       notificationPrefix + s.Queue.ID() + "-" + naming.Hash(append([]string{s.Prefix, s.Suffix}, events...)...),
		QueueARN: s.Queue.Location.ARN, Events: events, FilterPrefix: asInEvents.Replace(s.Prefix), FilterSuffix: asInEvents.Replace(s.Suffix),
	}
}

// hasForeignDestinations reports whether a notification that Leasehold has not taken over yet has destinations of someone else's.
// One that differs from a wanted one only in its ID does not count, because replacing it loses nothing.
func hasForeignDestinations(seen *observed.Resource, wanted []aws.QueueNotification) bool {
	isForeign := func(q aws.QueueNotification) bool {
		return !strings.HasPrefix(q.ID, notificationPrefix) && !slices.ContainsFunc(wanted, func(w aws.QueueNotification) bool {
			return w.QueueARN == q.QueueARN && w.FilterPrefix == q.FilterPrefix && w.FilterSuffix == q.FilterSuffix && slices.Equal(w.Events, slices.Sorted(slices.Values(q.Events)))
		})
	}
	actual := observed.AtProvider[aws.BucketNotificationObservation](seen)
	return !seen.May("Update") && (actual.EventBridge || len(actual.Topic)+len(actual.LambdaFunction) > 0 || slices.ContainsFunc(actual.Queue, isForeign))
}
