package admit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

// A kindGuard names the kinds that would undo one of a tenant's guards.
type kindGuard struct {
	// harm says what an app could do with one of them.
	harm string
	// groups are refused whole, with the groups below them.
	groups []string
	// kinds are refused one by one, by group.
	kinds map[string][]string
	// suffixes end the names of kinds that are refused in any group.
	suffixes []string
}

// harmlessKinds are the exceptions to the groups that kindGuards refuses whole.
var harmlessKinds = map[string][]string{
	// The admission policies check the hostnames of these routes.
	"gateway.networking.k8s.io": {"HTTPRoute", "GRPCRoute", "TLSRoute", "BackendTLSPolicy"},
	"gateway.envoyproxy.io":     {"BackendTrafficPolicy", "HTTPRouteFilter", "SecurityPolicy"},
	"snapshot.storage.k8s.io":   {"VolumeSnapshot"},
}

// kindGuards lists the kinds that apps may never hold. The first match gives the reason.
var kindGuards = []kindGuard{
	{
		harm: "take another tenant's traffic or hostnames, or expose the tenant without the gateway's checks",
		groups: []string{
			"gateway.networking.k8s.io", "networking.x-k8s.io", "multicluster.x-k8s.io", "discovery.k8s.io", "externaldns.k8s.io", "extensions",
			"elbv2.k8s.aws", "gateway.k8s.aws", "application-networking.k8s.aws", "eks.amazonaws.com", "gateway.envoyproxy.io", "networking.istio.io",
			"traefik.io", "traefik.containo.us", "projectcontour.io", "getambassador.io", "k8s.nginx.org", "konghq.com", "route.openshift.io", "serving.knative.dev",
		},
		kinds:    map[string][]string{"": {"Endpoints", "Endpoint"}},
		suffixes: []string{"Ingress"},
	},
	{
		harm: "open the tenant's network",
		groups: []string{
			"networking.k8s.io", "cilium.io", "isovalent.com", "projectcalico.org", "tigera.io", "antrea.io", "k8s.ovn.org", "kubeovn.io",
			"k8s.cni.cncf.io", "networking.k8s.aws", "vpcresources.k8s.aws", "crd.k8s.amazonaws.com",
		},
		suffixes: []string{"NetworkPolicy"},
	},
	{
		harm:   "give itself rights",
		groups: []string{"authorization.k8s.io", "authentication.k8s.io", "certificates.k8s.io", "rbacmanager.reactiveops.io", "hnc.x-k8s.io"},
	},
	{
		harm:   "get around the tenant's quota, limits or nodes",
		groups: []string{"resource.k8s.io", "scheduling.k8s.io", "node.k8s.io", "storage.k8s.io", "karpenter.sh", "karpenter.k8s.aws"},
		kinds:  map[string][]string{"": {"ResourceQuota", "LimitRange", "Binding", "Node", "PersistentVolume"}, "apps": {"DaemonSet"}},
	},
	{
		harm:   "change what the cluster admits",
		groups: []string{"admissionregistration.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io", "apiserver.k8s.io", "kyverno.io", "gatekeeper.sh"},
		kinds:  map[string][]string{"": {"Namespace"}},
	},
	{
		harm:   "have a controller apply any object with that controller's rights",
		groups: []string{"fluxcd.io", "fluxcd.controlplane.io", "helm.cattle.io", "kappctrl.k14s.io", "kro.run", "operators.coreos.com", "velero.io"},
		kinds:  map[string][]string{"argoproj.io": {"Application", "ApplicationSet", "AppProject", "ArgoCD"}},
	},
	{
		harm:   "use the platform's own credentials",
		groups: []string{v1alpha1.Group, "crossplane.io", "upbound.io", "services.k8s.aws", "cluster.x-k8s.io"},
	},
}

// covers reports whether the guard refuses a resource. It goes by the plural, which is all that Flux's rights depend on.
func (g *kindGuard) covers(group, plural string) bool {
	return slices.ContainsFunc(g.groups, func(refused string) bool { return group == refused || strings.HasSuffix(group, "."+refused) }) ||
		hasPlural(g.kinds[group], plural) ||
		slices.ContainsFunc(g.suffixes, func(suffix string) bool { return strings.HasSuffix(plural, model.RegularPlural(suffix)) })
}

func hasPlural(kinds []string, plural string) bool {
	return slices.ContainsFunc(kinds, func(kind string) bool { return model.RegularPlural(kind) == plural })
}

// harmOf returns what an app could do with a resource, or nothing if no guard refuses it.
func harmOf(group, plural string) string {
	i := slices.IndexFunc(kindGuards, func(g kindGuard) bool { return g.covers(group, plural) })
	if i < 0 || hasPlural(harmlessKinds[group], plural) {
		return ""
	}
	return kindGuards[i].harm
}

// clusterScoped matches the usual names of cluster-scoped kinds, such as ClusterSecretStore.
var clusterScoped = regexp.MustCompile(`^Cluster[A-Z]`)

// undottedGroups are the only API groups with no dot in their names, since a CRD's group must have one.
var undottedGroups = []string{"", "apps", "autoscaling", "batch", "policy"}

func checkExtraKinds(engine *v1alpha1.GitOps, found *problem.List) {
	if engine == nil {
		return
	}
	for i, extra := range engine.ExtraKinds {
		field, name := fmt.Sprintf("spec.gitops.extraKinds[%d]", i), strings.TrimSuffix(extra.Kind+"."+extra.Group, ".")
		switch harm := harmOf(extra.Group, model.RegularPlural(extra.Kind)); {
		case harm != "":
			found.Add(field+".kind", "%.200q would let an app %s; remove it, and have the platform team create such objects", name, harm)
		case extra.Plural != "" && harmOf(extra.Group, extra.Plural) != "":
			found.Add(field+".plural", "%.80q would let an app %s; give the plural of %.80s, or leave it out", extra.Plural, harmOf(extra.Group, extra.Plural), extra.Kind)
		case clusterScoped.MatchString(extra.Kind):
			found.Add(field+".kind", "%.200q is named as a cluster-scoped kind, and apps stay in their namespace; remove it", name)
		case !strings.Contains(extra.Group, ".") && !slices.Contains(undottedGroups, extra.Group):
			found.Add(field+".group", "%.80q is not an API group; write what comes before the / in the kind's apiVersion, or leave it out for v1", extra.Group)
		case extra.Plural != "" && engine.Engine == v1alpha1.ArgoCD:
			found.Add(field+".plural", "%.80q is used only by Flux, and this cluster runs Argo CD; remove it", extra.Plural)
		}
	}
}
