package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/pipeline"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit/schema"
)

// A hub holds XTenants by their claims' names, as the function's preview leaves them after each sync.
type hub struct {
	t        *testing.T
	xtenants map[string]map[string]any
	statuses map[string]v1alpha1.TenantStatus
	others   []any
}

// newHub returns a hub that has been given the working folder.
func newHub(t *testing.T) *hub {
	return (&hub{t: t, xtenants: map[string]map[string]any{}, statuses: map[string]v1alpha1.TenantStatus{}}).sync()
}

func (h *hub) sync() *hub {
	h.t.Helper()
	input, _ := schema.Input(nil)
	set := declared.Read(load.Paths([]string{"."}, nil), input)
	for _, t := range set.Tenants {
		request := set.Request(t)
		request.Status = h.statuses[t.Name]
		out := pipeline.Tenant(request)
		h.statuses[t.Name] = *out.Status
		h.xtenants[t.Name] = map[string]any{"apiVersion": v1alpha1.APIVersion, "kind": v1alpha1.KindXTenant}
		h.set(t.Name, "metadata", map[string]any{"name": t.Name + "-x7k2p", "generation": 3}).set(t.Name, "spec", t.Object.Value()["spec"]).set(t.Name, "status", out.Status)
		h.set(t.Name, "spec.claimRef", map[string]any{"name": t.Name, "namespace": t.ClaimNamespace})
		accepted := condition("Accepted", len(out.Problems) == 0, out.Problems.String())
		h.set(t.Name, "status.conditions", []any{condition("Synced", true, ""), condition("Ready", len(out.Problems) == 0, ""), accepted})
	}
	return h
}

func condition(conditionType string, holds bool, message string) map[string]any {
	return map[string]any{"type": conditionType, "status": map[bool]string{true: "True", false: "False"}[holds], "message": message, "observedGeneration": 3}
}

// set changes a field of an XTenant.
func (h *hub) set(name, path string, value any) *hub {
	h.t.Helper()
	if err := fieldpath.Pave(h.xtenants[name]).SetValue(path, value); err != nil {
		h.t.Fatal(err)
	}
	return h
}

// add puts another object in the export.
func (h *hub) add(text string) *hub {
	h.t.Helper()
	var object any
	if err := yaml.Unmarshal([]byte(text), &object); err != nil {
		h.t.Fatal(err)
	}
	h.others = append(h.others, object)
	return h
}

func (h *hub) list() map[string]any {
	items := append([]any{}, h.others...)
	for _, xtenant := range h.xtenants {
		items = append(items, xtenant)
	}
	return map[string]any{"apiVersion": "v1", "kind": "List", "items": items}
}

// export writes what kubectl would print, outside the repository, and returns its path.
func (h *hub) export() string {
	h.t.Helper()
	path := filepath.Join(h.t.TempDir(), "hub.yaml")
	text, err := yaml.Marshal(h.list())
	if err == nil {
		err = os.WriteFile(path, text, 0o600)
	}
	if err != nil {
		h.t.Fatal(err)
	}
	return path
}

func (h *hub) flag() string { return "--state=" + h.export() }

func TestTheStateSaysWhetherAStoreIsArmed(t *testing.T) {
	r := newRepo(t, demoWith(armedBucket))
	h := newHub(t)
	armed, notYet := h.flag(), h.set("demo", "status.datastores[0].armed", false).flag()
	r.expect("A store that is about to be armed is no change.", verdict{says: []string{"Plan: no changes\n"}}, notYet)
	r.merge(demoWith(keptBucket))
	disarmed := h.sync().flag()
	r.open(demoWith(""))
	r.expect("The cluster has not seen the disarming.", verdict{code: exitDataAtRisk, want: bucketDestroyed, says: []string{"1 store destroyed", "does not have the base's declaration"}}, armed)
	r.expect("It has seen it.", verdict{code: exitDataAtRisk, want: bucketOrphaned}, disarmed)
	r.expect("It has not armed the store yet.", verdict{code: exitDataAtRisk, want: bucketOrphaned, says: []string{"has not armed it yet"}}, notYet)
	r.expect("It has not created the store yet.", verdict{want: []string{"bravo/demo changed store files", bucketOrphaned[1]}}, h.set("demo", "status.datastores[0].composed", false).flag())
}

