package datastore

import (
	"strings"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/naming"
	"leasehold.dev/leasehold/fn/internal/core/observed"
)

func composeCluster(b *builder) {
	t, s, options := b.tenant, b.Store, b.Store.Relational
	subnetGroup := b.nameOf(partSubnetGroup, s.AWSName)
	b.add(b.part(partSubnetGroup, subnetGroup, &aws.DBSubnetGroup{Region: b.region, SubnetIDs: t.Cluster.AWS.VPC.SubnetIDs, Tags: b.tags}))

	// Availability zones are left out, and the engine version is set on the cluster but not on its
	// instances. Doing otherwise in either case would start an update loop.
	cluster := &aws.DBCluster{
		Region:                           b.region,
		Engine:                           postgresEngine,
		EngineMode:                       "provisioned",
		EngineVersion:                    string(options.EngineVersion),
		AllowMajorVersionUpgrade:         options.EngineVersion != "",
		ApplyImmediately:                 true,
		DatabaseName:                     databaseName,
		MasterUsername:                   databaseOwner,
		ManageMasterUserPassword:         true,
		MasterUserSecretKMSKeyID:         t.KeyARN(),
		StorageEncrypted:                 true,
		KMSKeyID:                         t.KeyARN(),
		DBSubnetGroupName:                subnetGroup,
		VPCSecurityGroupIDs:              b.securityGroupIDs(),
		ServerlessV2ScalingConfiguration: aws.ServerlessV2Scaling{MinCapacity: *options.MinACU, MaxCapacity: *options.MaxACU},
		BackupRetentionPeriod:            options.BackupRetentionDays,
		CopyTagsToSnapshot:               true,
		DeleteAutomatedBackups:           !t.InFlight(),
		DeletionProtection:               b.protected(),
		SkipFinalSnapshot:                !t.InFlight(),
		Tags:                             b.tags,
	}
	seen := observed.AtProvider[aws.DBClusterObservation](b.seen(b.Kind.Primary))
	if seen.EngineVersionActual == "" {
		// A resource that was restored from a backup has no status yet, and must keep the minor version that it had.
		if asked := observed.ForProvider[aws.DBClusterObservation](b.seen(b.Kind.Primary)).EngineVersion; strings.Contains(asked, ".") {
			seen.EngineVersionActual = asked
		}
	}
	followAWS(cluster, seen)
	if t.InFlight() {
		// A later cluster of the same name has another resource ID, so their snapshots do not clash.
		cluster.FinalSnapshotIdentifier = naming.Unique(63, "final", s.AWSName, seen.ClusterResourceID)
	}
	if t.Controls.DatabaseLogs {
		cluster.EnabledCloudwatchLogsExports = []string{"postgresql"}
	}
	// The setting is left out until it is first wanted, and must then be turned off explicitly.
	isIAM, asked := options.Logins == v1alpha1.LoginsIAM, observed.ForProvider[aws.DBClusterObservation](b.seen(partCluster))
	if isIAM || (asked.IAMDatabaseAuthenticationEnabled != nil && t.Logins.Store(s.ID()).ID != "") {
		cluster.IAMDatabaseAuthenticationEnabled = &isIAM
	}
	r := b.primary(cluster).After(s.Key(partSubnetGroup))
	restoreCluster(b, &r)
	followMembers(b, &r, cluster, seen.ClusterMembers, int(Instances(s.Datastore, t.Controls)))
	b.add(r)
	addInstances(b)
}

// followAWS copies the fields that AWS changes by itself from what is observed. If they were left out, the
// provider would late-initialise them once, and then try for ever to restore those values.
func followAWS(cluster *aws.DBCluster, seen aws.DBClusterObservation) {
	const defaultGroup = "default." + postgresEngine
	cluster.DBClusterParameterGroupName = seen.DBClusterParameterGroupName
	switch {
	case cluster.EngineVersion == "":
	case cluster.EngineVersion == majorOf(seen.EngineVersionActual):
		// The provider sends a bare major with every update, and AWS reads it as its default minor, which may be a downgrade.
		cluster.EngineVersion = seen.EngineVersionActual
	case strings.HasPrefix(seen.DBClusterParameterGroupName, defaultGroup):
		cluster.DBClusterParameterGroupName = defaultGroup + cluster.EngineVersion
	}
}

func majorOf(version string) string {
	major, _, _ := strings.Cut(version, ".")
	return major
}
