package datastore

import (
	"cmp"
	"regexp"
	"strings"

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
	partBucket     = "bucket"
	partVersioning = "versioning"
	partEncryption = "encryption"
	partLogging    = "logging"
	partCORS       = "cors"
)

var versioningIsOn = setting(partVersioning, "BucketVersioning", "versioningConfiguration.status", compliance.Is("Enabled"))

var objectStore = &Kind{
	Name:       v1alpha1.ObjectStore,
	OtherNames: []string{"s3", "bucket", "blob", "objectstorage"},
	Service:    "S3",
	Primary:    partBucket,
	Emits: []aws.Parameters{
		aws.Bucket{}, aws.BucketPublicAccessBlock{}, aws.BucketPolicy{}, aws.BucketVersioning{},
		aws.BucketLifecycleConfiguration{}, aws.BucketServerSideEncryptionConfiguration{}, aws.BucketLogging{}, aws.BucketCORSConfiguration{}, aws.BucketNotification{},
	},

	NameLimit: 63,
	ValidName: regexp.MustCompile(`^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$`),

	Hosts:         bucketHosts,
	KeyService:    "s3",
	BackedUp:      true,
	TakesPrefix:   true,
	SharedBinding: "_BUCKET",

	Check:          checkBucket,
	tierDefaults:   defaultOldVersionDays,
	Unprotected:    func(primary *observed.Resource) bool { return observed.AtProvider[aws.Bucket](primary).ForceDestroy },
	findLosses:     bucketLosses,
	describeExpiry: bucketExpiry,
	Locate: func(t *model.Tenant, s *model.Store, _ observed.State) model.Location {
		return model.Location{
			ARN:      bucketARN(t.Cluster, s.AWSName),
			Endpoint: t.Cluster.Host(s.AWSName + ".s3"),
			Bindings: map[string]string{"_BUCKET": s.AWSName},
		}
	},
	Grants:      grantBucket,
	Optional:    []string{"s3:DeleteObjectTagging", "s3:GetObjectAttributes", "s3:GetObjectTagging", "s3:PutObjectTagging"},
	reportedKey: bucketKey,
	compose:     composeBucket,
	cost:        bucketCost,

	Manage: []string{
		"s3:CreateBucket", "s3:Get*Configuration", "s3:GetBucket*", "s3:ListBucket", "s3:ListTagsForResource", "s3:PutBucketLogging",
		"s3:PutBucketPolicy", "s3:PutBucketPublicAccessBlock", "s3:PutBucketTagging", "s3:PutBucketVersioning",
		"s3:PutEncryptionConfiguration", "s3:PutLifecycleConfiguration", "s3:TagResource", "s3:UntagResource",
	},
	Wire: []string{"s3:PutBucketCORS", "s3:PutBucketNotification"},
	// Deleting a bucket includes deleting its objects.
	Destroy: []string{"s3:DeleteBucket", "s3:DeleteObject", "s3:DeleteObjectVersion", "s3:ListBucketVersions"},
	Data:    []string{"s3:BypassGovernanceRetention", "s3:DeleteBucketPolicy", "s3:GetObject*", "s3:PutObject*", "s3:PutReplicationConfiguration"},
	Named:   func(c model.Cluster, pattern string) []string { return []string{bucketARN(c, pattern)} },
	Evidence: map[compliance.ID]compliance.Evidence{
		compliance.Encrypted: alwaysEncrypted,
		compliance.TenantKey: {
			Key: partEncryption, Kind: "BucketServerSideEncryptionConfiguration",
			Field:  "spec.forProvider.rule[0].applyServerSideEncryptionByDefault.kmsMasterKeyId",
			Expect: compliance.IsTenantKey,
			Note:   "objects written before the tier was raised keep their key",
		},
		compliance.Recovery:      versioningIsOn,
		compliance.FixedRecovery: versioningIsOn,
		compliance.LongRecovery:  versioningIsOn,
		compliance.LockedVault:   inBackupPlan,
		compliance.AccessLogs:    setting(partLogging, "BucketLogging", "targetBucket", compliance.IsAccessLogBucket),
	},
}

func bucketARN(c model.Cluster, name string) string { return "arn:" + c.Partition() + ":s3:::" + name }

func checkBucket(d *v1alpha1.Datastore, controls compliance.Requirements, problems *problem.List) {
	if d.ObjectStore == nil {
		return
	}
	checkRecoveryStaysOn(d.ObjectStore.Versioning, "versioning", controls, problems)
	if days := d.ObjectStore.OldVersionDays; controls.RecoveryFixed && days != 0 && days < controls.RecoveryDays {
		problems.Add("oldVersionDays", "%d is below this compliance tier's %d; raise or remove it", days, controls.RecoveryDays)
	}
}

