# This tells Kustomize where routes name Services. It is the same for every app.
nameReference:
  - kind: Service
    fieldSpecs:
      - {group: gateway.networking.k8s.io, path: spec/rules/backendRefs/name}
