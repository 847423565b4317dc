package scenarios

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"pgregory.net/rapid"

	"leasehold.dev/leasehold/fn/internal/datastore"
	"leasehold.dev/leasehold/test/seeded"
	"leasehold.dev/leasehold/test/standin"
)

func TestAPairThatMayNotShareGetsNothingAndStaysReady(t *testing.T) {
	cases := []struct {
		name, owner, user, far, message string
		left                            []string
	}{
		{name: "a lower tier", owner: "complianceTier: elevated", message: "alpha/shop is at the standard tier, below the elevated tier of bravo/dispatch"},
		{name: "a higher tier", user: "complianceTier: elevated", left: allAccess},
		{name: "another cluster", user: "cluster: far", message: "ports are shared only within a cluster", left: allAccess[1:]},
		{name: "another region", user: "cluster: far", far: "aws: {region: eu-west-1}", message: "stores are shared only within one account and region"},
		{name: "a lower zone", user: "cluster: far", far: "zone: lower", message: "alpha/shop is in the lower zone"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			h, owner, user := sharing(t)
			owner.edit(c.owner).editRecord("far", c.far)
			user.edit(c.user)
			if c.far == "zone: lower" {
				owner.editRecord("dev", "zone: upper")
			}
			h.mustBeReady()
			expectAccess(t, user, owner, c.left...)
			for _, entries := range []any{owner.xr.get("status.grants"), user.xr.get("status.uses")} {
				expectText(t, fmt.Sprint(entries), c.message)
				expectEqual(t, "an entry has failed", c.message != "", strings.Contains(fmt.Sprint(entries), "Failed"))
			}
		})
	}
}

func TestAUseThatDoesNotFitItsStoreSaysWhy(t *testing.T) {
	access := func(entry string) string { return "workloads: [{name: web, access: [" + entry + "]}]" }
	source := func(options string) string { return "datastores: [{name: box, kind: queue, queue: {" + options + "}}]" }
	cases := []struct{ edit, use, phase, message string }{
		{access("{datastore: labels, level: readwrite}"), "labels", "Ready", "asks for readwrite, and files is granted at read under public/, which is all that it gets"},
		{access("{datastore: labels, prefix: secret/}"), "labels", "Failed", "which has nothing in common with that"},
		{access("{datastore: labels, level: send}"), "labels", "Failed", "asks for send, which objectStore store files does not have"},
		{access("{datastore: rates, prefix: a}"), "rates", "Failed", "asks for read under a, which keyValue store table does not have"},
		{access("{datastore: orders}"), "orders", "Failed", "asks for read, and jobs is granted at send"},
		{access("{datastore: events}"), "events", "Failed", "which topic store news does not have; use readwrite or send"},
		{source("sources: [{datastore: labels}]"), "labels", "Failed", "only a topic of another tenant can be one"},
		{source("fifo: true, sources: [{datastore: events}]"), "events", "Failed", "queue box is FIFO and topic news is not"},
	}
	for _, c := range cases {
		h, _, user := sharing(t)
		user.edit("{workloads: [], datastores: null}").edit(c.edit)
		h.mustBeReady()
		entry := user.store("uses", c.use)
		expectEqual(t, c.edit, c.phase, entry.text("phase"))
		expectText(t, entry.text("message"), c.message)
	}
}

