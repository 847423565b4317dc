# The fields through which a node or the scheduler would act for a pod, outside its network policies and its namespace.
# Only what is new is checked, so a pod that was admitted earlier can still be changed, and a workload scaled. Workloads' templates are
# checked too, so that `kubectl apply` or a GitOps sync reports the refusal.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: leasehold-tenant-pods
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions:
        - {key: leasehold.dev/tenant, operator: Exists}
    resourceRules:
      - {apiGroups: [""], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [pods]}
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
    # Each container's entry holds the hosts of its probes and hooks.
    - name: hosts
      expression: >-
        variables.specs.map(s, (s.?containers.orValue([]) + s.?initContainers.orValue([])).map(c,
        [c.?livenessProbe, c.?readinessProbe, c.?startupProbe, c.?lifecycle.?postStart, c.?lifecycle.?preStop].
        map(h, string(h.?httpGet.?host.orValue('')) + string(h.?tcpSocket.?host.orValue(''))).filter(host, host != '').join(', ')))
    - name: newHosts
      expression: variables.hosts[0].filter(hosts, hosts != '' && !(hosts in variables.hosts[1]))
    - name: volumes
      expression: variables.specs[0].?volumes.orValue([]).filter(v, !(v in variables.specs[1].?volumes.orValue([])))
    - name: nodeVolumes
      expression: >-
        variables.volumes.filter(v, v.exists(field, !(field in
        ['name', 'configMap', 'csi', 'downwardAPI', 'emptyDir', 'ephemeral', 'image', 'persistentVolumeClaim', 'projected', 'secret'])))
    # The built-in drivers give a pod only what its own namespace or ServiceAccount has a right to.
    - name: drivers
      expression: >-
        ['secrets-store.csi.k8s.io', 'csi.cert-manager.io', 'spiffe.csi.cert-manager.io', 'csi.spiffe.io'] +
        namespaceObject.metadata.?annotations[?'leasehold.dev/csi-drivers'].orValue('').split(',')
    - name: otherDrivers
      expression: variables.volumes.filter(v, has(v.csi) && !(v.csi.driver in variables.drivers)).map(v, v.csi.driver)
    - name: platformTaints
      expression: >-
        variables.specs[0].?tolerations.orValue([]).filter(t, !(t in variables.specs[1].?tolerations.orValue([]))).map(t, t.?key.orValue('')).
        filter(key, key.matches('^(startup|ignore)-taint[.]cluster-autoscaler[.]kubernetes[.]io/') || key == 'node.cilium.io/agent-not-ready' ||
        key in ['CriticalAddonsOnly', 'node-role.kubernetes.io/control-plane', 'node-role.kubernetes.io/master', 'node.kubernetes.io/unschedulable'])
    - name: repulsions
      expression: variables.specs.map(s, s.?affinity.?podAntiAffinity.?requiredDuringSchedulingIgnoredDuringExecution.orValue([]))
  validations:
    - expression: size(variables.newHosts) == 0
      message: The node would call the host of a probe or hook, outside network policy. Remove host, so that it calls the pod.
      messageExpression: >-
        'The node would call ' + string(variables.newHosts[0]) + ' for a probe or hook, outside network policy. Remove host, so that it calls the pod.'
    - expression: size(variables.nodeVolumes) == 0
      message: The node would mount a volume with its own network and rights. Use a PersistentVolumeClaim.
      messageExpression: >-
        'The node would mount volume ' + string(variables.nodeVolumes[0].name) + ' (' + string(variables.nodeVolumes[0].filter(field, field != 'name')[0]) +
        ') with its own network and rights. Use a PersistentVolumeClaim.'
    - expression: size(variables.otherDrivers) == 0
      message: A CSI driver is not allowed inline. Use a PersistentVolumeClaim, or ask the platform team to add it to spec.admission.csiDrivers of the Team.
      messageExpression: >-
        'CSI driver ' + string(variables.otherDrivers[0]) + ' would mount whatever the pod names, with its own network and rights. ' +
        'Use a PersistentVolumeClaim, or ask the platform team to add it to spec.admission.csiDrivers of the Team.'
    - expression: size(variables.platformTaints) == 0
      message: A toleration is for nodes that take no tenant's pod. Remove it.
      messageExpression: >-
        'The taint ' + string(variables.platformTaints[0]) + ' marks nodes that are for the platform, or that are not fit for tenants now. Remove its toleration.'
    - expression: >-
        variables.repulsions[0].all(term, term in variables.repulsions[1] ||
        (!has(term.namespaceSelector) && term.?namespaces.orValue([]).all(name, name == request.namespace)))
      message: >-
        A required podAntiAffinity for other namespaces keeps their pods off this pod's node or zone.
        Remove its namespaces and namespaceSelector, or make it preferred.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: leasehold-tenant-pods
spec:
  policyName: leasehold-tenant-pods
  validationActions: [Deny] # new rule
---
# This policy runs once for each PriorityClass, because it must know which is the cluster's default:
# the API server has already written that one into a pod that named none.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: leasehold-tenant-priority
spec:
  failurePolicy: Fail
  paramKind: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass}
  matchConstraints:
    namespaceSelector:
      matchExpressions:
        - {key: leasehold.dev/tenant, operator: Exists}
    resourceRules:
      - {apiGroups: [""], apiVersions: ["*"], operations: [CREATE], resources: [pods]}
      - {apiGroups: [apps], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [daemonsets, deployments, replicasets, statefulsets]}
      - {apiGroups: [batch], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [cronjobs, jobs]}
  matchConditions:
    - name: spec-is-new
      expression: request.operation == 'CREATE' || object.spec != oldObject.spec
    - name: outranks-others
      expression: params.value > 0 && !params.?globalDefault.orValue(false)
    # leasehold-tenant-nodes refuses these.
    - name: not-a-pod-with-a-system-class
      expression: "!(request.kind.kind == 'Pod' && params.metadata.name.startsWith('system-'))"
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
    - name: classes
      expression: variables.specs.map(s, s.?priorityClassName.orValue(''))
    - name: listed
      expression: namespaceObject.metadata.?annotations[?'leasehold.dev/priority-classes'].orValue('')
  validations:
    - expression: >-
        variables.classes[0] != params.metadata.name || variables.classes[0] == variables.classes[1] ||
        params.metadata.name in variables.listed.split(',')
      message: This priority class could preempt other tenants' pods. Remove priorityClassName, or use a class that the Team lists.
      messageExpression: >-
        'Priority class ' + string(params.metadata.name) + ' could preempt the pods of other tenants, and is not among the classes of this Team [' +
        string(variables.listed) + ']. Remove priorityClassName, or ask the platform team to add it to spec.admission.priorityClasses of the Team.'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: leasehold-tenant-priority
spec:
  policyName: leasehold-tenant-priority
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
  validationActions: [Deny] # new rule
