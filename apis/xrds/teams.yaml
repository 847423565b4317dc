# Generated from the Go types in apis/ by `make generate`. Do not edit.
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: teams.leasehold.dev
spec:
  enforcedCompositionRef:
    name: team.leasehold.dev
  group: leasehold.dev
  names:
    categories:
    - leasehold
    kind: Team
    listKind: TeamList
    plural: teams
    singular: team
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=='Accepted')].status
      name: ACCEPTED
      type: string
    name: v1alpha1
    referenceable: true
    schema:
      openAPIV3Schema:
        description: |-
          Team sets the limits within which a product team may declare tenants. It also composes the access that the
          team's developers have.
        properties:
          spec:
            description: TeamSpec says what a team's tenants may use.
            properties:
              admission:
                description: |-
                  Admission lists the priority classes, CSI drivers and annotations that the team may use although admission refuses
                  them by default.
                nullable: true
                properties:
                  annotations:
                    additionalProperties:
                      items:
                        type: string
                      nullable: true
                      type: array
                    description: |-
                      Annotations maps each guarded annotation that pods, Services and routes may have to its allowed values, such as
                      a load balancer's certificate. The value "*" allows any. Defaults to none.
                    maxProperties: 32
                    nullable: true
                    type: object
                  csiDrivers:
                    description: |-
                      CSIDrivers lists the drivers that a pod's inline volumes may use, beside those of the Secrets Store, cert-manager
                      and SPIFFE. Defaults to none.
                    items:
                      description: ObjectName names a Kubernetes object.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      title: 'a Kubernetes object name: lowercase letters, digits,
                        hyphens and dots'
                      type: string
                    maxItems: 16
                    nullable: true
                    type: array
                    x-kubernetes-list-type: set
                  priorityClasses:
                    description: |-
                      PriorityClasses lists the priority classes that pods may use, beside the cluster's default class and those whose
                      value is 0 or less. Such pods can preempt other tenants' pods. Defaults to none.
                    items:
                      description: ObjectName names a Kubernetes object.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      title: 'a Kubernetes object name: lowercase letters, digits,
                        hyphens and dots'
                      type: string
                    maxItems: 16
                    nullable: true
                    type: array
                    x-kubernetes-list-type: set
                type: object
              adoptions:
                description: Adoptions assigns existing namespaces and AWS resources
                  to the team's tenants.
                items:
                  description: Adoption assigns one existing namespace or AWS resource
                    to one tenant.
                  properties:
                    externalName:
                      description: |-
                        ExternalName is the namespace's name, the store's name in AWS, or the ID that AWS gave anything else. A queue
                        may also be given by its URL, and a stream must be given by its ARN.
                      maxLength: 255
                      pattern: ^[A-Za-z0-9_][A-Za-z0-9._:/-]*$
                      title: a name, ID, URL or ARN, with no wildcard
                      type: string
                    kind:
                      allOf:
                      - enum:
                        - relational
                        - keyValue
                        - objectStore
                        - queue
                        - cache
                        - stream
                        - topic
                        - ""
                      description: |-
                        Kind limits a datastore's adoption to one kind of store, so that the tenant cannot use the name in another AWS
                        service. Defaults to any kind.
                      nullable: true
                      title: a datastore kind
                      type: string
                    observeOnly:
                      description: |-
                        ObserveOnly gives the tenant grants, egress and bindings on a store that something else manages. Leasehold only
                        reads that store's settings, and applies none of the entry's options. It works for every kind. Defaults to false.
                      nullable: true
                      type: boolean
                    resource:
                      description: |-
                        Resource says what is adopted: namespace, key, securityGroup, datastore/<name>, or composed/<key> with a key from
                        the tenant's status.resourceIDs. Keep a store's entry for as long as the tenant uses the store: removing it
                        withdraws the tenant's access and its power to delete.
                      maxLength: 150
                      pattern: ^(namespace|key|securityGroup|datastore/[a-z]([-a-z0-9]{0,38}[a-z0-9])?|composed/[a-z][-a-z0-9/]*)$
                      title: namespace, key, securityGroup, datastore/<name> or composed/<key>
                      type: string
                    takenOver:
                      description: |-
                        TakenOver says that the first release has already taken over this relational store or cache, whose adoption is
                        otherwise refused. Never set it for one that was not: Leasehold would replace its logins and cut off its clients. It has no effect on other kinds.
                      nullable: true
                      type: boolean
                    tenant:
                      description: Tenant is the name of the tenant that adopts it.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      title: lowercase letters, digits and hyphens, with no hyphen
                        first or last
                      type: string
                  required:
                  - externalName
                  - resource
                  - tenant
                  type: object
                maxItems: 256
                nullable: true
                type: array
                x-kubernetes-list-map-keys:
                - tenant
                - resource
                x-kubernetes-list-type: map
              claimNamespace:
                description: ClaimNamespace is the namespace that holds the team's
                  claims. Defaults to the Team's name.
                maxLength: 63
                nullable: true
                pattern: ^$|^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                title: lowercase letters, digits and hyphens, with no hyphen first
                  or last
                type: string
              clusters:
                description: Clusters lists the names or aliases of the clusters that
                  the team may use. Defaults to every cluster.
                items:
                  description: DNSLabel names a namespace, tenant or cluster.
                  maxLength: 63
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                  title: lowercase letters, digits and hyphens, with no hyphen first
                    or last
                  type: string
                maxItems: 64
                minItems: 1
                nullable: true
                type: array
                x-kubernetes-list-type: set
              complianceTiers:
                default:
                - standard
                description: |-
                  ComplianceTiers lists the tiers that the team may use, out of standard, elevated, hipaa and pci. Defaults to
                  standard only.
                items:
                  description: ComplianceTier names a set of controls. Each tier includes
                    the controls of the tiers below it.
                  enum:
                  - standard
                  - elevated
                  - hipaa
                  - pci
                  type: string
                maxItems: 4
                minItems: 1
                type: array
                x-kubernetes-list-type: set
              datastoreKinds:
                description: DatastoreKinds lists the kinds of store that the team
                  may use. Defaults to every kind. An empty list means none.
                items:
                  description: DatastoreKind is a kind of store.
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
                maxItems: 16
                nullable: true
                type: array
                x-kubernetes-list-type: set
              developers:
                description: Developers identifies the team's people in Kubernetes
                  and AWS.
                nullable: true
                properties:
                  group:
                    description: Group is the developers' Kubernetes group. Defaults
                      to team-<name>:developers.
                    maxLength: 253
                    nullable: true
                    pattern: ^$|^[A-Za-z0-9][A-Za-z0-9 :@._/+=,-]*$
                    title: letters, digits, spaces and :@._/+=,-
                    type: string
                  principalARNs:
                    description: |-
                      PrincipalARNs lists the IAM roles and users that may assume the role DeveloperAccess-<team>, which EKS maps to
                      the group.
                    items:
                      description: PrincipalARN is the ARN of an IAM role or user.
                      maxLength: 200
                      pattern: ^arn:aws(-cn|-us-gov)?:iam::[0-9]{12}:(role|user)/[A-Za-z0-9+=,.@_/-]+$
                      title: the ARN of an IAM role or user, such as arn:aws:iam::111122223333:role/example
                      type: string
                    maxItems: 8
                    nullable: true
                    type: array
                    x-kubernetes-list-type: set
                type: object
              domains:
                description: |-
                  Domains lists the DNS names that the team's tenants may use as hostnames. A wildcard covers every name below it,
                  at any depth. Defaults to none.
                items:
                  description: Hostname is a DNS name, or a wildcard for every name
                    below one.
                  maxLength: 253
                  pattern: ^(\*\.)?([a-z0-9]([-a-z0-9]*[a-z0-9])?\.)+[a-z]([-a-z0-9]*[a-z0-9])?$
                  title: a lowercase DNS name such as shop.example.org or *.shop.example.org,
                    with no scheme, port or path
                  type: string
                maxItems: 64
                nullable: true
                type: array
                x-kubernetes-list-type: set
              images:
                description: |-
                  Images lists the prefixes of the images that the team's pods may run, such as registry.example.org/shop/. A
                  prefix matches only whole parts of a path, and one with no registry is on Docker Hub. Defaults to any image. An
                  empty list means none.
                items:
                  description: ImagePrefix is a registry, a path in one, a repository
                    or one image. It matches only whole parts of a path.
                  maxLength: 255
                  type: string
                maxItems: 64
                nullable: true
                type: array
                x-kubernetes-list-type: atomic
              labels:
                additionalProperties:
                  items:
                    type: string
                  nullable: true
                  type: array
                description: |-
                  Labels maps each namespace label that the team may set to its allowed values. Keys of Leasehold, Crossplane and
                  Kubernetes are reserved.
                maxProperties: 64
                nullable: true
                type: object
              limits:
                description: |-
                  Limits caps the number of the team's tenants, and the number and size of each tenant's stores. Lowering a limit
                  deletes and disconnects nothing.
                nullable: true
                properties:
                  datastoreKinds:
                    additionalProperties:
                      description: StoreCount is a number of stores.
                      format: int32
                      maximum: 1000
                      minimum: 0
                      nullable: true
                      type: integer
                    description: |-
                      DatastoreKinds maps a kind of store to the most stores of that kind that any one tenant may declare. A kind that
                      is not listed has no limit.
                    maxProperties: 16
                    nullable: true
                    type: object
                  maxACU:
                    description: |-
                      MaxACU is the highest maxACU that any one relational store may have. A store that sets none has 8. Defaults to no
                      limit.
                    maximum: 256
                    minimum: 1
                    nullable: true
                    type: number
                  tenants:
                    description: |-
                      Tenants is the most tenants that the team may have on one hub. A new tenant beyond it is refused until there is
                      room, and one that runs is never affected. Defaults to no limit.
                    format: int32
                    maximum: 1000
                    minimum: 0
                    nullable: true
                    type: integer
                type: object
              maxQuota:
                description: |-
                  MaxQuota is the highest quota that each of the team's tenants may have. A key that is not set has no limit,
                  except loadBalancers, which defaults to 0.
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
              policies:
                additionalProperties:
                  description: PolicyARN is the ARN of a managed IAM policy.
                  maxLength: 256
                  nullable: true
                  pattern: ^arn:aws(-cn|-us-gov)?:iam::([0-9]{12}|aws):policy/[A-Za-z0-9+=,.@_/-]+$
                  title: an IAM policy ARN such as arn:aws:iam::111122223333:policy/example
                  type: string
                description: |-
                  Policies maps a name to a managed IAM policy that the team's workloads may attach. The permissions boundary
                  still applies.
                maxProperties: 64
                nullable: true
                type: object
              sharesWith:
                description: |-
                  SharesWith lists the other teams whose tenants this team's tenants may grant to or use. Each of the two Teams must
                  list the other. Tenants of one team need no entry. Defaults to none.
                items:
                  description: Name names a team, datastore, workload or app.
                  maxLength: 40
                  pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                  title: lowercase letters, digits and hyphens, with a letter first
                    and no hyphen last
                  type: string
                maxItems: 128
                nullable: true
                type: array
                x-kubernetes-list-type: set
              tags:
                additionalProperties:
                  nullable: true
                  type: string
                description: |-
                  Tags are AWS tags for everything that Leasehold makes for the team and its tenants. They win over a TenantCluster's
                  aws.tags, and follow the same rules. They are not Kubernetes labels.
                maxProperties: 20
                nullable: true
                type: object
            type: object
          status:
            description: TeamStatus says how the team's developers get access.
            properties:
              group:
                description: Group is the developers' Kubernetes group.
                type: string
              message:
                description: Message says what the Team is waiting for.
                type: string
              roleARNs:
                description: RoleARNs lists the roles that the developers assume,
                  one for each AWS account.
                items:
                  type: string
                type: array
            type: object
        required:
        - spec
        type: object
    served: true
