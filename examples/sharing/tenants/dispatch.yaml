# The owner. It lets the shop call its API, read the public labels, and hear about parcels.
apiVersion: leasehold.dev/v1alpha1
kind: Tenant
metadata:
  name: dispatch
  namespace: bravo
spec:
  team: bravo
  datastores:
    - {name: labels, kind: objectStore}
    - {name: parcels, kind: topic}
  grants:
    - {team: alpha, tenant: shop, ports: [8080]}
    - {team: alpha, tenant: shop, datastore: labels, level: read, prefix: public/}
    - {team: alpha, tenant: shop, datastore: parcels, level: read}
