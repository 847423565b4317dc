package importer

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/importer/tfstate"
	"leasehold.dev/leasehold/fn/internal/datastore"
)

func readQueue(s *store, found *inventory) string {
	queue := tfstate.As[struct {
		Deduplication bool   `json:"content_based_deduplication"`
		Visibility    *int32 `json:"visibility_timeout_seconds"`
		Retention     int32  `json:"message_retention_seconds"`
	}](s.resource.Values)
	s.entry.Queue = &v1alpha1.QueueOptions{
		FIFO: strings.HasSuffix(s.awsName, ".fifo"), ContentBasedDeduplication: queue.Deduplication,
		VisibilityTimeoutSeconds: queue.Visibility, MessageRetentionSeconds: queue.Retention,
	}
	if s.resource.Values.Hides("message_retention_seconds") {
		s.hold("its retention is marked as sensitive, so it is not copied, and the default could delete messages")
	}
	url := s.resource.Values.Text("id")
	for _, attribute := range []string{"policy", "redrive_policy", "redrive_allow_policy"} {
		s.takeSetting(attribute, found.referring("aws_sqs_queue_"+attribute, "queue_url", url))
	}
	return ""
}

func readTopic(s *store, found *inventory) string {
	if strings.HasSuffix(s.awsName, ".fifo") {
		s.entry.Topic = &v1alpha1.TopicOptions{FIFO: true}
	}
	s.takeSetting("policy", found.referring("aws_sns_topic_policy", "arn", s.arn()))
	return ""
}

// takeSetting takes an attribute from the separate resource that sets it. The store's own copy is as old as its last refresh,
// and is not marked where the other is sensitive.
func (s *store) takeSetting(attribute string, setters []*tfstate.Resource) {
	for _, r := range setters {
		values := maps.Clone(s.primary())
		values[attribute] = r.Values[attribute]
		s.parts[s.kind().Primary], s.addresses = values, append(s.addresses, r.Address)
	}
}

// A redrive is a queue's redrive policy. Terraform keeps the count as it was written, which may be as a string.
type redrive struct {
	Target string      `json:"deadLetterTargetArn"`
	Count  json.Number `json:"maxReceiveCount"`
}

func redriveOf(s *store) redrive {
	var policy redrive
	_ = json.Unmarshal([]byte(s.primary().Text("redrive_policy")), &policy) // A store with none has no target.
	return policy
}

// foldDeadLetters makes each dead-letter queue a part of its queue, where Leasehold would have given it the same name and no other queue
// uses it. It returns the stores that remain. Any other stays a store, and the function leaves the redrive policy alone.
func foldDeadLetters(stores []*store, found *inventory) []*store {
	users := map[string]int{}
	for _, s := range stores {
		users[redriveOf(s).Target]++
	}
	fed := found.fedQueues()
	var folded []*store
	for _, s := range stores {
		policy := redriveOf(s)
		if policy.Target == "" {
			continue
		}
		count, _ := policy.Count.Int64()
		i := slices.IndexFunc(stores, func(other *store) bool { return other.arn() == policy.Target })
		if i < 0 || count < 1 || stores[i].awsName != datastore.DeadLetterName(s.awsName) || users[policy.Target] > 1 || fed[policy.Target] || redriveOf(stores[i]).Target != "" {
			s.note("maxReceiveCount is not copied, since that is for a dead-letter queue %s that serves it alone; it keeps its redrive policy, and a full adoption binds no _DLQ_URL", datastore.DeadLetterName(s.awsName))
			continue
		}
		s.entry.Queue.MaxReceiveCount = int32(count) //nolint:gosec // SQS allows at most 1000.
		s.parts["dead-letter"], s.addresses = stores[i].primary(), append(s.addresses, stores[i].addresses...)
		for _, obstacle := range stores[i].obstacles {
			s.hold("its dead-letter queue: %s", obstacle)
		}
		for _, note := range stores[i].notes {
			s.note("its dead-letter queue: %s", note.Detail)
		}
		folded = append(folded, stores[i])
	}
	return slices.DeleteFunc(stores, func(s *store) bool { return slices.Contains(folded, s) })
}
