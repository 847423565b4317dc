# Lets Argo CD work in the VPC CNI's strict mode. Change the namespaces if yours are not argocd and gateway.
# It lets all of Argo CD's pods call each other. To keep finer policies of Argo CD's own in force, remove the first ingress rule.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: leasehold-argocd
  namespace: argocd
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  ingress:
    - from: [{podSelector: {}}]
    # The gateway serves Argo CD's web interface.
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: gateway}
      ports: [{port: 8080, protocol: TCP}]
  egress:
    - to: [{podSelector: {}}]
    # These are for DNS, API servers, and Git over HTTPS and SSH.
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}, {port: 443, protocol: TCP}, {port: 22, protocol: TCP}]
    # This is the Pod Identity agent.
    - to: [{ipBlock: {cidr: 169.254.170.23/32}}, {ipBlock: {cidr: "fd00:ec2::23/128"}}]
      ports: [{port: 80, protocol: TCP}]
