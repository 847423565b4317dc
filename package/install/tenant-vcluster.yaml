# Flux connects with the kubeconfig in this Secret. It would call any server or proxy that is named there, and before
# kustomize-controller 1.9.5 it would send the file that tokenFile names, such as its own token. The writer proves nothing,
# because a team can act as the control plane that writes it. So only the lines that vCluster writes are allowed.
# Every tenant is covered, because a Secret can be older than the move to vcluster mode.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: leasehold-tenant-kubeconfig
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions:
        - {key: leasehold.dev/tenant, operator: Exists}
    resourceRules:
      - apiGroups: [""]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [secrets]
  matchConditions:
    - name: is-for-flux
      expression: object.metadata.name == 'vc-vcluster-flux'
  variables:
    - name: server
      expression: "'https://vcluster.' + request.namespace + '.svc:443'"
    # CEL has no base64 decoder here. Each group of four digits becomes a number, and then three characters.
    - name: groups
      expression: >-
        object.?data.?config.orValue('').replace('=', 'A').findAll('....').map(group, [0, 1, 2, 3].map(i,
        'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/'.indexOf(group.charAt(i)))
        ).map(digit, ((digit[0] * 64 + digit[1]) * 64 + digit[2]) * 64 + digit[3])
    # These are the first 128 characters, with ? for each that no allowed line has. Padding decodes to the first.
    - name: characters
      expression: >-
        '\n?????????\n????????????????????? ??????????+?-./0123456789:??=??@ABCDEFGHIJKLMNOPQRSTUVWXYZ????_?abcdefghijklmnopqrstuvwxyz{?}??'
    - name: lines
      expression: >-
        variables.groups.map(n, [n / 65536, n / 256 % 256, n % 256].map(code,
        code < 128 ? variables.characters.charAt(code) : '?').join()).join().split('\n')
  validations:
    - expression: >-
        variables.lines.all(line, line == '' || line.trim() == 'server: ' + variables.server || line.matches(
        '^[ -]*(apiVersion|kind|preferences|clusters?|contexts?|current-context|users?|name|namespace|token|' +
        '(certificate-authority|client-certificate|client-key)-data):( [A-Za-z0-9+/=@:._-]+| [{][}])?$'))
      message: >-
        The Secret vc-vcluster-flux is kept for the kubeconfig that the tenant's virtual cluster writes for Flux. It may name only
        that cluster's Service, with inline credentials. Give your own Secret another name.
---
# This is never only a warning, because apps in a virtual cluster are unsafe without it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: leasehold-tenant-kubeconfig
spec:
  policyName: leasehold-tenant-kubeconfig
  validationActions: [Deny]
