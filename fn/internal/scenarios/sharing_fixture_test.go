package scenarios

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/iamsim"
	"leasehold.dev/leasehold/test/standin"
)

// A hub is several composites in one API server and one AWS account, with the same records.
type hub struct {
	t      failer
	worlds []*world
	// paused holds the composites that Crossplane does not reconcile. Their providers go on.
	paused map[*world]bool
}

func (h *hub) configMaps(namespace, name string) []object {
	var found []object
	for _, w := range h.worlds {
		for _, o := range inKeyOrder(w.stored) {
			if o.text("kind") == "ConfigMap" && o.text("metadata.namespace") == namespace && o.text("metadata.name") == name {
				found = append(found, o)
			}
		}
	}
	return found
}

func newHub(t failer) *hub { return &hub{t: t, paused: map[*world]bool{}} }

// tenant adds the tenant TEAM/NAME to the hub, which has the clusters dev and far, and three Teams that each share with the others.
// Every tenant has the same record objects, so an edit of one reaches them all.
func (h *hub) tenant(id string, specs ...string) *world {
	team, name, _ := strings.Cut(id, "/")
	xr := record(v1alpha1.KindXTenant, name+"-x7k2p", append([]string{fmt.Sprintf("{team: %s, claimRef: {name: %s, namespace: %[1]s}}", team, name)}, specs...)...)
	records := []object{cluster("dev"), cluster("far", "{local: false, aws: {clusterName: far}}")}
	for _, name := range []string{"alpha", "bravo", "charlie"} {
		records = append(records, record(v1alpha1.KindTeam, name, openTeam, "sharesWith: [alpha, bravo, charlie]"))
	}
	return h.join(newWorld(h.t, xr, records...))
}

func (h *hub) join(w *world) *world {
	if len(h.worlds) > 0 {
		w.cloud, w.records = h.worlds[0].cloud, slices.Clone(h.worlds[0].records)
	}
	w.hub, h.worlds = h, append(h.worlds, w)
	return w
}

// settle reconciles every tenant that is not paused, until none changes.
func (h *hub) settle() *hub {
	h.t.Helper()
	for range 10 {
		changed := false
		for _, w := range h.worlds {
			if h.paused[w] {
				w.runProviders()
				continue
			}
			desired, status := w.desired, w.xr["status"]
			w.settle()
			changed = changed || !reflect.DeepEqual(desired, w.desired) || !reflect.DeepEqual(status, w.xr["status"])
		}
		if !changed {
			return h
		}
	}
	h.t.Fatalf("the tenants keep changing each other")
	return h
}

func (h *hub) mustBeReady() *hub {
	h.t.Helper()
	for _, w := range h.settle().worlds {
		w.mustBeReady()
	}
	return h
}

// sharingExample returns the tenants of examples/sharing by name. Each is new, on a hub of its own where the other one runs.
func sharingExample(t failer) map[string]*world {
	claims, worlds := read("examples/sharing/tenants/*.yaml"), map[string]*world{}
	for i, claim := range claims {
		h := newHub(t)
		for _, c := range claims {
			h.join(newWorld(t, asComposite(c), read("examples/sharing/platform/*.yaml")...))
		}
		worlds[claim.text("metadata.name")] = h.settle().worlds[i].recreated()
	}
	return worlds
}

func (w *world) id() string { return w.xr.text("spec.team") + "/" + w.xr.text("spec.claimRef.name") }

// inlinePolicies returns the documents that AWS has on one of the tenant's roles, whoever put them there.
func (w *world) inlinePolicies(workload string) []string {
	var documents []string
	role := w.stored["workload/"+workload+"/role"].externalName()
	for _, e := range w.cloud.Ledger() {
		if parameters := object(e.Parameters); e.Kind == standin.RolePolicy && parameters.text("role") == role {
			documents = append(documents, parameters.text("policy"))
		}
	}
	return documents
}

// asInAWS returns a request from a workload's role, with the policies that AWS has on it.
func (w *world) asInAWS(workload, boundary string) iamsim.Request {
	r := w.as(workload, boundary)
	r.Identity = w.inlinePolicies(workload)
	return r
}

