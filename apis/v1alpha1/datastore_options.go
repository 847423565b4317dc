package v1alpha1

// RelationalOptions configure Aurora PostgreSQL Serverless v2.
// +kubebuilder:validation:XValidation:rule="self.minACU <= self.maxACU",message="minACU is above maxACU (8 if unset); lower the one or raise the other",fieldPath=".minACU"
type RelationalOptions struct {
	// EngineVersion is a PostgreSQL major version, such as 17. It can be raised but not lowered. Defaults to the
	// version that AWS chooses.
	// +kubebuilder:title="a major version such as 17"
	// +kubebuilder:example=17
	EngineVersion NumberOrString `json:"engineVersion,omitempty"`

	// MinACU is the minimum capacity in Aurora capacity units, in steps of 0.5. At 0, an idle cluster pauses. Defaults
	// to 0.5.
	// +kubebuilder:default=0.5
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=256
	MinACU *float64 `json:"minACU,omitempty"`

	// MaxACU is the maximum capacity in Aurora capacity units, in steps of 0.5. Defaults to 8.
	// +kubebuilder:default=8
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=256
	MaxACU *float64 `json:"maxACU,omitempty"`

	// BackupRetentionDays is the number of days back to which the cluster can be restored. Defaults to the compliance
	// tier's recovery days.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=35
	BackupRetentionDays int32 `json:"backupRetentionDays,omitempty"`

	// Instances is the number of instances. One writes, and the others serve reads at _READER_HOST and take over if it
	// fails. Lowering it needs the cluster's teardown credential. Defaults to 1, or to 2 where the compliance tier asks
	// for a standby.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=4
	// +kubebuilder:example=3
	Instances int32 `json:"instances,omitempty"`

	// Logins is shared, password or iam. With shared, every workload reads the master's secret. With the other two, each
	// workload has a PostgreSQL user of its own, which signs in with a password from the Secret <workload>-credentials,
	// or with an IAM token. Defaults to shared.
	Logins Logins `json:"logins,omitempty"`

	// PasswordGeneration replaces every workload's password when it is raised. It needs logins: password. Defaults to 0.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000000
	PasswordGeneration int32 `json:"passwordGeneration,omitempty"`
}

// Logins says how workloads sign in to a relational store.
// +kubebuilder:validation:Enum=shared;password;iam
type Logins string

// The ways to sign in.
const (
	LoginsShared   Logins = "shared"
	LoginsPassword Logins = "password"
	LoginsIAM      Logins = "iam"
)

// KeyValueOptions configure an on-demand DynamoDB table.
type KeyValueOptions struct {
	// PartitionKey is the table's partition key. Immutable. Defaults to the string attribute id.
	// +kubebuilder:default={name: id, type: S}
	// +optional
	PartitionKey KeyAttribute `json:"partitionKey,omitzero"`

	// SortKey is the table's sort key. Immutable. Defaults to none.
	SortKey *KeyAttribute `json:"sortKey,omitempty"`

	// TTLAttribute names the attribute that holds an item's expiry time. By default items do not expire.
	TTLAttribute AttributeName `json:"ttlAttribute,omitempty"`

	// GlobalSecondaryIndexes lists the table's indexes, each of which projects every attribute. An index's keys are
	// immutable.
	// +kubebuilder:validation:MaxItems=20
	// +listType=map
	// +listMapKey=name
	GlobalSecondaryIndexes []Index `json:"globalSecondaryIndexes,omitempty"`

	// PointInTimeRecovery keeps continuous backups for 35 days. It cannot be turned off at the elevated tier or above.
	// Defaults to true.
	// +kubebuilder:default=true
	PointInTimeRecovery *bool `json:"pointInTimeRecovery,omitempty"`
}

// +kubebuilder:validation:MaxLength=64
// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_.:#@-]+$`
// +kubebuilder:title="letters, digits and _.:#@-"

// AttributeName names a DynamoDB attribute.
type AttributeName = string

// KeyAttribute is one key of a table or index.
type KeyAttribute struct {
	// Name is the attribute's name.
	Name AttributeName `json:"name"`

	// Type is S (string), "N" (number, which needs the quotes in YAML) or B (binary). Defaults to S.
	// +kubebuilder:default=S
	// +kubebuilder:validation:Enum=S;"N";B
	Type string `json:"type,omitempty"`
}

