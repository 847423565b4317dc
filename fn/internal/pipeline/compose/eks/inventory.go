package eks

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/resource"
)

const (
	// tagIDs starts the keys of the tags that hold the inventory. A number follows it.
	tagIDs = v1alpha1.Group + "/ids-"
	// tagCreatingVPC holds the UID of the record that is creating the VPC, until the VPC's ID is in the inventory.
	tagCreatingVPC = v1alpha1.Group + "/creating-vpc"
	// longestTag is AWS's limit for a tag's value.
	longestTag = 256
	// mostStoreGroups keeps the log group within AWS's 50 tags.
	mostStoreGroups = 110
)

// An inventory holds the IDs that AWS assigned in a created VPC. Nothing in a VPC can be looked up by name, so they are kept in the
// tags of the cluster's log group, which can be. They outlast the record and its hub there.
type inventory struct {
	// ids holds the IDs of the record's own resources, by key. It also lists the node group and the access entries, which a later record would otherwise leave behind.
	ids map[string]string
	// storeGroups lists the security groups of tenants' stores, in order.
	storeGroups []string
}

// readInventory reads the log group's tags: AWS's copy until the record manages the group, and after that the ones that it last asked for, which may be newer.
func readInventory(logGroup *observed.Resource) inventory {
	if logGroup.May("Update") {
		return parseInventory(observed.ForProvider[aws.Tagged](logGroup).Tags)
	}
	return parseInventory(tagsInAWS(logGroup))
}

func tagsInAWS(seen *observed.Resource) aws.Tags { return observed.AtProvider[aws.Tagged](seen).Tags }

// parseInventory reads tags whose words are KEY=ID for a resource of the record, and an ID alone for a store's security group.
func parseInventory(tags aws.Tags) inventory {
	read := inventory{ids: map[string]string{}}
	for name, value := range tags {
		if !strings.HasPrefix(name, tagIDs) {
			continue
		}
		for word := range strings.FieldsSeq(value) {
			if key, id, isOwn := strings.Cut(word, "="); isOwn {
				read.ids[key] = id
			} else {
				read.storeGroups = append(read.storeGroups, word)
			}
		}
	}
	slices.Sort(read.storeGroups)
	return read
}

// addIDs adds the IDs that the provider has reported for some resources.
func (i *inventory) addIDs(state observed.State, groups ...[]resource.Resource) {
	for _, r := range slices.Concat(groups...) {
		if id := state.Get(r.Key).ExternalName(); r.KnownByID && id != "" {
			i.ids[r.Key] = id
		}
	}
}

// addSettings adds those of the wanted node group and access entries that are composed, and forgets any that are no longer wanted.
func (i *inventory) addSettings(state observed.State, wanted map[string]string) {
	maps.DeleteFunc(i.ids, func(key, _ string) bool { return fieldOf(key) != fieldVPC && wanted[key] == "" })
	for key, word := range wanted {
		if state.Has(key) {
			i.ids[key] = word
		}
	}
}

const fieldVPC = "create.vpc"

// fieldOf returns the field of the record that asks for the resource with a key of the inventory.
func fieldOf(key string) string {
	switch {
	case strings.HasPrefix(key, adminKeyPrefix):
		return "create.adminARNs"
	case strings.HasPrefix(key, model.NodeKeyPrefix):
		return "create.nodes.instanceType"
	}
	return fieldVPC
}

// addStoreGroups adds security groups for as long as there is room. Any one of them keeps the VPC.
func (i *inventory) addStoreGroups(ids []string) {
	for _, id := range slices.Sorted(slices.Values(ids)) {
		if len(i.storeGroups) < mostStoreGroups && !slices.Contains(i.storeGroups, id) {
			i.storeGroups = append(i.storeGroups, id)
		}
	}
	slices.Sort(i.storeGroups)
}

// tags returns the inventory as parseInventory reads it.
func (i *inventory) tags() aws.Tags {
	var words, values []string
	for _, key := range slices.Sorted(maps.Keys(i.ids)) {
		words = append(words, key+"="+i.ids[key])
	}
	for _, word := range append(words, i.storeGroups...) {
		if last := len(values) - 1; last >= 0 && len(values[last])+1+len(word) <= longestTag {
			values[last] += " " + word
		} else {
			values = append(values, word)
		}
	}
	tags := aws.Tags{}
	for n, value := range values {
		tags[fmt.Sprint(tagIDs, n+1)] = value
	}
	return tags
}
