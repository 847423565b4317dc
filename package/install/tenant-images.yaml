# A Team's images. Only an image that is new to its container or volume is checked, so a running pod can still be changed.
# Workloads' templates are checked too, so that `kubectl apply` or a GitOps sync reports the refusal.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: leasehold-tenant-images
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions:
        - {key: leasehold.dev/tenant, operator: Exists}
    resourceRules:
      - {apiGroups: [""], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [pods, pods/ephemeralcontainers]}
      - {apiGroups: [apps], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [daemonsets, deployments, replicasets, statefulsets]}
      - {apiGroups: [batch], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [cronjobs, jobs]}
  matchConditions:
    - name: spec-is-new
      expression: request.operation == 'CREATE' || object.spec != oldObject.spec
  variables:
    # The pod, or the workload's template, as it will be and as it was.
    - name: pods
      expression: >-
        [object, oldObject].map(o, o == null ? {} : request.kind.kind == 'Pod' ? o :
        request.kind.kind == 'CronJob' ? o.spec.jobTemplate.spec.template : o.spec.template)
    # Its spec, and the spec that was admitted before. A changed template counts as wholly new, or its rollout would delete pods that it cannot replace.
    - name: specs
      expression: >-
        [variables.pods[0], request.kind.kind == 'Pod' || variables.pods[0] == variables.pods[1] ? variables.pods[1] : dyn({})].map(p, p.?spec.orValue({}))
    - name: listed
      expression: namespaceObject.metadata.?annotations[?'leasehold.dev/images']
    - name: prefixes
      expression: variables.listed.orValue('').split(',')
    - name: platformImages
      expression: namespaceObject.metadata.?annotations[?'leasehold.dev/platform-images'].orValue('').split(',')
    # Each use is a pair of what uses an image, and the image.
    - name: uses
      expression: >-
        variables.specs.map(s,
        (s.?containers.orValue([]) + s.?initContainers.orValue([]) + s.?ephemeralContainers.orValue([])).
        map(c, [string(c.name), string(c.?image.orValue(''))]) +
        s.?volumes.orValue([]).filter(v, v.?image.?reference.hasValue()).map(v, ['volume ' + string(v.name), string(v.image.reference)]))
    # These are the new images as a container runtime reads them: with a registry, and with a digest or else a tag.
    - name: images
      expression: >-
        variables.uses[0].filter(use, !(use in variables.uses[1])).map(use, string(use[1])).
        map(i, i.matches('^(localhost|[^/]*[.:A-Z][^/]*)/') ? i : 'docker.io/' + i).
        map(i, i.startsWith('index.docker.io/') ? i.substring(size('index.')) : i).
        map(i, i.matches('^docker[.]io/[^/]*$') ? 'docker.io/library/' + i.substring(size('docker.io/')) : i).
        map(i, i.contains('@') ? i.find('^[^@]*/[^:@]*') + i.find('@.*') : i.matches(':[^/]*$') ? i : i + ':latest')
    # A malformed name, such as one with .. in its path, matches no prefix.
    - name: foreign
      expression: >-
        variables.images.filter(i, !(i in variables.platformImages) &&
        !(i.matches(r'^[a-z0-9.:-]+(/[a-z0-9]+([._-]+[a-z0-9]+)*)+(:[\w.-]+|@[a-z0-9]+:[0-9a-f]+)$') &&
        variables.prefixes.exists(p, p.endsWith('/') ? i.startsWith(p) : i == p || ['/', ':', '@'].exists(next, i.startsWith(p + next)))))
  validations:
    - expression: "!variables.listed.hasValue() || size(variables.foreign) == 0"
      message: An image is not among the Team's images. Use one that is, or ask the platform team to add it to spec.images of the Team.
      messageExpression: >-
        'Image ' + variables.foreign.join(', ') + ' is not among the images of this Team [' + variables.prefixes.join(', ') +
        ']. Use one of those, or ask the platform team to add it to spec.images of the Team.'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: leasehold-tenant-images
spec:
  policyName: leasehold-tenant-images
  validationActions: [Deny] # new rule