func TestTheStateSaysWhatIsRetainedAndAccepted(t *testing.T) {
	r := newRepo(t, demoWith("datastores: [{name: files, kind: objectStore}, {name: db, kind: relational}], workloads: []"))
	h := newHub(t)
	r.merge(demoWith("workloads: []"))
	state := []string{h.sync().flag(), "--history=1"}
	r.open(demoWith("datastores: [{name: files, kind: queue}], workloads: []"))
	r.expect("The retained store has the name.", verdict{code: exitInvalid, want: []string{"refused Tenant bravo/demo spec.datastores[0].kind"}}, state...).merge()
	state[0] = h.sync().flag()
	r.open(demoWith("datastores: [{name: files, kind: objectStore, objectStore: {lifecycleExpireDays: 5}}], workloads: []"))
	r.expect("Its old options are unknown, so any expiry counts.", verdict{code: exitDataAtRisk, want: []string{"bravo/demo adopted store files", "bravo/demo expiry store files"}}, state...)
	r.open(demoWith("datastores: [{name: db, kind: relational}], workloads: []"))
	takenBack := []string{"bravo/demo adopted store db", "bravo/demo opened egress"}
	r.expect("So is a database's retention.", verdict{code: exitIncomplete, want: takenBack, says: []string{"if it was over 7 days"}}, state...)
	r.expect("The history has it.", verdict{want: takenBack}, state[0])
}

func TestTheStateSaysWhatAPausedTenantRuns(t *testing.T) {
	r := newRepo(t, demoWith(armedBucket))
	h := newHub(t)
	destroyed := verdict{code: exitDataAtRisk, want: append(bucketDestroyed[:2:2], "bravo/demo changed reconciliation"), says: []string{"resumes"}}
	r.merge(pausedDemo("")).expect("The removal is still waiting.", verdict{}, h.flag())
	r.open(demoWith("")).expect("The XTenant still has the store.", destroyed, h.flag(), "--history=1")
	destroyed.says = []string{"on the XTenant, so all edits wait"}
	r.expect("Someone paused the XTenant by hand.", destroyed, h.set("demo", "metadata.annotations[crossplane.io/paused]", "true").flag())
}

func TestAStatusThatIsMissingOrBehindMakesOnlyItsOwnChangeIncomplete(t *testing.T) {
	r := newRepo(t, shopWith(""))
	for says, spoil := range map[string]func(h *hub){
		"has no status":         func(h *hub) { delete(h.xtenants["demo"], "status") },
		"has seen generation 3": func(h *hub) { h.set("demo", "metadata.generation", 4) },
		"last pass failed":      func(h *hub) { h.set("demo", "status.conditions[0]", condition("Synced", false, "403")) },
		"is being deleted":      func(h *hub) { h.set("demo", "metadata.deletionTimestamp", "2030-01-01T00:00:00Z") },
		"does not show (metadata.name": func(h *hub) {
			h.set("demo", "status.conditions[2]", condition("Accepted", false, "metadata.name: the namespace is taken"))
		},
		"has two XTenants": func(h *hub) {
			h.add(api + "kind: XTenant\nmetadata: {name: demo-again}\nspec: {team: bravo, claimRef: {name: demo, namespace: bravo}}")
		},
	} {
		r.open(demo("", demoTenant), shopWith(""))
		h := newHub(t)
		spoil(h)
		r.open(shopWith("quota: {pods: 5}")).expect(says, verdict{want: []string{"alpha/shop changed quota.pods"}, says: []string{says, "does not reach it"}}, h.flag())
		r.open(shopWith(""), demoWith(keptBucket+", quota: {pods: 5}"))
		r.expect(says, verdict{code: exitIncomplete, want: []string{"bravo/demo changed quota.pods"}, says: []string{says}}, h.flag())
	}
}

