package datastore

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/charge"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
	"leasehold.dev/leasehold/fn/internal/core/iam"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/naming"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

const (
	partCluster     = "cluster"
	partSubnetGroup = "subnet-group"

	postgresEngine = "aurora-postgresql"
	postgresPort   = 5432
	// firstVersionWithForcedTLS is the first major version whose default parameter group has rds.force_ssl on.
	firstVersionWithForcedTLS = 17
	// firstVersionWithSafeIAM is the first in which a user cannot grant its own role. A master that is granted an IAM user loses its password login.
	firstVersionWithSafeIAM = 15
	// AWS cannot change the names of the database and its owner.
	databaseName  = "app"
	databaseOwner = "app"
)

var relational = withVariants(&Kind{
	Name:       v1alpha1.Relational,
	OtherNames: []string{"postgres", "postgresql", "pg", "aurora", "rds", "sql", "database", "db"},
	Service:    "Aurora PostgreSQL",
	Primary:    partCluster,
	Emits:      []aws.Parameters{aws.DBCluster{}, aws.DBInstance{}, aws.DBSubnetGroup{}},

	NameLimit: 61,
	ValidName: regexp.MustCompile(`^[a-z](-?[a-z0-9]){0,60}$`),

	Ports:      &PortRange{From: postgresPort, To: postgresPort},
	Hosts:      func(c model.Cluster, _ string) []string { return []string{c.Host("secretsmanager")} },
	KeyService: "secretsmanager",
	BackedUp:   true,
	NoRead:     "its one login owns the database; set relational.logins: password, use readwrite",
	MoreLevels: []v1alpha1.Level{v1alpha1.Owner},
	Restorable: true,
	NoAdoption: "Leasehold would replace its password, security groups and instances, and cut off its clients",

	Check:         checkCluster,
	Warn:          warnOfPlainText,
	FixedKey:      true,
	CheckChange:   checkClusterChange,
	NeedsTeardown: lowersInstances,
	Unprotected: func(primary *observed.Resource) bool {
		on := observed.AtProvider[aws.DBClusterObservation](primary).DeletionProtection
		return on != nil && !*on
	},
	tierDefaults: defaultBackupDays,
	findLosses:   clusterLosses,
	Locate:       locateCluster,
	Grants:       grantLogin,
	reportedKey:  masterSecretKey,
	compose:      composeCluster,
	cost:         clusterCost,

	Manage: []string{
		"rds:AddTagsToResource", "rds:CreateDBCluster", "rds:CreateDBInstance", "rds:CreateDBSubnetGroup", "rds:Describe*",
		"rds:ListTagsForResource", "rds:ModifyDBCluster", "rds:ModifyDBInstance", "rds:ModifyDBSubnetGroup", "rds:RemoveTagsFromResource",
		"rds:RestoreDBClusterToPointInTime", "secretsmanager:CreateSecret", "secretsmanager:RotateSecret", "secretsmanager:TagResource",
	},
	// The final snapshot is part of deleting.
	Destroy: []string{"rds:CreateDBClusterSnapshot", "rds:DeleteDBCluster", "rds:DeleteDBInstance", "rds:DeleteDBSubnetGroup"},
	Data: []string{
		"rds-data:*", "rds-db:connect", "rds:BacktrackDBCluster", "rds:DeleteDBClusterAutomatedBackup", "rds:DeleteDBClusterSnapshot",
		"rds:ModifyDBClusterSnapshotAttribute", "secretsmanager:DeleteSecret", "secretsmanager:GetSecretValue",
	},
	Named: func(c model.Cluster, pattern string) []string {
		// AWS also checks a change against the default parameter and option groups, the final snapshot and the secret that RDS names.
		arns := []string{anywhere(c, "secretsmanager", "secret:rds!*")}
		for _, resource := range []string{"cluster:" + pattern, "db:" + pattern, "subgrp:" + pattern, "cluster-snapshot:final-*", "cluster-pg:*", "og:*", "pg:*"} {
			arns = append(arns, anywhere(c, "rds", resource))
		}
		return arns
	},
	Evidence: map[compliance.ID]compliance.Evidence{
		compliance.Encrypted:       setting(partCluster, "Cluster", "storageEncrypted", compliance.IsTrue),
		compliance.TenantKey:       setting(partCluster, "Cluster", "kmsKeyId", compliance.IsTenantKey),
		compliance.DatabaseTLS:     setting(partCluster, "Cluster", "engineVersion", compliance.MajorVersionFrom(firstVersionWithForcedTLS)),
		compliance.Recovery:        setting(partCluster, "Cluster", "backupRetentionPeriod", compliance.AtLeast(compliance.DefaultRecoveryDays)),
		compliance.FixedRecovery:   setting(partCluster, "Cluster", "backupRetentionPeriod", compliance.AtLeast(compliance.FixedRecoveryDays)),
		compliance.LongRecovery:    setting(partCluster, "Cluster", "backupRetentionPeriod", compliance.AtLeast(compliance.LongRecoveryDays)),
		compliance.LockedVault:     inBackupPlan,
		compliance.StandbyInstance: setting("instance-2", "ClusterInstance", "clusterIdentifier", compliance.IsStoreName),
		compliance.DatabaseLogs:    setting(partCluster, "Cluster", "enabledCloudwatchLogsExports", compliance.Lists("postgresql")),
	},
}, withPasswordLogins, withIAMLogins)

