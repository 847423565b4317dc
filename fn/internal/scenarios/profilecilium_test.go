package scenarios

import "testing"

// mailDenied returns a profile with a ConfigMap, and a Cilium policy that denies some peers.
func mailDenied(peers string) object {
	return profile("mail", `{selector: {}, resources: [{apiVersion: v1, kind: ConfigMap, metadata: {name: extra}},
		{apiVersion: cilium.io/v2, kind: CiliumNetworkPolicy, metadata: {name: mail}, spec: {endpointSelector: {}, egressDeny: [{`+peers+`}]}}]}`)
}

const (
	oneKindOfPeer  = "toEntities: [world]"
	twoKindsOfPeer = "toEntities: [world], toCIDR: [203.0.113.0/24]"
	twoKindsFault  = "spec.resources[1].spec.egressDeny[0]: has toEntities and toCIDR, and Cilium takes one kind of peer in a rule; give each a rule of its own"
)

func TestAnEditThatCiliumWouldDropLeavesTheDenialInPlace(t *testing.T) {
	expectText(t, newWorld(t, mailDenied(twoKindsOfPeer)).pass().refusal(), twoKindsFault)

	w := tenant(t).editRecord("dev", "cni: cilium").add(mailDenied(oneKindOfPeer)).mustBeReady()
	before := w.resource("profile/CiliumNetworkPolicy/mail").objects("spec.egressDeny")
	w.remove("mail").add(mailDenied(twoKindsOfPeer)).settle()
	expectText(t, w.refusal(), twoKindsFault)
	expectEqual(t, "the denial", before, w.resource("profile/CiliumNetworkPolicy/mail").objects("spec.egressDeny"))
}

func TestATenantAcceptedWithAPolicyThatCiliumDropsKeepsEverything(t *testing.T) {
	w := tenant(t).editRecord("dev", "cni: cilium").add(mailDenied(oneKindOfPeer)).mustBeReady()
	keys := w.keys()

	// An earlier release accepted the policy, and recorded it in the status.
	w.remove("mail").add(mailDenied(twoKindsOfPeer))
	w.xr.object("status.accepted.profiles")["mail"] = map[string]any(mailDenied(twoKindsOfPeer).object("spec"))
	w.settle()
	expectEqual(t, "the fatal result", "", fatalOf(w.rsp))
	expectText(t, w.refusal(), twoKindsFault)
	expectEqual(t, "the resources", keys, w.keys())

	w.edit("lifecycle: suspended").settle()
	expect(t, w.resource("quota"), `spec.hard.pods: "0"`)

	w.edit("lifecycle: active").remove("mail").add(mailDenied(oneKindOfPeer)).mustBeReady()
	expectEqual(t, "the refusal once the profile is corrected", "", w.refusal())
}

func TestWithoutCiliumATenantIsNotRefusedForCiliumsFaults(t *testing.T) {
	w := tenant(t).add(mailDenied(twoKindsOfPeer), scrapedFrom(longKey)).mustBeReady()
	expectEqual(t, "the refusal", "", w.refusal())
	w.resource("profile/ConfigMap/extra")
	w.resource("profile/NetworkPolicy/scrape")
}

// longKey is one character longer than Cilium can take in a namespaceSelector.
const longKey = "allowed-to-scrape-app-metrics"

// scrapedFrom returns a profile that admits the namespaces that have a label.
func scrapedFrom(key string) object {
	return profile("scrape", `{selector: {}, resources: [{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: scrape},
		spec: {podSelector: {}, ingress: [{from: [{namespaceSelector: {matchLabels: {`+key+`: "yes"}}}]}]}}]}`)
}

func TestOnCiliumASelectorThatWouldMatchEverythingIsRefused(t *testing.T) {
	expectEqual(t, "the record's refusal", "", newWorld(t, scrapedFrom(longKey)).pass().refusal())

	w := tenant(t).editRecord("dev", "cni: cilium").add(scrapedFrom(longKey[1:])).mustBeReady()
	before := w.resource("profile/NetworkPolicy/scrape").objects("spec.ingress")
	w.remove("scrape").add(scrapedFrom(longKey)).settle()
	expectText(t, w.refusal(), `spec.resources[0].spec.ingress[0].from[0].namespaceSelector: "`+longKey+`" is too long for Cilium`)
	expectText(t, w.refusal(), "at most 28 characters")
	expectEqual(t, "the rule", before, w.resource("profile/NetworkPolicy/scrape").objects("spec.ingress"))
}
