package model

import (
	"maps"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
)

// A Source leads a topic's messages, or a bucket's events, into a queue.
type Source struct {
	v1alpha1.QueueSource
	From, Queue *Store
}

// BucketEvents returns the events that a source asks of its bucket, in order.
func BucketEvents(source v1alpha1.QueueSource) []v1alpha1.BucketEvent {
	if len(source.Events) == 0 {
		return []v1alpha1.BucketEvent{v1alpha1.ObjectCreated}
	}
	return slices.Sorted(slices.Values(source.Events))
}

// Sources returns the sources that are in force, which are those between two stores that the tenant manages.
// A source is also left out while either store awaits adoption, because its name is then a placeholder.
func (t *Tenant) Sources() []Source {
	usable := func(s *Store) bool { return s != nil && s.Managed() && (!s.AwaitsAdoption || t.Preview) }
	var sources []Source
	for _, queue := range t.Stores {
		if queue.Queue == nil || !usable(queue) {
			continue
		}
		for _, declared := range queue.Queue.Sources {
			if from := t.StoreNamed(declared.Datastore); usable(from) {
				sources = append(sources, Source{QueueSource: declared, From: from, Queue: queue})
			}
		}
	}
	return sources
}

// Description says what arrives from the source, as in "media (created, under in/)".
func (s Source) Description() string {
	var parts []string
	if s.From.Kind == v1alpha1.ObjectStore {
		for _, event := range BucketEvents(s.QueueSource) {
			parts = append(parts, string(event))
		}
	}
	if s.Prefix != "" {
		parts = append(parts, "under "+s.Prefix)
	}
	if s.Suffix != "" {
		parts = append(parts, "ending in "+s.Suffix)
	}
	for _, attribute := range slices.Sorted(maps.Keys(s.Filter)) {
		parts = append(parts, attribute+" is "+strings.Join(slices.Sorted(slices.Values(s.Filter[attribute])), " or "))
	}
	if len(parts) == 0 {
		return s.From.Name
	}
	return s.From.Name + " (" + strings.Join(parts, ", ") + ")"
}

// Description says what arrives from another tenant's topic, as Source.Description does.
func (s AgreedSource) Description() string {
	topic := &Store{Datastore: &v1alpha1.Datastore{Name: s.Topic.Name, Kind: s.Topic.Kind}}
	return Source{QueueSource: v1alpha1.QueueSource{Filter: s.Queue.Filter}, From: topic}.Description()
}
