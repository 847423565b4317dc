package admit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

const (
	// mostFilterCombinations is SNS's limit on the product of the numbers of a filter's values.
	mostFilterCombinations = 150
	longestFilterValue     = 256
)

// attributeName matches the names that SNS allows for a message's attributes.
var attributeName = regexp.MustCompile(`^[A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)*$`)

// A declaredSource is one entry of a queue's sources, with where it is declared.
type declaredSource struct {
	v1alpha1.QueueSource
	field string
	queue *v1alpha1.Datastore
}

func sourcesOf(spec *v1alpha1.TenantSpec) []declaredSource {
	var sources []declaredSource
	for i := range spec.Datastores {
		if d := &spec.Datastores[i]; d.Queue != nil {
			for j, source := range d.Queue.Sources {
				sources = append(sources, declaredSource{QueueSource: source, field: fmt.Sprintf("%s.queue.sources[%d]", storeField(i), j), queue: d})
			}
		}
	}
	return sources
}

// possibleSources returns the names of the topics and buckets that a tenant declares, and of the stores that it uses.
func possibleSources(spec *v1alpha1.TenantSpec) []string {
	var names []string
	for _, d := range spec.Datastores {
		if d.Kind == v1alpha1.Topic || d.Kind == v1alpha1.ObjectStore {
			names = append(names, d.Name)
		}
	}
	for _, u := range spec.Uses {
		if u.Datastore != "" {
			names = append(names, u.Name)
		}
	}
	return names
}

// checkQueueSources finds the sources that AWS would refuse, or that would deliver nothing.
func checkQueueSources(spec *v1alpha1.TenantSpec, found *problem.List) {
	sources := sourcesOf(spec)
	for n, s := range sources {
		i := slices.IndexFunc(spec.Datastores, func(d v1alpha1.Datastore) bool { return d.Name == s.Datastore })
		switch {
		case s.Datastore == "":
		case i < 0 && useNamed(spec, s.Datastore) != nil:
			checkUsedSource(s, useNamed(spec, s.Datastore), sources[:n], found)
		case i < 0:
			found.Add(s.field+".datastore", "%q is not in spec.datastores; declare it as a topic or an objectStore, or remove this source%s",
				s.Datastore, problem.DidYouMean(s.Datastore, possibleSources(spec)))
		case spec.Datastores[i].Kind == v1alpha1.Topic:
			checkTopicSource(s, &spec.Datastores[i], sources[:n], found)
		case spec.Datastores[i].Kind == v1alpha1.ObjectStore:
			checkBucketSource(s, sources[:n], found)
		default:
			found.Add(s.field+".datastore", "%q is a %s store, which sends no messages; name a topic or an objectStore", s.Datastore, spec.Datastores[i].Kind)
		}
	}
}

func checkTopicSource(s declaredSource, topic *v1alpha1.Datastore, earlier []declaredSource, found *problem.List) {
	for field, isSet := range map[string]bool{"events": len(s.Events) > 0, "prefix": s.Prefix != "", "suffix": s.Suffix != ""} {
		if isSet {
			found.Add(s.field+"."+field, "is for a bucket, and %q is a topic; remove it, or use filter", s.Datastore)
		}
	}
	if s.queue.Queue.FIFO && (topic.Topic == nil || !topic.Topic.FIFO) {
		found.Add(s.field+".datastore", "%q is not a FIFO topic, and SNS sends to a FIFO queue only from one; use a FIFO topic, or a queue that is not FIFO", s.Datastore)
	}
	checkSubscription(s, earlier, found)
}

// checkSubscription checks what SNS asks of a subscription to any topic.
func checkSubscription(s declaredSource, earlier []declaredSource, found *problem.List) {
	if slices.ContainsFunc(earlier, func(e declaredSource) bool { return e.queue == s.queue && e.Datastore == s.Datastore }) {
		found.Add(s.field+".datastore", "%q is a source of this queue already, and SNS keeps one subscription for each pair; join the two filters", s.Datastore)
	}
	combinations := 1
	for _, attribute := range sortedKeys(s.Filter) {
		field, values := fmt.Sprintf("%s.filter[%.80s]", s.field, attribute), s.Filter[attribute]
		combinations = min(combinations*max(len(values), 1), 1<<20)
		switch {
		case !attributeName.MatchString(attribute) || len(attribute) > longestFilterValue:
			found.Add(field, "is not a message attribute's name; use letters, digits and _-. with no dot first or last")
		case len(values) == 0:
			found.Add(field, "has no values, so no message would arrive; list some, or remove it")
		case slices.ContainsFunc(values, func(v string) bool { return v == "" || len(v) > longestFilterValue }):
			found.Add(field, "has a value that is empty or longer than %d bytes; correct it", longestFilterValue)
		}
	}
	if combinations > mostFilterCombinations {
		found.Add(s.field+".filter", "has %d combinations of values, and SNS allows %d; list fewer", combinations, mostFilterCombinations)
	}
}

func checkBucketSource(s declaredSource, earlier []declaredSource, found *problem.List) {
	if len(s.Filter) > 0 {
		found.Add(s.field+".filter", "is for a topic, and %q is a bucket; remove it, or use events, prefix and suffix", s.Datastore)
	}
	if s.queue.Queue.FIFO {
		found.Add(s.field+".datastore", "%q is a bucket, and S3 sends no events to a FIFO queue; use a queue that is not FIFO", s.Datastore)
	}
	if i := slices.IndexFunc(earlier, func(e declaredSource) bool { return overlaps(e.QueueSource, s.QueueSource) }); i >= 0 {
		found.Add(s.field, "one event of %q could match both this and %s, which S3 refuses; give them different prefixes, suffixes or events, "+
			"or have one queue's reader publish to a topic", s.Datastore, earlier[i].field)
	}
}

// overlaps reports whether one event of one object could match two sources.
func overlaps(a, b v1alpha1.QueueSource) bool {
	either := func(has func(string, string) bool, x, y string) bool { return has(x, y) || has(y, x) }
	sameEvent := slices.ContainsFunc(model.BucketEvents(a), func(e v1alpha1.BucketEvent) bool { return slices.Contains(model.BucketEvents(b), e) })
	return a.Datastore == b.Datastore && sameEvent && either(strings.HasPrefix, a.Prefix, b.Prefix) && either(strings.HasSuffix, a.Suffix, b.Suffix)
}

// checkObservedSources refuses a source that would write to a store that is only observed. Both of its ends are written to.
func checkObservedSources(t *model.Tenant, spec *v1alpha1.TenantSpec, found *problem.List) {
	for _, s := range sourcesOf(spec) {
		for _, end := range []*model.Store{t.StoreNamed(s.queue.Name), t.StoreNamed(s.Datastore)} {
			if end != nil && end.ObserveOnly && !end.OffLimits() {
				found.Add(s.field, "would change store %q, but Team %s has it only observed; remove this source, and subscribe where that store is managed", end.Name, t.Team)
			}
		}
	}
}
