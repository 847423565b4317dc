apiVersion: v1
kind: Namespace
metadata: {name: north}
---
apiVersion: leasehold.dev/v1alpha1
kind: Team
metadata: {name: north}
spec:
  labels: {kit: [reader]}
  maxQuota: {loadBalancers: 1}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: deployer}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: tenant-developer}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: deployer}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: read-pods}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [get, list]}
---
apiVersion: leasehold.dev/v1alpha1
kind: TenantProfile
metadata: {name: cluster-reader}
spec:
  selector: {matchLabels: {kit: reader}}
  resources:
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: {name: cluster-reader}
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: read-pods}
      subjects: [{kind: ServiceAccount, name: reader}]
