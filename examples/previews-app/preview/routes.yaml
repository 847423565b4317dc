# This tells Kustomize where routes name Services. It is the same for every app.
nameReference:
  - kind: Service
    fieldSpecs:
      - {group: gateway.networking.k8s.io, path: spec/rules/backendRefs/name}
      - {group: gateway.networking.k8s.io, path: spec/rules/filters/requestMirror/backendRef/name}
      - {group: gateway.networking.k8s.io, path: spec/rules/backendRefs/filters/requestMirror/backendRef/name}
