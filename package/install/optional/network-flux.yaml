# Lets Flux work in the VPC CNI's strict mode, if it was installed without its own network policies.
# Change the namespace if yours is not flux-system.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: leasehold-flux
  namespace: flux-system
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  ingress:
    # source-controller serves every team's repository to whoever can reach it.
    - from: [{podSelector: {}}]
  egress:
    - to: [{podSelector: {}}]
    # These are for DNS, API servers, and Git over HTTPS and SSH.
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}, {port: 443, protocol: TCP}, {port: 22, protocol: TCP}]
    # Flux applies a virtual cluster's apps through its control plane.
    - to:
        - namespaceSelector:
            matchExpressions:
              - {key: leasehold.dev/tenant, operator: Exists}
          podSelector:
            matchLabels: {app: vcluster, release: vcluster}
      ports: [{port: 8443, protocol: TCP}]
    # This is the Pod Identity agent.
    - to: [{ipBlock: {cidr: 169.254.170.23/32}}, {ipBlock: {cidr: "fd00:ec2::23/128"}}]
      ports: [{port: 80, protocol: TCP}]