var majorVersion = regexp.MustCompile(`^(1[3-9]|[2-9][0-9])$`)

func checkCluster(d *v1alpha1.Datastore, controls compliance.Requirements, problems *problem.List) {
	options := d.Relational
	if options == nil {
		return
	}
	if options.EngineVersion != "" && !majorVersion.MatchString(string(options.EngineVersion)) {
		problems.Add("engineVersion", "%.40q is not a major version from 13 up, and AWS applies minor versions itself; use one such as 17", options.EngineVersion)
	}
	// This check is not in the schema, where a multipleOf of 0.5 would refuse every whole number.
	for field, capacity := range map[string]*float64{"minACU": options.MinACU, "maxACU": options.MaxACU} {
		if capacity != nil && math.Mod(*capacity, 0.5) != 0 {
			problems.Add(field, "%g is not a multiple of 0.5; round it", *capacity)
		}
	}
	if days := options.BackupRetentionDays; controls.RecoveryFixed && days != 0 && days < controls.RecoveryDays {
		problems.Add("backupRetentionDays", "%d is below this compliance tier's %d; raise or remove it", days, controls.RecoveryDays)
	}
	if least := fewestInstances(controls); options.Instances != 0 && options.Instances < least {
		problems.Add("instances", "%d is below this compliance tier's %d (%s); raise or remove it", options.Instances, least, compliance.StandbyInstance)
	}
	if major, err := strconv.Atoi(string(options.EngineVersion)); err == nil && major < firstVersionWithSafeIAM && options.Logins == v1alpha1.LoginsIAM {
		problems.Add("logins", "iam needs engineVersion %d or later, since on %d any user could lock the master out; use password, or raise the version", firstVersionWithSafeIAM, major)
	}
	if options.PasswordGeneration != 0 && options.Logins != v1alpha1.LoginsPassword {
		problems.Add("passwordGeneration", "%d has no password to replace; set logins: password, or remove it", options.PasswordGeneration)
	}
}

// warnOfPlainText warns of an engine version that does not force TLS, where the tier asks for it.
func warnOfPlainText(d *v1alpha1.Datastore, controls compliance.Requirements, warnings *problem.List) {
	if d.Relational == nil || !controls.DatabaseTLS {
		return
	}
	if major, err := strconv.Atoi(string(d.Relational.EngineVersion)); err == nil && major < firstVersionWithForcedTLS {
		warnings.Add("engineVersion", "%d accepts connections without TLS, so %s is not met; use %d or later once every client uses TLS, "+
			"and plan for the outage if the database is running", major, compliance.DatabaseTLS, firstVersionWithForcedTLS)
	}
}

// checkClusterChange refuses a lower engine version. It compares with the version that is
// running, so that an upgrade which AWS refused can be reverted.
func checkClusterChange(before, after *v1alpha1.Datastore, primary *observed.Resource, problems *problem.List) {
	if before.Relational == nil || after.Relational == nil {
		return
	}
	seen := observed.AtProvider[aws.DBClusterObservation](primary)
	was := majorOf(cmp.Or(seen.EngineVersionActual, seen.EngineVersion))
	if was == "" && primary.Failure() == "" {
		was = string(before.Relational.EngineVersion)
	}
	// Both have two digits, so they compare as text.
	if is := string(after.Relational.EngineVersion); is != "" && is < was {
		problems.Add("engineVersion", "%s is below %s, and Aurora cannot go back; set it to %s", is, was, was)
	}
}