func TestGrantsAndUsesAreRefusedWithFieldValueAndRemedy(t *testing.T) {
	const (
		stores = "datastores: [{name: files, kind: objectStore}, {name: db, kind: relational}, {name: jobs, kind: queue}]"
		uses   = "uses: [{name: api, team: bravo, tenant: d, ports: [1]}, {name: their, team: bravo, tenant: d, datastore: x}]"
	)
	grant := func(fields string) string { return "grants: [{team: bravo, tenant: d, " + fields + "}]" }
	cases := map[string]string{
		grant("level: read"):                                "spec.grants[0]: an entry shares one thing; set either ports or datastore",
		grant("ports: [1], datastore: files"):               "spec.grants[0]: an entry shares one thing",
		grant("ports: [0]"):                                 "spec.grants[0].ports[0]: 0 is not allowed",
		grant("ports: [1], level: read"):                    `spec.grants[0].level: "read" is for a store, and not for ports`,
		grant("ports: [1], prefix: a"):                      `spec.grants[0].prefix: "a" is for an objectStore`,
		grant("datastore: fils"):                            `spec.grants[0].datastore: "fils" is not in spec.datastores; declare it, or remove this grant (did you mean "files"?)`,
		grant("datastore: their"):                           `spec.grants[0].datastore: "their" is not in spec.datastores`,
		grant("datastore: db"):                              `"db" is a relational store, which cannot be shared; name a keyValue, objectStore, queue or topic`,
		grant("datastore: files, level: send"):              `spec.grants[0].level: "send" is not a level of objectStore store "files"; use read or readwrite`,
		grant("datastore: jobs, level: owner"):              "use read, readwrite or send",
		grant("datastore: jobs, prefix: a"):                 `spec.grants[0].prefix: "a" cannot narrow queue store`,
		grant("datastore: files, prefix: '${aws:userid}*'"): "spec.grants[0].prefix: ",
		"complianceTier: hipaa":                             "spec.uses[0]: bravo/d cannot share with this tenant, since the hipaa tier shares nothing",

		"grants: [{team: alpha, tenant: shop, ports: [1]}]":                                                                  `spec.grants[0].tenant: "shop" is this tenant itself`,
		"grants: [{team: brvo, tenant: d, ports: [1]}]":                                                                      `spec.grants[0].team: "brvo" is not allowed by spec.sharesWith of Team alpha; correct the name (did you mean "bravo"?)`,
		"uses: [{name: a, team: delta, tenant: d, ports: [1]}]":                                                              `spec.uses[0].team: "delta" is not allowed by spec.sharesWith`,
		"uses: [{name: files, team: bravo, tenant: d, datastore: x}]":                                                        `spec.uses[0].name: "files" is also the name of one of this tenant's stores`,
		"uses: [{name: a, team: bravo, tenant: d, datastore: x}, {name: b, team: bravo, tenant: d, datastore: x}]":           `spec.uses[1].datastore: "x" of bravo/d is used already, as "a"`,
		"workloads: [{name: w, access: [{datastore: api}]}]":                                                                 `spec.workloads[0].access[0].datastore: "api" uses ports`,
		"workloads: [{name: w, access: [{datastore: their, level: owner}]}]":                                                 `"owner" is not a level of a used store`,
		"workloads: [{name: w, policies: [mail], access: [{datastore: their}]}]":                                             `this workload's policy "mail" could reach more of it than is granted`,
		"workloads: [{name: w, access: [{datastore: their}], env: {A: THEIR_HOST}}]":                                         `spec.workloads[0].env[A]: "THEIR_HOST" is not one of this workload's bindings`,
		"datastores: [{name: q, kind: queue, queue: {sources: [{datastore: theor}]}}]":                                       `or remove this source (did you mean "their"?)`,
		"datastores: [{name: q, kind: queue, queue: {sources: [{datastore: api}]}}]":                                         `"api" uses ports, which send no messages`,
		"datastores: [{name: q, kind: queue, queue: {sources: [{datastore: their, events: [created]}]}}]":                    "a bucket's events cannot be shared",
		"datastores: [{name: q, kind: queue, queue: {sources: [{datastore: their}, {datastore: their, filter: {a: [b]}}]}}]": "is a source of this queue already",
	}
	for edit, want := range cases {
		expectText(t, fatalOf(newHub(t).tenant("alpha/shop", stores, uses, edit).pass().rsp), want)
	}

	t.Log("Tenants of one team need no entry, and env may name a binding that no grant gives yet.")
	newHub(t).tenant("alpha/shop", strings.ReplaceAll(uses, "bravo", "alpha"), "workloads: [{name: w, access: [{datastore: their}], env: {A: THEIR_TABLE, B: API_NAMESPACE}}]").
		editRecord("alpha", "sharesWith: null").mustBeReady()
}

func TestAnUnknownSharedLevelIsOfferedOnlyLevelsThatCanBeShared(t *testing.T) {
	const (
		stores = "datastores: [{name: files, kind: objectStore}, {name: db, kind: relational}]"
		uses   = "uses: [{name: their, team: bravo, tenant: d, datastore: x}]"
	)
	grant := func(fields string) string { return "grants: [{team: bravo, tenant: d, " + fields + "}]" }
	for _, c := range []struct{ edit, want string }{
		{edit: grant("datastore: files, level: readwrit"), want: `"readwrit" is not a level of objectStore store "files"; use read or readwrite (did you mean "readwrite"?)`},
		{edit: grant("datastore: none, level: admin"), want: `spec.grants[0].level: "admin" is not a level of a grant; use read, readwrite or send`},
		{edit: grant("datastore: db, level: ownr"), want: `spec.grants[0].level: "ownr" is not a level of a grant; use read, readwrite or send`},
		{edit: grant("ports: [1], level: admin"), want: `spec.grants[0].level: "admin" is for a store, and not for ports`},
		{edit: "workloads: [{name: w, access: [{datastore: their, level: admin}]}]", want: `"admin" is not a level of a used store; use read, readwrite or send`},
	} {
		got := fatalOf(newHub(t).tenant("alpha/shop", stores, uses, c.edit).pass().rsp)
		expectText(t, got, c.want)
		if strings.Contains(got, "owner") {
			t.Errorf("%s: want no word of owner, got %s", c.edit, got)
		}
	}
}

func TestOnlyAStoreThatTheOwnerManagesIsGranted(t *testing.T) {
	const adoption = "adoptions: [{tenant: dispatch, resource: datastore/files, externalName: company-ledger%s}]"
	h, owner, user := sharing(t)
	owner.editRecord("bravo", fmt.Sprintf(adoption, ", observeOnly: true"))
	expectText(t, fatalOf(owner.pass().rsp), `spec.grants[1].datastore: "files" is only observed`)

	owner.editRecord("bravo", fmt.Sprintf(adoption, ""))
	h.mustBeReady()
	expectAccess(t, user, owner, allAccess...)
	owner.editRecord("bravo", "adoptions: []")
	h.settle()
	expectAccess(t, user, owner, "8080", "jobs", "news", "table", "subscription")
}

