apiVersion: leasehold.dev/v1alpha1
kind: Team
metadata: {name: care}
spec:
  complianceTiers: [hipaa]