// Index is a global secondary index.
type Index struct {
	// Name is the index's name in queries.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_.-]{3,}$`
	// +kubebuilder:title="at least three of letters, digits and _.-"
	Name string `json:"name"`

	// PartitionKey is the index's partition key.
	PartitionKey KeyAttribute `json:"partitionKey"`

	// SortKey is the index's sort key. Defaults to none.
	SortKey *KeyAttribute `json:"sortKey,omitempty"`
}

// ObjectStoreOptions configure a private S3 bucket.
type ObjectStoreOptions struct {
	// Versioning keeps old versions of overwritten and deleted objects. It cannot be turned off at the elevated tier
	// or above. Defaults to true.
	// +kubebuilder:default=true
	Versioning *bool `json:"versioning,omitempty"`

	// LifecycleExpireDays is the age in days at which objects expire. By default nothing expires.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=36500
	LifecycleExpireDays int32 `json:"lifecycleExpireDays,omitempty"`

	// OldVersionDays is the number of days for which a version is kept after it is overwritten or deleted. With
	// lifecycleExpireDays it defaults to the compliance tier's recovery days. Otherwise old versions are kept for ever.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=36500
	OldVersionDays int32 `json:"oldVersionDays,omitempty"`

	// CORS lists the web origins whose pages may call the bucket, as they do with a presigned URL. It grants no access by
	// itself. Defaults to none.
	// +kubebuilder:validation:MaxItems=10
	CORS []CORSRule `json:"cors,omitempty"`
}

// CORSRule lets pages from some origins call a bucket.
type CORSRule struct {
	// Origins lists the origins, such as https://shop.example.org. One may start its host with *., or be "*" for any.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=20
	// +listType=set
	// +kubebuilder:example={"https://shop.example.org"}
	Origins []Origin `json:"origins"`

	// Methods lists the HTTP methods, out of GET, HEAD, PUT, POST and DELETE.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=5
	// +listType=set
	Methods []HTTPMethod `json:"methods"`

	// Headers lists the request headers that a page may send. Defaults to any.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=20
	// +listType=set
	Headers []HeaderName `json:"headers,omitempty"`

	// ExposeHeaders lists the response headers that a page may read. Defaults to ETag, which multipart uploads need.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=20
	// +listType=set
	ExposeHeaders []HeaderName `json:"exposeHeaders,omitempty"`
}

// +kubebuilder:validation:MaxLength=128
// +kubebuilder:validation:Pattern=`^(\*|https?://(\*\.)?[a-z0-9]([-a-z0-9.]*[a-z0-9])?(:[0-9]{1,5})?)$`
// +kubebuilder:title="a lowercase origin such as https://shop.example.org or https://*.example.org, with no path or final slash"

// Origin is the scheme, host and port of a web page.
type Origin = string

// HTTPMethod is a method that S3 allows in a CORSRule.
// +kubebuilder:validation:Enum=GET;HEAD;PUT;POST;DELETE
type HTTPMethod string

// +kubebuilder:validation:MaxLength=64
// +kubebuilder:validation:Pattern=`^[A-Za-z0-9][A-Za-z0-9_-]*$`
// +kubebuilder:title="a header's name, such as Content-Type"

// HeaderName names an HTTP header.
type HeaderName = string

// QueueOptions configure an SQS queue.
type QueueOptions struct {
	// FIFO keeps messages in order. Immutable. Defaults to false.
	FIFO bool `json:"fifo,omitempty"`

	// VisibilityTimeoutSeconds is how long a received message stays hidden from other consumers. Defaults to 30.
	// +kubebuilder:default=30
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=43200
	VisibilityTimeoutSeconds *int32 `json:"visibilityTimeoutSeconds,omitempty"`

	// MessageRetentionSeconds is how long the queue keeps a message. Defaults to 345600, which is 4 days.
	// +kubebuilder:default=345600
	// +kubebuilder:validation:Minimum=60
	// +kubebuilder:validation:Maximum=1209600
	MessageRetentionSeconds int32 `json:"messageRetentionSeconds,omitempty"`

	// MaxReceiveCount adds a dead-letter queue. A message moves there after this many receives, and is kept for 14
	// days. Once added, the dead-letter queue stays, and removing this field sets the count to 1000. By default there
	// is no dead-letter queue.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000
	MaxReceiveCount int32 `json:"maxReceiveCount,omitempty"`

	// ContentBasedDeduplication drops a message whose body was already sent in the last five minutes, so that senders
	// need no deduplication ID. It needs fifo. Defaults to false.
	ContentBasedDeduplication bool `json:"contentBasedDeduplication,omitempty"`

	// Sources lists the tenant's topics and buckets whose messages and events arrive in the queue. Defaults to none.
	// +kubebuilder:validation:MaxItems=10
	Sources []QueueSource `json:"sources,omitempty"`
}

