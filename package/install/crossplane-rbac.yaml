# What Crossplane needs, beyond its chart's role, to compose tenants. A package cannot carry this.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: leasehold:crossplane
  labels:
    rbac.crossplane.io/aggregate-to-crossplane: "true"
rules:
  - apiGroups: [""]
    resources: [namespaces, resourcequotas, limitranges, serviceaccounts, configmaps]
    verbs: [get, list, watch, create, update, patch, delete]
  # The login Job and its CronJob. Crossplane must hold the rights that it gives them, and its chart has the last two already.
  - apiGroups: [batch]
    resources: [jobs, cronjobs]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, create, update]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [cilium.io]
    resources: [ciliumnetworkpolicies]
    verbs: [get, list, watch, create, update, patch, delete]
  # There is no escalate verb, so a composed Role can grant only rights that Crossplane has.
  # That is enough for the Role that lets a team read its claims, and for the one through which Flux Operator makes previews.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    resourceNames: [tenant-developer, tenant-viewer]
    verbs: [bind]
  # A TenantCluster with Flux and gitops.extraKinds composes this one ClusterRole. It too can hold only rights that Crossplane has.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    resourceNames: ["leasehold:extra-kinds"]
    verbs: [create, update, patch, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    verbs: [get, list, watch]
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [gitrepositories]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [kustomize.toolkit.fluxcd.io]
    resources: [kustomizations]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [helm.toolkit.fluxcd.io]
    resources: [helmreleases]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [argoproj.io]
    resources: [appprojects, applications, applicationsets]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [fluxcd.controlplane.io]
    resources: [resourcesets, resourcesetinputproviders]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [bitnami.com]
    resources: [sealedsecrets]
    verbs: [get, list, watch, create, update, patch, delete]
  # Crossplane's RBAC manager grants the next two as well, where it runs.
  - apiGroups: [leasehold.dev]
    resources: ["*"]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - resources: ["*"]
    verbs: [get, list, watch, create, update, patch, delete]
    apiGroups:
      # The rest is generated from the kinds of store and the composers by `make generate`. Do not edit.
      - backup.aws.m.upbound.io
      - cloudwatchlogs.aws.m.upbound.io
      - dynamodb.aws.m.upbound.io
      - ec2.aws.m.upbound.io
      - eks.aws.m.upbound.io
      - elasticache.aws.m.upbound.io
      - iam.aws.m.upbound.io
      - kafka.aws.m.upbound.io
      - kms.aws.m.upbound.io
      - rds.aws.m.upbound.io
      - s3.aws.m.upbound.io
      - sns.aws.m.upbound.io
      - sqs.aws.m.upbound.io
      - helm.m.crossplane.io
      - kubernetes.m.crossplane.io
