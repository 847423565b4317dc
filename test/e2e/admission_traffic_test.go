//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"leasehold.dev/leasehold/test/controlplane"
)

func testDNSAnnotations(t *testing.T, c *controlplane.Cluster) {
	g := newGuarded(t, c, "dns", `leasehold.dev/hostnames: 'names.north.example.org,*.db.north.example.org',
		leasehold.dev/allowed-annotations: "external-dns.kubernetes.io/hostname=legacy.example.net"`)
	const foreign, own = "not among the hostnames of this tenant", "hostnames: [names.north.example.org]"
	objects := []*object{service(t, g.name, ""), g.pod("", ""), route(t, "HTTPRoute", g.name, own), route(t, "GRPCRoute", g.name, own), route(t, "TLSRoute", g.name, own)}
	var cases []admission
	for annotations, refusal := range map[string]string{
		"$hostname: names.north.example.org":                                  "",
		"$hostname: 'Names.North.example.org., a.db.north.example.org'":       "",
		"$hostname: names.north.example.org, $target: 192.0.2.10, $ttl: '60'": "",
		"$aws-weight: '10', $set-identifier: blue, $alias: 'true'":            "",
		"$hostname: shop.south.example.org":                                   foreign,
		"$hostname: shop.south.example.org, $target: 192.0.2.10":              foreign,
		"$hostname: 'names.north.example.org,shop.south.example.org'":         foreign,
		"$hostname: '*.north.example.org'":                                    foreign,
		"$hostname: otherdb.north.example.org":                                foreign,
		"$internal-hostname: shop.south.example.org":                          foreign,
		"$cloudflare-custom-hostname: shop.south.example.org":                 foreign,
		"$record-type: ptr": "records of others",
		"internal.example.org/hostname: shop.south.example.org":                       foreign,
		"dns.alpha.kubernetes.io/external: shop.south.example.org":                    foreign,
		"vpn.example.org/hostname: shop, example.org/note: shop.south.example.org":    "",
		"external-dns.kubernetes.io/hostname: legacy.example.net":                     "",
		"external-dns.kubernetes.io/hostname: 'legacy.example.net,other.example.net'": foreign,
	} {
		for _, prefix := range []string{"external-dns.alpha.kubernetes.io/", "external-dns.kubernetes.io/"} {
			for _, o := range objects {
				text := strings.ReplaceAll(annotations, "$", prefix)
				cases = append(cases, admission{reason: text, object: g.annotated(o, text), refusal: refusal})
			}
		}
	}
	const key = "external-dns.kubernetes.io/hostname: "
	headless := service(t, g.name, "clusterIP: None")
	g.check(append(cases,
		admission{reason: "a headless Service below a wildcard", object: g.annotated(headless, key+"db.db.north.example.org")},
		admission{reason: "one whose pods' names are not the tenant's", object: g.annotated(headless, key+"names.north.example.org"), refusal: "*.names.north.example.org"},
	)...)

	for i, o := range objects {
		objects[i] = g.annotated(o, key+"earlier.example.net")
	}
	objects[0].SetName("earlier")
	g.admittedEarlier(objects...)
	change := "metadata: {annotations: {" + key + "shop.south.example.org}}"
	for _, o := range objects {
		g.edit("changing only the annotation of a "+o.GetKind(), o, change, foreign)
		g.edit("removing it", o, "metadata: {annotations: null}", "")
	}
	g.judge("changing it through a pod's status", c.Client.Status().Patch(t.Context(), objects[1], mergePatch(t, change)), foreign)
	g.judge("changing it through a Service's status", c.Client.Status().Patch(t.Context(), objects[0], mergePatch(t, change)), foreign)
}

