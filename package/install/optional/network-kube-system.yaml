# Lets CoreDNS and the other add-ons in kube-system work in the VPC CNI's strict mode. Apply it before you turn that on.
# A rule that names no peer covers every address, so this file needs no editing for your VPC or Service range.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: leasehold-coredns
  namespace: kube-system
spec:
  podSelector:
    matchLabels: {k8s-app: kube-dns}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
  egress:
    # CoreDNS forwards to the VPC's resolver, and watches the API server.
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}, {port: 443, protocol: TCP}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: leasehold-add-ons
  namespace: kube-system
spec:
  podSelector:
    matchExpressions:
      - {key: k8s-app, operator: NotIn, values: [kube-dns]}
  policyTypes: [Ingress, Egress]
  ingress:
    # The API server calls add-ons' webhooks and APIs, from addresses that change. Add the port of any add-on that uses another.
    - ports: [{port: 443, protocol: TCP}, {port: 9443, protocol: TCP}, {port: 10250, protocol: TCP}, {port: 10251, protocol: TCP}]
  egress:
    # Add-ons call AWS, the nodes and tenants' pods.
    - {}
