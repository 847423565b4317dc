package datastore

import (
	"cmp"
	"fmt"
	"strconv"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/charge"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
	"leasehold.dev/leasehold/fn/internal/core/loginplan"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/resource"
)

const (
	defaultNodeType       = "cache.t4g.small"
	defaultReplicas int32 = 1
)

// onNodes is the form of a cache that ordinary Redis clients can use: a replication group with cluster mode off, TLS and a password.
func onNodes(k *Kind) {
	k.Variant, k.HasLogins = string(v1alpha1.CacheNode), true
	k.selects = func(d *v1alpha1.Datastore) bool { return modeOf(d) == v1alpha1.CacheNode }
	k.Emits = []aws.Parameters{aws.ReplicationGroup{}, aws.CacheSubnetGroup{}}
	k.FixedSubnets, k.Grants = 0, nil
	k.tierDefaults, k.Locate, k.compose, k.cost = defaultNodes, locateNodeCache, composeNodeCache, nodeCacheCost

	ofGroup := func(field string, expect compliance.Expectation) compliance.Evidence {
		return setting(partCache, "ReplicationGroup", field, expect)
	}
	k.Evidence = map[compliance.ID]compliance.Evidence{
		compliance.Encrypted:     ofGroup("atRestEncryptionEnabled", compliance.Is("true")),
		compliance.TenantKey:     ofGroup("kmsKeyId", compliance.IsTenantKey),
		compliance.Recovery:      ofGroup("snapshotRetentionLimit", compliance.AtLeast(compliance.DefaultRecoveryDays)),
		compliance.FixedRecovery: ofGroup("snapshotRetentionLimit", compliance.AtLeast(compliance.FixedRecoveryDays)),
		compliance.LongRecovery:  ofGroup("snapshotRetentionLimit", compliance.AtLeast(compliance.LongRecoveryDays)),
		compliance.LockedVault:   notInAWSBackup,
	}
}

// defaultNodes fills in a node cache's options. The schema cannot, since it would then give them to serverless caches too.
func defaultNodes(d v1alpha1.Datastore, _ compliance.Requirements) *v1alpha1.Datastore {
	d.Cache = new(*d.Cache)
	d.Cache.NodeType, d.Cache.Replicas = cmp.Or(d.Cache.NodeType, defaultNodeType), cmp.Or(d.Cache.Replicas, new(defaultReplicas))
	return &d
}

func locateNodeCache(t *model.Tenant, s *model.Store, state observed.State) model.Location {
	seen := observed.AtProvider[aws.ReplicationGroupObservation](state.Get(s.Key(partCache)))
	host := cmp.Or(seen.PrimaryEndpointAddress, seen.ConfigurationEndpointAddress)
	if host == "" && s.Before != nil {
		host = s.Before.Endpoint
	}
	host = t.Assigned(host, "master."+s.AWSName+".preview.cache."+t.Cluster.Domain())
	at := model.Location{
		ARN:      t.Cluster.ARN("elasticache", "replicationgroup:"+s.AWSName),
		Endpoint: host,
		Port:     seen.Port,
		Bindings: map[string]string{"_HOST": host, "_PORT": strconv.Itoa(int(cmp.Or(seen.Port, cachePort)))},
	}
	if !s.ObserveOnly {
		at.Secrets = []loginplan.Value{loginplan.ValuePassword, loginplan.ValueURL}
	}
	return at
}

func composeNodeCache(b *builder) {
	t, s, options := b.tenant, b.Store, b.Store.Cache
	subnetGroup, replicated := b.nameOf(partSubnetGroup, s.AWSName), *options.Replicas > 0
	b.add(b.part(partSubnetGroup, subnetGroup, &aws.CacheSubnetGroup{Region: b.region, SubnetIDs: t.Cluster.AWS.VPC.SubnetIDs, Tags: b.tags}))
	r := b.primary(&aws.ReplicationGroup{
		Region:                   b.region,
		Description:              "Cache of Leasehold tenant " + t.ID(),
		Engine:                   cacheEngine,
		ClusterMode:              "disabled",
		NodeType:                 options.NodeType,
		NumCacheClusters:         *options.Replicas + 1,
		AutomaticFailoverEnabled: replicated,
		MultiAZEnabled:           replicated,
		ApplyImmediately:         true,
		TransitEncryptionEnabled: true,
		AtRestEncryptionEnabled:  "true",
		KMSKeyID:                 t.KeyARN(),
		// The provider makes this first password, and keeps it on the hub. Nobody is given it, and the login Job replaces it.
		AutoGenerateAuthToken:  true,
		AuthTokenSecretRef:     aws.SecretKey{Name: t.Owner.ObjectName(s.Key("first-password")), Key: "password"},
		SubnetGroupName:        subnetGroup,
		SecurityGroupIDs:       b.securityGroupIDs(),
		SnapshotRetentionLimit: t.Controls.RecoveryDays,
		Tags:                   b.tags,
	}).After(s.Key(partSubnetGroup))
	// Late initialisation would copy replicasPerNodeGroup, which conflicts with numCacheClusters, and a version that AWS raises by itself.
	r.Spec().ManagementPolicies = resource.WithoutLateInitialize(r.Spec().ManagementPolicies)
	b.add(r)
}

func nodeCacheCost(d *v1alpha1.Datastore, _ compliance.Requirements) charge.Bill {
	if d.Cache.Replicas == nil {
		return charge.Bill{Size: sizeUnknown, Charges: []charge.Charge{charge.Unsized(charge.CacheNodeRate + "*"), cacheSnapshots}}
	}
	nodes := float64(*d.Cache.Replicas + 1)
	return charge.Bill{
		Size:    fmt.Sprintf("%g x %s", nodes, d.Cache.NodeType),
		Charges: []charge.Charge{charge.Hourly(charge.CacheNodeRate+d.Cache.NodeType, nodes, nodes), cacheSnapshots},
	}
}
