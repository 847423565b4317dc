package scenarios

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/crossplane/function-sdk-go/logging"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/function"
	"leasehold.dev/leasehold/test/standin"
)

// shared is the function that tests use by default, just as one function serves every tenant on a cluster.
var shared = newFunction()

func newFunction() *function.Function { return function.New(logging.NewNopLogger()) }

// A failer is a *testing.T or a *rapid.T.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// A world simulates Crossplane for one composite. It fetches the resources that the function
// requires, deletes those that it leaves out, applies the rest, and writes the status.
type world struct {
	t       failer
	fn      *function.Function
	xr      object
	records []object
	cloud   *cloud
	preview bool
	// hub holds the composites whose objects this one can look up. It is nil for a composite by itself.
	hub *hub
	// neighbours holds the other composites whose resources this one can find by a label.
	neighbours []*world
	// loseStatus makes a pass apply its resources but not write the status, as when Crossplane fails halfway.
	loseStatus bool
	// forbidden makes a pass skip the resources with some keys and write no status, as when the API server refuses a write.
	forbidden func(key string) bool

	// loginFailures holds the errors that the login program reports, by store.
	loginFailures map[string]string

	// stored holds the composed resources in the API server, by key.
	stored map[string]object
	// deleting holds those that Crossplane has deleted, and that wait for their finalizer.
	deleting []object
	// spoke holds a remote cluster's namespaces.
	spoke map[string]object

	// rsp is the last response.
	rsp *fnv1.RunFunctionResponse
	// desired holds the resources in the last response that was not Fatal, by key.
	desired map[string]object
}

// A cloud is the stand-in for AWS, with the count of the UIDs given to its managed resources.
// The stand-in knows a resource by its UID, so worlds that share a cloud must share the count.
type cloud struct {
	*standin.Cloud
	uids int
}

func (c *cloud) nextUID() string {
	c.uids++
	return strconv.Itoa(c.uids)
}

func newWorld(t failer, xr object, records ...object) *world {
	accounts := map[string]standin.Account{}
	for _, record := range records {
		account := standin.Account{ID: record.text("spec.aws.accountID")}
		if strings.HasPrefix(record.text("spec.aws.region"), "us-gov-") {
			account.Partition = "aws-us-gov"
		}
		for _, name := range record.object("spec.providerConfigs") {
			// The restore credential is left out of most records, since the last release lacks it.
			accounts[name.(string)], accounts["restore"] = account, account
		}
	}
	return &world{t: t, fn: shared, xr: xr, records: records, cloud: &cloud{Cloud: standin.NewCloud(accounts)}, stored: map[string]object{}, spoke: map[string]object{}}
}

// recreated deletes the composite, and returns a new world with the same declaration, records and cloud.
func (w *world) recreated() *world {
	w.deleting = append(w.deleting, inKeyOrder(w.stored)...)
	w.stored = map[string]object{}
	for range 5 {
		w.runProviders()
	}
	again := newWorld(w.t, w.xr.clone(), w.records...)
	delete(again.xr, "status")
	again.cloud, again.hub = w.cloud, w.hub
	return again
}

// onNewHub returns a world with the same declaration, records, cloud and spoke, and nothing else. The old hub deletes nothing.
func (w *world) onNewHub() *world {
	again := newWorld(w.t, w.xr.clone(), w.records...)
	delete(again.xr, "status")
	again.cloud, again.spoke = w.cloud, w.spoke
	return again
}

// dropStatus removes the composite's status, as a restore from a backup does.
func (w *world) dropStatus() *world {
	delete(w.xr, "status")
	return w
}

// asFirstRelease removes what the first release did not write, from the status and from every resource.
func (w *world) asFirstRelease() *world {
	for _, o := range slices.Concat(inKeyOrder(w.stored), inKeyOrder(w.spoke)) {
		for _, annotation := range []string{v1alpha1.AnnotationMemory, v1alpha1.AnnotationFingerprint, v1alpha1.AnnotationAdoption} {
			delete(o.object("metadata.annotations"), annotation)
			delete(o.object("spec.forProvider.manifest.metadata.annotations"), annotation)
		}
	}
	delete(w.xr.object("status"), "resourceIDs")
	for _, store := range slices.Concat(w.xr.objects("status.datastores"), w.xr.objects("status.retained")) {
		delete(store, "adoption")
	}
	return w
}

