apiVersion: leasehold.dev/v1alpha1
kind: Team
metadata:
  name: shop
spec:
  domains: ["*.shop.example.org"]
