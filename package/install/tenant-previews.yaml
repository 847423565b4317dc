# These keep the traffic of a pull request's preview apart from that of the rest of its tenant. They catch a mistake in an
# overlay, and are no wall: a preview has the rights of any other app. They concern only previews, so they are never only warnings.
#
# Leasehold adds the label leasehold.dev/preview to a preview's selectors, but cannot take the stable pods' labels off its pods.
# The binding has this policy run once for each Service in the namespace.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: leasehold-preview-pods
spec:
  failurePolicy: Fail
  paramKind: {apiVersion: v1, kind: Service}
  matchConstraints:
    namespaceSelector:
      matchExpressions:
        - {key: leasehold.dev/has-previews, operator: Exists}
    objectSelector:
      matchExpressions:
        - {key: leasehold.dev/preview, operator: Exists}
    resourceRules:
      - {apiGroups: [""], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [pods]}
      # The pods of these would be refused too, but no engine would report it.
      - {apiGroups: [apps], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [deployments, statefulsets]}
  variables:
    # These are the pods' labels after the request, and before it.
    - name: labels
      expression: >-
        [object, oldObject].map(o, o == null ? {} :
        (request.kind.kind == 'Pod' ? o.metadata.?labels : o.spec.template.?metadata.?labels).orValue({}))
    - name: selector
      expression: params.spec.?selector.orValue({})
  validations:
    - expression: >-
        variables.labels[0] == variables.labels[1] || size(variables.selector) == 0 || 'leasehold.dev/preview' in variables.selector ||
        variables.selector.exists(key, !(key in variables.labels[0]) || variables.labels[0][key] != variables.selector[key])
      message: A Service that is not a preview's would send its traffic to this preview. Give the preview's pods other labels.
      messageExpression: >-
        'Service ' + params.metadata.name + ' is not part of this preview, and would send its traffic to these pods. In the ' +
        'kustomization of the preview, give one of the labels in that selector another value, with labels and includeSelectors.'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: leasehold-preview-pods
spec:
  policyName: leasehold-preview-pods
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
  validationActions: [Deny]
---
# This is the same rule for a Service that comes after the preview. It runs once for each of the previews' pods.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: leasehold-preview-services
spec:
  failurePolicy: Fail
  paramKind: {apiVersion: v1, kind: Pod}
  matchConstraints:
    namespaceSelector:
      matchExpressions:
        - {key: leasehold.dev/has-previews, operator: Exists}
    resourceRules:
      - {apiGroups: [""], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [services]}
  matchConditions:
    - name: selector-is-new
      expression: request.operation == 'CREATE' || object.spec.?selector != oldObject.spec.?selector
  variables:
    - name: selector
      expression: object.spec.?selector.orValue({})
  validations:
    - expression: >-
        size(variables.selector) == 0 || 'leasehold.dev/preview' in variables.selector ||
        variables.selector.exists(key, !(key in params.metadata.labels) || params.metadata.labels[key] != variables.selector[key])
      message: This Service would send its traffic to a preview. Narrow spec.selector, or give the preview's pods other labels.
      messageExpression: >-
        'This Service would send its traffic to preview ' + params.metadata.labels['leasehold.dev/preview'] +
        '. Narrow spec.selector, or give one of its labels another value in the kustomization of that preview.'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: leasehold-preview-services
spec:
  policyName: leasehold-preview-services
  paramRef:
    selector:
      matchExpressions:
        - {key: leasehold.dev/preview, operator: Exists}
    parameterNotFoundAction: Allow
  validationActions: [Deny]
---
# Kustomize renames a preview's Services, and by default leaves its routes pointing at the stable ones.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: leasehold-preview-routes
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions:
        - {key: leasehold.dev/has-previews, operator: Exists}
    objectSelector:
      matchExpressions:
        - {key: leasehold.dev/preview, operator: Exists}
    resourceRules:
      - {apiGroups: [gateway.networking.k8s.io], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [httproutes, grpcroutes, tlsroutes]}
  matchConditions:
    - name: spec-is-new
      expression: request.operation == 'CREATE' || object.spec != oldObject.spec
  variables:
    - name: suffix
      expression: object.metadata.?labels[?'leasehold.dev/preview'].orValue('').find('-pr-[0-9]+$')
    # For each rule, this holds lists of its backends, its mirrors and each backend's mirrors.
    - name: backends
      expression: >-
        object.spec.?rules.orValue([]).map(rule, [rule.?backendRefs.orValue([])] + ([rule] + rule.?backendRefs.orValue([])).
        map(holder, holder.?filters.orValue([]).filter(f, has(f.requestMirror)).map(f, f.requestMirror.backendRef)))
  validations:
    # A mesh ignores a route's hostnames, and gives it the traffic of the Service that is its parent.
    - expression: object.spec.?parentRefs.orValue([]).all(p, p.?kind.orValue('') != 'Service' || p.name.endsWith(variables.suffix))
      message: >-
        This route would take the traffic of a Service that is not the preview's. In the kustomization of the preview,
        add a nameReference for spec/parentRefs/name under configurations, or leave the route out.
    - expression: variables.backends.all(lists, lists.all(refs, refs.all(ref, ref.name.endsWith(variables.suffix))))
      message: >-
        This route would send a preview's traffic to a Service that is not the preview's. In the kustomization of the preview,
        add a nameReference for its backends and mirrors under configurations, as docs/previews.md of Leasehold shows.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: leasehold-preview-routes
spec:
  policyName: leasehold-preview-routes
  validationActions: [Deny]