// defaultOldVersionDays gives a bucket whose objects expire the tier's recovery days. Expiry makes old versions, which would otherwise stay.
func defaultOldVersionDays(d v1alpha1.Datastore, controls compliance.Requirements) *v1alpha1.Datastore {
	if options := d.ObjectStore; options != nil && options.LifecycleExpireDays > 0 && options.OldVersionDays == 0 {
		d.ObjectStore = new(*options)
		d.ObjectStore.OldVersionDays = controls.RecoveryDays
	}
	return &d
}

func bucketLosses(before, after *v1alpha1.Datastore, found *losses) {
	then, now := &v1alpha1.ObjectStoreOptions{Versioning: new(true)}, after.ObjectStore
	if before != nil {
		then = cmp.Or(before.ObjectStore, &v1alpha1.ObjectStoreOptions{})
	}
	if now == nil {
		return
	}
	was, is := then.LifecycleExpireDays, now.LifecycleExpireDays
	// Expiry comes with a limit on old versions, so one line tells of both.
	bothNew := is > 0 && was == 0 && then.OldVersionDays == 0 && now.OldVersionDays > 0
	if bothNew {
		text := "objects now expire after " + inDays(is) + ", and old versions after " + inDays(now.OldVersionDays)
		*found = append(*found, Loss{Option: "lifecycleExpireDays", Also: "oldVersionDays", Text: text})
	}
	found.addIf(is > 0 && was == 0 && !bothNew, "lifecycleExpireDays", "objects now expire after %s", inDays(is))
	found.addIf(is > 0 && is < was, "lifecycleExpireDays", "objects expire after %s, down from %d", inDays(is), was)
	was, is = then.OldVersionDays, now.OldVersionDays
	found.addIf(is > 0 && was == 0 && !bothNew, "oldVersionDays", "old versions of objects now expire after %s", inDays(is))
	found.addIf(is > 0 && is < was, "oldVersionDays", "old versions of objects expire after %s, down from %d", inDays(is), was)
	found.addIf(turnedOff(then.Versioning, now.Versioning), "versioning", "versioning goes off, so overwriting or deleting an object is final")
}

func bucketExpiry(d *v1alpha1.Datastore) string {
	switch options := d.ObjectStore; {
	case options == nil:
	case options.LifecycleExpireDays > 0:
		return "objects expire after " + inDays(options.LifecycleExpireDays)
	case options.OldVersionDays > 0:
		return "old versions expire after " + inDays(options.OldVersionDays)
	}
	return ""
}

// bucketHosts returns the hosts at which the SDKs call a bucket. They are the bucket's own where possible, because
// S3's shared endpoints reach every bucket.
func bucketHosts(c model.Cluster, bucket string) []string {
	const global = "s3.amazonaws.com"
	switch dotted := strings.Contains(bucket, "."); {
	case dotted && c.AWS.Region == "us-east-1":
		return []string{c.Host("s3"), global}
	case dotted:
		// S3's certificate does not cover a name with dots, so the SDKs put such a name in the path.
		return []string{c.Host("s3")}
	case c.Partition() == "aws":
		// boto3 uses the global name for every call in us-east-1, and for presigned URLs in other regions.
		return []string{c.Host(bucket + ".s3"), bucket + "." + global}
	}
	return []string{c.Host(bucket + ".s3")}
}

// grantBucket returns the statements for access to a bucket. It allows nothing on an old version, so a workload
// can neither undo versioning nor read what was deleted.
func grantBucket(_ model.Cluster, g model.Grant) []iam.Statement {
	onObjects, onBucket := []string{"s3:GetObject", "s3:GetObjectAttributes", "s3:GetObjectTagging"}, []string{"s3:GetBucketLocation", "s3:ListBucket"}
	if g.Level == v1alpha1.ReadWrite {
		onObjects = append(onObjects,
			"s3:AbortMultipartUpload", "s3:DeleteObject", "s3:DeleteObjectTagging", "s3:ListMultipartUploadParts", "s3:PutObject", "s3:PutObjectTagging")
		onBucket = append(onBucket, "s3:ListBucketMultipartUploads")
	}
	at := g.Store.Location
	objects := iam.Grant(onObjects, at.ARN+"/"+g.Prefix+"*")
	if g.Prefix == "" {
		return []iam.Statement{iam.Grant(onBucket, at.ARN), objects}
	}
	list := iam.Grant([]string{"s3:ListBucket"}, at.ARN)
	list.Condition = iam.When("StringLike", "s3:prefix", g.Prefix+"*")
	// Many clients ask for the bucket's region first, and that request has no prefix.
	locate := iam.Grant([]string{"s3:GetBucketLocation"}, at.ARN)
	locate.Optional = true
	return []iam.Statement{list, objects, locate}
}

func bucketCost(*v1alpha1.Datastore, compliance.Requirements) charge.Bill {
	return charge.Bill{Charges: []charge.Charge{
		charge.ByUsage("s3.storage", "storage", charge.PerGBMonth),
		charge.ByUsage("s3.puts", "puts", "a thousand"),
		charge.ByUsage("s3.gets", "gets", "a thousand"),
	}}
}
