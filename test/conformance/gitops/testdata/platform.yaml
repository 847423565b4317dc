# Each engine's test sets spec.gitops on both clusters.
apiVersion: leasehold.dev/v1alpha1
kind: TenantCluster
metadata:
  name: local
spec:
  local: true
  zone: lower
  gateway: {namespace: gateway, name: shared}
  roles: [control-plane, workloads]
  providerConfigs: {helm: local}
  aws:
    accountID: "111122223333"
    region: us-east-1
    clusterName: local
    vpc: {id: vpc-0a1b2c3d4e5f60001, cidr: 10.10.0.0/16, subnetIDs: [subnet-0a1b2c3d4e5f60001, subnet-0a1b2c3d4e5f60002]}
---
apiVersion: leasehold.dev/v1alpha1
kind: TenantCluster
metadata:
  name: remote
spec:
  zone: lower
  gateway: {namespace: gateway, name: shared}
  providerConfigs: {kubernetes: remote, helm: remote}
  aws:
    accountID: "044455556666"
    region: eu-west-1
    clusterName: remote
    vpc: {id: vpc-0a1b2c3d4e5f60002, cidr: 10.20.0.0/16, subnetIDs: [subnet-0a1b2c3d4e5f60001, subnet-0a1b2c3d4e5f60002]}
---
apiVersion: v1
kind: Namespace
metadata:
  name: shop
---
apiVersion: leasehold.dev/v1alpha1
kind: Team
metadata:
  name: shop
spec:
  domains: ["*.shop.example.org"]
---
# With Flux on the local cluster, Crossplane can grant only an extra kind that it may write itself.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: crossplane-widgets
  labels:
    rbac.crossplane.io/aggregate-to-crossplane: "true"
rules:
  - apiGroups: [example.org]
    resources: [widgets]
    verbs: [get, list, watch, create, update, patch, delete]
