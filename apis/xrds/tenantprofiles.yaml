# Generated from the Go types in apis/ by `make generate`. Do not edit.
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: tenantprofiles.leasehold.dev
spec:
  enforcedCompositionRef:
    name: tenantprofile.leasehold.dev
  group: leasehold.dev
  names:
    categories:
    - leasehold
    kind: TenantProfile
    listKind: TenantProfileList
    plural: tenantprofiles
    singular: tenantprofile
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
          TenantProfile adds quota and Kubernetes objects to every tenant that it selects. Any number of profiles may
          select one tenant. The profile itself composes nothing, and only reports whether it is valid.
        properties:
          spec:
            description: TenantProfileSpec says which tenants a profile selects, and
              what it adds to them.
            properties:
              containerDefaults:
                description: |-
                  ContainerDefaults replaces the built-in requests and limits of a container that declares none. A tenant's own
                  replace these in turn.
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
              quota:
                description: Quota overrides the default quota. A tenant's own quota
                  overrides it in turn.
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
              resources:
                description: |-
                  Resources lists the objects to create in each tenant's namespace, up to 32 KiB in all. Valid kinds are
                  NetworkPolicy, CiliumNetworkPolicy, ResourceQuota, LimitRange, ServiceAccount, Role, RoleBinding,
                  ClusterRoleBinding and ConfigMap. Templates in them are not expanded.
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                maxItems: 20
                nullable: true
                type: array
              selector:
                description: Selector matches the labels of a tenant's namespace.
                  An empty selector matches every tenant.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                            the values array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            type: string
                          nullable: true
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    nullable: true
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    nullable: true
                    type: object
                type: object
                x-kubernetes-map-type: atomic
            required:
            - selector
            type: object
        required:
        - spec
        type: object
    served: true
