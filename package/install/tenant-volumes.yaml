# A PersistentVolume belongs to no namespace, and the volume controller binds a claim to any free one that the claim picks out.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: leasehold-tenant-volume-claims
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions:
        - {key: leasehold.dev/tenant, operator: Exists}
    resourceRules:
      - {apiGroups: [""], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [persistentvolumeclaims]}
  variables:
    - name: creating
      expression: request.operation == 'CREATE'
    # Of these fields, only an empty volumeName can change once the claim exists.
    - name: picksVolume
      expression: >-
        (variables.creating && has(object.spec.selector)) ||
        (object.spec.?volumeName.orValue('') != '' && (variables.creating || oldObject.spec.?volumeName.orValue('') == ''))
  validations:
    # The volume controller and a restore may write volumes anyway. Argo CD may too, but it acts for a team.
    - expression: >-
        !variables.picksVolume || (!request.userInfo.username.endsWith('argocd-application-controller') &&
        authorizer.group('').resource('persistentvolumes').check('update').allowed())
      message: >-
        volumeName or selector could pick a volume that holds the data of others. Remove it. To use an existing volume,
        ask the platform team to reserve it for this claim with spec.claimRef.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: leasehold-tenant-volume-claims
spec:
  policyName: leasehold-tenant-volume-claims
  validationActions: [Deny] # new rule