func (w *world) request() *fnv1.RunFunctionRequest {
	req := &fnv1.RunFunctionRequest{
		Observed:          &fnv1.State{Composite: &fnv1.Resource{Resource: w.xr.proto()}, Resources: map[string]*fnv1.Resource{}},
		RequiredResources: map[string]*fnv1.Resources{},
	}
	for key, o := range w.stored {
		req.Observed.Resources[key] = &fnv1.Resource{Resource: o.proto()}
	}
	if w.preview {
		req.Context = object{v1alpha1.ContextPreview: true}.proto()
	}
	return req
}

// call runs the function until it has all the resources that it requires. It does not change the world.
func (w *world) call(req *fnv1.RunFunctionRequest) *fnv1.RunFunctionResponse {
	w.t.Helper()
	for range 5 {
		rsp, err := w.fn.RunFunction(context.Background(), req)
		if err != nil {
			w.t.Fatalf("RunFunction: %v", err)
		}
		met := true
		for key, selector := range rsp.GetRequirements().GetResources() {
			if _, ok := req.GetRequiredResources()[key]; !ok {
				req.RequiredResources[key], met = w.fetch(selector), false
			}
		}
		fatal := fatalOf(rsp)
		if strings.Contains(fatal, "internal error") {
			w.t.Fatalf("%s", fatal)
		}
		if met || fatal != "" {
			return rsp
		}
	}
	w.t.Fatalf("the requirements did not settle")
	return nil
}

func (w *world) fetch(selector *fnv1.ResourceSelector) *fnv1.Resources {
	found := &fnv1.Resources{}
	if selector.GetKind() == "ConfigMap" && w.hub != nil {
		for _, o := range w.hub.configMaps(selector.GetNamespace(), selector.GetMatchName()) {
			found.Items = append(found.Items, &fnv1.Resource{Resource: o.proto()})
		}
		return found
	}
	if labels := selector.GetMatchLabels().GetLabels(); len(labels) > 0 {
		for _, other := range append([]*world{w}, w.neighbours...) {
			for _, o := range slices.Concat(inKeyOrder(other.stored), other.deleting) {
				for label, value := range labels {
					if o["kind"] == selector.GetKind() && o["apiVersion"] == selector.GetApiVersion() && o.object("metadata.labels")[label] == value {
						found.Items = append(found.Items, &fnv1.Resource{Resource: o.proto()})
					}
				}
			}
		}
		return found
	}
	for _, o := range slices.Concat(w.records, inKeyOrder(w.stored), slices.DeleteFunc(slices.Clone(w.deleting), func(o object) bool { return !o.isAWSResource() })) {
		if o.text("kind") == selector.GetKind() && (selector.GetMatchName() == "" || selector.GetMatchName() == o.text("metadata.name")) {
			found.Items = append(found.Items, &fnv1.Resource{Resource: o.proto()})
		}
	}
	return found
}

// inKeyOrder lists objects in the order of their keys, so that no test depends on map order.
func inKeyOrder(objects map[string]object) []object {
	ordered := make([]object, 0, len(objects))
	for _, key := range slices.Sorted(maps.Keys(objects)) {
		ordered = append(ordered, objects[key])
	}
	return ordered
}

func fatalOf(rsp *fnv1.RunFunctionResponse) string {
	for _, result := range rsp.GetResults() {
		if result.GetSeverity() == fnv1.Severity_SEVERITY_FATAL {
			return result.GetMessage()
		}
	}
	return ""
}

// pass reconciles the composite once.
func (w *world) pass() *world {
	w.t.Helper()
	w.rsp = w.call(w.request())
	if fatalOf(w.rsp) != "" {
		return w
	}
	w.desired = map[string]object{}
	for key, r := range w.rsp.GetDesired().GetResources() {
		w.desired[key] = r.GetResource().AsMap()
	}
	for _, key := range slices.Sorted(maps.Keys(w.stored)) {
		if w.desired[key] == nil {
			w.deleting = append(w.deleting, w.stored[key])
			delete(w.stored, key)
		}
	}
	for _, key := range w.keys() {
		if w.forbidden == nil || !w.forbidden(key) {
			w.apply(key, w.desired[key].clone())
		}
	}
	if status, ok := w.rsp.GetDesired().GetComposite().GetResource().AsMap()["status"]; ok && !w.loseStatus && w.forbidden == nil {
		w.xr["status"] = status
	}
	return w
}

