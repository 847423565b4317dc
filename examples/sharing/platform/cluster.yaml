apiVersion: leasehold.dev/v1alpha1
kind: TenantCluster
metadata:
  name: dev
spec:
  local: true
  zone: lower
  providerConfigs: {data: data, identity: identity}
  aws:
    accountID: "111122223333"
    region: us-east-1
    clusterName: dev
    permissionsBoundaryARN: arn:aws:iam::111122223333:policy/leasehold-boundary
