package emulator

import (
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"leasehold.dev/leasehold/test/conformance/emulator/wire"
)

// state is what the front remembers because moto does not. Maps are by ARN, unless they say otherwise.
type state struct {
	// tags has an entry, which may be empty, for each resource whose tags the front keeps.
	tags map[string]tags

	// buckets is by name.
	buckets   map[string]*bucketSettings
	tables    map[string]*tableSettings
	moveTasks map[string][]moveTask
	// ruleChanges is by the rule's ID.
	ruleChanges map[string]ruleChange
	// databases has the settings of Aurora's clusters and instances, under their names in the output.
	databases map[string]wire.Document

	clusters map[string]*clusterSettings
	addons   map[string]*addon
	// versions has the Kubernetes versions of clusters and node groups.
	versions map[string]string
	// updates is by the update's ID.
	updates      map[string]update
	associations map[string]*association
	entries      map[string]*accessEntry

	accessStrings map[string]string
	userGroups    map[string]*userGroup
	caches        map[string]*serverlessCache
	streams       map[string]*stream

	replicationGroups map[string]*replicationGroup
	cacheSubnetGroups map[string]*cacheSubnetGroup

	vaultPolicies map[string]string
	plans         map[string]*backupPlan
}

func newState() *state {
	return &state{
		tags: map[string]tags{}, buckets: map[string]*bucketSettings{}, tables: map[string]*tableSettings{},
		moveTasks: map[string][]moveTask{}, ruleChanges: map[string]ruleChange{}, databases: map[string]wire.Document{},
		versions: map[string]string{}, updates: map[string]update{}, associations: map[string]*association{}, entries: map[string]*accessEntry{},
		clusters: map[string]*clusterSettings{}, addons: map[string]*addon{},
		accessStrings: map[string]string{}, userGroups: map[string]*userGroup{}, caches: map[string]*serverlessCache{}, streams: map[string]*stream{},
		replicationGroups: map[string]*replicationGroup{}, cacheSubnetGroups: map[string]*cacheSubnetGroup{},
		vaultPolicies: map[string]string{}, plans: map[string]*backupPlan{},
	}
}

func allHandlers() map[string]handlers {
	return map[string]handlers{
		"backup": backupHandlers(), "dynamodb": dynamoDBHandlers(), "ec2": ec2Handlers(), "eks": eksHandlers(), "iam": iamHandlers(),
		"elasticache": elastiCacheHandlers(), "kafka": kafkaHandlers(), "kms": kmsHandlers(), "rds": rdsHandlers(),
		"s3": s3Handlers(), "s3control": s3ControlHandlers(), "sns": snsHandlers(), "sqs": sqsHandlers(),
	}
}

// under returns the resources whose ARNs begin with a prefix, in the order of their ARNs.
func under[T any](resources map[string]T, prefix string) []T {
	found := []T{}
	for _, arn := range slices.Sorted(maps.Keys(resources)) {
		if strings.HasPrefix(arn, prefix) {
			found = append(found, resources[arn])
		}
	}
	return found
}

// entry returns a map's entry, which it first makes if there is none.
func entry[T any](m map[string]*T, key string) *T {
	if m[key] == nil {
		m[key] = new(T)
	}
	return m[key]
}

// newID returns up to 26 random lower-case letters and digits.
func newID(length int) string { return strings.ToLower(rand.Text()[:length]) }

func newUUID() string {
	b := make([]byte, 16)
	_, _ = rand.Read(b)
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// epochNow and textNow return the time as the JSON and the XML protocols write it.
func epochNow() int64 { return time.Now().Unix() }
func textNow() string { return time.Now().UTC().Format(time.RFC3339) }