func defaultBackupDays(d v1alpha1.Datastore, controls compliance.Requirements) *v1alpha1.Datastore {
	if d.Relational != nil && d.Relational.BackupRetentionDays == 0 {
		d.Relational = new(*d.Relational)
		d.Relational.BackupRetentionDays = controls.RecoveryDays
	}
	return &d
}

func clusterLosses(before, after *v1alpha1.Datastore, found *losses) {
	if before == nil || before.Relational == nil || after.Relational == nil {
		return
	}
	was, is := before.Relational.BackupRetentionDays, after.Relational.BackupRetentionDays
	found.addIf(is < was, "backupRetentionDays", "backups last %s, down from %d", inDays(is), was)
}

func locateCluster(t *model.Tenant, s *model.Store, state observed.State) model.Location {
	seen := observed.AtProvider[aws.DBClusterObservation](state.Get(s.Key(partCluster)))
	at := model.Location{ARN: t.Cluster.ARN("rds", "cluster:"+s.AWSName), Endpoint: seen.Endpoint, ResourceID: seen.ClusterResourceID}
	if len(seen.MasterUserSecret) > 0 {
		at.SecretARN = seen.MasterUserSecret[0].SecretARN
	}
	if s.Before != nil {
		at.Endpoint, at.SecretARN = cmp.Or(at.Endpoint, s.Before.Endpoint), cmp.Or(at.SecretARN, s.Before.SecretARN)
	}
	at.Endpoint = t.Assigned(at.Endpoint, s.AWSName+".cluster-preview."+t.Cluster.AWS.Region+".rds."+t.Cluster.Domain())
	// Each store's placeholder differs, so that a preview shows who reaches which.
	at.SecretARN = t.Assigned(at.SecretARN, t.Cluster.ARN("secretsmanager", "secret:rds!cluster-"+naming.PlaceholderUUID(s.AWSName)+"-AAAAAA"))
	at.Bindings = map[string]string{"_HOST": at.Endpoint, "_PORT": strconv.Itoa(postgresPort), "_DATABASE": databaseName, "_SECRET_ARN": at.SecretARN}
	instances := len(seen.ClusterMembers)
	if s.ObserveOnly {
		at.Port = seen.Port
		at.Bindings["_PORT"], at.Bindings["_DATABASE"] = strconv.Itoa(int(cmp.Or(seen.Port, postgresPort))), t.Assigned(seen.DatabaseName, databaseName)
	} else {
		instances = int(Instances(s.Datastore, t.Controls))
	}
	if instances > 1 {
		at.Bindings[ReaderHost] = cmp.Or(seen.ReaderEndpoint, strings.Replace(at.Endpoint, ".cluster-", ".cluster-ro-", 1))
	}
	return at
}

func grantLogin(c model.Cluster, g model.Grant) []iam.Statement {
	secret := g.Store.Location.SecretARN
	if g.Store.AWSName == AnyName {
		secret = c.ARN("secretsmanager", "secret:rds!cluster-*")
	}
	if secret == "" {
		return nil
	}
	return []iam.Statement{iam.Grant([]string{"secretsmanager:DescribeSecret", "secretsmanager:GetSecretValue"}, secret)}
}

// clusterCost counts the capacity of every instance, since each scales within the cluster's range, and the master's secret.
func clusterCost(d *v1alpha1.Datastore, controls compliance.Requirements) charge.Bill {
	const acu = "aurora.acu"
	size, capacity := sizeUnknown, charge.Unsized(acu)
	if options := d.Relational; options != nil {
		instances := float64(Instances(d, controls))
		size = fmt.Sprintf("%g x %g to %g ACUs", instances, *options.MinACU, *options.MaxACU)
		capacity = charge.Hourly(acu, *options.MinACU*instances, *options.MaxACU*instances)
	}
	return charge.Bill{Size: size, Charges: []charge.Charge{
		capacity,
		charge.Monthly("secretsmanager.secret", 1, 1),
		charge.ByUsage("aurora.storage", "storage", charge.PerGBMonth),
		charge.ByUsage("aurora.io", "I/O", charge.PerMillion),
		charge.ByUsage("aurora.backup", "backups", charge.PerGBMonth),
	}}
}