// apply stores an object. Like server-side apply, it keeps the old object's name and the fields that a controller owns.
func (w *world) apply(key string, o object) {
	before := w.stored[key]
	if before == nil {
		before = w.takeFromDeleting(o)
	}
	if before == nil {
		o.set("metadata.uid", w.cloud.nextUID())
		o.set("metadata.resourceVersion", o.get("metadata.uid"))
		w.stored[key] = o
		return
	}
	for _, path := range []string{"status", "metadata.name", "metadata.uid", "metadata.resourceVersion", "metadata.finalizers", "metadata.deletionTimestamp", loginReport} {
		if value := before.get(path); value != nil {
			o.set(path, value)
		}
	}
	if name := before.externalName(); o.externalName() == "" && before.get("status.atProvider") != nil && name != "" {
		o.set("metadata.annotations", map[string]any{"crossplane.io/external-name": name})
	}
	w.stored[key] = o
}

// isDeleting reports whether an object that was stored now waits for its finalizer.
func (w *world) isDeleting(o object) bool {
	return slices.ContainsFunc(w.deleting, func(old object) bool { return old.get("metadata.uid") == o.get("metadata.uid") })
}

// takeFromDeleting returns the managed resource of the same name that waits for its finalizer, or nil. An API server
// holds one object of a name, so applying changes that object. It is still deleted, but under its new policies.
func (w *world) takeFromDeleting(o object) object {
	i := slices.IndexFunc(w.deleting, func(old object) bool {
		return old.isAWSResource() && old["apiVersion"] == o["apiVersion"] && old["kind"] == o["kind"] && old.text("metadata.name") == o.text("metadata.name")
	})
	if i < 0 {
		return nil
	}
	old := w.deleting[i]
	w.deleting = slices.Delete(w.deleting, i, i+1)
	old.set("metadata.deletionTimestamp", "2026-01-01T00:00:00Z")
	return old
}

var readyAndSynced = []any{map[string]any{"type": "Ready", "status": "True"}, map[string]any{"type": "Synced", "status": "True"}}

// runProviders lets the providers reconcile each resource once.
func (w *world) runProviders() {
	w.deleting = slices.DeleteFunc(w.deleting, func(o object) bool {
		return !o.isAWSResource() || w.cloud.Finalize(o.unstructured())
	})
	for _, key := range slices.Sorted(maps.Keys(w.stored)) {
		switch o := w.stored[key]; {
		case o.isAWSResource() && o.get("metadata.deletionTimestamp") != nil:
			if w.cloud.Finalize(o.unstructured()) {
				delete(w.stored, key)
			}
		case o.isAWSResource():
			w.cloud.Reconcile(o.unstructured())
		case o.text("kind") == "Release":
			o.set("status.conditions", readyAndSynced)
		case o.text("kind") == "Object":
			w.deliver(o)
		}
	}
	w.runLoginJob()
}

// deliver simulates provider-kubernetes for one Object. The spoke keeps only namespaces.
func (w *world) deliver(wrapper object) {
	manifest := wrapper.object("spec.forProvider.manifest")
	if name := manifest.text("metadata.name"); manifest.text("kind") == "Namespace" {
		if w.spoke[name] == nil || wrapper.may("Update") {
			w.spoke[name] = manifest
		}
		manifest = w.spoke[name]
	}
	wrapper.set("status", map[string]any{"conditions": readyAndSynced, "atProvider": map[string]any{"manifest": map[string]any(manifest)}})
}

// settle runs Crossplane and the providers in turn until the answer stops changing, and no object comes or goes.
func (w *world) settle() *world {
	w.t.Helper()
	return w.settleBy(func() { w.pass().runProviders() })
}