func TestARoleIsNeverAGranteeWhileItMayHaveATeamsPolicy(t *testing.T) {
	const withPolicy = "workloads: [{name: web, policies: [mail]}]"
	h, owner, user := sharing(t)
	h.mustBeReady()
	user.edit(withPolicy)
	for range 5 {
		user.pass()
		tags := user.stored["workload/web/role"].object("status.atProvider.tags")
		if len(keysUnder("workload/web/attachment/", user.desired)) > 0 && tags[datastore.GranteeTag] != nil {
			t.Fatal("the policy is attached to a role that the boundary lets into other tenants' stores")
		}
		user.runProviders()
	}
	expectEqual(t, "attachments", 1, len(user.inAWS(standin.RolePolicyAttachment)))

	user.edit(usersAccess)
	h.mustBeReady()
	expectAccess(t, user, owner, "8080", "subscription")
	expectEqual(t, "the role is tagged", false, user.resource("workload/web/role").object("spec.forProvider.tags")[datastore.GranteeTag] != nil)
	expectText(t, user.store("uses", "labels").text("message"), "workload web has had a Team's policy", "rename the workload")
}

func TestAnotherTenantsPolicyNeverShortensOrOverfillsARole(t *testing.T) {
	prefixes := func(entry string, n int) string {
		var entries []string
		for i := range n {
			entries = append(entries, fmt.Sprintf("{%s, level: readwrite, prefix: %s%d/}", entry, strings.Repeat("p", 120), i))
		}
		return strings.Join(entries, ", ")
	}
	h := newHub(t)
	owner := h.tenant("bravo/dispatch", ownersStores, "grants: ["+prefixes("team: alpha, tenant: shop, datastore: files", 10)+"]")
	user := h.tenant("alpha/shop", usersUses, "datastores: [{name: own, kind: objectStore}]")
	for own, fits := range map[int]bool{1: true, 14: false} {
		user.edit("workloads: [{name: web, access: [{datastore: labels, level: readwrite}, " + prefixes("datastore: own", own) + "]}]")
		h.mustBeReady()
		expectEqual(t, "the store is granted", fits, slices.Contains(accessOf(user, owner), "files"))
		expectEqual(t, "the entry says that IAM has no room", !fits, strings.Contains(user.store("uses", "labels").text("message"), "IAM allows 10240"))
		if size := len(strings.Join(user.inlinePolicies("web"), "")); size > 10240 {
			t.Errorf("the role's policies have %d characters", size)
		}
	}
}

func TestAUserCannotSwellItsOwnersStatus(t *testing.T) {
	var access []string
	for i := range 48 {
		access = append(access, fmt.Sprintf("{datastore: labels, prefix: %s%d}", strings.Repeat("p", 120), i))
	}
	h, owner, user := sharing(t)
	user.edit("workloads: [{name: web, access: [" + strings.Join(access, ", ") + "]}]")
	h.mustBeReady()
	message := owner.xr.text("status.grants[1].message")
	expectText(t, message, "and 45 more")
	expectEqual(t, "the message is short", true, len(message) < 1000)
	expect(t, owner.xr, `"status.grants[2].phase": Pending`)
}

// The function recovers from a panic and reports an internal error, on which world.call fails the test. A panic would keep a tenant from withdrawing anything.
func TestNoGrantOrUseMakesTheFunctionPanic(t *testing.T) {
	h, owner, user := sharing(t)
	h.mustBeReady()
	seeded.Check(t, func(t *rapid.T) {
		running := rapid.SampledFrom([]*world{owner, user, user}).Draw(t, "tenant")
		w := *running
		w.t, w.xr = t, running.xr.clone()
		for range rapid.IntRange(1, 4).Draw(t, "faults") {
			field := "spec." + rapid.SampledFrom([]string{"grants", "uses", "workloads", "datastores"}).Draw(t, "field")
			entries, _ := w.xr.get(field).([]any)
			if len(entries) == 0 {
				continue
			}
			// A near copy of an entry makes the repeats that the checks refuse, and that are resolved all the same.
			entry := runtime.DeepCopyJSONValue(rapid.SampledFrom(entries).Draw(t, "entry"))
			if named, ok := entry.(map[string]any); ok && named["name"] != nil && rapid.Bool().Draw(t, "renamed") {
				named["name"] = "copy"
			} else if rapid.Bool().Draw(t, "corrupted") {
				entry = corrupt(t, entry)
			}
			w.xr.set(field, slices.Insert(entries, rapid.IntRange(0, len(entries)).Draw(t, "place"), entry))
		}
		w.call(w.request())
	})
	user.edit(strings.Replace(usersUses, "uses: [", "uses: [{name: twin, team: bravo, tenant: dispatch, datastore: news},", 1))
	expectText(t, user.pass().refusal(), `"news" of bravo/dispatch is used already`)
}
