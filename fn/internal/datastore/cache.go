package datastore

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"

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
	partCache     = "cache"
	partUser      = "user"
	partUserGroup = "user-group"

	cacheEngine = "valkey"
	cachePort   = 6379
	// Clients that read from replicas use the next port.
	cacheReaderPort = 6380
	cacheMostGB     = 5000
)

func snapshotsKept(days int) compliance.Evidence {
	return setting(partCache, "ServerlessCache", "snapshotRetentionLimit", compliance.AtLeast(days))
}

var cache = withVariants(&Kind{
	Name:       v1alpha1.Cache,
	OtherNames: []string{"redis", "valkey", "elasticache", "memcached"},
	Service:    "ElastiCache",
	Primary:    partCache,
	Emits:      []aws.Parameters{aws.ServerlessCache{}, aws.CacheUser{}, aws.CacheUserGroup{}},

	NameLimit: 40,
	ValidName: regexp.MustCompile(`^[a-z](-?[a-z0-9]){0,39}$`),

	Ports:        &PortRange{From: cachePort, To: cacheReaderPort},
	FixedSubnets: 3,
	NoRead:       "its one user may run every command; use readwrite",
	NoAdoption:   "Leasehold would replace its users and security groups, and cut off its clients",

	Check:       checkCache,
	Fixed:       func(d *v1alpha1.Datastore) map[string]string { return map[string]string{"mode": string(modeOf(d))} },
	FixedBefore: map[string]string{"mode": string(v1alpha1.CacheServerless)},
	Actual:      actualMode,
	FixedKey:    true,
	Locate:      locateCache,
	Grants:      grantCache,
	compose:     composeCache,
	cost:        cacheCost,

	Manage: []string{
		"elasticache:AddTagsToResource", "elasticache:CreateServerlessCache", "elasticache:CreateUser", "elasticache:CreateUserGroup",
		"elasticache:Describe*", "elasticache:ListTagsForResource", "elasticache:ModifyServerlessCache", "elasticache:ModifyUser",
		"elasticache:ModifyUserGroup", "elasticache:RemoveTagsFromResource",
		"elasticache:CreateCacheSubnetGroup", "elasticache:CreateReplicationGroup", "elasticache:DecreaseReplicaCount",
		"elasticache:IncreaseReplicaCount", "elasticache:ModifyCacheSubnetGroup", "elasticache:ModifyReplicationGroup",
	},
	Destroy: []string{
		"elasticache:DeleteCacheSubnetGroup", "elasticache:DeleteReplicationGroup", "elasticache:DeleteServerlessCache",
		"elasticache:DeleteUser", "elasticache:DeleteUserGroup",
	},
	Data: []string{"elasticache:Connect", "elasticache:CopySnapshot", "elasticache:Delete*Snapshot", "elasticache:ExportServerlessCacheSnapshot"},
	Named: func(c model.Cluster, pattern string) []string {
		// AWS also checks a change to a node cache against its default parameter group.
		arns := []string{anywhere(c, "elasticache", "parametergroup:*")}
		for _, resourceType := range []string{"cluster", "replicationgroup", "serverlesscache", "subnetgroup", "user", "usergroup"} {
			arns = append(arns, anywhere(c, "elasticache", resourceType+":"+pattern))
		}
		return arns
	},
	Evidence: map[compliance.ID]compliance.Evidence{
		compliance.Encrypted:     alwaysEncrypted,
		compliance.TenantKey:     setting(partCache, "ServerlessCache", "kmsKeyId", compliance.IsTenantKey),
		compliance.Recovery:      snapshotsKept(compliance.DefaultRecoveryDays),
		compliance.FixedRecovery: snapshotsKept(compliance.FixedRecoveryDays),
		compliance.LongRecovery:  snapshotsKept(compliance.LongRecoveryDays),
		compliance.LockedVault:   notInAWSBackup,
	},
}, onNodes)

func modeOf(d *v1alpha1.Datastore) v1alpha1.CacheMode {
	if d.Cache == nil {
		return v1alpha1.CacheServerless
	}
	return cmp.Or(d.Cache.Mode, v1alpha1.CacheServerless)
}

func actualMode(primary *observed.Resource) map[string]string {
	if primary.Kind == (aws.ReplicationGroup{}).Kind().Name {
		return map[string]string{"mode": string(v1alpha1.CacheNode)}
	}
	return map[string]string{"mode": string(v1alpha1.CacheServerless)}
}

// checkCache refuses the options that belong to the other mode.
func checkCache(d *v1alpha1.Datastore, _ compliance.Requirements, problems *problem.List) {
	options := d.Cache
	switch {
	case options == nil:
	case options.Mode == v1alpha1.CacheNode && options.MaxStorageGB != 0:
		problems.Add("maxStorageGB", "%d is for a serverless cache, and a node cache holds what its nodeType does; remove it", options.MaxStorageGB)
	case options.Mode != v1alpha1.CacheNode:
		const remedy = "is for a node cache; set mode: node on a new store, or remove it"
		if options.NodeType != "" {
			problems.Add("nodeType", "%q %s", options.NodeType, remedy)
		}
		if options.Replicas != nil {
			problems.Add("replicas", "%d %s", *options.Replicas, remedy)
		}
		if options.PasswordGeneration != 0 {
			problems.Add("passwordGeneration", "%d %s", options.PasswordGeneration, remedy)
		}
	}
}

