# Lets a gateway's proxies and controller work in the VPC CNI's strict mode. Change the namespace to the one where they run.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: leasehold-gateway
  namespace: gateway
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  ingress:
    - from: [{podSelector: {}}]
    # Keep the ports that your proxies listen on. Port 9443 is for the controller's webhook.
    - ports:
        - {port: 80, protocol: TCP}
        - {port: 443, protocol: TCP}
        - {port: 8080, protocol: TCP}
        - {port: 8443, protocol: TCP}
        - {port: 9443, protocol: TCP}
        - {port: 10080, protocol: TCP}
        - {port: 10443, protocol: TCP}
  egress:
    - to:
        - podSelector: {}
        - namespaceSelector:
            matchExpressions:
              - {key: leasehold.dev/tenant, operator: Exists}
    # This is Argo CD's web interface.
    - to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: argocd}
      ports: [{port: 8080, protocol: TCP}]
    # These are for DNS and the API server.
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}, {port: 443, protocol: TCP}]
