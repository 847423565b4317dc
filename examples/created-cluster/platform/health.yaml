# A cluster that the hub creates for hipaa tenants. The record holds no ID that AWS assigns.
apiVersion: leasehold.dev/v1alpha1
kind: TenantCluster
metadata: {name: health}
spec:
  dedicatedTo: {complianceTier: hipaa}
  gitops: {engine: flux, namespace: flux-system, install: true}
  providerConfigs: {provision: health-provision, data: health-data, identity: health-identity, teardown: health-teardown}
  aws:
    accountID: "444455556666"
    region: eu-west-1
    clusterName: health
    permissionsBoundaryARN: arn:aws:iam::444455556666:policy/leasehold-boundary
    backupRoleARN: arn:aws:iam::444455556666:role/leasehold-backup
    accessLogBucket: example-health-access-logs
  create:
    version: "1.35"
    vpc: {cidr: 10.20.0.0/16, zones: [eu-west-1a, eu-west-1b]}
    publicAccessCIDRs: [203.0.113.7/32]
    adminARNs:
      - arn:aws:iam::111122223333:role/leasehold-hub-provider-kubernetes
      - arn:aws:iam::111122223333:role/leasehold-hub-provider-helm
