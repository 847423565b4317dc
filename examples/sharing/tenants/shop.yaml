# The user. Its workload gets DISPATCH_NAMESPACE and LABELS_BUCKET, and its queue gets the delivered parcels.
apiVersion: leasehold.dev/v1alpha1
kind: Tenant
metadata:
  name: shop
  namespace: alpha
spec:
  team: alpha
  uses:
    - {name: dispatch, team: bravo, tenant: dispatch, ports: [8080]}
    - {name: labels, team: bravo, tenant: dispatch, datastore: labels}
    - {name: parcels, team: bravo, tenant: dispatch, datastore: parcels}
  datastores:
    - name: deliveries
      kind: queue
      queue:
        sources: [{datastore: parcels, filter: {state: [delivered]}}]
  workloads:
    - name: web
      access:
        - {datastore: deliveries, level: read}
        - {datastore: labels, level: read}