func testNetworkPlugins(t *testing.T, c *controlplane.Cluster) {
	g := newGuarded(t, c, "plugins", `leasehold.dev/allowed-annotations: "ipam.cilium.io/ip-pool=shop\nservice.cilium.io/affinity=*"`)
	const refusal = "instructs the network plugin"
	var cases []admission
	for annotations, refusal := range map[string]string{
		"prometheus.io/scrape: 'true', karpenter.sh/do-not-disrupt: 'true'": "",
		"ipam.cilium.io/ip-pool: shop, service.cilium.io/affinity: local":   "",
		"ipam.cilium.io/ip-pool: other":                                     refusal,
		"vpc.amazonaws.com/pod-ips: 192.0.2.1":                              refusal,
		"vpc.amazonaws.com/pod-eni: '[]'":                                   refusal,
		"io.cilium.no-track-port: '53'":                                     refusal,
		"io.cilium/global-service: 'true'":                                  refusal,
		"lbipam.cilium.io/ips: 192.0.2.1":                                   refusal,
		"cni.projectcalico.org/ipAddrsNoIpam: '[]'":                         refusal,
		"k8s.v1.cni.cncf.io/networks: other/storage":                        refusal,
		"metallb.io/loadBalancerIPs: 192.0.2.1":                             refusal,
	} {
		for _, o := range []*object{g.pod("", ""), service(t, g.name, "")} {
			cases = append(cases, admission{reason: annotations, object: g.annotated(o, annotations), refusal: refusal})
		}
	}
	disguised := g.pod("", "")
	disguised.SetLabels(map[string]string{"io.kubernetes.pod.namespace": "gateway"})
	g.check(append(cases, admission{reason: "another namespace's identity", object: disguised, refusal: "Cilium knows"})...)

	g.admittedEarlier(disguised)
	const address = "metadata: {annotations: {vpc.amazonaws.com/pod-ips: 192.0.2.1}}"
	g.edit("adding an address", disguised, address, refusal)
	g.edit("adding a label", disguised, "metadata: {labels: {io.cilium.k8s.policy.serviceaccount: other}}", "Cilium knows")
	g.judge("adding an address through the status", c.Client.Status().Patch(t.Context(), disguised, mergePatch(t, address), client.DryRunAll), refusal)

	plugin, err := c.As("system:serviceaccount:kube-system:aws-node", "system:masters")
	must(t, err)
	g.judge("the plugin's own annotation", plugin.Patch(t.Context(), disguised, mergePatch(t, address)), "")
	g.edit("another edit of that pod", disguised, "metadata: {annotations: {own: note}}", "")
	fromTemplate := g.annotated(pod(t, g.name, "copy", "", ""), "vpc.amazonaws.com/pod-ips: 192.0.2.1")
	g.judge("a pod that a controller creates from a template", tryCreate(t, plugin, fromTemplate), refusal)
}

