# Each Team lists the other. That gives no access by itself.
apiVersion: leasehold.dev/v1alpha1
kind: Team
metadata:
  name: alpha
spec:
  sharesWith: [bravo]
---
apiVersion: leasehold.dev/v1alpha1
kind: Team
metadata:
  name: bravo
spec:
  sharesWith: [alpha]
