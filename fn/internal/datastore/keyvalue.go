package datastore

import (
	"cmp"
	"fmt"
	"regexp"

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
	partTable = "table"
	// tableRecoveryDays is the longest recovery period that AWS offers. It costs no more than the shortest.
	tableRecoveryDays = 35
)

var keyValue = &Kind{
	Name:       v1alpha1.KeyValue,
	OtherNames: []string{"dynamodb", "dynamo", "table", "kv", "nosql"},
	Service:    "DynamoDB",
	Primary:    partTable,
	Emits:      []aws.Parameters{aws.Table{}},

	// AWS allows 255, but 24 such names would not fit one IAM policy.
	NameLimit: 80,
	ValidName: regexp.MustCompile(`^[A-Za-z0-9_.-]{3,255}$`),

	Hosts: func(c model.Cluster, _ string) []string {
		// Newer SDKs call the account's own endpoint.
		return []string{c.Host("dynamodb"), c.Host(c.AWS.AccountID + ".ddb")}
	},
	KeyService:    "dynamodb",
	SharedBinding: "_TABLE",
	BackedUp:      true,

	Restorable: true, RestoredByCredential: true,

	Check:        checkTable,
	Fixed:        keySchema,
	Actual:       actualKeys,
	WarnOfChange: warnOfIndexes,
	Unprotected: func(primary *observed.Resource) bool {
		on := observed.AtProvider[aws.TableObservation](primary).DeletionProtectionEnabled
		return on != nil && !*on
	},
	findLosses:     tableLosses,
	describeExpiry: tableExpiry,
	Locate: func(t *model.Tenant, s *model.Store, _ observed.State) model.Location {
		return model.Location{ARN: t.Cluster.ARN("dynamodb", "table/"+s.AWSName), Endpoint: s.AWSName, Bindings: map[string]string{"_TABLE": s.AWSName}}
	},
	Grants:      grantTable,
	Optional:    []string{"dynamodb:DescribeTimeToLive", "dynamodb:PartiQLDelete", "dynamodb:PartiQLInsert", "dynamodb:PartiQLSelect", "dynamodb:PartiQLUpdate"},
	reportedKey: tableKey,
	compose:     composeTable,
	cost:        tableCost,

	Manage: []string{
		"dynamodb:CreateTable", "dynamodb:Describe*", "dynamodb:ListTagsOfResource", "dynamodb:TagResource", "dynamodb:UntagResource",
		"dynamodb:UpdateContinuousBackups", "dynamodb:UpdateTable", "dynamodb:UpdateTimeToLive",
	},
	Destroy: []string{"dynamodb:DeleteTable"},
	Data: []string{
		"dynamodb:*Item", "dynamodb:DeleteBackup", "dynamodb:DeleteTableReplica", "dynamodb:ExportTableToPointInTime",
		"dynamodb:PartiQL*", "dynamodb:PutResourcePolicy", "dynamodb:Query", "dynamodb:Scan",
	},
	Named: func(c model.Cluster, pattern string) []string {
		return []string{anywhere(c, "dynamodb", "table/"+pattern)}
	},
	Evidence: map[compliance.ID]compliance.Evidence{
		compliance.Encrypted:     alwaysEncrypted,
		compliance.TenantKey:     setting(partTable, "Table", "serverSideEncryption.kmsKeyArn", compliance.IsTenantKey),
		compliance.Recovery:      setting(partTable, "Table", "pointInTimeRecovery.enabled", compliance.IsTrue),
		compliance.FixedRecovery: setting(partTable, "Table", "pointInTimeRecovery.enabled", compliance.IsTrue),
		compliance.LongRecovery:  setting(partTable, "Table", "pointInTimeRecovery.recoveryPeriodInDays", compliance.AtLeast(compliance.LongRecoveryDays)),
		compliance.LockedVault:   inBackupPlan,
	},
}

// A keyPair is the keys of the table or of an index, with the path that declares them.
type keyPair struct {
	field     string
	partition v1alpha1.KeyAttribute
	sort      *v1alpha1.KeyAttribute
}

func keyPairs(options *v1alpha1.KeyValueOptions) []keyPair {
	pairs := []keyPair{{field: "", partition: options.PartitionKey, sort: options.SortKey}}
	for i, index := range options.GlobalSecondaryIndexes {
		pairs = append(pairs, keyPair{field: fmt.Sprintf("globalSecondaryIndexes[%d].", i), partition: index.PartitionKey, sort: index.SortKey})
	}
	return pairs
}

func checkTable(d *v1alpha1.Datastore, controls compliance.Requirements, problems *problem.List) {
	if d.KeyValue == nil {
		return
	}
	checkRecoveryStaysOn(d.KeyValue.PointInTimeRecovery, "pointInTimeRecovery", controls, problems)
	types := map[string]string{}
	declare := func(field string, key v1alpha1.KeyAttribute) {
		if earlier, ok := types[key.Name]; ok && earlier != key.Type && earlier != "" {
			problems.Add(field+".type", "%q differs from %q, which attribute %q has in another key; give it one type", key.Type, earlier, key.Name)
		}
		types[key.Name] = key.Type
	}
	for _, pair := range keyPairs(d.KeyValue) {
		declare(pair.field+"partitionKey", pair.partition)
		if pair.sort == nil {
			continue
		}
		declare(pair.field+"sortKey", *pair.sort)
		if pair.sort.Name == pair.partition.Name {
			problems.Add(pair.field+"sortKey.name", "%q is the partition key too; name another attribute", pair.sort.Name)
		}
	}
}

