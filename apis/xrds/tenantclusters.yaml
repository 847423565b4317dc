# Generated from the Go types in apis/ by `make generate`. Do not edit.
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: tenantclusters.leasehold.dev
spec:
  enforcedCompositionRef:
    name: tenantcluster.leasehold.dev
  group: leasehold.dev
  names:
    categories:
    - leasehold
    kind: TenantCluster
    listKind: TenantClusterList
    plural: tenantclusters
    singular: tenantcluster
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=='Accepted')].status
      name: ACCEPTED
      type: string
    - jsonPath: .spec.zone
      name: ZONE
      type: string
    - jsonPath: .spec.local
      name: LOCAL
      type: boolean
    - jsonPath: .status.creation.step
      name: STEP
      type: string
    name: v1alpha1
    referenceable: true
    schema:
      openAPIV3Schema:
        description: |-
          TenantCluster registers or creates a cluster that hosts tenants, and composes what that cluster needs only once. Its name
          is part of every AWS name, so it is permanent. A field is needed only when a feature uses it, and the refusal
          then names the missing field.
        properties:
          spec:
            description: TenantClusterSpec describes a cluster.
            properties:
              aliases:
                description: Aliases are other names that tenants and Teams may use
                  for the cluster.
                items:
                  description: DNSLabel names a namespace, tenant or cluster.
                  maxLength: 63
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                  title: lowercase letters, digits and hyphens, with no hyphen first
                    or last
                  type: string
                maxItems: 8
                nullable: true
                type: array
                x-kubernetes-list-type: set
              aws:
                default: {}
                description: AWS says where the cluster and its tenants' stores are.
                properties:
                  accessLogBucket:
                    description: AccessLogBucket is the bucket that receives S3 access
                      logs. The hipaa and pci tiers use it.
                    nullable: true
                    pattern: ^$|^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$
                    title: a bucket's name, not its ARN
                    type: string
                  accountID:
                    description: AccountID is the AWS account's ID. Quote it in YAML.
                      Immutable once set.
                    maxLength: 12
                    nullable: true
                    pattern: ^$|^[0-9]{12}$
                    title: twelve digits, in quotes
                    type: string
                  backupRoleARN:
                    description: BackupRoleARN is the IAM role that AWS Backup assumes.
                      The hipaa and pci tiers use it.
                    maxLength: 256
                    nullable: true
                    pattern: ^$|^arn:aws(-cn|-us-gov)?:iam::[0-9]{12}:role/[A-Za-z0-9+=,.@_/-]+$
                    title: an IAM role ARN such as arn:aws:iam::111122223333:role/example
                    type: string
                  backupVaultPolicy:
                    description: |-
                      BackupVaultPolicy gives each tenant's backup vault an access policy that denies everyone the deletion of backups. The data
                      credential needs one more right for it, so apply the policies from `leasehold bootstrap` first. Turning it off removes no policy.
                    nullable: true
                    type: boolean
                  clusterName:
                    description: |-
                      ClusterName is the EKS cluster's name. Changing it moves the identities to the new cluster, and keeps every
                      store.
                    maxLength: 100
                    nullable: true
                    pattern: ^$|^[A-Za-z0-9][A-Za-z0-9_-]*$
                    title: letters, digits, hyphens and underscores
                    type: string
                  nodeInstanceType:
                    description: |-
                      NodeInstanceType is the EC2 instance type of dedicated nodes. Changing it replaces each tenant's node group, and
                      the old group stays until the new one is Ready. Defaults to m6i.xlarge.
                    maxLength: 40
                    nullable: true
                    pattern: ^$|^[a-z0-9-]+\.(medium|large|([1-9][0-9]{0,2})?xlarge|metal-[1-9][0-9]{0,2}xl)$
                    title: an instance type whose size is medium, large, xlarge or
                      a multiple of xlarge, such as m7g.2xlarge
                    type: string
                  nodeRoleARN:
                    description: NodeRoleARN is the IAM role of dedicated nodes.
                    maxLength: 256
                    nullable: true
                    pattern: ^$|^arn:aws(-cn|-us-gov)?:iam::[0-9]{12}:role/[A-Za-z0-9+=,.@_/-]+$
                    title: an IAM role ARN such as arn:aws:iam::111122223333:role/example
                    type: string
                  oidcIssuer:
                    description: OIDCIssuer is the URL of the OIDC issuer that irsa
                      trusts. By default it is read from the EKS cluster.
                    maxLength: 200
                    nullable: true
                    pattern: ^$|^https://[A-Za-z0-9.-]+(/[A-Za-z0-9._-]+)*$
                    title: an https URL with no slash last
                    type: string
                  permissionsBoundaryARN:
                    description: PermissionsBoundaryARN is the IAM policy that is
                      set as the permissions boundary of every workload role.
                    maxLength: 256
                    nullable: true
                    pattern: ^$|^arn:aws(-cn|-us-gov)?:iam::([0-9]{12}|aws):policy/[A-Za-z0-9+=,.@_/-]+$
                    title: an IAM policy ARN such as arn:aws:iam::111122223333:policy/example
                    type: string
                  region:
                    description: Region is the AWS region, which also determines the
                      partition. Immutable once set.
                    maxLength: 20
                    nullable: true
                    pattern: ^$|^([a-z]{2}|us-gov)-[a-z]+-[0-9]$
                    title: a commercial, GovCloud or China region, such as eu-west-1
                    type: string
                  tags:
                    additionalProperties:
                      nullable: true
                      type: string
                    description: |-
                      Tags are AWS tags for everything that Leasehold makes for the cluster and its tenants. A Team's tag with the same
                      key wins. Keys that start with leasehold.dev/, crossplane-, aws: or rds: are reserved, as are b1 to b24.
                    maxProperties: 20
                    nullable: true
                    type: object
                  vpc:
                    description: VPC is the network for relational stores, caches,
                      streams and dedicated nodes.
                    nullable: true
                    properties:
                      cidr:
                        description: CIDR is the VPC's IPv4 range. Immutable.
                        maxLength: 49
                        pattern: ^[0-9a-fA-F.:]+/[0-9]{1,3}$
                        title: an address range such as 10.0.0.0/16
                        type: string
                      endpointCIDRs:
                        description: |-
                          EndpointCIDRs lists the addresses of the VPC's endpoints. Tenants that call AWS may reach them on port 443. If
                          it is not set, an egress allow-list on a cluster without Cilium uses the VPC's cidr.
                        items:
                          description: CIDR is an address range.
                          maxLength: 49
                          pattern: ^[0-9a-fA-F.:]+/[0-9]{1,3}$
                          title: an address range such as 10.0.0.0/16
                          type: string
                        maxItems: 32
                        nullable: true
                        type: array
                        x-kubernetes-list-type: set
                      id:
                        description: ID is the VPC's ID. Immutable.
                        maxLength: 21
                        pattern: ^vpc-[0-9a-f]+$
                        title: an ID such as vpc-0a1b2c3d4e5f60001
                        type: string
                      nodeSecurityGroupID:
                        description: |-
                          NodeSecurityGroupID is the nodes' security group, which stores accept traffic from. It may change when the EKS
                          cluster does.
                        maxLength: 20
                        nullable: true
                        pattern: ^$|^sg-[0-9a-f]+$
                        title: an ID such as sg-0a1b2c3d4e5f60001
                        type: string
                      nodeSecurityGroupIDs:
                        description: |-
                          NodeSecurityGroupIDs lists more security groups that stores accept traffic from. Dedicated nodes have only the
                          EKS cluster security group, so one of the two fields must name it if a tenant has dedicated nodes.
                        items:
                          description: SecurityGroupID is the ID of a security group.
                          maxLength: 20
                          pattern: ^sg-[0-9a-f]+$
                          title: an ID such as sg-0a1b2c3d4e5f60001
                          type: string
                        maxItems: 8
                        nullable: true
                        type: array
                        x-kubernetes-list-type: set
                      removedSubnetIDs:
                        description: |-
                          RemovedSubnetIDs lets the subnets that it lists be taken out of subnetIDs, such as one that was mistyped. It is
                          needed only in the change that takes them out.
                        items:
                          description: SubnetID is the ID of a subnet.
                          maxLength: 24
                          pattern: ^subnet-[0-9a-f]+$
                          title: an ID such as subnet-0a1b2c3d4e5f60001
                          type: string
                        maxItems: 6
                        nullable: true
                        type: array
                        x-kubernetes-list-type: set
                      subnetIDs:
                        description: |-
                          SubnetIDs lists private subnets in different availability zones. It may grow. A cache, stream or node group that
                          exists keeps the subnets that it has.
                        items:
                          description: SubnetID is the ID of a subnet.
                          maxLength: 24
                          pattern: ^subnet-[0-9a-f]+$
                          title: an ID such as subnet-0a1b2c3d4e5f60001
                          type: string
                        maxItems: 6
                        minItems: 2
                        type: array
                        x-kubernetes-list-type: set
                    required:
                    - cidr
                    - id
                    - subnetIDs
                    type: object
                type: object
                x-kubernetes-validations:
                - message: the account cannot change; register another cluster instead
                  rule: '!(has(oldSelf.accountID) && oldSelf.accountID != '''') ||
                    ((has(self.accountID) && self.accountID != '''') && self.accountID
                    == oldSelf.accountID)'
                - message: the region cannot change; register another cluster instead
                  rule: '!(has(oldSelf.region) && oldSelf.region != '''') || ((has(self.region)
                    && self.region != '''') && self.region == oldSelf.region)'
                - message: the VPC's id and cidr cannot change; register another cluster
                    instead
                  rule: '!has(oldSelf.vpc) || (has(self.vpc) && self.vpc.id == oldSelf.vpc.id
                    && self.vpc.cidr == oldSelf.vpc.cidr)'
                - message: the VPC's subnetIDs cannot change except to grow, because
                    stores and nodes stay in their subnets; put the subnet back or,
                    if it was added by mistake, list it in vpc.removedSubnetIDs
                  rule: '!has(oldSelf.vpc) || !has(self.vpc) || oldSelf.vpc.subnetIDs.all(id,
                    id in self.vpc.subnetIDs || (has(self.vpc.removedSubnetIDs) &&
                    id in self.vpc.removedSubnetIDs))'
              cni:
                default: standard
                description: 'CNI is the network plugin: standard (which supports
                  only NetworkPolicy) or cilium. Defaults to standard.'
                enum:
                - standard
                - cilium
                - ""
                type: string
              create:
                description: Create has Leasehold create the EKS cluster, with its
                  network, nodes and add-ons. It cannot be added or removed later.
                nullable: true
                properties:
                  addons:
                    additionalProperties:
                      nullable: true
                      type: string
                    description: |-
                      Addons sets the versions of vpc-cni, kube-proxy, eks-pod-identity-agent, coredns and aws-ebs-csi-driver, by name.
                      One that is not listed starts at EKS's default for the cluster, and stays there.
                    maxProperties: 16
                    nullable: true
                    type: object
                  adminARNs:
                    description: |-
                      AdminARNs lists the IAM roles and users that administer the cluster. It must hold the roles of provider-kubernetes'
                      and provider-helm's pods.
                    items:
                      description: PrincipalARN is the ARN of an IAM role or user.
                      maxLength: 200
                      pattern: ^arn:aws(-cn|-us-gov)?:iam::[0-9]{12}:(role|user)/[A-Za-z0-9+=,.@_/-]+$
                      title: the ARN of an IAM role or user, such as arn:aws:iam::111122223333:role/example
                      type: string
                    maxItems: 16
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: set
                  deletionPolicy:
                    default: Retain
                    description: |-
                      DeletionPolicy is Retain or Delete. Delete arms the cluster: it turns off deletion protection, and lets a later
                      change tear the cluster down. It needs providerConfigs.teardown. Defaults to Retain.
                    enum:
                    - Retain
                    - Delete
                    - ""
                    type: string
                  lifecycle:
                    default: active
                    description: |-
                      Lifecycle is active or decommissioning, which tears down a cluster that is already armed and has no tenant. Defaults
                      to active.
                    enum:
                    - active
                    - decommissioning
                    - ""
                    type: string
                  nodes:
                    default: {}
                    description: Nodes describes the nodes that tenants share.
                    properties:
                      instanceType:
                        default: m6i.xlarge
                        description: |-
                          InstanceType is the EC2 instance type. Changing it replaces the group, and the old one stays until the new one is
                          Ready. Defaults to m6i.xlarge.
                        maxLength: 40
                        pattern: ^$|^[a-z0-9-]+\.(medium|large|([1-9][0-9]{0,2})?xlarge|metal-[1-9][0-9]{0,2}xl)$
                        title: an instance type whose size is medium, large, xlarge
                          or a multiple of xlarge, such as m7g.2xlarge
                        type: string
                      max:
                        default: 6
                        description: Max is the most nodes that an autoscaler of yours
                          may ask for. Defaults to 6.
                        format: int64
                        maximum: 450
                        minimum: 1
                        type: integer
                      min:
                        default: 2
                        description: Min is the fewest nodes, and the number that
                          the group starts with. Defaults to 2.
                        format: int64
                        maximum: 450
                        minimum: 1
                        type: integer
                    type: object
                  publicAccessCIDRs:
                    description: |-
                      PublicAccessCIDRs lists the public IPv4 ranges that may reach the Kubernetes API, such as the hub's NAT gateways.
                      Without any, the API is private, and the hub needs a route to the VPC.
                    items:
                      description: CIDR is an address range.
                      maxLength: 49
                      pattern: ^[0-9a-fA-F.:]+/[0-9]{1,3}$
                      title: an address range such as 10.0.0.0/16
                      type: string
                    maxItems: 40
                    nullable: true
                    type: array
                    x-kubernetes-list-type: set
                  version:
                    description: |-
                      Version is the Kubernetes version. Quote it in YAML. Raising it by one minor version upgrades the cluster, and then
                      its nodes. It cannot fall.
                    maxLength: 4
                    pattern: ^1\.[3-9][0-9]$
                    title: a minor version from 1.30 on, in quotes and with no patch
                      number
                    type: string
                  vpc:
                    description: VPC is the network to create. Leave it out to use
                      the one in aws.vpc.
                    nullable: true
                    properties:
                      cidr:
                        description: CIDR is the VPC's private IPv4 range, from a
                          /16 to a /20. Immutable.
                        maxLength: 49
                        pattern: ^[0-9a-fA-F.:]+/[0-9]{1,3}$
                        title: an address range such as 10.0.0.0/16
                        type: string
                        x-kubernetes-validations:
                        - message: cidr cannot change, because AWS would have to replace
                            the VPC and the cluster; create another cluster instead
                          rule: self == oldSelf
                      nat:
                        default: single
                        description: |-
                          NAT is single (one NAT gateway, in the first zone) or perZone. It can change only from single to perZone. Defaults
                          to single.
                        enum:
                        - single
                        - perZone
                        - ""
                        type: string
                        x-kubernetes-validations:
                        - message: nat cannot go back to single, because only a teardown
                            deletes a part of the network; keep perZone
                          rule: '(self == '''' ? "single" : self) == ''perZone'' ||
                            (oldSelf == '''' ? "single" : oldSelf) == ''single'''
                      zones:
                        description: Zones names two or three availability zones of
                          the region. Immutable, and so is their order.
                        items:
                          description: DNSLabel names a namespace, tenant or cluster.
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          title: lowercase letters, digits and hyphens, with no hyphen
                            first or last
                          type: string
                        maxItems: 3
                        minItems: 2
                        type: array
                        x-kubernetes-list-type: atomic
                        x-kubernetes-validations:
                        - message: zones cannot change, even in their order, because
                            AWS would have to replace the cluster; create another
                            cluster instead
                          rule: self == oldSelf
                    required:
                    - cidr
                    - zones
                    type: object
                required:
                - adminARNs
                - version
                type: object
                x-kubernetes-validations:
                - message: vpc cannot be added or removed, because AWS cannot move
                    a cluster to another VPC; create another cluster instead
                  rule: has(self.vpc) == has(oldSelf.vpc)
              dedicatedTo:
                description: DedicatedTo reserves the cluster for one compliance tier
                  or one tenant. By default it is not reserved.
                nullable: true
                properties:
                  complianceTier:
                    allOf:
                    - enum:
                      - standard
                      - elevated
                      - hipaa
                      - pci
                      - ""
                    description: |-
                      ComplianceTier reserves the cluster for the tenants of one tier, which share its nodes: standard, elevated,
                      hipaa or pci. Set either this, or both team and tenant.
                    nullable: true
                    type: string
                  team:
                    description: Team is the team of the one tenant that the cluster
                      is reserved for.
                    maxLength: 40
                    nullable: true
                    pattern: ^$|^[a-z]([-a-z0-9]*[a-z0-9])?$
                    title: lowercase letters, digits and hyphens, with a letter first
                      and no hyphen last
                    type: string
                  tenant:
                    description: Tenant is the name of the one tenant that the cluster
                      is reserved for.
                    maxLength: 63
                    nullable: true
                    pattern: ^$|^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    title: lowercase letters, digits and hyphens, with no hyphen first
                      or last
                    type: string
                type: object
                x-kubernetes-validations:
                - message: a cluster is dedicated to one tier or one tenant; set either
                    complianceTier, or both team and tenant
                  rule: (has(self.team) && self.team != '') == (has(self.tenant) &&
                    self.tenant != '') && (has(self.team) && self.team != '') != (has(self.complianceTier)
                    && self.complianceTier != '')
              dns:
                description: DNS gives the addresses that answer DNS, where those
                  are not CoreDNS's pods in kube-system.
                nullable: true
                properties:
                  cidrs:
                    description: |-
                      CIDRs lists addresses that answer DNS in addition to CoreDNS's pods, such as 169.254.20.10/32 for NodeLocal DNS.
                      Tenants reach them on port 53 only. None may include an address of instance metadata.
                    items:
                      description: CIDR is an address range.
                      maxLength: 49
                      pattern: ^[0-9a-fA-F.:]+/[0-9]{1,3}$
                      title: an address range such as 10.0.0.0/16
                      type: string
                    maxItems: 8
                    nullable: true
                    type: array
                    x-kubernetes-list-type: set
                type: object
              gateway:
                description: Gateway is the Gateway that tenants share. A tenant with
                  hostnames needs it.
                nullable: true
                properties:
                  from:
                    description: From lists further sources of the gateway's traffic,
                      for a gateway that has no proxy pods in its own namespace.
                    nullable: true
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
                        nullable: true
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
                        nullable: true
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
              gitops:
                description: GitOps is the GitOps engine that is installed on the
                  cluster. A tenant with apps needs it.
                nullable: true
                properties:
                  engine:
                    description: Engine is flux or argocd.
                    enum:
                    - flux
                    - argocd
                    type: string
                  extraKinds:
                    description: |-
                      ExtraKinds lists more namespaced kinds that apps may hold, such as ExternalSecret. A kind that would undo one of a
                      tenant's guards is refused. With Flux on the local cluster, Crossplane must have the rights to these kinds itself.
                    items:
                      description: ExtraKind is a namespaced kind that apps may hold.
                      properties:
                        group:
                          description: Group is the kind's API group, without a version.
                            Leave it out for the core group.
                          maxLength: 253
                          nullable: true
                          pattern: ^$|^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          title: an API group such as external-secrets.io, with no
                            version or wildcard
                          type: string
                        kind:
                          description: Kind is the kind, as manifests write it.
                          maxLength: 63
                          pattern: ^[A-Z][A-Za-z0-9]*$
                          title: a kind such as ExternalSecret, with no wildcard
                          type: string
                        plural:
                          description: |-
                            Plural is the kind's name in RBAC rules, as kubectl api-resources prints it. Defaults to the kind's regular English
                            plural. Only Flux supports it.
                          maxLength: 63
                          nullable: true
                          pattern: ^$|^[a-z]([-a-z0-9]*[a-z0-9])?$
                          title: a plural such as externalsecrets, with no subresource
                            or wildcard
                          type: string
                      required:
                      - kind
                      type: object
                    maxItems: 50
                    nullable: true
                    type: array
                    x-kubernetes-list-type: atomic
                  install:
                    description: |-
                      Install has Leasehold install the engine on a cluster that it creates, at the version that this release pins. Turning it
                      off leaves the engine running.
                    nullable: true
                    type: boolean
                  namespace:
                    description: |-
                      Namespace is the namespace where the engine runs. The cluster-info ConfigMap and Argo CD's objects are created
                      there.
                    maxLength: 63
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    title: lowercase letters, digits and hyphens, with no hyphen first
                      or last
                    type: string
                  pullRequests:
                    description: PullRequests lets apps have previews. Flux needs
                      Flux Operator for them, and Argo CD its ApplicationSet controller.
                    nullable: true
                    properties:
                      host:
                        default: github.com
                        description: Host is github.com, which is the default, or
                          the host of a GitHub Enterprise Server. The token is sent
                          to no other.
                        maxLength: 253
                        pattern: ^$|^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*(:[0-9]{1,5})?$
                        title: a lowercase host such as github.com or git.example.org:8443,
                          with no scheme or path
                        type: string
                      provider:
                        default: github
                        description: Provider is the kind of Git host. Only github
                          is supported, which is the default.
                        enum:
                        - github
                        - ""
                        type: string
                      secretName:
                        description: |-
                          SecretName names the Secret, in the engine's namespace, with a token that may read pull requests. Argo CD reads its
                          key token, and Flux Operator its keys username and password.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        title: 'a Kubernetes object name: lowercase letters, digits,
                          hyphens and dots'
                        type: string
                    required:
                    - secretName
                    type: object
                required:
                - engine
                - namespace
                type: object
              identity:
                default: podIdentity
                description: |-
                  Identity says how pods get AWS credentials: podIdentity (EKS Pod Identity) or irsa (IAM roles for service
                  accounts). Defaults to podIdentity.
                enum:
                - podIdentity
                - irsa
                - ""
                type: string
              local:
                default: false
                description: Local is true for the one cluster where this Crossplane
                  runs. Immutable. Defaults to false.
                type: boolean
                x-kubernetes-validations:
                - message: local cannot change; register another cluster instead
                  rule: self == oldSelf
              loginImage:
                description: |-
                  LoginImage is the image that login Jobs run, for a cluster whose nodes pull from a mirror. It must be a copy of this
                  release's function package. Defaults to that package where it was published.
                maxLength: 255
                nullable: true
                pattern: ^$|^[a-z0-9][a-z0-9._:/-]*(:[A-Za-z0-9_][A-Za-z0-9_.-]*|@sha256:[0-9a-f]{64})$
                title: an image with its tag or digest, such as registry.example.org/function-leasehold:v1.0.0
                type: string
              network:
                description: Network gives the addresses of the cluster's pods, load
                  balancers and API server, and Cilium's taint for new nodes.
                nullable: true
                properties:
                  apiServerCIDRs:
                    description: |-
                      APIServerCIDRs lists the addresses of the Service called kubernetes and of its endpoints, for the pods that may call
                      the API server. It is for a cluster without Cilium. Defaults to 10.100.0.1/32 and 172.20.0.1/32, which are EKS's defaults.
                    items:
                      description: CIDR is an address range.
                      maxLength: 49
                      pattern: ^[0-9a-fA-F.:]+/[0-9]{1,3}$
                      title: an address range such as 10.0.0.0/16
                      type: string
                    maxItems: 8
                    nullable: true
                    type: array
                    x-kubernetes-list-type: set
                  loadBalancerCIDRs:
                    description: |-
                      LoadBalancerCIDRs lists the subnets of tenants' load balancers, where health checks come from. A tenant accepts them on
                      the ports in its ingress. Without Cilium they must hold no pod and no node.
                    items:
                      description: CIDR is an address range.
                      maxLength: 49
                      pattern: ^[0-9a-fA-F.:]+/[0-9]{1,3}$
                      title: an address range such as 10.0.0.0/16
                      type: string
                    maxItems: 16
                    nullable: true
                    type: array
                    x-kubernetes-list-type: set
                  podCIDRs:
                    description: |-
                      PodCIDRs lists every range in which pods or nodes have addresses. No ingress rule admits them. It is for a cluster
                      without Cilium, where a rule for a range also matches pods. Defaults to the VPC's range and 100.64.0.0/10.
                    items:
                      description: CIDR is an address range.
                      maxLength: 49
                      pattern: ^[0-9a-fA-F.:]+/[0-9]{1,3}$
                      title: an address range such as 10.0.0.0/16
                      type: string
                    maxItems: 16
                    nullable: true
                    type: array
                    x-kubernetes-list-type: set
                  podCIDRsExclusive:
                    description: |-
                      PodCIDRsExclusive says that podCIDRs hold no store, endpoint or other server that tenants need. Egress rules then
                      leave them out too, so that a rule for the VPC's range reaches none of the platform's pods. Defaults to false.
                    nullable: true
                    type: boolean
                  startupTaint:
                    description: |-
                      StartupTaint is the key of the taint that Cilium removes from a node once it is ready, or none. Dedicated nodes get it with
                      the effect NoSchedule. By default a new node group on Cilium gets node.cilium.io/agent-not-ready, and one that lacks it stays as it is.
                    maxLength: 63
                    nullable: true
                    type: string
                type: object
              providerConfigs:
                description: ProviderConfigs names the ClusterProviderConfigs that
                  Crossplane uses for the cluster and its AWS account.
                nullable: true
                properties:
                  cluster:
                    description: |-
                      Cluster names the provider-aws ClusterProviderConfig that manages node groups, access entries, OIDC providers,
                      and the roles of developers and tools.
                    maxLength: 253
                    nullable: true
                    pattern: ^$|^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    title: 'a Kubernetes object name: lowercase letters, digits, hyphens
                      and dots'
                    type: string
                  data:
                    description: |-
                      Data names the provider-aws ClusterProviderConfig that creates and updates stores, keys, security groups and
                      backups.
                    maxLength: 253
                    nullable: true
                    pattern: ^$|^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    title: 'a Kubernetes object name: lowercase letters, digits, hyphens
                      and dots'
                    type: string
                  helm:
                    description: |-
                      Helm names the provider-helm ClusterProviderConfig that connects to the cluster. A tenant in vcluster mode needs
                      it. A created cluster gets one by default.
                    maxLength: 253
                    nullable: true
                    pattern: ^$|^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    title: 'a Kubernetes object name: lowercase letters, digits, hyphens
                      and dots'
                    type: string
                  identity:
                    description: Identity names the provider-aws ClusterProviderConfig
                      that manages workload roles and Pod Identity associations.
                    maxLength: 253
                    nullable: true
                    pattern: ^$|^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    title: 'a Kubernetes object name: lowercase letters, digits, hyphens
                      and dots'
                    type: string
                  kubernetes:
                    description: |-
                      Kubernetes names the provider-kubernetes ClusterProviderConfig that connects to a remote cluster. A created
                      cluster gets one by default.
                    maxLength: 253
                    nullable: true
                    pattern: ^$|^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    title: 'a Kubernetes object name: lowercase letters, digits, hyphens
                      and dots'
                    type: string
                  provision:
                    description: Provision names the provider-aws ClusterProviderConfig
                      that creates and updates the cluster in create.
                    maxLength: 253
                    nullable: true
                    pattern: ^$|^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    title: 'a Kubernetes object name: lowercase letters, digits, hyphens
                      and dots'
                    type: string
                  restore:
                    description: |-
                      Restore names the provider-aws ClusterProviderConfig that restores a table, which takes rights on its items. It is
                      used only until the table is Ready. Without it, restoreFrom is refused on a keyValue store.
                    maxLength: 253
                    nullable: true
                    pattern: ^$|^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    title: 'a Kubernetes object name: lowercase letters, digits, hyphens
                      and dots'
                    type: string
                  teardown:
                    description: |-
                      Teardown names the provider-aws ClusterProviderConfig that deletes stores and created clusters with deletionPolicy:
                      Delete. Without it, that policy is refused.
                    maxLength: 253
                    nullable: true
                    pattern: ^$|^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    title: 'a Kubernetes object name: lowercase letters, digits, hyphens
                      and dots'
                    type: string
                type: object
              roles:
                default:
                - workloads
                description: |-
                  Roles lists what runs on the cluster, out of control-plane, workloads and platform-services. Tenants need
                  workloads. The control-plane role runs pipelines, and needs the lower zone. Defaults to workloads only.
                items:
                  description: ClusterRole is a purpose that a cluster serves.
                  enum:
                  - control-plane
                  - workloads
                  - platform-services
                  type: string
                maxItems: 3
                minItems: 1
                type: array
                x-kubernetes-list-type: set
              tools:
                description: Tools lists the cluster's own controllers that need an
                  IAM role.
                items:
                  description: Tool is a controller that gets an IAM role.
                  properties:
                    namespace:
                      description: Namespace is the namespace of the tool's ServiceAccount.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      title: lowercase letters, digits and hyphens, with no hyphen
                        first or last
                      type: string
                    policyARNs:
                      description: PolicyARNs lists the managed IAM policies to attach
                        to the tool's role.
                      items:
                        description: PolicyARN is the ARN of a managed IAM policy.
                        maxLength: 256
                        pattern: ^arn:aws(-cn|-us-gov)?:iam::([0-9]{12}|aws):policy/[A-Za-z0-9+=,.@_/-]+$
                        title: an IAM policy ARN such as arn:aws:iam::111122223333:policy/example
                        type: string
                      maxItems: 10
                      nullable: true
                      type: array
                      x-kubernetes-list-type: set
                    serviceAccount:
                      description: ServiceAccount is the name of the tool's ServiceAccount.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      title: lowercase letters, digits and hyphens, with no hyphen
                        first or last
                      type: string
                  required:
                  - namespace
                  - serviceAccount
                  type: object
                maxItems: 16
                nullable: true
                type: array
                x-kubernetes-list-map-keys:
                - namespace
                - serviceAccount
                x-kubernetes-list-type: map
              vcluster:
                description: VCluster points virtual clusters at mirrors of their
                  chart and images. By default they use the public ones.
                nullable: true
                properties:
                  chartRepository:
                    description: |-
                      ChartRepository is the Helm repository or OCI path that holds the chart named vcluster. Defaults to
                      https://charts.loft.sh.
                    maxLength: 255
                    nullable: true
                    pattern: ^$|^(https|oci)://[A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9])?(:[0-9]{1,5})?(/[A-Za-z0-9._~-]+)*/?$
                    title: https://host/path or oci://host/path, with no password
                      or tag
                    type: string
                  chartSecretName:
                    description: |-
                      ChartSecretName names the Secret, in Leasehold's infrastructure namespace, whose keys username and password open
                      chartRepository.
                    maxLength: 253
                    nullable: true
                    pattern: ^$|^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    title: 'a Kubernetes object name: lowercase letters, digits, hyphens
                      and dots'
                    type: string
                  imageRegistry:
                    description: ImageRegistry replaces the registry of each of vCluster's
                      own images. Changing it restarts the control planes.
                    maxLength: 200
                    nullable: true
                    pattern: ^$|^[a-z0-9]+(-+[a-z0-9]+)*((\.[a-z0-9]+(-+[a-z0-9]+)*)+(:[0-9]{1,5})?|:[0-9]{1,5})(/[a-z0-9]+([._-][a-z0-9]+)*)*/?$
                    title: a registry's host and an optional path, such as registry.example.org/mirror,
                      with no https://
                    type: string
                type: object
              zone:
                default: upper
                description: |-
                  Zone is lower (developers can write, and nothing is production) or upper (developers can only read). Defaults to
                  upper.
                enum:
                - lower
                - upper
                - ""
                type: string
            type: object
            x-kubernetes-validations:
            - message: create cannot be added to a record or removed from it; write
                another record, or tear the cluster down with create.lifecycle
              rule: has(self.create) == has(oldSelf.create)
            - message: a created cluster's aws.clusterName cannot change, because
                AWS would have to replace the cluster; create another cluster instead
              rule: '!has(oldSelf.create) || !(has(oldSelf.aws.clusterName) && oldSelf.aws.clusterName
                != '''') || ((has(self.aws.clusterName) && self.aws.clusterName !=
                '''') && self.aws.clusterName == oldSelf.aws.clusterName)'
          status:
            description: TenantClusterStatus reports what was observed about a cluster.
            properties:
              clusterSecurityGroupID:
                description: ClusterSecurityGroupID is the EKS cluster security group,
                  which dedicated nodes have.
                type: string
              creation:
                description: Creation reports on the cluster in spec.create.
                properties:
                  armed:
                    description: 'Armed is true once lifecycle: decommissioning would
                      tear the cluster down.'
                    type: boolean
                  endpoint:
                    description: Endpoint is the URL of the Kubernetes API.
                    type: string
                  nodeRoleARN:
                    description: NodeRoleARN is the nodes' IAM role. Dedicated nodes
                      have it too, unless aws.nodeRoleARN is set.
                    type: string
                  phase:
                    description: Phase is Provisioning, Ready, Upgrading, Decommissioning
                      or Decommissioned.
                    type: string
                  providerConfig:
                    description: ProviderConfig names the provider-kubernetes and
                      provider-helm ClusterProviderConfigs that the record composes.
                    type: string
                  step:
                    description: |-
                      Step is the step that is being built, changed or removed. In order they are checks, network, gateways, roles,
                      cluster, access, nodes, policies, addons and gitops.
                    type: string
                  storeSecurityGroupIDs:
                    description: |-
                      StoreSecurityGroupIDs lists the security groups that tenants' stores have had in that VPC. A teardown leaves the VPC
                      for as long as one of them exists.
                    items:
                      type: string
                    type: array
                  vpc:
                    description: VPC is the network in create.vpc, which tenants'
                      stores and nodes use.
                    properties:
                      endpointCIDRs:
                        description: EndpointCIDRs lists the addresses of the VPC's
                          endpoints.
                        items:
                          type: string
                        type: array
                      id:
                        description: ID is the VPC's ID.
                        type: string
                      subnetIDs:
                        description: SubnetIDs lists the private subnets.
                        items:
                          type: string
                        type: array
                    required:
                    - id
                    - subnetIDs
                    type: object
                required:
                - phase
                type: object
              message:
                description: Message says what the TenantCluster is waiting for, or
                  why it cannot read its EKS cluster.
                type: string
              missingCRDs:
                description: MissingCRDs lists the CRDs that the record's settings
                  may need, and that the cluster where Crossplane runs lacks.
                items:
                  type: string
                type: array
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              oidcIssuer:
                description: OIDCIssuer is the issuer in use, from the spec or from
                  the EKS cluster.
                type: string
              tools:
                description: Tools lists each tool's IAM role.
                items:
                  description: ToolStatus reports one tool's IAM role.
                  properties:
                    namespace:
                      description: Namespace is the namespace of the tool's ServiceAccount.
                      type: string
                    roleARN:
                      description: RoleARN is the tool's IAM role. With irsa, annotate
                        the ServiceAccount with it.
                      type: string
                    serviceAccount:
                      description: ServiceAccount is the name of the tool's ServiceAccount.
                      type: string
                  required:
                  - namespace
                  - roleARN
                  - serviceAccount
                  type: object
                type: array
              version:
                description: Version is the EKS cluster's Kubernetes version, which
                  dedicated nodes follow.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
