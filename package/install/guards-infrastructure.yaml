# A provider deletes a remote namespace or an armed store when its managed resource is deleted, whoever deletes it.
# These policies refuse the ways of deleting a managed resource that do not go through its tenant.
#
# `kubectl delete -f install.yaml` goes on after a refusal, and would remove this policy. The finalizers keep the
# policy in force, so that the command is refused the second time too. docs/install.md says how to uninstall.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: leasehold-infrastructure-namespace
  finalizers: [leasehold.dev/uninstall]
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: ["*"]
        operations: [DELETE]
        resources: [namespaces]
        resourceNames: [leasehold-system]
  validations:
    - expression: oldObject.metadata.?annotations[?'leasehold.dev/allow-deletion'].hasValue()
      message: >-
        Deleting this namespace deletes every remote tenant's namespace and destroys every armed store. If you ran
        kubectl delete -f install.yaml, it has removed the other guards, so apply that file again. To uninstall, delete
        every tenant, and only then annotate the namespace with leasehold.dev/allow-deletion=true.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: leasehold-infrastructure-namespace
  finalizers: [leasehold.dev/uninstall]
spec:
  policyName: leasehold-infrastructure-namespace
  validationActions: [Deny] # new rule
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: leasehold-managed-deletion
spec:
  failurePolicy: Fail
  matchConstraints:
    objectSelector:
      matchExpressions:
        - {key: leasehold.dev/tenant, operator: Exists}
        - {key: crossplane.io/composite, operator: Exists}
    resourceRules:
      - apiGroups: ["*"]
        apiVersions: ["*"]
        operations: [DELETE]
        resources: ["*"]
        scope: Namespaced
  matchConditions:
    - name: deletes-what-it-manages
      expression: oldObject.?spec.?managementPolicies.orValue([]).exists(policy, policy in ['*', 'Delete'])
    # Crossplane deletes the resources of a removed entry, and the garbage collector those of a deleted tenant. The collector's
    # user name differs between clusters, but it always names the object's UID, which kubectl and the namespace controller do not.
    - name: not-following-a-tenant
      expression: >-
        request.userInfo.username != 'system:serviceaccount:crossplane-system:crossplane' &&
        !request.?options.?preconditions.?uid.hasValue()
    - name: not-deleted-already
      expression: "!has(oldObject.metadata.deletionTimestamp)"
  variables:
    # Flux and Argo CD delete an app's volumes with the app. A Release is a virtual cluster.
    - name: holdsData
      expression: >-
        oldObject.metadata.?annotations[?'crossplane.io/composition-resource-name'].orValue('').startsWith('datastore/') ||
        request.kind.kind == 'Release' ||
        oldObject.spec.?forProvider.?manifest.?kind.orValue('') in ['Namespace', 'PersistentVolumeClaim', 'Kustomization', 'Application', 'ApplicationSet', 'ResourceSet']
  validations:
    - expression: "!variables.holdsData || oldObject.metadata.?annotations[?'leasehold.dev/allow-deletion'].hasValue()"
      message: >-
        Deleting this makes its provider delete the tenant's namespace, app or store that it stands for. Change or delete the
        Tenant instead. If you mean to lose that data, annotate this with leasehold.dev/allow-deletion=true first.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: leasehold-managed-deletion
spec:
  policyName: leasehold-managed-deletion
  validationActions: [Deny] # new rule
---
# A restored composite gets a new UID. The garbage collector at once deletes a restored object that still names the old one.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: leasehold-restored-owners
spec:
  failurePolicy: Fail
  matchConstraints:
    objectSelector:
      matchExpressions:
        - {key: crossplane.io/composite, operator: Exists}
    resourceRules:
      - apiGroups: ["*"]
        apiVersions: ["*"]
        operations: [CREATE]
        resources: ["*"]
  matchConditions:
    - name: not-crossplane
      expression: request.userInfo.username != 'system:serviceaccount:crossplane-system:crossplane'
  validations:
    - expression: "!object.metadata.?ownerReferences.orValue([]).exists(owner, owner.apiVersion.startsWith('leasehold.dev/'))"
      message: >-
        The garbage collector would delete this object, and what it stands for, if its owner has another UID here.
        Remove metadata.ownerReferences; Crossplane sets them again.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: leasehold-restored-owners
spec:
  policyName: leasehold-restored-owners
  validationActions: [Deny] # new rule
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: leasehold-provider-deletion
spec:
  policyName: leasehold-provider-deletion
  validationActions: [Deny] # new rule
