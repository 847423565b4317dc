# The cluster where Crossplane runs. It is in the upper zone, as a hub must be to create an upper cluster.
apiVersion: leasehold.dev/v1alpha1
kind: TenantCluster
metadata: {name: hub}
spec:
  local: true
  zone: upper
  roles: [platform-services]
  aws: {accountID: "111122223333", region: us-east-1, clusterName: hub}