// openPorts returns the ports on which the tenant's stored policies have a rule for another tenant, in one direction.
func (w *world) openPorts(direction string, other *world) []int {
	side, ports := map[string]string{"ingress": "from", "egress": "to"}[direction], map[int]bool{}
	for _, o := range inKeyOrder(w.stored) {
		for _, rule := range o.unwrapped().objects("spec." + direction) {
			labels := rule.object(side + "[0].namespaceSelector.matchLabels")
			if labels["kubernetes.io/metadata.name"] != "team-"+strings.ReplaceAll(other.id(), "/", "-") {
				continue
			}
			for _, port := range rule.objects("ports") {
				var span struct{ Port, EndPort int }
				text, _ := json.Marshal(port)
				_ = json.Unmarshal(text, &span)
				for p := span.Port; p <= max(span.Port, span.EndPort); p++ {
					ports[p] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(ports))
}

// subscribersOf returns the queues that AWS has subscribed to a topic.
func (w *world) subscribersOf(topicARN string) []string {
	var queues []string
	for _, e := range w.cloud.Ledger() {
		if parameters := object(e.Parameters); e.Kind == standin.Subscription && parameters.text("topicArn") == topicARN {
			queues = append(queues, parameters.text("endpoint"))
		}
	}
	return queues
}

// The owner and the user of most tests: every kind that can be shared, each with a twin that is not, and two ports.
const (
	ownersStores = `datastores: [
		{name: files, kind: objectStore}, {name: table, kind: keyValue}, {name: jobs, kind: queue, queue: {maxReceiveCount: 3}}, {name: news, kind: topic},
		{name: files2, kind: objectStore}, {name: table2, kind: keyValue}, {name: jobs2, kind: queue}, {name: news2, kind: topic}]`
	ownersGrants = `grants: [
		{team: alpha, tenant: shop, ports: [8080, 9090]},
		{team: alpha, tenant: shop, datastore: files, prefix: public/}, {team: alpha, tenant: shop, datastore: table},
		{team: alpha, tenant: shop, datastore: jobs, level: send}, {team: alpha, tenant: shop, datastore: news, level: readwrite}]`
	usersUses = `uses: [
		{name: api, team: bravo, tenant: dispatch, ports: [8080, 7070]},
		{name: labels, team: bravo, tenant: dispatch, datastore: files}, {name: rates, team: bravo, tenant: dispatch, datastore: table},
		{name: orders, team: bravo, tenant: dispatch, datastore: jobs}, {name: events, team: bravo, tenant: dispatch, datastore: news}]`
	usersAccess = `{
		datastores: [{name: inbox, kind: queue, queue: {sources: [{datastore: events, filter: {type: [sent]}}]}}],
		workloads: [
			{name: web, access: [{datastore: labels}, {datastore: rates}, {datastore: orders, level: send}, {datastore: events, level: send}]},
			{name: all, access: [{datastore: "*", level: readwrite}]}]}`
)

// sharing returns bravo/dispatch, which grants, and alpha/shop, which uses. The specs go to both.
func sharing(t failer, specs ...string) (h *hub, owner, user *world) {
	h = newHub(t)
	owner = h.tenant("bravo/dispatch", append([]string{ownersStores, ownersGrants}, specs...)...)
	return h, owner, h.tenant("alpha/shop", append([]string{usersUses, usersAccess}, specs...)...)
}

// accessOf lists the kinds of access that the user of sharing has in AWS and in the owner's network policies.
func accessOf(user, owner *world) []string {
	var access []string
	for _, port := range owner.openPorts("ingress", user) {
		access = append(access, fmt.Sprint(port))
	}
	policies := strings.Join(user.inlinePolicies("web"), "")
	for _, store := range owner.xr.objects("status.datastores") {
		if strings.Contains(policies, store.text("arn")) {
			access = append(access, store.text("name"))
		}
	}
	if len(owner.subscribersOf(owner.store("datastores", "news").text("arn"))) > 0 {
		access = append(access, "subscription")
	}
	return access
}

var allAccess = []string{"8080", "files", "jobs", "news", "table", "subscription"}
