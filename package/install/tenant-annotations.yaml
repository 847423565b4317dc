# The annotations through which an add-on would act for a tenant. Only those that are new or changed are checked.
# An update of a pod's or a Service's status can change its annotations too.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: leasehold-tenant-dns
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions:
        - {key: leasehold.dev/tenant, operator: Exists}
    resourceRules:
      - {apiGroups: [""], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [pods, pods/status, services, services/status]}
      - {apiGroups: [gateway.networking.k8s.io], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [httproutes, grpcroutes, tlsroutes]}
  matchConditions:
    - name: annotations-are-new
      expression: has(object.metadata.annotations) && (oldObject == null || object.metadata.?annotations != oldObject.metadata.?annotations)
  variables:
    - name: now
      expression: object.metadata.?annotations.orValue({})
    - name: before
      expression: "oldObject == null ? {} : oldObject.metadata.?annotations.orValue({})"
    - name: allowed
      expression: namespaceObject.metadata.?annotations[?'leasehold.dev/allowed-annotations'].orValue('').split('\n')
    # The keys of the annotations that are new or changed, and that the Team does not allow.
    - name: unlisted
      expression: >-
        variables.now.filter(key, (!(key in variables.before) || variables.before[key] != variables.now[key]) &&
        !(key + '=*' in variables.allowed) && !(key + '=' + variables.now[key] in variables.allowed))
    # The keys that make external-dns write a record. It can be given any prefix, so every hostname key that holds a DNS name counts.
    - name: naming
      expression: >-
        variables.unlisted.filter(key, key.matches('external-dns[^/]*/(internal-|cloudflare-custom-)?hostname$') ||
        ((key.matches('/(internal-)?hostname$') ||
        key in ['dns.alpha.kubernetes.io/external', 'dns.alpha.kubernetes.io/internal', 'zalando.org/dnsname', 'domainName']) &&
        variables.now[key].contains('.')))
    - name: named
      expression: >-
        variables.naming.map(key, string(variables.now[key])).join(',').lowerAscii().split(',').
        map(name, name.trim()).map(name, name.endsWith('.') ? name.substring(0, size(name) - 1) : name).filter(name, name != '')
    # For a headless Service it also writes a record below each name, which a pod's spec.hostname chooses.
    - name: wanted
      expression: >-
        variables.named + (object.?spec.?clusterIP.orValue('') == 'None' ? variables.named.map(name, '*.' + name) : [])
    - name: listed
      expression: namespaceObject.metadata.?annotations[?'leasehold.dev/hostnames'].orValue('')
    - name: foreign
      expression: >-
        variables.wanted.filter(host, !variables.listed.split(',').exists(ours,
        host == ours || (ours.startsWith('*.') && host.endsWith(ours.substring(1)))))
    # The keys that are listed here only shape the records of names that are the tenant's.
    - name: unknown
      expression: >-
        variables.unlisted.filter(key, key.matches('external-dns[^/]*/') && !(key in variables.naming) && !key.matches(
        '/(access|alias|aws-.*|cloudflare-proxied|controller|endpoints-type|(gateway|ingress)-hostname-source|set-identifier|target|ttl)$'))
  validations:
    - expression: size(variables.foreign) == 0
      message: An annotation for external-dns names a host that is not this tenant's. Add it to the Tenant's spec.hostnames first.
      messageExpression: >-
        'Annotation ' + variables.naming.map(key, string(key)).join(', ') + ' would make external-dns publish ' + string(variables.foreign[0]) +
        ', which is not among the hostnames of this tenant [' + string(variables.listed) + ']. Use one of those, or add it to spec.hostnames of the Tenant first.'
    - expression: size(variables.unknown) == 0
      message: An annotation for external-dns could change records that are not this tenant's. Remove it.
      messageExpression: >-
        'Annotation ' + string(variables.unknown[0]) + ' could make external-dns change the records of others. ' +
        'Remove it, or ask the platform team to add it to spec.admission.annotations of the Team.'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: leasehold-tenant-dns
spec:
  policyName: leasehold-tenant-dns
  validationActions: [Deny] # new rule
---
# A network plugin takes a pod's address, interfaces and identity from its annotations and labels. The VPC CNI's policy controller,
# for one, believes vpc.amazonaws.com/pod-ips while a pod is pending, and lets the tenant's other pods reach that address.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: leasehold-tenant-network-plugins
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions:
        - {key: leasehold.dev/tenant, operator: Exists}
    resourceRules:
      - {apiGroups: [""], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [pods, pods/status, services, services/status]}
  matchConditions:
    - name: metadata-is-new
      expression: >-
        oldObject == null || object.metadata.?annotations != oldObject.metadata.?annotations || object.metadata.?labels != oldObject.metadata.?labels
    # The plugins write such annotations themselves. A creation is never exempt, because controllers create pods from a tenant's templates.
    - name: not-from-a-plugin
      expression: >-
        request.operation == 'CREATE' ||
        !request.userInfo.username.matches('^(eks:|system:node:|system:serviceaccount:(kube-system|calico-system|cilium|metallb-system):)')
  variables:
    - name: now
      expression: object.metadata.?annotations.orValue({})
    - name: before
      expression: "oldObject == null ? {} : oldObject.metadata.?annotations.orValue({})"
    - name: allowed
      expression: namespaceObject.metadata.?annotations[?'leasehold.dev/allowed-annotations'].orValue('').split('\n')
    # The keys of the annotations that are new or changed, and that the Team does not allow.
    - name: unlisted
      expression: >-
        variables.now.filter(key, (!(key in variables.before) || variables.before[key] != variables.now[key]) &&
        !(key + '=*' in variables.allowed) && !(key + '=' + variables.now[key] in variables.allowed))
    - name: guarded
      expression: >-
        variables.unlisted.filter(key, key.matches(r'^io\.cilium[./]') ||
        key.matches(r'(^|\.)(cilium\.io|vpc\.amazonaws\.com|projectcalico\.org|cni\.cncf\.io|multus-cni\.io|metallb\.io|metallb\.universe\.tf)/'))
    - name: labels
      expression: >-
        object.metadata.?labels.orValue({}).filter(key, key.matches(r'^io\.(cilium\.k8s\.|kubernetes\.pod\.namespace$)') &&
        (oldObject == null || object.metadata.?labels[?key] != oldObject.metadata.?labels[?key]))
  validations:
    - expression: size(variables.guarded) == 0
      message: An annotation tells the network plugin which addresses or networks to use. Remove it.
      messageExpression: >-
        'Annotation ' + string(variables.guarded[0]) + ' instructs the network plugin, which could give this tenant the addresses or traffic of others. ' +
        'Remove it, or ask the platform team to add it to spec.admission.annotations of the Team.'
    - expression: size(variables.labels) == 0
      message: A label is one by which Cilium knows a pod's namespace or ServiceAccount. Remove it.
      messageExpression: "'Label ' + string(variables.labels[0]) + ' is one by which Cilium knows whose a pod is. Remove it.'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: leasehold-tenant-network-plugins
spec:
  policyName: leasehold-tenant-network-plugins
  validationActions: [Deny] # new rule