func testLoadBalancers(t *testing.T, c *controlplane.Cluster) {
	const prefix, refusal = "service.beta.kubernetes.io/aws-load-balancer-", "belongs to others"
	g := newGuarded(t, c, "balancers", "leasehold.dev/allowed-annotations: '"+prefix+"ssl-cert=own'")
	with := func(spec, annotations string) *object {
		return g.annotated(service(t, g.name, spec), strings.ReplaceAll(annotations, "$", prefix))
	}
	cases := []admission{
		{reason: "a plain one", object: with("type: LoadBalancer", "")},
		{reason: "an NLB with IP targets", object: with("type: LoadBalancer, loadBalancerClass: service.k8s.aws/nlb, allocateLoadBalancerNodePorts: false",
			`$type: external, $nlb-target-type: ip, $scheme: internal, $healthcheck-path: /, $target-group-attributes: preserve_client_ip.enabled=true,
			$attributes: load_balancing.cross_zone.enabled=true, $ssl-cert: own, $ssl-ports: '443'`)},
		{reason: "a chosen address", object: with("type: LoadBalancer, loadBalancerIP: 192.0.2.1", ""), refusal: "loadBalancerIP"},
		{reason: "one that no quota counts", object: with("", "$type: external, $nlb-target-type: ip"), refusal: "no quota counts"},
		{reason: "the same in the older form", object: with("", "$type: nlb-ip"), refusal: "no quota counts"},
		{reason: "annotations that nothing reads", object: with("", "$type: nlb, $ssl-cert: other")},
		{reason: "a listener's own actions", object: with("type: LoadBalancer", "service.beta.kubernetes.io/actions.TCP-80: '{}'"), refusal: refusal},
		{reason: "logs in a bucket", object: with("type: LoadBalancer", "$attributes: access_logs.s3.bucket=other"), refusal: refusal},
	}
	for _, key := range []string{
		"ssl-cert", "security-groups", "extra-security-groups", "manage-backend-security-group-rules", "eip-allocations", "private-ipv4-addresses",
		"name", "additional-resource-tags", "access-log-s3-bucket-name", "not-invented-yet",
	} {
		cases = append(cases, admission{reason: key, object: with("type: LoadBalancer", "$"+key+": other"), refusal: refusal})
	}
	g.check(cases...)

	inert, earlier, uncounted := with("", "$ssl-cert: other"), with("type: LoadBalancer, loadBalancerIP: 192.0.2.1", "$type: external, $name: kept"), with("", "$type: nlb-ip")
	inert.SetName("inert")
	earlier.SetName("earlier")
	uncounted.SetName("uncounted")
	g.admittedEarlier(inert, earlier, uncounted)
	g.edit("changing only the type", inert, "spec: {type: LoadBalancer}", refusal)
	const rename = "metadata: {annotations: {" + prefix + "name: other}}"
	g.edit("changing only an annotation", earlier, rename, refusal)
	g.judge("changing it through the status", c.Client.Status().Patch(t.Context(), earlier.DeepCopy(), mergePatch(t, rename)), refusal)
	g.judge("the controller's own status", c.Client.Status().Patch(t.Context(), earlier.DeepCopy(), mergePatch(t, "status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}")), "")
	g.edit("leaving the quota and keeping the load balancer", earlier, "spec: {type: ClusterIP}", "no quota counts")
	g.edit("changing another field", earlier, "spec: {selector: {app: web}}", "")
}

func testRouteTargets(t *testing.T, c *controlplane.Cluster) {
	g := newGuarded(t, c, "routes", "leasehold.dev/hostnames: shop.example.org")
	const (
		gateway, mesh, ungranted = "{namespace: gateway, name: shared}", `{group: "", kind: Service, name: web}`, "no ReferenceGrant"
		own, other               = "{name: web, port: 80}", "{name: web, namespace: other, port: 80}"
		mirror                   = "filters: [{type: RequestMirror, requestMirror: {backendRef: " + other + "}}]"
	)
	var cases []admission
	for _, kind := range []string{"HTTPRoute", "GRPCRoute"} {
		add := func(reason, parent, rule, refusal string) {
			cases = append(cases, admission{reason: reason, refusal: refusal, object: parse(t, `{apiVersion: gateway.networking.k8s.io/v1, kind: %s,
				metadata: {name: web, namespace: %s}, spec: {hostnames: [shop.example.org], parentRefs: [%s], rules: [{%s}]}}`, kind, g.name, parent, rule)})
		}
		add("a Gateway's route", gateway, "backendRefs: ["+own+"]", "")
		add("one with no backend", gateway, "", "")
		add("one whose backend must consent", gateway, "backendRefs: ["+other+"], "+mirror, "")
		add("a route for its own Service", mesh, "backendRefs: [{name: web, namespace: routes, port: 80}]", "")
		add("a route for another's Service", `{group: "", kind: Service, name: web, namespace: other}`, "backendRefs: ["+own+"]", "not a Gateway")
		add("a mesh route to another's backend", gateway+", "+mesh, "backendRefs: ["+own+", "+other+"]", ungranted)
		add("a mesh route with a rule's mirror", mesh, mirror, ungranted)
		add("a mesh route with a backend's mirror", mesh, "backendRefs: [{name: web, port: 80, "+mirror+"}]", ungranted)
		add("a backend by hostname", gateway, "backendRefs: [{group: networking.istio.io, kind: Hostname, name: web.other.svc.cluster.local, port: 80}]", "kind Hostname")
	}
	g.check(cases...)
	g.admittedEarlier(cases[len(cases)-1].object)
}
