# Generated from the Go types in apis/ by `make generate`. Do not edit.
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata:
  name: xtenants.leasehold.dev
spec:
  claimNames:
    categories:
    - leasehold
    kind: Tenant
    plural: tenants
  enforcedCompositionRef:
    name: tenant.leasehold.dev
  group: leasehold.dev
  names:
    categories:
    - leasehold
    kind: XTenant
    listKind: XTenantList
    plural: xtenants
    singular: xtenant
  scope: LegacyCluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=='Accepted')].status
      name: ACCEPTED
      type: string
    - jsonPath: .status.conditions[?(@.type=='Isolated')].status
      name: ISOLATED
      type: string
    - jsonPath: .status.conditions[?(@.type=='DatastoresReady')].status
      name: DATASTORES
      type: string
    - jsonPath: .status.conditions[?(@.type=='WorkloadsReady')].status
      name: WORKLOADS
      type: string
    - jsonPath: .spec.complianceTier
      name: TIER
      priority: 1
      type: string
    - jsonPath: .status.cluster
      name: CLUSTER
      priority: 1
      type: string
    - jsonPath: .status.namespace
      name: TENANT-NAMESPACE
      priority: 1
      type: string
    name: v1alpha1
    referenceable: true
    schema:
      openAPIV3Schema:
        description: |-
          XTenant is an isolated namespace or virtual cluster, the AWS datastores that it lists, and the IAM roles that
          reach exactly those stores. A team asks for one with a Tenant claim, which has the same spec and status.
        properties:
          spec:
            description: TenantSpec declares what a team wants in a tenant.
            properties:
              apps:
                description: Apps lists the Git sources that the cluster's GitOps
                  engine applies in the namespace.
                items:
                  description: App is a Git source that is applied in the tenant's
                    namespace.
                  properties:
                    branch:
                      default: main
                      description: Branch is the branch to follow. Defaults to main.
                      maxLength: 128
                      pattern: ^$|^[A-Za-z0-9_][A-Za-z0-9._/+-]*$
                      title: a branch name of letters, digits and ._/+-
                      type: string
                    helm:
                      description: 'Helm makes path a Helm chart, whose release has
                        the app''s name. Write helm: {} for a chart that needs no
                        values.'
                      nullable: true
                      properties:
                        valueFiles:
                          description: |-
                            ValueFiles lists files of values in the app's repository, relative to the chart. Each overrides the chart's own
                            values.yaml and the files before it.
                          items:
                            description: ValueFile is the path of a file of Helm values,
                              relative to the chart.
                            maxLength: 256
                            pattern: ^[A-Za-z0-9._][A-Za-z0-9._/-]*$
                            title: a path relative to the chart, of letters, digits
                              and ._/-, and not a URL
                            type: string
                          maxItems: 10
                          nullable: true
                          type: array
                          x-kubernetes-list-type: atomic
                        values:
                          description: |-
                            Values overrides the files, and reaches Helm as it is written: a null removes a default, and no variable is
                            replaced. Put no secret here. All of a tenant's apps together may have 16 KiB of values, measured as JSON.
                          nullable: true
                          type: object
                          x-kubernetes-map-type: atomic
                          x-kubernetes-preserve-unknown-fields: true
                      type: object
                    keepNamespaces:
                      description: |-
                        KeepNamespaces applies each object in the namespace that its manifest names. It needs vcluster mode, where by default
                        every object goes to the virtual cluster's default namespace.
                      nullable: true
                      type: boolean
                    knownHosts:
                      description: KnownHosts is the SSH server's public key, as ssh-keyscan
                        prints it. Flux needs it when sealedKey is an SSH key.
                      maxLength: 2048
                      nullable: true
                      pattern: ^$|^[^{}$]+$
                      title: lines as ssh-keyscan prints them
                      type: string
                    name:
                      description: Name is used in the names of the app's Flux or
                        Argo CD objects.
                      maxLength: 40
                      pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                      title: lowercase letters, digits and hyphens, with a letter
                        first and no hyphen last
                      type: string
                    path:
                      default: .
                      description: Path is the folder of the repository to apply.
                        Defaults to its root.
                      maxLength: 256
                      pattern: ^$|^[A-Za-z0-9._][A-Za-z0-9._/-]*$
                      title: a relative path of letters, digits and ._/-
                      type: string
                    previews:
                      description: |-
                        Previews makes the app follow labelled pull requests in place of a branch. Path must then hold a kustomization, and
                        each request is served at <name>-pr-<number> under the tenant's wildcard hostname. Write previews: {} for the defaults.
                      nullable: true
                      properties:
                        label:
                          default: preview
                          description: Label is the label that a pull request needs.
                            Defaults to preview.
                          maxLength: 50
                          pattern: ^$|^[A-Za-z0-9]([A-Za-z0-9 ._:/-]*[A-Za-z0-9])?$
                          title: a label of letters, digits, spaces and ._:/-, with
                            a letter or digit first and last
                          type: string
                        limit:
                          description: |-
                            Limit is the most previews at a time, of which the newest requests get one. Only Flux enforces it, and there it
                            defaults to 10. On Argo CD only the tenant's quota caps previews.
                          format: int32
                          maximum: 100
                          minimum: 1
                          nullable: true
                          type: integer
                      type: object
                    repoURL:
                      description: RepoURL is the URL of the Git repository. It may
                        name a user, as Azure DevOps' URLs do, but no password or
                        token.
                      maxLength: 512
                      pattern: ^(https|ssh)://([A-Za-z0-9._-]+@)?[A-Za-z0-9.-]+(:[0-9]+)?/[A-Za-z0-9._~%/+-]+$
                      title: https://host/path or ssh://git@host/path, with no password
                        or wildcard
                      type: string
                    sealedKey:
                      description: |-
                        SealedKey is an SSH private key or an https token, encrypted by kubeseal --raw for that Secret and namespace. It
                        becomes a SealedSecret. Only Flux supports it.
                      maxLength: 8192
                      nullable: true
                      pattern: ^$|^[A-Za-z0-9+/]+={0,2}$
                      title: the base64 text that kubeseal --raw prints, on one line
                      type: string
                    secretName:
                      description: |-
                        SecretName names the Secret, in the tenant's namespace, that holds the repository's credentials. Only Flux
                        supports it. Defaults to <name>-git if sealedKey is set.
                      maxLength: 253
                      nullable: true
                      pattern: ^$|^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      title: 'a Kubernetes object name: lowercase letters, digits,
                        hyphens and dots'
                      type: string
                  required:
                  - name
                  - repoURL
                  type: object
                maxItems: 20
                nullable: true
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              cluster:
                description: |-
                  Cluster is the name or alias of the TenantCluster that hosts the tenant. A tenant cannot move to another
                  cluster. Defaults to the local cluster.
                maxLength: 63
                nullable: true
                pattern: ^$|^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                title: lowercase letters, digits and hyphens, with no hyphen first
                  or last
                type: string
              complianceTier:
                default: standard
                description: |-
                  ComplianceTier selects the controls that are enforced: standard, elevated, hipaa or pci, from lowest to highest.
                  It can be raised but not lowered. Defaults to standard.
                enum:
                - standard
                - elevated
                - hipaa
                - pci
                - ""
                type: string
              containerDefaults:
                description: |-
                  ContainerDefaults are the requests and limits of a container that declares none. Each map defaults to a matching
                  profile's, or else to the built-in one.
                nullable: true
                properties:
                  limits:
                    additionalProperties:
                      description: NumberOrString is text that may be written as a
                        whole number.
                      nullable: true
                      x-kubernetes-int-or-string: true
                    description: |-
                      Limits replaces the default limits whole, so a map with only memory sets no CPU limit, and an empty map sets no
                      limit at all. Defaults to 500m of cpu and 512Mi of memory.
                    maxProperties: 16
                    nullable: true
                    type: object
                    x-kubernetes-map-type: atomic
                  requests:
                    additionalProperties:
                      description: NumberOrString is text that may be written as a
                        whole number.
                      nullable: true
                      x-kubernetes-int-or-string: true
                    description: |-
                      Requests replaces the default requests whole. A resource that has only a default limit requests that limit.
                      Defaults to 100m of cpu and 128Mi of memory.
                    maxProperties: 16
                    nullable: true
                    type: object
                    x-kubernetes-map-type: atomic
                type: object
                x-kubernetes-map-type: atomic
              datastores:
                description: |-
                  Datastores lists the tenant's AWS stores. IAM grants, egress rules, bindings and status are derived from this
                  list.
                items:
                  description: Datastore is one AWS store. Only its name and kind
                    are required.
                  properties:
                    adopt:
                      description: |-
                        Adopt makes the store wait for its entry in the Team's adoptions, so that no new store is created. Defaults to
                        false.
                      nullable: true
                      type: boolean
                    cache:
                      description: Cache holds the options of an ElastiCache cache,
                        which runs Valkey.
                      nullable: true
                      properties:
                        maxStorageGB:
                          description: MaxStorageGB is the most data that a serverless
                            cache may hold, in gigabytes. Defaults to AWS's limit.
                          format: int32
                          maximum: 5000
                          minimum: 1
                          nullable: true
                          type: integer
                        mode:
                          allOf:
                          - enum:
                            - serverless
                            - node
                            - ""
                          description: |-
                            Mode is serverless or node. A serverless cache needs a client that supports cluster mode and IAM tokens. A node
                            cache has cluster mode off, TLS and a password, so ordinary Redis clients and job queues can use it. Immutable.
                            Defaults to serverless.
                          nullable: true
                          type: string
                        nodeType:
                          description: NodeType is the type of a node cache's nodes.
                            Defaults to cache.t4g.small.
                          example: cache.m7g.large
                          maxLength: 40
                          nullable: true
                          pattern: ^$|^cache\.[a-z][a-z0-9]*\.[a-z0-9]+$
                          title: a node type such as cache.t4g.small
                          type: string
                        passwordGeneration:
                          description: PasswordGeneration replaces a node cache's
                            password when it is raised. Defaults to 0.
                          format: int32
                          maximum: 1000000
                          minimum: 0
                          nullable: true
                          type: integer
                        replicas:
                          description: |-
                            Replicas is the number of a node cache's replicas, one of which takes over if the primary fails. With 0, a failed
                            node loses the data. Defaults to 1.
                          format: int32
                          maximum: 5
                          minimum: 0
                          nullable: true
                          type: integer
                      type: object
                    createdAs:
                      description: |-
                        CreatedAs is the name that the store was first created with. Set it when you rename a store, so that the store
                        keeps its data. Defaults to name.
                      maxLength: 40
                      nullable: true
                      pattern: ^$|^[a-z]([-a-z0-9]*[a-z0-9])?$
                      title: lowercase letters, digits and hyphens, with a letter
                        first and no hyphen last
                      type: string
                    deletionPolicy:
                      default: Retain
                      description: |-
                        DeletionPolicy is Retain or Delete. With Retain, removing this entry leaves the store in AWS. Delete arms the
                        store: once its status says armed, removing this entry destroys it. Defaults to Retain.
                      enum:
                      - Retain
                      - Delete
                      - ""
                      type: string
                    keyValue:
                      description: KeyValue holds the options of a DynamoDB table.
                      nullable: true
                      properties:
                        globalSecondaryIndexes:
                          description: |-
                            GlobalSecondaryIndexes lists the table's indexes, each of which projects every attribute. An index's keys are
                            immutable.
                          items:
                            description: Index is a global secondary index.
                            properties:
                              name:
                                description: Name is the index's name in queries.
                                maxLength: 64
                                pattern: ^[A-Za-z0-9_.-]{3,}$
                                title: at least three of letters, digits and _.-
                                type: string
                              partitionKey:
                                description: PartitionKey is the index's partition
                                  key.
                                properties:
                                  name:
                                    description: Name is the attribute's name.
                                    maxLength: 64
                                    pattern: ^[A-Za-z0-9_.:#@-]+$
                                    title: letters, digits and _.:#@-
                                    type: string
                                  type:
                                    default: S
                                    description: Type is S (string), "N" (number,
                                      which needs the quotes in YAML) or B (binary).
                                      Defaults to S.
                                    enum:
                                    - S
                                    - "N"
                                    - B
                                    - ""
                                    type: string
                                required:
                                - name
                                type: object
                              sortKey:
                                description: SortKey is the index's sort key. Defaults
                                  to none.
                                nullable: true
                                properties:
                                  name:
                                    description: Name is the attribute's name.
                                    maxLength: 64
                                    pattern: ^[A-Za-z0-9_.:#@-]+$
                                    title: letters, digits and _.:#@-
                                    type: string
                                  type:
                                    default: S
                                    description: Type is S (string), "N" (number,
                                      which needs the quotes in YAML) or B (binary).
                                      Defaults to S.
                                    enum:
                                    - S
                                    - "N"
                                    - B
                                    - ""
                                    type: string
                                required:
                                - name
                                type: object
                            required:
                            - name
                            - partitionKey
                            type: object
                          maxItems: 20
                          nullable: true
                          type: array
                          x-kubernetes-list-map-keys:
                          - name
                          x-kubernetes-list-type: map
                        partitionKey:
                          default:
                            name: id
                            type: S
                          description: PartitionKey is the table's partition key.
                            Immutable. Defaults to the string attribute id.
                          properties:
                            name:
                              description: Name is the attribute's name.
                              maxLength: 64
                              pattern: ^[A-Za-z0-9_.:#@-]+$
                              title: letters, digits and _.:#@-
                              type: string
                            type:
                              default: S
                              description: Type is S (string), "N" (number, which
                                needs the quotes in YAML) or B (binary). Defaults
                                to S.
                              enum:
                              - S
                              - "N"
                              - B
                              - ""
                              type: string
                          required:
                          - name
                          type: object
                        pointInTimeRecovery:
                          default: true
                          description: |-
                            PointInTimeRecovery keeps continuous backups for 35 days. It cannot be turned off at the elevated tier or above.
                            Defaults to true.
                          type: boolean
                        sortKey:
                          description: SortKey is the table's sort key. Immutable.
                            Defaults to none.
                          nullable: true
                          properties:
                            name:
                              description: Name is the attribute's name.
                              maxLength: 64
                              pattern: ^[A-Za-z0-9_.:#@-]+$
                              title: letters, digits and _.:#@-
                              type: string
                            type:
                              default: S
                              description: Type is S (string), "N" (number, which
                                needs the quotes in YAML) or B (binary). Defaults
                                to S.
                              enum:
                              - S
                              - "N"
                              - B
                              - ""
                              type: string
                          required:
                          - name
                          type: object
                        ttlAttribute:
                          description: TTLAttribute names the attribute that holds
                            an item's expiry time. By default items do not expire.
                          maxLength: 64
                          nullable: true
                          pattern: ^$|^[A-Za-z0-9_.:#@-]+$
                          title: letters, digits and _.:#@-
                          type: string
                      type: object
                    kind:
                      description: |-
                        Kind selects the AWS service: relational (Aurora), keyValue (DynamoDB), objectStore (S3), queue (SQS), cache
                        (ElastiCache), stream (MSK) or topic (SNS). Immutable.
                      enum:
                      - relational
                      - keyValue
                      - objectStore
                      - queue
                      - cache
                      - stream
                      - topic
                      title: a datastore kind
                      type: string
                    name:
                      description: |-
                        Name identifies the store in the tenant, and starts the names of its bindings. For example, id-cache gives
                        ID_CACHE_TABLE.
                      maxLength: 40
                      pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                      title: lowercase letters, digits and hyphens, with a letter
                        first and no hyphen last
                      type: string
                    objectStore:
                      description: ObjectStore holds the options of an S3 bucket.
                      nullable: true
                      properties:
                        cors:
                          description: |-
                            CORS lists the web origins whose pages may call the bucket, as they do with a presigned URL. It grants no access by
                            itself. Defaults to none.
                          items:
                            description: CORSRule lets pages from some origins call
                              a bucket.
                            properties:
                              exposeHeaders:
                                description: ExposeHeaders lists the response headers
                                  that a page may read. Defaults to ETag, which multipart
                                  uploads need.
                                items:
                                  description: HeaderName names an HTTP header.
                                  maxLength: 64
                                  pattern: ^[A-Za-z0-9][A-Za-z0-9_-]*$
                                  title: a header's name, such as Content-Type
                                  type: string
                                maxItems: 20
                                minItems: 1
                                nullable: true
                                type: array
                                x-kubernetes-list-type: set
                              headers:
                                description: Headers lists the request headers that
                                  a page may send. Defaults to any.
                                items:
                                  description: HeaderName names an HTTP header.
                                  maxLength: 64
                                  pattern: ^[A-Za-z0-9][A-Za-z0-9_-]*$
                                  title: a header's name, such as Content-Type
                                  type: string
                                maxItems: 20
                                minItems: 1
                                nullable: true
                                type: array
                                x-kubernetes-list-type: set
                              methods:
                                description: Methods lists the HTTP methods, out of
                                  GET, HEAD, PUT, POST and DELETE.
                                items:
                                  description: HTTPMethod is a method that S3 allows
                                    in a CORSRule.
                                  enum:
                                  - GET
                                  - HEAD
                                  - PUT
                                  - POST
                                  - DELETE
                                  type: string
                                maxItems: 5
                                minItems: 1
                                type: array
                                x-kubernetes-list-type: set
                              origins:
                                description: Origins lists the origins, such as https://shop.example.org.
                                  One may start its host with *., or be "*" for any.
                                example:
                                - https://shop.example.org
                                items:
                                  description: Origin is the scheme, host and port
                                    of a web page.
                                  maxLength: 128
                                  pattern: ^(\*|https?://(\*\.)?[a-z0-9]([-a-z0-9.]*[a-z0-9])?(:[0-9]{1,5})?)$
                                  title: a lowercase origin such as https://shop.example.org
                                    or https://*.example.org, with no path or final
                                    slash
                                  type: string
                                maxItems: 20
                                minItems: 1
                                type: array
                                x-kubernetes-list-type: set
                            required:
                            - methods
                            - origins
                            type: object
                          maxItems: 10
                          nullable: true
                          type: array
                        lifecycleExpireDays:
                          description: LifecycleExpireDays is the age in days at which
                            objects expire. By default nothing expires.
                          format: int32
                          maximum: 36500
                          minimum: 1
                          nullable: true
                          type: integer
                        oldVersionDays:
                          description: |-
                            OldVersionDays is the number of days for which a version is kept after it is overwritten or deleted. With
                            lifecycleExpireDays it defaults to the compliance tier's recovery days. Otherwise old versions are kept for ever.
                          format: int32
                          maximum: 36500
                          minimum: 1
                          nullable: true
                          type: integer
                        versioning:
                          default: true
                          description: |-
                            Versioning keeps old versions of overwritten and deleted objects. It cannot be turned off at the elevated tier
                            or above. Defaults to true.
                          type: boolean
                      type: object
                    queue:
                      description: Queue holds the options of an SQS queue.
                      nullable: true
                      properties:
                        contentBasedDeduplication:
                          description: |-
                            ContentBasedDeduplication drops a message whose body was already sent in the last five minutes, so that senders
                            need no deduplication ID. It needs fifo. Defaults to false.
                          nullable: true
                          type: boolean
                        fifo:
                          description: FIFO keeps messages in order. Immutable. Defaults
                            to false.
                          nullable: true
                          type: boolean
                        maxReceiveCount:
                          description: |-
                            MaxReceiveCount adds a dead-letter queue. A message moves there after this many receives, and is kept for 14
                            days. Once added, the dead-letter queue stays, and removing this field sets the count to 1000. By default there
                            is no dead-letter queue.
                          format: int32
                          maximum: 1000
                          minimum: 1
                          nullable: true
                          type: integer
                        messageRetentionSeconds:
                          default: 345600
                          description: MessageRetentionSeconds is how long the queue
                            keeps a message. Defaults to 345600, which is 4 days.
                          format: int32
                          maximum: 1209600
                          minimum: 60
                          type: integer
                        sources:
                          description: Sources lists the tenant's topics and buckets
                            whose messages and events arrive in the queue. Defaults
                            to none.
                          items:
                            description: QueueSource subscribes a queue to a topic,
                              or to a bucket's events.
                            properties:
                              datastore:
                                description: Datastore is the name of one of the tenant's
                                  topic or objectStore entries, or of a uses entry
                                  for a topic.
                                maxLength: 40
                                pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                                title: lowercase letters, digits and hyphens, with
                                  a letter first and no hyphen last
                                type: string
                              events:
                                description: Events lists a bucket's events, out of
                                  created and removed. Defaults to created.
                                items:
                                  description: BucketEvent is something that happens
                                    to an object. An object that expires causes no
                                    event.
                                  enum:
                                  - created
                                  - removed
                                  type: string
                                maxItems: 2
                                minItems: 1
                                nullable: true
                                type: array
                                x-kubernetes-list-type: set
                              filter:
                                additionalProperties:
                                  items:
                                    type: string
                                  nullable: true
                                  type: array
                                description: |-
                                  Filter maps a message attribute to the values that it may have. A topic's message arrives only if every listed
                                  attribute has one of its values. Defaults to every message.
                                maxProperties: 5
                                nullable: true
                                type: object
                              prefix:
                                description: Prefix limits a bucket's events to the
                                  keys that start with it, such as in/. Defaults to
                                  every key.
                                maxLength: 128
                                nullable: true
                                pattern: ^$|^[A-Za-z0-9!_.()=@+/-]+$
                                title: letters, digits and !_.()=@+-/, with no wildcard
                                type: string
                              suffix:
                                description: Suffix limits a bucket's events to the
                                  keys that end with it, such as .csv. Defaults to
                                  every key.
                                maxLength: 128
                                nullable: true
                                pattern: ^$|^[A-Za-z0-9!_.()=@+/-]+$
                                title: letters, digits and !_.()=@+-/, with no wildcard
                                type: string
                            required:
                            - datastore
                            type: object
                          maxItems: 10
                          nullable: true
                          type: array
                        visibilityTimeoutSeconds:
                          default: 30
                          description: VisibilityTimeoutSeconds is how long a received
                            message stays hidden from other consumers. Defaults to
                            30.
                          format: int32
                          maximum: 43200
                          minimum: 0
                          type: integer
                      type: object
                    relational:
                      description: Relational holds the options of an Aurora PostgreSQL
                        Serverless v2 cluster.
                      nullable: true
                      properties:
                        backupRetentionDays:
                          description: |-
                            BackupRetentionDays is the number of days back to which the cluster can be restored. Defaults to the compliance
                            tier's recovery days.
                          format: int32
                          maximum: 35
                          minimum: 1
                          nullable: true
                          type: integer
                        engineVersion:
                          description: |-
                            EngineVersion is a PostgreSQL major version, such as 17. It can be raised but not lowered. Defaults to the
                            version that AWS chooses.
                          example: 17
                          nullable: true
                          title: a major version such as 17
                          x-kubernetes-int-or-string: true
                        instances:
                          description: |-
                            Instances is the number of instances. One writes, and the others serve reads at _READER_HOST and take over if it
                            fails. Lowering it needs the cluster's teardown credential. Defaults to 1, or to 2 where the compliance tier asks
                            for a standby.
                          example: 3
                          format: int32
                          maximum: 4
                          minimum: 1
                          nullable: true
                          type: integer
                        logins:
                          allOf:
                          - enum:
                            - shared
                            - password
                            - iam
                            - ""
                          description: |-
                            Logins is shared, password or iam. With shared, every workload reads the master's secret. With the other two, each
                            workload has a PostgreSQL user of its own, which signs in with a password from the Secret <workload>-credentials,
                            or with an IAM token. Defaults to shared.
                          nullable: true
                          type: string
                        maxACU:
                          default: 8
                          description: MaxACU is the maximum capacity in Aurora capacity
                            units, in steps of 0.5. Defaults to 8.
                          maximum: 256
                          minimum: 1
                          type: number
                        minACU:
                          default: 0.5
                          description: |-
                            MinACU is the minimum capacity in Aurora capacity units, in steps of 0.5. At 0, an idle cluster pauses. Defaults
                            to 0.5.
                          maximum: 256
                          minimum: 0
                          type: number
                        passwordGeneration:
                          description: 'PasswordGeneration replaces every workload''s
                            password when it is raised. It needs logins: password.
                            Defaults to 0.'
                          format: int32
                          maximum: 1000000
                          minimum: 0
                          nullable: true
                          type: integer
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .minACU
                        message: minACU is above maxACU (8 if unset); lower the one
                          or raise the other
                        rule: self.minACU <= self.maxACU
                    restoreFrom:
                      description: |-
                        RestoreFrom fills a new relational or keyValue store with what another of the tenant's stores held. The source is
                        only read. It cannot change once the restore has begun, unless that fails, and can be removed once the store is
                        Ready. By default a new store is empty.
                      nullable: true
                      properties:
                        datastore:
                          description: Datastore is the name of a declared or retained
                            store of the same kind.
                          maxLength: 40
                          pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                          title: lowercase letters, digits and hyphens, with a letter
                            first and no hyphen last
                          type: string
                        time:
                          description: |-
                            Time is the moment to restore, with its time zone, such as "2026-12-01T10:00:00Z". Defaults to the latest moment
                            that AWS can restore, which is up to five minutes ago.
                          maxLength: 35
                          nullable: true
                          pattern: ^$|^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]{1,9})?(Z|[+-][0-9]{2}:[0-9]{2})$
                          title: a time with its zone, such as 2026-12-01T10:00:00Z
                          type: string
                      required:
                      - datastore
                      type: object
                    stream:
                      description: Stream holds the options of an MSK Serverless cluster,
                        of which there are none.
                      nullable: true
                      type: object
                    topic:
                      description: Topic holds the options of an SNS topic.
                      nullable: true
                      properties:
                        fifo:
                          description: |-
                            FIFO keeps messages in order. Each message then needs a group ID and a deduplication ID. Immutable. Defaults to
                            false.
                          nullable: true
                          type: boolean
                      type: object
                  required:
                  - kind
                  - name
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .relational
                    message: 'these options belong to another kind; remove them or
                      set kind: relational'
                    rule: '!has(self.relational) || self.kind == ''relational'''
                  - fieldPath: .keyValue
                    message: 'these options belong to another kind; remove them or
                      set kind: keyValue'
                    rule: '!has(self.keyValue) || self.kind == ''keyValue'''
                  - fieldPath: .objectStore
                    message: 'these options belong to another kind; remove them or
                      set kind: objectStore'
                    rule: '!has(self.objectStore) || self.kind == ''objectStore'''
                  - fieldPath: .queue
                    message: 'these options belong to another kind; remove them or
                      set kind: queue'
                    rule: '!has(self.queue) || self.kind == ''queue'''
                  - fieldPath: .cache
                    message: 'these options belong to another kind; remove them or
                      set kind: cache'
                    rule: '!has(self.cache) || self.kind == ''cache'''
                  - fieldPath: .stream
                    message: 'these options belong to another kind; remove them or
                      set kind: stream'
                    rule: '!has(self.stream) || self.kind == ''stream'''
                  - fieldPath: .topic
                    message: 'these options belong to another kind; remove them or
                      set kind: topic'
                    rule: '!has(self.topic) || self.kind == ''topic'''
                  - fieldPath: .restoreFrom
                    message: only a relational or keyValue store can be restored;
                      remove it
                    rule: '!has(self.restoreFrom) || self.kind in [''relational'',
                      ''keyValue'']'
                maxItems: 24
                nullable: true
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              egress:
                description: Egress lists the destinations that pods may reach in
                  addition to the built-in ones.
                items:
                  description: Egress is one destination that pods may reach.
                  properties:
                    cidr:
                      description: |-
                        CIDR is an address range. The instance metadata addresses stay closed even if it includes them. To reach the VPC
                        with EKS's own CNI, give the VPC's range or a narrower one.
                      maxLength: 49
                      nullable: true
                      pattern: ^$|^[0-9a-fA-F.:]+/[0-9]{1,3}$
                      title: an address range such as 10.0.0.0/16
                      type: string
                    host:
                      description: |-
                        Host is a DNS name. It needs a cluster with Cilium. A wildcard matches names at any depth, and before Cilium 1.19
                        only one label. Set either host or cidr.
                      maxLength: 253
                      nullable: true
                      pattern: ^$|^(\*\.)?([a-z0-9]([-a-z0-9]*[a-z0-9])?\.)+[a-z]([-a-z0-9]*[a-z0-9])?$
                      title: a lowercase DNS name such as shop.example.org or *.shop.example.org,
                        with no scheme, port or path
                      type: string
                    ports:
                      default:
                      - 443
                      description: Ports are the TCP ports to allow, each from 1 to
                        65535. Defaults to 443.
                      items:
                        format: int32
                        maximum: 65535
                        minimum: 1
                        type: integer
                      maxItems: 16
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: set
                  type: object
                  x-kubernetes-validations:
                  - message: an entry names one destination; set either host or cidr
                    rule: (has(self.host) && self.host != '') != (has(self.cidr) &&
                      self.cidr != '')
                maxItems: 32
                nullable: true
                type: array
              environment:
                description: Environment says how changes reach the tenant, and whether
                  it is production.
                nullable: true
                properties:
                  production:
                    description: |-
                      Production marks a tenant that has real users and data. It needs the flight tier and an upper cluster. Defaults
                      to false.
                    nullable: true
                    type: boolean
                  tier:
                    allOf:
                    - enum:
                      - ground
                      - flight
                      - ""
                    description: |-
                      Tier is ground (changed directly, with no deletion protection) or flight (changed by a reviewed merge). Flight
                      cannot become ground. Defaults to ground on a lower cluster, and to flight on an upper one.
                    nullable: true
                    type: string
                type: object
              grants:
                description: |-
                  Grants lists the ports and stores that other tenants may reach. Access is what a grant and the other tenant's uses
                  both declare, while both tenants are active.
                items:
                  description: Grant lets another tenant reach some ports, or one
                    store. It has no effect until that tenant lists it in its uses.
                  properties:
                    datastore:
                      description: Datastore is the name of one of this tenant's keyValue,
                        objectStore, queue or topic entries.
                      maxLength: 40
                      nullable: true
                      pattern: ^$|^[a-z]([-a-z0-9]*[a-z0-9])?$
                      title: lowercase letters, digits and hyphens, with a letter
                        first and no hyphen last
                      type: string
                    level:
                      allOf:
                      - enum:
                        - read
                        - readwrite
                        - send
                        - owner
                        - ""
                      description: |-
                        Level is the most that the other tenant may do with the store: read, readwrite or send. Reading a queue consumes
                        its messages, and reading a topic is having it as a queue's source. Defaults to read.
                      nullable: true
                      type: string
                    ports:
                      description: |-
                        Ports are the TCP ports of this tenant's pods that the other tenant's pods may reach. They are not a Service's
                        ports. Set either ports or datastore.
                      items:
                        format: int32
                        maximum: 65535
                        minimum: 1
                        type: integer
                      maxItems: 16
                      minItems: 1
                      nullable: true
                      type: array
                      x-kubernetes-list-type: set
                    prefix:
                      description: |-
                        Prefix limits a grant of an objectStore to the keys that start with it, such as public/. Defaults to the whole
                        bucket.
                      maxLength: 128
                      nullable: true
                      pattern: ^$|^[A-Za-z0-9!_.()=@+-][A-Za-z0-9!_.()=@+/-]*$
                      title: letters, digits and !_.()=@+-/, with no slash first and
                        no wildcard
                      type: string
                    team:
                      description: Team is the other tenant's team. Unless it is this
                        tenant's own, the Team's sharesWith must list it.
                      maxLength: 40
                      pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                      title: lowercase letters, digits and hyphens, with a letter
                        first and no hyphen last
                      type: string
                    tenant:
                      description: Tenant is the other tenant's name.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      title: lowercase letters, digits and hyphens, with no hyphen
                        first or last
                      type: string
                  required:
                  - team
                  - tenant
                  type: object
                  x-kubernetes-validations:
                  - message: an entry shares one thing; set either ports or datastore
                    rule: has(self.ports) != (has(self.datastore) && self.datastore
                      != '')
                maxItems: 32
                nullable: true
                type: array
                x-kubernetes-list-type: atomic
              hostnames:
                description: Hostnames are the DNS names that the tenant's routes
                  may serve. They must be within the Team's domains.
                items:
                  description: Hostname is a DNS name, or a wildcard for every name
                    below one.
                  maxLength: 253
                  pattern: ^(\*\.)?([a-z0-9]([-a-z0-9]*[a-z0-9])?\.)+[a-z]([-a-z0-9]*[a-z0-9])?$
                  title: a lowercase DNS name such as shop.example.org or *.shop.example.org,
                    with no scheme, port or path
                  type: string
                maxItems: 32
                nullable: true
                type: array
                x-kubernetes-list-type: set
              ingress:
                description: Ingress lists who may reach the tenant's load balancers.
                  It needs quota.loadBalancers. Defaults to nobody.
                items:
                  description: Ingress is one source that may reach a tenant's pods
                    through its load balancers.
                  properties:
                    cidr:
                      description: |-
                        CIDR is the clients' address range. Without Cilium it never includes the cluster's pods, and 0.0.0.0/0 means the
                        internet without the private ranges.
                      maxLength: 49
                      pattern: ^[0-9a-fA-F.:]+/[0-9]{1,3}$
                      title: an address range such as 10.0.0.0/16
                      type: string
                    ports:
                      default:
                      - 443
                      description: Ports are the ports that the pods listen on, which
                        a Service calls targetPort. Each is from 1 to 65535. Defaults
                        to 443.
                      items:
                        format: int32
                        maximum: 65535
                        minimum: 1
                        type: integer
                      maxItems: 16
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: set
                    protocol:
                      default: TCP
                      description: Protocol is TCP or UDP. Defaults to TCP.
                      enum:
                      - TCP
                      - UDP
                      - ""
                      type: string
                  required:
                  - cidr
                  type: object
                maxItems: 32
                nullable: true
                type: array
              isolation:
                default: {}
                description: Isolation says how far the tenant is kept apart from
                  other tenants.
                properties:
                  compute:
                    allOf:
                    - enum:
                      - shared
                      - nodes
                      - cluster
                      - account
                      - ""
                    description: |-
                      Compute says what the tenant has to itself: shared (nothing), nodes, cluster or account. Defaults to the weakest
                      level that the compliance tier allows.
                    nullable: true
                    type: string
                  mode:
                    default: namespace
                    description: |-
                      Mode is namespace, or vcluster for a virtual cluster with its own API server and CRDs. A vcluster tenant cannot
                      go back to namespace. Defaults to namespace.
                    enum:
                    - namespace
                    - vcluster
                    - ""
                    type: string
                type: object
              labels:
                additionalProperties:
                  nullable: true
                  type: string
                description: Labels are set on the namespace, and profiles select
                  tenants by them. The Team must allow each key and value.
                maxProperties: 32
                nullable: true
                type: object
              lifecycle:
                default: active
                description: |-
                  Lifecycle is active, suspended or decommissioning. A tenant that is not active admits no new pods, loses its
                  grants, has its ingress closed and has GitOps paused. A flight tenant can be deleted only while it is
                  decommissioning. Defaults to active.
                enum:
                - active
                - suspended
                - decommissioning
                - ""
                type: string
              quota:
                description: |-
                  Quota limits the namespace's resources, and must be within the Team's maxQuota. Each key defaults to a matching
                  profile's value, or else to 4 CPUs, 8Gi of memory, 20 pods and no load balancers.
                nullable: true
                properties:
                  cpu:
                    description: CPU limits the sum of the pods' CPU requests, such
                      as 4 or "500m".
                    nullable: true
                    x-kubernetes-int-or-string: true
                  loadBalancers:
                    description: LoadBalancers limits the number of Services of type
                      LoadBalancer.
                    format: int64
                    maximum: 1000
                    minimum: 0
                    nullable: true
                    type: integer
                  memory:
                    description: Memory limits the sum of the pods' memory requests,
                      such as 8Gi.
                    nullable: true
                    x-kubernetes-int-or-string: true
                  persistentVolumeClaims:
                    description: PersistentVolumeClaims limits the number of volume
                      claims.
                    format: int64
                    maximum: 100000
                    minimum: 0
                    nullable: true
                    type: integer
                  pods:
                    description: Pods limits the number of pods.
                    format: int64
                    maximum: 100000
                    minimum: 0
                    nullable: true
                    type: integer
                  storage:
                    description: Storage limits the sum of the volume claims' requests,
                      such as 100Gi.
                    nullable: true
                    x-kubernetes-int-or-string: true
                type: object
              team:
                description: Team is the name of the Team that owns the tenant. A
                  claim must be in that Team's claimNamespace. Immutable.
                maxLength: 40
                pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                title: lowercase letters, digits and hyphens, with a letter first
                  and no hyphen last
                type: string
                x-kubernetes-validations:
                - message: a tenant cannot change teams; create a new tenant instead
                  rule: self == oldSelf
              uses:
                description: Uses lists the ports and stores of other tenants that
                  this one reaches, once those grant them.
                items:
                  description: Use asks for some ports, or one store, of another tenant.
                    It has no effect until that tenant lists it in its grants.
                  properties:
                    datastore:
                      description: Datastore is the name that the other tenant has
                        for the store.
                      maxLength: 40
                      nullable: true
                      pattern: ^$|^[a-z]([-a-z0-9]*[a-z0-9])?$
                      title: lowercase letters, digits and hyphens, with a letter
                        first and no hyphen last
                      type: string
                    name:
                      description: Name starts the names of its bindings. A workload's
                        access, or a queue's sources, call a used store by it.
                      maxLength: 40
                      pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                      title: lowercase letters, digits and hyphens, with a letter
                        first and no hyphen last
                      type: string
                    ports:
                      description: |-
                        Ports are the TCP ports of the other tenant's pods that this tenant's pods reach. Every workload is then given
                        that tenant's namespace as <NAME>_NAMESPACE. Set either ports or datastore.
                      items:
                        format: int32
                        maximum: 65535
                        minimum: 1
                        type: integer
                      maxItems: 16
                      minItems: 1
                      nullable: true
                      type: array
                      x-kubernetes-list-type: set
                    team:
                      description: Team is the other tenant's team. Unless it is this
                        tenant's own, the Team's sharesWith must list it.
                      maxLength: 40
                      pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                      title: lowercase letters, digits and hyphens, with a letter
                        first and no hyphen last
                      type: string
                    tenant:
                      description: Tenant is the other tenant's name.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      title: lowercase letters, digits and hyphens, with no hyphen
                        first or last
                      type: string
                  required:
                  - name
                  - team
                  - tenant
                  type: object
                  x-kubernetes-validations:
                  - message: an entry uses one thing; set either ports or datastore
                    rule: has(self.ports) != (has(self.datastore) && self.datastore
                      != '')
                maxItems: 32
                nullable: true
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              workloads:
                description: |-
                  Workloads lists the identities that pods run as. Defaults to one workload, app, with readwrite on every store.
                  An empty list means no workloads.
                items:
                  description: Workload is a ServiceAccount, its IAM role and its
                    bindings ConfigMap.
                  properties:
                    access:
                      description: Access lists the stores that the workload may use.
                        Defaults to none.
                      items:
                        description: Access grants a workload the use of one store,
                          or of all of them.
                        properties:
                          datastore:
                            description: Datastore is the name of a store or of a
                              uses entry, or "*" for every store that the tenant owns.
                            maxLength: 40
                            minLength: 1
                            type: string
                          level:
                            default: read
                            description: |-
                              Level is read, readwrite, send or owner. Reading a queue consumes its messages. Send is for queues and topics, and
                              cannot receive. Owner is for relational stores, and can change the schema. Read is refused on a topic, a cache, and
                              a relational store with shared logins. Defaults to read.
                            enum:
                            - read
                            - readwrite
                            - send
                            - owner
                            - ""
                            type: string
                          prefix:
                            description: |-
                              Prefix limits access to an objectStore to the keys that start with it, such as public/. Defaults to the whole
                              bucket.
                            maxLength: 128
                            nullable: true
                            pattern: ^$|^[A-Za-z0-9!_.()=@+-][A-Za-z0-9!_.()=@+/-]*$
                            title: letters, digits and !_.()=@+-/, with no slash first
                              and no wildcard
                            type: string
                        required:
                        - datastore
                        type: object
                      maxItems: 48
                      nullable: true
                      type: array
                    env:
                      additionalProperties:
                        nullable: true
                        type: string
                      description: |-
                        Env maps a variable's name to one of the workload's bindings, such as DATABASE_URL: DB_URL, for software that
                        expects its own names. The variable goes where its binding is, so a password stays in the Secret.
                      maxProperties: 64
                      nullable: true
                      type: object
                    name:
                      description: |-
                        Name is the ServiceAccount's name. Its bindings are in the ConfigMap <name>-datastores, and its passwords in the
                        Secret <name>-credentials.
                      maxLength: 40
                      pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                      title: lowercase letters, digits and hyphens, with a letter
                        first and no hyphen last
                      type: string
                    policies:
                      description: Policies lists names from the Team's policies,
                        which grant access to AWS services that are not stores.
                      items:
                        description: Name names a team, datastore, workload or app.
                        maxLength: 40
                        pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                        title: lowercase letters, digits and hyphens, with a letter
                          first and no hyphen last
                        type: string
                      maxItems: 10
                      nullable: true
                      type: array
                      x-kubernetes-list-type: set
                  required:
                  - name
                  type: object
                maxItems: 10
                nullable: true
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
            required:
            - team
            type: object
          status:
            description: TenantStatus is what a tenant has, and what it must remember.
            properties:
              accepted:
                description: |-
                  Accepted is the last accepted declaration, with the records that it was
                  accepted against. It stays in force while a newer one is refused.
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-preserve-unknown-fields: true
              assignedIDs:
                description: |-
                  AssignedIDs holds the IDs that AWS gave the tenant's key and securityGroup.
                  A tenant that is created again adopts them by these.
                properties:
                  key:
                    description: Key is the ID of the tenant's KMS key.
                    type: string
                  securityGroup:
                    description: SecurityGroup is the ID of its stores' security group.
                    type: string
                type: object
              cluster:
                description: Cluster is the name of its TenantCluster.
                type: string
              datastores:
                description: Datastores lists the declared stores.
                items:
                  description: DatastoreStatus is the state of one declared store.
                  properties:
                    adoption:
                      description: |-
                        Adoption is the tenant's right to a store that it did not create. Listed means that its Team lists the adoption.
                        Withdrawn means that the Team no longer does, so the tenant can neither reach, change nor delete the store.
                        Unlisted means that the entry went while the first release ran, so the tenant keeps its access and cannot delete the store.
                      enum:
                      - Listed
                      - Withdrawn
                      - Unlisted
                      type: string
                    armed:
                      description: Armed means that removing the entry, or deleting
                        the tenant, destroys the store.
                      type: boolean
                    arn:
                      description: ARN is its ARN.
                      type: string
                    companionARN:
                      description: CompanionARN is its dead-letter queue, or a cache's
                        user.
                      type: string
                    composed:
                      description: Composed means that the store has been asked of
                        AWS, so it may exist in any phase.
                      type: boolean
                    createdAs:
                      description: CreatedAs is its first name, if it was renamed.
                      type: string
                    endpoint:
                      description: Endpoint is where a client connects, or the name
                        that it uses.
                      type: string
                    externalName:
                      description: ExternalName is how AWS knows it, and what an adoption
                        names.
                      type: string
                    fixed:
                      additionalProperties:
                        type: string
                      description: Fixed holds the settings that AWS cannot change
                        in place.
                      type: object
                    hadLogins:
                      description: HadLogins means that a relational store has or
                        had a user for each workload, which a copy of it would have
                        too.
                      type: boolean
                    kept:
                      description: Kept names the settings that the store had in AWS
                        and that no option declares. Leasehold leaves them as they
                        are.
                      items:
                        type: string
                      type: array
                    keptAt:
                      description: KeptAt holds the tiers in the store's AWS tags,
                        if either is above the tenant's. The tenant then neither uses
                        nor changes the store.
                      properties:
                        compliance:
                          description: Compliance is the compliance tier.
                          enum:
                          - standard
                          - elevated
                          - hipaa
                          - pci
                          type: string
                        environment:
                          description: Environment is the environment tier.
                          enum:
                          - ground
                          - flight
                          type: string
                      type: object
                    kind:
                      description: Kind is its kind.
                      enum:
                      - relational
                      - keyValue
                      - objectStore
                      - queue
                      - cache
                      - stream
                      - topic
                      title: a datastore kind
                      type: string
                    logins:
                      description: Logins says where the login Job reaches the store.
                        It stays until the Job has locked out every login that it
                        made.
                      properties:
                        host:
                          description: Host is where the store listens.
                          type: string
                        masterSecretARN:
                          description: MasterSecretARN is the Secrets Manager secret
                            with a relational store's master password.
                          type: string
                      type: object
                    message:
                      description: Message says what the store waits for, or gives
                        the AWS error.
                      type: string
                    name:
                      description: Name is the store's name in the declaration.
                      type: string
                    observeOnly:
                      description: ObserveOnly means that something else manages the
                        store, and that Leasehold only reads its settings.
                      type: boolean
                    phase:
                      description: Phase is read from the store's own resources.
                      enum:
                      - Pending
                      - Provisioning
                      - Ready
                      - Failed
                      type: string
                    secretARN:
                      description: SecretARN is the Secrets Manager secret with a
                        relational store's master password.
                      type: string
                  required:
                  - kind
                  - name
                  - phase
                  type: object
                type: array
              destroying:
                description: Destroying lists the armed stores that left the declaration,
                  until AWS has deleted them.
                items:
                  description: DestroyingDatastore is a store whose deletion has begun.
                  properties:
                    error:
                      description: Error says why AWS refuses the deletion, if it
                        does. The provider keeps trying.
                      type: string
                    externalName:
                      description: ExternalName is how AWS knows it.
                      type: string
                    kind:
                      description: Kind is its kind.
                      enum:
                      - relational
                      - keyValue
                      - objectStore
                      - queue
                      - cache
                      - stream
                      - topic
                      title: a datastore kind
                      type: string
                    managedKind:
                      description: ManagedKind is that managed resource's kind, if
                        it is not the usual one for this kind of store.
                      type: string
                    managedResource:
                      description: ManagedResource is the name of the managed resource
                        that holds its data, in the infrastructure namespace.
                      type: string
                    name:
                      description: Name is the name that the store was first created
                        with.
                      type: string
                  required:
                  - kind
                  - managedResource
                  - name
                  type: object
                type: array
              environmentTier:
                description: EnvironmentTier is the tier in force, declared or defaulted.
                enum:
                - ground
                - flight
                type: string
              gateway:
                description: Gateway is the Gateway that its routes name as their
                  parent.
                properties:
                  from:
                    description: From lists further sources of the gateway's traffic,
                      for a gateway that has no proxy pods in its own namespace.
                    properties:
                      cidrs:
                        description: |-
                          CIDRs lists the subnets of a load balancer that sends straight to pods, such as an ALB. Without Cilium they must
                          hold no pod and no node.
                        items:
                          description: CIDR is an address range.
                          maxLength: 49
                          pattern: ^[0-9a-fA-F.:]+/[0-9]{1,3}$
                          title: an address range such as 10.0.0.0/16
                          type: string
                        maxItems: 16
                        type: array
                        x-kubernetes-list-type: set
                      namespaces:
                        description: Namespaces lists the namespaces of the gateway's
                          proxy pods, such as envoy-gateway-system. None may be a
                          tenant's.
                        items:
                          description: DNSLabel names a namespace, tenant or cluster.
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          title: lowercase letters, digits and hyphens, with no hyphen
                            first or last
                          type: string
                        maxItems: 8
                        type: array
                        x-kubernetes-list-type: set
                    type: object
                  name:
                    description: Name is the Gateway's name.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    title: 'a Kubernetes object name: lowercase letters, digits, hyphens
                      and dots'
                    type: string
                  namespace:
                    description: Namespace is the namespace of the Gateway. Tenants
                      accept traffic from it.
                    maxLength: 63
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    title: lowercase letters, digits and hyphens, with no hyphen first
                      or last
                    type: string
                required:
                - name
                - namespace
                type: object
              grants:
                description: Grants has the state of each entry of spec.grants that
                  is in force.
                items:
                  description: ShareStatus is the state of one entry of grants or
                    uses.
                  properties:
                    datastore:
                      description: Datastore is the owner's name for the store.
                      type: string
                    message:
                      description: Message says what the entry waits for, why it has
                        failed, or what it gets less of than it asks.
                      type: string
                    name:
                      description: Name is the name of a uses entry.
                      type: string
                    phase:
                      description: Phase is Pending while the other half is missing,
                        and Failed if the two halves cannot be joined.
                      enum:
                      - Pending
                      - Provisioning
                      - Ready
                      - Failed
                      type: string
                    ports:
                      description: Ports are those of the entry's ports that both
                        tenants declare.
                      items:
                        format: int32
                        type: integer
                      type: array
                    team:
                      description: Team is the other tenant's team.
                      type: string
                    tenant:
                      description: Tenant is the other tenant's name.
                      type: string
                  required:
                  - phase
                  - team
                  - tenant
                  type: object
                type: array
              isolation:
                description: Isolation is the isolation in force.
                properties:
                  compute:
                    description: Compute is what the tenant has to itself.
                    enum:
                    - shared
                    - nodes
                    - cluster
                    - account
                    type: string
                  connect:
                    description: Connect says how the team reaches the virtual cluster.
                    type: string
                  kubeconfigSecret:
                    description: KubeconfigSecret is the Secret, in the namespace,
                      whose key config reaches the virtual cluster.
                    type: string
                  mode:
                    description: Mode is namespace or vcluster.
                    enum:
                    - namespace
                    - vcluster
                    type: string
                type: object
              keptSubnetIDs:
                additionalProperties:
                  items:
                    type: string
                  type: array
                description: |-
                  KeptSubnetIDs holds the subnets of each cache, stream and node group that is not in the ones that a new one
                  would get, by composed-resource key.
                type: object
              namespace:
                description: Namespace is the tenant's namespace.
                type: string
              nodeGroups:
                description: NodeGroups lists its group of dedicated nodes, and then
                  any that this group replaces.
                items:
                  description: NodeGroupStatus is one group of dedicated nodes.
                  properties:
                    instanceType:
                      description: InstanceType is the EC2 instance type of its nodes.
                      type: string
                    message:
                      description: Message says what will happen to the group, or
                        what the platform team should do about it.
                      type: string
                    name:
                      description: Name is the group's name in EKS.
                      type: string
                    retiring:
                      description: Retiring means that the group is being replaced.
                      type: boolean
                    version:
                      description: Version is the Kubernetes version that its nodes
                        run.
                      type: string
                  required:
                  - name
                  type: object
                type: array
              resourceIDs:
                additionalProperties:
                  type: string
                description: |-
                  ResourceIDs holds the IDs that AWS gave the tenant's ingress rules, Pod Identity associations, backup plan and
                  backup selections, by composed-resource key. A second hub adopts them by these, as composed/<key>.
                type: object
              retained:
                description: Retained lists the stores that left the declaration and
                  are still in AWS.
                items:
                  description: RetainedDatastore is a store that is no longer declared.
                    Declaring it again takes it back.
                  properties:
                    adoption:
                      description: |-
                        Adoption is the tenant's right to a store that it did not create. Listed means that its Team lists the adoption.
                        Withdrawn means that the Team no longer does, so the tenant can neither reach, change nor delete the store.
                        Unlisted means that the entry went while the first release ran, so the tenant keeps its access and cannot delete the store.
                      enum:
                      - Listed
                      - Withdrawn
                      - Unlisted
                      type: string
                    arn:
                      description: ARN is its ARN.
                      type: string
                    companionARN:
                      description: CompanionARN is its dead-letter queue, or a cache's
                        user.
                      type: string
                    createdAs:
                      description: CreatedAs is its first name, if it was renamed.
                      type: string
                    externalName:
                      description: ExternalName is how AWS knows it, and what an adoption
                        names.
                      type: string
                    fixed:
                      additionalProperties:
                        type: string
                      description: Fixed holds the settings that AWS cannot change
                        in place.
                      type: object
                    hadLogins:
                      description: HadLogins means that a relational store has or
                        had a user for each workload, which a copy of it would have
                        too.
                      type: boolean
                    keptAt:
                      description: KeptAt holds the tiers in the store's AWS tags,
                        if either is above the tenant's. The tenant then neither uses
                        nor changes the store.
                      properties:
                        compliance:
                          description: Compliance is the compliance tier.
                          enum:
                          - standard
                          - elevated
                          - hipaa
                          - pci
                          type: string
                        environment:
                          description: Environment is the environment tier.
                          enum:
                          - ground
                          - flight
                          type: string
                      type: object
                    key:
                      description: Key is the ID of the tenant's KMS key.
                      type: string
                    kind:
                      description: Kind is its kind.
                      enum:
                      - relational
                      - keyValue
                      - objectStore
                      - queue
                      - cache
                      - stream
                      - topic
                      title: a datastore kind
                      type: string
                    logins:
                      description: Logins says where the login Job reaches the store.
                        It stays until the Job has locked out every login that it
                        made.
                      properties:
                        host:
                          description: Host is where the store listens.
                          type: string
                        masterSecretARN:
                          description: MasterSecretARN is the Secrets Manager secret
                            with a relational store's master password.
                          type: string
                      type: object
                    message:
                      description: Message says why the store's logins are not locked
                        out yet, if the login Job has failed to do that.
                      type: string
                    name:
                      description: Name is the store's name in the declaration.
                      type: string
                    observeOnly:
                      description: ObserveOnly means that something else manages the
                        store, and that Leasehold only reads its settings.
                      type: boolean
                    securityGroup:
                      description: SecurityGroup is the ID of its stores' security
                        group.
                      type: string
                  required:
                  - kind
                  - name
                  type: object
                type: array
              supersedes:
                description: Supersedes identifies the memory on the tenant's namespace,
                  for as long as this status is newer than it.
                type: string
              uses:
                description: |-
                  Uses has the state of each entry of spec.uses that is in force. An entry that is not granted looks the same whether
                  or not the other tenant exists.
                items:
                  description: ShareStatus is the state of one entry of grants or
                    uses.
                  properties:
                    datastore:
                      description: Datastore is the owner's name for the store.
                      type: string
                    message:
                      description: Message says what the entry waits for, why it has
                        failed, or what it gets less of than it asks.
                      type: string
                    name:
                      description: Name is the name of a uses entry.
                      type: string
                    phase:
                      description: Phase is Pending while the other half is missing,
                        and Failed if the two halves cannot be joined.
                      enum:
                      - Pending
                      - Provisioning
                      - Ready
                      - Failed
                      type: string
                    ports:
                      description: Ports are those of the entry's ports that both
                        tenants declare.
                      items:
                        format: int32
                        type: integer
                      type: array
                    team:
                      description: Team is the other tenant's team.
                      type: string
                    tenant:
                      description: Tenant is the other tenant's name.
                      type: string
                  required:
                  - phase
                  - team
                  - tenant
                  type: object
                type: array
              workloads:
                description: Workloads lists each workload's role.
                items:
                  description: WorkloadStatus is one workload's identity.
                  properties:
                    name:
                      description: Name is the workload's name.
                      type: string
                    roleARN:
                      description: RoleARN is its IAM role.
                      type: string
                  required:
                  - name
                  type: object
                type: array
            type: object
        required:
        - spec
        type: object
    served: true
