package scenarios

import (
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
)

const (
	// localCluster is a TenantCluster's spec with every field set, so that a test need only remove or change one.
	localCluster = `
local: true
zone: lower
gateway: {namespace: gateway, name: shared}
gitops: {engine: flux, namespace: flux-system}
providerConfigs: {data: data, identity: identity, cluster: cluster, teardown: teardown, kubernetes: kubernetes, helm: helm}
aws:
  accountID: "111122223333"
  region: us-east-1
  clusterName: dev
  permissionsBoundaryARN: arn:aws:iam::111122223333:policy/boundary
  nodeRoleARN: arn:aws:iam::111122223333:role/node
  backupRoleARN: arn:aws:iam::111122223333:role/backup
  accessLogBucket: access-logs
  vpc: {id: vpc-01, cidr: 10.10.0.0/16, subnetIDs: [subnet-01, subnet-02], nodeSecurityGroupID: sg-01}`

	openTeam = `
complianceTiers: [standard, elevated, hipaa, pci]
domains: ["*.alpha.example.org"]
labels: {size: [small, large], extra: ["yes"]}
policies: {mail: "arn:aws:iam::111122223333:policy/mail"}`
)

func record(kind, name string, specs ...string) object {
	spec := object{}
	for _, text := range specs {
		spec.merge(parse(text))
	}
	return object{"apiVersion": v1alpha1.APIVersion, "kind": kind, "metadata": map[string]any{"name": name}, "spec": map[string]any(spec)}
}

func cluster(name string, changes ...string) object {
	return record(v1alpha1.KindTenantCluster, name, append([]string{localCluster}, changes...)...)
}

func profile(name, spec string) object { return record(v1alpha1.KindTenantProfile, name, spec) }

// tenant returns a world for the tenant alpha/shop on the local cluster dev. The specs are merged in order.
func tenant(t failer, specs ...string) *world {
	xr := record(v1alpha1.KindXTenant, "shop-x7k2p", append([]string{"{team: alpha, claimRef: {name: shop, namespace: alpha}}"}, specs...)...)
	return newWorld(t, xr, cluster("dev"), record(v1alpha1.KindTeam, "alpha", openTeam))
}

// atTier returns that tenant at a compliance tier. If the tier needs it, the cluster is dedicated to the tenant.
func atTier(t failer, tier v1alpha1.ComplianceTier, specs ...string) *world {
	w := tenant(t, append(specs, "complianceTier: "+string(tier))...)
	if tier == v1alpha1.TierHIPAA || tier == v1alpha1.TierPCI {
		w.editRecord("dev", "dedicatedTo: {team: alpha, tenant: shop}")
	}
	return w
}

// remote returns that tenant on the remote cluster far.
func remote(t failer, specs ...string) *world {
	return tenant(t, append(specs, "cluster: far")...).add(cluster("far", "{local: false, aws: {clusterName: far}}"))
}

// previewed runs one pass in preview, and fails the test if the declaration is refused.
func (w *world) previewed() *world {
	w.t.Helper()
	w.preview = true
	if refusal := w.pass().refusal() + fatalOf(w.rsp); refusal != "" {
		w.t.Fatalf("refused: %s", refusal)
	}
	return w
}

// asComposite returns the XTenant that Crossplane makes for a claim.
func asComposite(claim object) object {
	xr := claim.clone()
	xr["kind"] = v1alpha1.KindXTenant
	xr.set("spec.claimRef", map[string]any{"name": claim.text("metadata.name"), "namespace": claim.text("metadata.namespace")})
	xr["metadata"] = map[string]any{"name": claim.text("metadata.name") + "-x7k2p"}
	return xr
}

// examples returns a world for each example tenant, Team and TenantCluster, by a name such as fleet/Team/payments.
func examples(t failer) map[string]*world {
	worlds := map[string]*world{}
	for _, folder := range []string{"single-cluster", "fleet", "apps"} {
		for _, o := range read("examples/" + folder + "/*/*.yaml") {
			name := strings.Join([]string{folder, o.text("kind"), o.text("metadata.name")}, "/")
			if o.text("kind") == v1alpha1.KindTenant {
				o = asComposite(o)
			}
			worlds[name] = newWorld(t, o, read("examples/"+folder+"/platform/*.yaml")...)
		}
	}
	for name, w := range sharingExample(t) {
		worlds["sharing/Tenant/"+name] = w
	}
	return worlds
}