func keySchema(d *v1alpha1.Datastore) map[string]string {
	fixed := map[string]string{}
	if d.KeyValue == nil {
		return fixed
	}
	describe := func(key *v1alpha1.KeyAttribute) string {
		if key == nil {
			return "none"
		}
		return key.Name + " (" + key.Type + ")"
	}
	fixed["partitionKey"], fixed["sortKey"] = describe(&d.KeyValue.PartitionKey), describe(d.KeyValue.SortKey)
	for _, index := range d.KeyValue.GlobalSecondaryIndexes {
		fixed[indexSetting(index.Name)] = describe(&index.PartitionKey) + ", " + describe(index.SortKey)
	}
	return fixed
}

func indexSetting(name string) string { return "globalSecondaryIndexes[" + name + "]" }

func actualKeys(primary *observed.Resource) map[string]string {
	table := observed.AtProvider[aws.TableKeys](primary)
	if table.HashKey == "" {
		return nil
	}
	keys := map[string]string{"partitionKey": describeKey(table.HashKey, table.Attribute), "sortKey": describeKey(table.RangeKey, table.Attribute)}
	for _, index := range table.GlobalSecondaryIndex {
		keys[indexSetting(index.Name)] = describeIndex(index, table.Attribute)
	}
	return keys
}

// describeKey writes a key in the form that keySchema gives a declared one.
func describeKey(name string, attributes []aws.Attribute) string {
	for _, attribute := range attributes {
		if attribute.Name == name {
			return name + " (" + attribute.Type + ")"
		}
	}
	return cmp.Or(name, "none")
}

func describeIndex(index aws.GlobalSecondaryIndex, attributes []aws.Attribute) string {
	return describeKey(index.HashKey, attributes) + ", " + describeKey(index.RangeKey, attributes)
}

// lastIndexRemedy says why a table's last index outlasts its declaration, and what to do.
const lastIndexRemedy = "since provider-aws cannot remove a table's last index; it goes on costing money until the platform team deletes it in AWS"

// newAttributeRemedy says why an index cannot be added, and what to do.
const newAttributeRemedy = "provider-aws cannot add an index on a new attribute; " +
	"ask the platform team to create that index in AWS with the declared name and keys, or remove it from the declaration"

// warnOfIndexes warns of the two edits to a table's indexes that provider-aws cannot carry out.
func warnOfIndexes(before, after *v1alpha1.Datastore, warnings *problem.List) {
	if before.KeyValue == nil {
		return
	}
	if after.KeyValue == nil || len(after.KeyValue.GlobalSecondaryIndexes) == 0 {
		for _, index := range before.KeyValue.GlobalSecondaryIndexes {
			warnings.Add("globalSecondaryIndexes", "index %s stays, %s", index.Name, lastIndexRemedy)
		}
		return
	}
	existing := keyTypes(before.KeyValue)
	for _, index := range after.KeyValue.GlobalSecondaryIndexes {
		if existing[index.PartitionKey.Name] == "" || (index.SortKey != nil && existing[index.SortKey.Name] == "") {
			warnings.Add("globalSecondaryIndexes", "index %s makes the store Failed, and holds up its other edits, since %s", index.Name, newAttributeRemedy)
		}
	}
}

func tableLosses(before, after *v1alpha1.Datastore, found *losses) {
	then, now := &v1alpha1.KeyValueOptions{PointInTimeRecovery: new(true)}, after.KeyValue
	if before != nil {
		then = cmp.Or(before.KeyValue, &v1alpha1.KeyValueOptions{})
	}
	if now == nil {
		return
	}
	was, is := then.TTLAttribute, now.TTLAttribute
	found.addIf(is != "" && was == "", "ttlAttribute", "items now expire by their attribute %s", is)
	found.addIf(is != "" && was != "" && is != was, "ttlAttribute", "items expire by their attribute %s, in place of %s", is, was)
	found.addIf(turnedOff(then.PointInTimeRecovery, now.PointInTimeRecovery), "pointInTimeRecovery", "point-in-time recovery goes off, and its restore points with it")
}

func tableExpiry(d *v1alpha1.Datastore) string {
	if d.KeyValue == nil || d.KeyValue.TTLAttribute == "" {
		return ""
	}
	return "items expire by their attribute " + d.KeyValue.TTLAttribute
}

func grantTable(_ model.Cluster, g model.Grant) []iam.Statement {
	actions := []string{
		"dynamodb:BatchGetItem", "dynamodb:ConditionCheckItem", "dynamodb:DescribeTable", "dynamodb:DescribeTimeToLive",
		"dynamodb:GetItem", "dynamodb:PartiQLSelect", "dynamodb:Query", "dynamodb:Scan",
	}
	if g.Level == v1alpha1.ReadWrite {
		actions = append(actions,
			"dynamodb:BatchWriteItem", "dynamodb:DeleteItem", "dynamodb:PartiQLDelete", "dynamodb:PartiQLInsert",
			"dynamodb:PartiQLUpdate", "dynamodb:PutItem", "dynamodb:UpdateItem")
	}
	at := g.Store.Location
	return []iam.Statement{iam.Grant(actions, at.ARN), iam.Grant([]string{"dynamodb:PartiQLSelect", "dynamodb:Query", "dynamodb:Scan"}, at.ARN+"/index/*")}
}

func tableCost(d *v1alpha1.Datastore, _ compliance.Requirements) charge.Bill {
	charges := []charge.Charge{
		charge.ByUsage("dynamodb.writes", "writes", charge.PerMillion),
		charge.ByUsage("dynamodb.reads", "reads", charge.PerMillion),
		charge.ByUsage("dynamodb.storage", "storage", charge.PerGBMonth),
	}
	if d.KeyValue == nil || *d.KeyValue.PointInTimeRecovery {
		charges = append(charges, charge.ByUsage("dynamodb.recovery", "recovery", charge.PerGBMonth))
	}
	return charge.Bill{Charges: charges}
}
