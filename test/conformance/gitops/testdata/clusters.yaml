# Both clusters have these. An add-on's kind, which no app may hold until a record lists it:
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.org
spec:
  group: example.org
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
---
# A namespace that is no tenant's.
apiVersion: v1
kind: Namespace
metadata:
  name: neighbour
