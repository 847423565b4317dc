# The main branch at dev.shop.example.org, and each pull request with the label preview at web-pr-<number>.preview.shop.example.org.
# The two paths are in examples/previews-app.
apiVersion: leasehold.dev/v1alpha1
kind: Tenant
metadata:
  name: storefront
  namespace: shop
spec:
  team: shop
  hostnames: [dev.shop.example.org, "*.preview.shop.example.org"]
  workloads: []
  apps:
    - {name: stable, repoURL: "https://github.com/example/storefront", path: base}
    - {name: web, repoURL: "https://github.com/example/storefront", path: preview, previews: {label: preview}}
