# A development cluster whose engine reads pull requests from github.com, with the token in its Secret pull-requests.
apiVersion: leasehold.dev/v1alpha1
kind: TenantCluster
metadata:
  name: dev
spec:
  local: true
  zone: lower
  gateway: {namespace: gateway, name: shared}
  gitops:
    engine: argocd
    namespace: argocd
    pullRequests: {provider: github, host: github.com, secretName: pull-requests}