// settleBy is settle with another way to take one turn.
func (w *world) settleBy(turn func()) *world {
	w.t.Helper()
	for pass := range 90 {
		desired, status, stored, uids := w.desired, w.xr["status"], len(w.stored), w.cloud.uids
		turn()
		sameObjects := stored == len(w.stored) && uids == w.cloud.uids
		if pass > 0 && sameObjects && reflect.DeepEqual(desired, w.desired) && reflect.DeepEqual(status, w.xr["status"]) {
			return w
		}
	}
	w.t.Fatalf("still changing after 90 passes: %v", w.rsp.GetConditions())
	return w
}

// mustBeReady settles the world, and fails the test unless the composite is then Ready.
func (w *world) mustBeReady() *world {
	w.t.Helper()
	if !w.settle().ready() {
		w.t.Fatalf("not Ready: %s %v", fatalOf(w.rsp), w.rsp.GetConditions())
	}
	return w
}

// ready works out the composite's readiness as Crossplane does: from its resources, unless a step has set it.
func (w *world) ready() bool {
	desired := w.rsp.GetDesired()
	if desired.GetComposite() == nil || desired.GetComposite().GetReady() == fnv1.Ready_READY_FALSE {
		return false
	}
	for _, r := range desired.GetResources() {
		if r.GetReady() != fnv1.Ready_READY_TRUE {
			return false
		}
	}
	return true
}

func (w *world) condition(conditionType string) *fnv1.Condition {
	for _, c := range w.rsp.GetConditions() {
		if c.GetType() == conditionType {
			return c
		}
	}
	return nil
}

// refusal returns the Accepted condition's message, which is empty if the declaration is accepted.
func (w *world) refusal() string { return w.condition(v1alpha1.ConditionAccepted).GetMessage() }

func (w *world) keys() []string { return slices.Sorted(maps.Keys(w.desired)) }

// edit merges YAML into the composite's spec. A list replaces the old one, and null removes a field.
func (w *world) edit(spec string) *world {
	w.xr.object("spec").merge(parse(spec))
	return w
}

// editRecord merges YAML into a record's spec.
func (w *world) editRecord(name, spec string) *world {
	w.record(name).object("spec").merge(parse(spec))
	return w
}

func (w *world) record(name string) object {
	i := slices.IndexFunc(w.records, func(o object) bool { return o.text("metadata.name") == name })
	if i < 0 {
		w.t.Fatalf("no record %s", name)
	}
	return w.records[i]
}

func (w *world) add(records ...object) *world {
	w.records = append(w.records, records...)
	return w
}

// remove deletes a record, which must exist.
func (w *world) remove(name string) *world {
	w.t.Helper()
	w.record(name)
	w.records = slices.DeleteFunc(w.records, func(o object) bool { return o.text("metadata.name") == name })
	return w
}

// store returns a store's entry in status.datastores or status.retained, or nil.
func (w *world) store(list, name string) object {
	for _, entry := range w.xr.objects("status." + list) {
		if entry.text("name") == name {
			return entry
		}
	}
	return nil
}

// resource returns the desired resource with a key, which must exist.
func (w *world) resource(key string) object {
	w.t.Helper()
	if w.desired[key] == nil {
		w.t.Fatalf("no resource %s among %v", key, w.keys())
	}
	return w.desired[key]
}

// lose deletes a resource from the API server behind Crossplane's back. It must exist.
func (w *world) lose(key string) *world {
	w.t.Helper()
	if w.stored[key] == nil {
		w.t.Fatalf("no resource %s is stored", key)
	}
	delete(w.stored, key)
	return w
}

// under returns the one desired resource whose key has a prefix.
func (w *world) under(prefix string) object {
	w.t.Helper()
	keys := keysUnder(prefix, w.desired)
	if len(keys) != 1 {
		w.t.Fatalf("want one key under %s, got %v", prefix, keys)
	}
	return w.desired[keys[0]]
}

// inAWS returns the serials of the AWS resources of some kinds. With no kinds, it returns those of all stores.
func (w *world) inAWS(kinds ...standin.Kind) []int {
	var serials []int
	for _, e := range w.cloud.Ledger() {
		if slices.Contains(kinds, e.Kind) || (len(kinds) == 0 && e.Kind.IsStore()) {
			serials = append(serials, e.Serial)
		}
	}
	slices.Sort(serials)
	return serials
}
