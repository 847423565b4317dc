# It waits until its cluster is Ready, so both can arrive in one change.
apiVersion: leasehold.dev/v1alpha1
kind: Tenant
metadata: {name: records, namespace: care}
spec:
  team: care
  cluster: health
  complianceTier: hipaa
  datastores:
    - {name: patients, kind: relational}
    - {name: scans, kind: objectStore}