func TestTenantsThatOnlyGitOrOnlyTheClusterHas(t *testing.T) {
	r := newRepo(t)
	withoutShop := newHub(t).flag()
	r.open(shopWith(armedBucket))
	withShop := newHub(t).flag()
	r.open(shop("", "")).expect("Git never had it.", verdict{says: []string{"no known commit declares", "armed stores go: alpha/shop"}}, withShop)
	r.merge(shopWith(armedBucket)).expect("The cluster does not have it yet.", verdict{
		want: []string{"alpha/shop created namespace team-alpha-shop", "alpha/shop created store files", "alpha/shop armed store files", "alpha/shop gained workload app"},
	}, withoutShop)
	r.open(shop("", "")).expect("The export may be another hub's.", verdict{code: exitIncomplete, says: []string{"is in the base and not in the export"}}, withoutShop).merge()
	r.expect("Its deletion is still to be synced.", verdict{code: exitDataAtRisk, want: []string{"alpha/shop deleted namespace team-alpha-shop", "alpha/shop destroyed store files"}}, withShop)
}

// unlistedHub returns a hub on which the first release has left bravo/demo running on a bucket that its Team no longer lists.
func unlistedHub(t *testing.T) (*repo, *hub) {
	r := newRepo(t, adoptFiles, demoWith(keptBucket))
	h := newHub(t).set("demo", "status.accepted.team.adoptions", nil).set("demo", "status.datastores[0].adoption", nil)
	return r.merge(dropAdoption), h
}

func TestAStoreThatAnotherTenantHoldsByItsStatusCannotBeAdopted(t *testing.T) {
	r, h := unlistedHub(t)
	r.expect("The holder keeps its access, with a warning.", verdict{says: []string{"no changes, 1 warning"}}, h.flag())
	r.open(alpha("[]", "[{tenant: shop, resource: datastore/files, externalName: old-files}]"), shopWith(adoptedBucket))
	run(t, "plan", "--base", "main", h.flag(), ".").expect(t, "Both would reach it.", exitInvalid, "which tenant bravo/demo still holds")
}

func TestAnExportIsReadInEveryFormAndAWrongFileIsRefused(t *testing.T) {
	newRepo(t)
	h := newHub(t)
	single, _ := yaml.Marshal(h.xtenants["demo"])
	asJSON, _ := json.Marshal(h.add(bravoTeam).add(clusterRecord).add(demoTenant).list())
	fromPowerShell, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(string(single), "\n", "\r\n"))
	for _, text := range []string{fromPowerShell, string(asJSON), string(single), "---\n" + string(single) + "---\n" + string(single)} {
		runWith(t, text, "plan", "--base", "main", "--state", "-", ".").expect(t, text, exitOK, "Plan: no changes\n")
	}
	list := func(item string) string { return "{apiVersion: v1, kind: List, items: [" + item + "]}" }
	for text, says := range map[string]string{
		"":                                  "it is empty",
		"NAME   SYNCED\nshop   True\n":      "kubectl's table",
		"a: [":                              "cannot be read as YAML or JSON",
		demoTenant:                          "did not come from a cluster",
		"{kind: List}":                      "has no items",
		list("{apiVersion: v1, kind: Pod}"): "is not a Tenant, XTenant",
		list("{apiVersion: leasehold.dev/v1alpha1, kind: Tenant}"):                           "no XTenant",
		list("{apiVersion: leasehold.dev/v1alpha1, kind: XTenant, metadata: {name: a}}"):     "cut short",
		list("{apiVersion: leasehold.dev/v1alpha1, kind: XTenant, status: {datastores: 1}}"): "cannot be read",
	} {
		for _, command := range []string{"plan --base main --state - .", "status -"} {
			runWith(t, text, strings.Fields(command)...).expect(t, command+" of "+text, exitInvalid, says, "kubectl get xtenants -o yaml")
		}
	}
	run(t, "status", "absent.yaml").expect(t, "The file is missing.", exitInvalid, "absent.yaml")
	run(t, "plan", "--base", "main", "--state", "-", "-").expect(t, "There is one standard input.", exitUsage, "standard input")
}
