# Leasehold adds each request's names, selectors and hostname to this.
resources: [../base]

# The stable Service must not select a preview's pods, so one of the labels that it selects gets another value.
# Every pod of the app gets this value. With a second Deployment or a Job, the Service needs another label to tell them apart.
labels:
  - pairs: {app: web-preview}
    includeSelectors: true

# A preview's route must follow its Service's new name.
configurations: [routes.yaml]

# The image's tag becomes the request's commit. Leasehold adds this annotation, so only the engine can build this part.
replacements:
  - source:
      kind: Deployment
      name: web
      fieldPath: metadata.annotations.[leasehold.dev/preview-commit]
    targets:
      - select: {kind: Deployment, name: web}
        fieldPaths: ["spec.template.spec.containers.[name=web].image"]
        options: {delimiter: ":", index: 1}
