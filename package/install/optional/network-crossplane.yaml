# Lets Crossplane, its functions and its providers work in the VPC CNI's strict mode. In any mode, it keeps other pods from the functions.
# Port 443 is open to every address, because the API server, registries and AWS's APIs have no fixed ones.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: leasehold-crossplane
  namespace: crossplane-system
spec:
  podSelector:
    matchLabels: {app: crossplane}
  policyTypes: [Ingress, Egress]
  ingress:
    # The API server calls Crossplane's webhook.
    - ports: [{port: 9443, protocol: TCP}]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}, {port: 443, protocol: TCP}]
    - to:
        - podSelector:
            matchExpressions:
              - {key: pkg.crossplane.io/function, operator: Exists}
      ports: [{port: 9443, protocol: TCP}]
    # The Pod Identity agent gives it the credentials for a private registry.
    - to: [{ipBlock: {cidr: 169.254.170.23/32}}, {ipBlock: {cidr: "fd00:ec2::23/128"}}]
      ports: [{port: 80, protocol: TCP}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: leasehold-rbac-manager
  namespace: crossplane-system
spec:
  podSelector:
    matchLabels: {app: crossplane-rbac-manager}
  policyTypes: [Ingress, Egress]
  egress:
    - ports: [{port: 443, protocol: TCP}]
---
# Leasehold's function calls nothing. If another function does, give it a policy of its own.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: leasehold-functions
  namespace: crossplane-system
spec:
  podSelector:
    matchExpressions:
      - {key: pkg.crossplane.io/function, operator: Exists}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: crossplane}
      ports: [{port: 9443, protocol: TCP}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: leasehold-providers
  namespace: crossplane-system
spec:
  podSelector:
    matchExpressions:
      - {key: pkg.crossplane.io/provider, operator: Exists}
  policyTypes: [Ingress, Egress]
  ingress:
    # The API server calls the providers' conversion webhooks.
    - ports: [{port: 9443, protocol: TCP}]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}, {port: 443, protocol: TCP}]
    # This is the Pod Identity agent.
    - to: [{ipBlock: {cidr: 169.254.170.23/32}}, {ipBlock: {cidr: "fd00:ec2::23/128"}}]
      ports: [{port: 80, protocol: TCP}]
