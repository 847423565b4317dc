package function

import (
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/pipeline"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
)

// Records implements pipeline.Source.
func (c *call) Records(kindName, name string) []pipeline.StoredRecord {
	kind, err := pipeline.KindOf(kindName)
	if err != nil {
		panic(err) // The pipeline names the kind, so this is a bug and not bad input.
	}
	var records []pipeline.StoredRecord
	for _, item := range c.require("", v1alpha1.APIVersion, kind.Name, name) {
		records = append(records, pipeline.StoredRecord{Record: c.memo.read(kind, item.GetResource()).(admit.Record), Object: readObserved(item.GetResource())})
	}
	return records
}

// Object implements pipeline.Source.
func (c *call) Object(apiVersion, kind, name string) *observed.Resource {
	return c.ObjectIn("", apiVersion, kind, name)
}

// ObjectIn implements pipeline.Source.
func (c *call) ObjectIn(namespace, apiVersion, kind, name string) *observed.Resource {
	items := c.require(namespace, apiVersion, kind, name)
	if len(items) == 0 {
		return nil
	}
	return readObserved(items[0].GetResource())
}

// Labelled implements pipeline.Source.
func (c *call) Labelled(namespace, apiVersion, kind, label, value string) []*observed.Resource {
	match := &fnv1.ResourceSelector_MatchLabels{MatchLabels: &fnv1.MatchLabels{Labels: map[string]string{label: value}}}
	var found []*observed.Resource
	for _, item := range c.ask(kind+"/"+label+"="+value, &fnv1.ResourceSelector{ApiVersion: apiVersion, Kind: kind, Namespace: &namespace, Match: match}) {
		found = append(found, readObserved(item.GetResource()))
	}
	return found
}

// require asks Crossplane for the object with a name, or for every object of a kind
// if the name is empty. It returns those that Crossplane has already sent.
func (c *call) require(namespace, apiVersion, kind, name string) []*fnv1.Resource {
	key, selector := kind, &fnv1.ResourceSelector{ApiVersion: apiVersion, Kind: kind}
	if name != "" {
		// The name is part of the key because Crossplane starts each pass with the last pass's answers, by key.
		key, selector.Match = kind+"/"+name, &fnv1.ResourceSelector_MatchName{MatchName: name}
	}
	if namespace != "" {
		selector.Namespace = &namespace
	}
	return c.ask(key, selector)
}

func (c *call) ask(key string, selector *fnv1.ResourceSelector) []*fnv1.Resource {
	if c.rsp.GetRequirements() == nil {
		c.rsp.Requirements = &fnv1.Requirements{Resources: map[string]*fnv1.ResourceSelector{}}
	}
	c.rsp.Requirements.Resources[key] = selector
	// An absent key means that Crossplane has not looked yet. A key with no items means that it found none.
	sent, fetched := c.req.GetRequiredResources()[key]
	c.unfetched = c.unfetched || !fetched
	return sent.GetItems()
}