// QueueSource subscribes a queue to a topic, or to a bucket's events.
type QueueSource struct {
	// Datastore is the name of one of the tenant's topic or objectStore entries, or of a uses entry for a topic.
	Datastore Name `json:"datastore"`

	// Filter maps a message attribute to the values that it may have. A topic's message arrives only if every listed
	// attribute has one of its values. Defaults to every message.
	// +kubebuilder:validation:MaxProperties=5
	Filter map[string][]string `json:"filter,omitempty"`

	// Events lists a bucket's events, out of created and removed. Defaults to created.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=2
	// +listType=set
	Events []BucketEvent `json:"events,omitempty"`

	// Prefix limits a bucket's events to the keys that start with it, such as in/. Defaults to every key.
	Prefix KeyPart `json:"prefix,omitempty"`

	// Suffix limits a bucket's events to the keys that end with it, such as .csv. Defaults to every key.
	Suffix KeyPart `json:"suffix,omitempty"`
}

// BucketEvent is something that happens to an object. An object that expires causes no event.
// +kubebuilder:validation:Enum=created;removed
type BucketEvent string

// The events of a bucket.
const (
	ObjectCreated BucketEvent = "created"
	ObjectRemoved BucketEvent = "removed"
)

// +kubebuilder:validation:MaxLength=128
// +kubebuilder:validation:Pattern=`^[A-Za-z0-9!_.()=@+/-]+$`
// +kubebuilder:title="letters, digits and !_.()=@+-/, with no wildcard"

// KeyPart is the start or the end of an object's key.
type KeyPart = string

// CacheOptions configure ElastiCache.
type CacheOptions struct {
	// Mode is serverless or node. A serverless cache needs a client that supports cluster mode and IAM tokens. A node
	// cache has cluster mode off, TLS and a password, so ordinary Redis clients and job queues can use it. Immutable.
	// Defaults to serverless.
	Mode CacheMode `json:"mode,omitempty"`

	// NodeType is the type of a node cache's nodes. Defaults to cache.t4g.small.
	// +kubebuilder:validation:MaxLength=40
	// +kubebuilder:validation:Pattern=`^cache\.[a-z][a-z0-9]*\.[a-z0-9]+$`
	// +kubebuilder:title="a node type such as cache.t4g.small"
	// +kubebuilder:example=cache.m7g.large
	NodeType string `json:"nodeType,omitempty"`

	// Replicas is the number of a node cache's replicas, one of which takes over if the primary fails. With 0, a failed
	// node loses the data. Defaults to 1.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=5
	Replicas *int32 `json:"replicas,omitempty"`

	// PasswordGeneration replaces a node cache's password when it is raised. Defaults to 0.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000000
	PasswordGeneration int32 `json:"passwordGeneration,omitempty"`

	// MaxStorageGB is the most data that a serverless cache may hold, in gigabytes. Defaults to AWS's limit.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=5000
	MaxStorageGB int32 `json:"maxStorageGB,omitempty"`
}

// CacheMode is the form of an ElastiCache cache.
// +kubebuilder:validation:Enum=serverless;node
type CacheMode string

// The cache modes.
const (
	CacheServerless CacheMode = "serverless"
	CacheNode       CacheMode = "node"
)

// StreamOptions is empty, because MSK Serverless has nothing to configure.
type StreamOptions struct{}

// TopicOptions configure an SNS topic.
type TopicOptions struct {
	// FIFO keeps messages in order. Each message then needs a group ID and a deduplication ID. Immutable. Defaults to
	// false.
	FIFO bool `json:"fifo,omitempty"`
}