// grantCache returns the statement for access to a serverless cache, which names the cache and the user. The users of an
// observed cache are unknown, so any is allowed: AWS admits only those in that cache's own user group.
func grantCache(c model.Cluster, g model.Grant) []iam.Statement {
	at := g.Store.Location
	return []iam.Statement{iam.Grant([]string{"elasticache:Connect"}, at.ARN, cmp.Or(at.CompanionARN, c.ARN("elasticache", "user:*")))}
}

func locateCache(t *model.Tenant, s *model.Store, state observed.State) model.Location {
	var host string
	if endpoints := observed.AtProvider[aws.ServerlessCacheObservation](state.Get(s.Key(partCache))).Endpoint; len(endpoints) > 0 {
		host = endpoints[0].Address
	} else if s.Before != nil {
		host = s.Before.Endpoint
	}
	host = t.Assigned(host, s.AWSName+"-preview.serverless.cache."+t.Cluster.Domain())
	user := state.ExternalName(s.Key(partUser), s.AWSName)
	at := model.Location{
		ARN:      t.Cluster.ARN("elasticache", "serverlesscache:"+s.AWSName),
		Endpoint: host,
		Bindings: map[string]string{"_HOST": host, "_PORT": strconv.Itoa(cachePort), "_CACHE_NAME": s.AWSName},
	}
	if !s.ObserveOnly {
		at.CompanionARN, at.Bindings["_USER"] = t.Cluster.ARN("elasticache", "user:"+user), user
	}
	return at
}

func composeCache(b *builder) {
	t, s := b.tenant, b.Store
	user, group := b.nameOf(partUser, s.AWSName), b.nameOf(partUserGroup, s.AWSName)
	b.add(b.part(partUser, user, &aws.CacheUser{
		Region: b.region,
		Engine: cacheEngine,
		// IAM authentication needs the user's name to equal its ID.
		UserName: user,
		// This is written exactly as AWS reports it back, because the provider compares the two as text.
		AccessString:       "on ~* +@all",
		AuthenticationMode: aws.AuthenticationMode{Type: "iam"},
		Tags:               b.tags,
	}))
	b.add(b.part(partUserGroup, group, &aws.CacheUserGroup{Region: b.region, Engine: cacheEngine, UserIDs: []string{user}, Tags: b.tags}).After(s.Key(partUser)))

	seen := b.seen(b.Kind.Primary)
	asked, actual := observed.ForProvider[aws.ServerlessCacheObservation](seen), observed.AtProvider[aws.ServerlessCacheObservation](seen)
	b.add(b.primary(&aws.ServerlessCache{
		Region:                 b.region,
		Engine:                 cacheEngine,
		MajorEngineVersion:     overtaken(asked.MajorEngineVersion, actual.MajorEngineVersion),
		UserGroupID:            group,
		KMSKeyID:               t.KeyARN(),
		SubnetIDs:              b.subnets(),
		SecurityGroupIDs:       b.securityGroupIDs(),
		SnapshotRetentionLimit: t.Controls.RecoveryDays,
		CacheUsageLimits:       storageLimit(s.Cache.MaxStorageGB, asked.CacheUsageLimits),
		Tags:                   b.tags,
	}).After(s.Key(partUserGroup)))
}

// storageLimit returns a cache's storage limit. A limit that has been removed becomes AWS's maximum,
// because the provider would copy the old value into a field that is left out.
func storageLimit(gigabytes int32, asked []aws.CacheUsageLimits) []aws.CacheUsageLimits {
	if gigabytes == 0 {
		if len(asked) == 0 {
			return nil
		}
		gigabytes = cacheMostGB
	}
	return []aws.CacheUsageLimits{{DataStorage: []aws.DataStorage{{Maximum: gigabytes, Unit: "GB"}}}}
}

// cacheCost counts the least data that AWS meters. With no maxStorageGB the rest goes by usage, because AWS's own limit would dwarf every other ceiling.
func cacheCost(d *v1alpha1.Datastore, _ compliance.Requirements) charge.Bill {
	const data, leastGB = "elasticache.data", 0.1
	bill := charge.Bill{Size: "serverless", Charges: []charge.Charge{
		charge.Hourly(data, leastGB, leastGB), charge.ByUsage(data, "data over 100 MB", "a GB-hour"),
	}}
	if d.Cache != nil && d.Cache.MaxStorageGB > 0 {
		most := float64(d.Cache.MaxStorageGB)
		bill = charge.Bill{Size: fmt.Sprintf("serverless, up to %g GB", most), Charges: []charge.Charge{charge.Hourly(data, leastGB, most)}}
	}
	bill.Charges = append(bill.Charges, charge.ByUsage("elasticache.ecpu", "ECPUs", charge.PerMillion), cacheSnapshots)
	return bill
}

var cacheSnapshots = charge.ByUsage("elasticache.snapshots", "snapshots", charge.PerGBMonth)