---
# Deleting a CRD deletes its objects, and no admission policy sees that. A Provider's CRDs go with
# the Provider, so the garbage collector is not exempt here.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: leasehold-provider-deletion
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [apiextensions.k8s.io, apiextensions.crossplane.io, pkg.crossplane.io]
        apiVersions: ["*"]
        operations: [DELETE]
        resources: [customresourcedefinitions, managedresourcedefinitions, providers]
  matchConditions:
    - name: not-deleted-already
      expression: "!has(oldObject.metadata.deletionTimestamp)"
  validations:
    - expression: "!variables.needed || oldObject.metadata.?annotations[?'leasehold.dev/allow-deletion'].hasValue()"
      message: >-
        Deleting this deletes managed resources, and with them remote tenants' namespaces and armed stores.
        Once no tenant uses it, annotate it with leasehold.dev/allow-deletion=true.
  variables:
    # The first two CRDs hold the definitions of all the others.
    - name: needed
      # The rest is generated from the kinds of store and the composers by `make generate`. Do not edit.
      expression: >-
        request.resource.resource == 'providers' ?
        oldObject.spec['package'].matches('(^|/)provider-(kubernetes|helm|family-aws|aws-backup|aws-cloudwatchlogs|aws-dynamodb|aws-ec2|aws-eks|aws-elasticache|aws-iam|aws-kafka|aws-kms|aws-rds|aws-s3|aws-sns|aws-sqs)([:@]|$)') :
        oldObject.metadata.name in [
        'compositeresourcedefinitions.apiextensions.crossplane.io',
        'managedresourcedefinitions.apiextensions.crossplane.io',
        'objects.kubernetes.m.crossplane.io',
        'releases.helm.m.crossplane.io',
        'plans.backup.aws.m.upbound.io',
        'selections.backup.aws.m.upbound.io',
        'vaultlockconfigurations.backup.aws.m.upbound.io',
        'vaultpolicies.backup.aws.m.upbound.io',
        'vaults.backup.aws.m.upbound.io',
        'groups.cloudwatchlogs.aws.m.upbound.io',
        'tables.dynamodb.aws.m.upbound.io',
        'eips.ec2.aws.m.upbound.io',
        'internetgateways.ec2.aws.m.upbound.io',
        'natgateways.ec2.aws.m.upbound.io',
        'routes.ec2.aws.m.upbound.io',
        'routetableassociations.ec2.aws.m.upbound.io',
        'routetables.ec2.aws.m.upbound.io',
        'securitygroupingressrules.ec2.aws.m.upbound.io',
        'securitygroups.ec2.aws.m.upbound.io',
        'subnets.ec2.aws.m.upbound.io',
        'vpcendpointroutetableassociations.ec2.aws.m.upbound.io',
        'vpcendpoints.ec2.aws.m.upbound.io',
        'vpcendpointsecuritygroupassociations.ec2.aws.m.upbound.io',
        'vpcendpointsubnetassociations.ec2.aws.m.upbound.io',
        'vpcs.ec2.aws.m.upbound.io',
        'accessentries.eks.aws.m.upbound.io',
        'accesspolicyassociations.eks.aws.m.upbound.io',
        'addons.eks.aws.m.upbound.io',
        'clusters.eks.aws.m.upbound.io',
        'nodegroups.eks.aws.m.upbound.io',
        'podidentityassociations.eks.aws.m.upbound.io',
        'replicationgroups.elasticache.aws.m.upbound.io',
        'serverlesscaches.elasticache.aws.m.upbound.io',
        'subnetgroups.elasticache.aws.m.upbound.io',
        'usergroups.elasticache.aws.m.upbound.io',
        'users.elasticache.aws.m.upbound.io',
        'openidconnectproviders.iam.aws.m.upbound.io',
        'rolepolicies.iam.aws.m.upbound.io',
        'rolepolicyattachments.iam.aws.m.upbound.io',
        'roles.iam.aws.m.upbound.io',
        'serverlessclusters.kafka.aws.m.upbound.io',
        'aliases.kms.aws.m.upbound.io',
        'keys.kms.aws.m.upbound.io',
        'clusterinstances.rds.aws.m.upbound.io',
        'clusters.rds.aws.m.upbound.io',
        'subnetgroups.rds.aws.m.upbound.io',
        'bucketcorsconfigurations.s3.aws.m.upbound.io',
        'bucketlifecycleconfigurations.s3.aws.m.upbound.io',
        'bucketloggings.s3.aws.m.upbound.io',
        'bucketnotifications.s3.aws.m.upbound.io',
        'bucketpolicies.s3.aws.m.upbound.io',
        'bucketpublicaccessblocks.s3.aws.m.upbound.io',
        'buckets.s3.aws.m.upbound.io',
        'bucketserversideencryptionconfigurations.s3.aws.m.upbound.io',
        'bucketversionings.s3.aws.m.upbound.io',
        'topics.sns.aws.m.upbound.io',
        'topicsubscriptions.sns.aws.m.upbound.io',
        'queues.sqs.aws.m.upbound.io']
