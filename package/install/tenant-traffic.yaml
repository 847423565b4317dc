# A load balancer's controller acts with its own rights in AWS, and would give a tenant any certificate, address or security group that it names.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: leasehold-tenant-load-balancers
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions:
        - {key: leasehold.dev/tenant, operator: Exists}
    resourceRules:
      - {apiGroups: [""], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [services, services/status]}
  variables:
    # The AWS Load Balancer Controller also serves a Service of another type that has this annotation. No quota counts that one.
    - name: uncounted
      expression: >-
        [object, oldObject].map(o, o != null && o.spec.type != 'LoadBalancer' && ['service.beta.kubernetes.io', 'service.kubernetes.io'].exists(prefix,
        o.metadata.?annotations[?(prefix + '/aws-load-balancer-type')].orValue('') in ['external', 'nlb-ip']))
    # Annotations count from the moment that the Service has a load balancer, so a change of type checks them all.
    - name: now
      expression: "object.spec.type == 'LoadBalancer' || variables.uncounted[0] ? object.metadata.?annotations.orValue({}) : {}"
    - name: before
      expression: >-
        oldObject != null && (oldObject.spec.type == 'LoadBalancer' || variables.uncounted[1]) ? oldObject.metadata.?annotations.orValue({}) : {}
    - name: allowed
      expression: namespaceObject.metadata.?annotations[?'leasehold.dev/allowed-annotations'].orValue('').split('\n')
    # The keys of the annotations that are new or changed, and that the Team does not allow.
    - name: unlisted
      expression: >-
        variables.now.filter(key, (!(key in variables.before) || variables.before[key] != variables.now[key]) &&
        !(key + '=*' in variables.allowed) && !(key + '=' + variables.now[key] in variables.allowed))
    # The keys that are listed here only shape the tenant's own load balancer. Its attributes may name no bucket for its logs.
    - name: guarded
      expression: >-
        variables.unlisted.filter(key, key.matches(r'^service\.(beta\.)?kubernetes\.io/(aws-load-balancer-|actions\.)') &&
        !key.matches('/aws-load-balancer-(type|nlb-target-type|scheme|internal|subnets|ip-address-type|target-node-labels|healthcheck-.*)$') &&
        !key.matches('/aws-load-balancer-(backend-protocol|proxy-protocol.*|ssl-ports|ssl-negotiation-policy|alpn-policy|enable-tcp-udp-listener)$') &&
        !key.matches('/aws-load-balancer-(target-group-attributes|listener-attributes.*|cross-zone-load-balancing-enabled|connection-.*)$') &&
        !(key.endsWith('/aws-load-balancer-attributes') && !variables.now[key].contains('s3')))
  validations:
    - expression: "!variables.uncounted[0] || variables.uncounted[1]"
      message: >-
        The annotation aws-load-balancer-type would give this Service a load balancer that no quota counts.
        Use type LoadBalancer, or remove the annotation.
    - expression: size(variables.guarded) == 0
      message: An annotation could give this load balancer something in AWS that is not the tenant's. Remove it.
      messageExpression: >-
        'Annotation ' + string(variables.guarded[0]) + ' could give this load balancer something in AWS that belongs to others. ' +
        'Remove it, or ask the platform team to add it to spec.admission.annotations of the Team.'
    - expression: >-
        object.spec.?loadBalancerIP.orValue('') == '' || (oldObject != null && object.spec.?loadBalancerIP == oldObject.spec.?loadBalancerIP)
      message: loadBalancerIP can take an address that is meant for another Service. Remove spec.loadBalancerIP.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: leasehold-tenant-load-balancers
spec:
  policyName: leasehold-tenant-load-balancers
  validationActions: [Deny] # new rule
---
# A Gateway needs a ReferenceGrant from a backend's namespace, and chooses which routes it accepts. A mesh asks for neither.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: leasehold-tenant-route-targets
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions:
        - {key: leasehold.dev/tenant, operator: Exists}
    resourceRules:
      - {apiGroups: [gateway.networking.k8s.io], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [httproutes, grpcroutes, tlsroutes]}
  matchConditions:
    - name: spec-is-new
      expression: request.operation == 'CREATE' || object.spec != oldObject.spec
  variables:
    - name: meshParents
      expression: object.spec.?parentRefs.orValue([]).filter(p, !p.?group.orValue('gateway.networking.k8s.io').startsWith('gateway.networking.'))
    # For each rule, this holds lists of its backends, its mirrors and each backend's mirrors.
    - name: backends
      expression: >-
        object.spec.?rules.orValue([]).map(rule, [rule.?backendRefs.orValue([])] + ([rule] + rule.?backendRefs.orValue([])).
        map(holder, holder.?filters.orValue([]).filter(f, has(f.requestMirror)).map(f, f.requestMirror.backendRef)))
  validations:
    - expression: variables.meshParents.all(p, p[?'namespace'].orValue(request.namespace) == request.namespace)
      message: A parent in another namespace that is not a Gateway could take that namespace's traffic. Remove it from spec.parentRefs.
    - expression: >-
        size(variables.meshParents) == 0 ||
        variables.backends.all(lists, lists.all(refs, refs.all(ref, ref[?'namespace'].orValue(request.namespace) == request.namespace)))
      message: A route whose parent is not a Gateway reaches other namespaces with no ReferenceGrant. Use backends and mirrors in this namespace.
    - expression: variables.backends.all(lists, lists.all(refs, refs.all(ref, ref.?kind.orValue('') != 'Hostname')))
      message: A backend of kind Hostname can steer the gateway to another tenant's Service. Use a Service in this namespace.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: leasehold-tenant-route-targets
spec:
  policyName: leasehold-tenant-route-targets
  validationActions: [Deny] # new rule
