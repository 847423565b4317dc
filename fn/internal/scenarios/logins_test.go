package scenarios

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/loginplan"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/test/iamsim"
	"leasehold.dev/leasehold/test/standin"
)

const (
	passwordDatabase = "datastores: [{name: db, kind: relational, relational: {logins: password}}]"
	threeLevels      = `workloads: [
		{name: migrate, access: [{datastore: db, level: owner}, {datastore: db, level: read}]},
		{name: web, access: [{datastore: db, level: readwrite}], env: {DATABASE_URL: DB_URL, PGHOST: DB_HOST}},
		{name: pg-dump, access: [{datastore: db}]}]`
	everyLogin = `
datastores:
- {name: db, kind: relational, relational: {logins: password, instances: 3}}
- {name: ledger, kind: relational, relational: {logins: iam}}
- {name: redis, kind: cache, cache: {mode: node}}
workloads:
- {name: migrate, access: [{datastore: db, level: owner}, {datastore: ledger, level: owner}]}
- {name: web, access: [{datastore: "*", level: readwrite}], env: {DATABASE_URL: DB_URL}}`
)

// users returns the levels of the users of the plan's first database, by their names without the hash.
func users(plan loginplan.Plan) map[string]v1alpha1.Level {
	levels := map[string]v1alpha1.Level{}
	for _, user := range plan.Databases[0].Users {
		levels[user.Name[:strings.LastIndex(user.Name, "_")]] = user.Level
	}
	return levels
}

func secretVariables(plan loginplan.Plan, workload string) []string {
	var names []string
	for _, v := range plan.Workloads[slices.IndexFunc(plan.Workloads, func(w loginplan.Workload) bool { return w.Name == workload })].Variables {
		names = append(names, v.Name+"="+v.Store+string(v.Value))
	}
	return names
}

func (w *world) bindingNames(workload string) []string {
	return slices.Sorted(maps.Keys(w.resource("workload/" + workload + "/bindings").object("data")))
}

// asLoginJob returns a request from the login Job's role, under the boundary.
func (w *world) asLoginJob(boundary string) iamsim.Request {
	w.stored["workload/the-job/role"], w.desired["workload/the-job/grants"] = w.stored["logins/role"], w.desired["logins/grants"]
	defer delete(w.stored, "workload/the-job/role")
	return w.as("the-job", boundary)
}

func TestEachWorkloadGetsItsOwnUserAndOnlyTheJobSeesPasswords(t *testing.T) {
	w := tenant(t, passwordDatabase, threeLevels).mustBeReady()
	plan := w.loginPlan()
	expectEqual(t, "users", map[string]v1alpha1.Level{"lh_migrate": "owner", "lh_web": "readwrite", "lh_pg_dump": "read"}, users(plan))
	expectEqual(t, "the Secret", []string{"DATABASE_URL=db_URL", "DB_PASSWORD=db_PASSWORD", "DB_URL=db_URL", "DB_USER=db_USER"}, secretVariables(plan, "web"))
	expectEqual(t, "the ConfigMap", []string{"AWS_REGION", "DB_DATABASE", "DB_HOST", "DB_PORT", "PGHOST"}, w.bindingNames("web"))

	job, namespace := w.under("logins/job/"), w.resource("logins/namespace")
	expect(t, job, fmt.Sprintf("{metadata.name: %s, metadata.namespace: %s}", plan.Job, namespace.text("metadata.name")))
	expectFieldOnlyIn(t, "metadata.labels["+v1alpha1.LabelTenant+"]", w.resource("namespace"), namespace)
	for key, o := range w.desired {
		if o.text("kind") == "Secret" {
			t.Errorf("%s is a Secret", key)
		}
	}
}

func TestOnlyTheLoginJobReadsTheMastersSecret(t *testing.T) {
	w := atTier(t, v1alpha1.TierElevated, everyLogin).mustBeReady()
	w.edit(`workloads: [{name: web, access: [{datastore: "*", level: readwrite}], policies: [mail]}, {name: idle, policies: [mail]}]`).mustBeReady()
	boundary := bootstrapped(t)["boundary"]
	secret, group, key := w.store("datastores", "db").text("secretARN"), w.store("datastores", "redis").text("arn"), w.stored["key"].text("status.atProvider.arn")
	administrator := func(workload string) iamsim.Request {
		r := w.as(workload, boundary)
		r.Identity = append(r.Identity, `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"*","Resource":"*"}]}`)
		return r
	}
	job, web := w.asLoginJob(boundary), w.as("web", boundary)
	user := func(store, name string) string {
		return arnOf("rds-db", "dbuser:"+w.stored["datastore/"+store+"/cluster"].text("status.atProvider.clusterResourceId")+"/"+name)
	}
	own := w.resource("workload/web/bindings").text("data.LEDGER_USER")

	s := &simulation{}
	s.expect(iamsim.Allowed, job, secret, "secretsmanager:GetSecretValue secretsmanager:RotateSecret")
	s.expect(iamsim.Allowed, job, group, "elasticache:ModifyReplicationGroup elasticache:DescribeReplicationGroups")
	s.expect(iamsim.Allowed, under(w.desired["key"], with(job, "kms:ViaService", "secretsmanager.us-east-1.amazonaws.com")), key, "kms:Decrypt")
	s.expect(iamsim.Denied, job, arnOf("secretsmanager", "secret:rds!cluster-other-AAAAAA"), "secretsmanager:GetSecretValue")
	s.expect(iamsim.Denied, job, group, "elasticache:DeleteReplicationGroup")
	for _, r := range []iamsim.Request{web, administrator("web"), administrator("idle")} {
		s.expect(iamsim.Denied, r, secret, "secretsmanager:GetSecretValue secretsmanager:RotateSecret")
		s.expect(iamsim.Denied, r, group, "elasticache:ModifyReplicationGroup")
		s.expect(iamsim.Denied, r, user("ledger", "app"), "rds-db:connect")
	}
	s.expect(iamsim.Allowed, web, user("ledger", own), "rds-db:connect")
	s.expect(iamsim.Denied, web, user("db", own), "rds-db:connect")
	s.expect(iamsim.Denied, administrator("idle"), user("ledger", own), "rds-db:connect")
	s.run(t)
}

func TestAStoreIsReadyOnlyOnceItsLoginsAreMadeAndShowsWhyTheyAreNot(t *testing.T) {
	for name, w := range map[string]*world{"local": tenant(t, everyLogin), "remote": remote(t, everyLogin)} {
		t.Run(name, func(t *testing.T) {
			w.t, w.loginFailures = t, map[string]string{"db": "cannot connect:\ntimeout"}
			w.settle()
			expect(t, w.store("datastores", "db"), "phase: Failed")
			expectText(t, w.store("datastores", "db").text("message"), "cannot connect: timeout")
			expect(t, w.store("datastores", "redis"), "phase: Ready")
			expectEqual(t, "Ready", false, w.ready())
			w.loginFailures = nil
			w.mustBeReady()
		})
	}
}

func TestTheJobRunsAgainOnlyWhenItsWorkChanges(t *testing.T) {
	w := tenant(t, passwordDatabase, threeLevels).mustBeReady()
	first := w.loginPlan().Job
	expectEqual(t, "the Job after other edits", first, w.edit("quota: {cpu: 2}").dropStatus().mustBeReady().loginPlan().Job)

	w.edit("datastores: [{name: db, kind: relational, relational: {logins: password, passwordGeneration: 1}}]").mustBeReady()
	expectEqual(t, "a new Job", true, w.loginPlan().Job != first && w.loginPlan().Databases[0].Generation == 1)

	w.edit("workloads: [{name: migrate, access: [{datastore: db, level: owner}]}, {name: web}]").mustBeReady()
	expectEqual(t, "users", map[string]v1alpha1.Level{"lh_migrate": "owner"}, users(w.loginPlan()))
	expectEqual(t, "the withdrawn workload's variables", 0, len(secretVariables(w.loginPlan(), "web")))

	plan := w.edit("lifecycle: suspended").mustBeReady().loginPlan()
	expectEqual(t, "suspended, with its users kept", true, plan.Suspended && len(plan.Databases[0].Users) == 1)
}

func TestARefusedEditLocksNobodyOut(t *testing.T) {
	w := tenant(t, passwordDatabase, threeLevels).mustBeReady()
	before := w.loginPlan()
	w.edit("workloads: [{name: web, access: [{datastore: bd, level: readwrite}]}]").settle()
	expectText(t, w.refusal(), `"bd" is not in spec.datastores`)
	expectEqual(t, "the plan", before, w.loginPlan())
}

func TestLeavingSharedWaitsUntilNoWorkloadCanReadTheMastersSecret(t *testing.T) {
	w := tenant(t, "datastores: [{name: db, kind: relational}]", "workloads: [{name: app, access: [{datastore: db, level: owner}]}]").mustBeReady()
	resume := w.cloud.Intercept(func(c standin.Call) error {
		if c.Kind == standin.RolePolicy && c.Verb == standin.Update {
			return standin.ErrInProgress
		}
		return nil
	})
	waiting := w.edit(passwordDatabase).settle().desired
	expectText(t, w.store("datastores", "db").text("message"), "AWS to take the master's secret from the workloads")
	resume()
	expectKeyOnlyIn(t, "logins/job/", w.mustBeReady().desired, waiting)
}

func TestAPolicyThatHasDriftedLocksNobodyOut(t *testing.T) {
	w := tenant(t, passwordDatabase, threeLevels).mustBeReady()
	before := w.loginPlan()
	w.stored["workload/web/grants"].set("status.atProvider.policy", `{"Statement":[{"Effect":"Allow","Resource":"`+w.store("datastores", "db").text("secretARN")+`"}]}`)
	expectEqual(t, "the plan", before, w.pass().loginPlan())
}

func TestANewHubWritesNoPlanThatLacksAStore(t *testing.T) {
	const data = "spec.forProvider.manifest.data"
	first := remote(t, everyLogin).mustBeReady()
	plan, w := first.resource(model.KeyLoginsPlan).get(data), first.onNewHub()
	w.settleBy(func() {
		if written := w.pass().desired[model.KeyLoginsPlan]; written != nil {
			expectEqual(t, "the plan", plan, written.get(data))
		}
		w.runProviders()
	}).mustBeReady()
}

func TestLoginsAreLockedOutBeforeTheirJobGoes(t *testing.T) {
	for name, edit := range map[string]string{"removed": "datastores: []", "shared": "datastores: [{name: db, kind: relational}]"} {
		t.Run(name, func(t *testing.T) {
			w := tenant(t, passwordDatabase).mustBeReady()
			w.loginFailures = map[string]string{"db": "the cluster is stopped"}
			closing := w.edit(edit).settle().dropStatus().settle().desired
			database := w.loginPlan().Databases[0]
			expectEqual(t, "closing, with no user", true, database.Closing && len(database.Users) == 0)
			w.resource("security-group/ingress/5432")
			text, _ := json.Marshal(w.xr["status"])
			expectText(t, string(text), "the cluster is stopped")
			expectEqual(t, "Ready while only a retained store fails", name == "removed", w.ready())

			w.loginFailures = nil
			expectKeyOnlyIn(t, model.LoginsKeyPrefix, closing, w.mustBeReady().desired)
		})
	}
}

func TestLoginsOpenAgainOnlyOnceTheyHaveBeenClosed(t *testing.T) {
	w := tenant(t, passwordDatabase).mustBeReady()
	w.loginFailures = map[string]string{"db": "the image cannot be pulled"}
	w.edit("datastores: [{name: db, kind: relational}]").settle().edit(passwordDatabase).settle()
	expectEqual(t, "closing", true, w.loginPlan().Databases[0].Closing)
	w.loginFailures = nil
	expectEqual(t, "closing", false, w.mustBeReady().loginPlan().Databases[0].Closing)
}

func TestTheJobKeepsToTheTenantsOwnNodesAndToItsClustersMirror(t *testing.T) {
	w := tenant(t, passwordDatabase, "isolation: {compute: nodes}").editRecord("dev", "loginImage: mirror.example.org/leasehold:v1").previewed()
	expectAt(t, w.under("logins/job/"), "spec.template.spec", `{"containers[0].image": "mirror.example.org/leasehold:v1", "tolerations[0].value": team-alpha-shop}`)
}

func TestAVirtualClusterGetsTheSecretsWithoutTheRightToListTheHosts(t *testing.T) {
	w := tenant(t, passwordDatabase, threeLevels, "isolation: {mode: vcluster}").previewed()
	expectAt(t, w.resource("vcluster"), "spec.forProvider.values",
		`{"sync.fromHost.secrets.mappings.byName[/web-credentials]": default/web-credentials, rbac.clusterRole.enabled: false}`)
}

func TestANodeCacheHasAPasswordAndCannotChangeMode(t *testing.T) {
	w := tenant(t, "datastores: [{name: redis, kind: cache, cache: {mode: node}}, {name: old, kind: cache}]").mustBeReady()
	expectAt(t, w.resource("datastore/redis/cache"), "spec.forProvider",
		"{clusterMode: disabled, transitEncryptionEnabled: true, autoGenerateAuthToken: true, numCacheClusters: 2, automaticFailoverEnabled: true}")
	expectEqual(t, "the Secret", []string{"REDIS_PASSWORD=redis_PASSWORD", "REDIS_URL=redis_URL"}, secretVariables(w.loginPlan(), "app"))

	w.edit("datastores: []").mustBeReady()
	// The last release kept no mode for a cache that it retained.
	delete(w.store("retained", "old").object("fixed"), "mode")
	w.asFirstRelease().edit("datastores: [{name: redis, kind: cache}, {name: old, kind: cache, cache: {mode: node}}]").pass()
	expectText(t, w.refusal(), `spec.datastores[0].cache.mode: "serverless" cannot replace "node"`, `spec.datastores[1].cache.mode: "node" cannot replace "serverless"`)

	w.edit("datastores: [{name: redis, kind: cache, deletionPolicy: Delete, cache: {mode: node, replicas: 0}}]").mustBeReady()
	expect(t, w.settingsOf(standin.NodeCache), "{numCacheClusters: 1, automaticFailoverEnabled: false}")
	expect(t, w.edit("datastores: []").pass().xr, `"status.destroying[0].managedKind": ReplicationGroup`)
	expectEqual(t, "what is left", 0, len(w.mustBeReady().inAWS(standin.NodeCache, standin.CacheSubnetGroup)))
}

func TestInstancesAreAddedAndDeletedAndNeverTheCluster(t *testing.T) {
	instances := func(n int) string {
		return fmt.Sprintf("datastores: [{name: db, kind: relational, relational: {instances: %d}}]", n)
	}
	w := tenant(t, instances(3)).mustBeReady()
	expectText(t, w.resource("workload/app/bindings").text("data.DB_READER_HOST"), ".cluster-ro-")
	cluster := w.inAWS(standin.DBCluster)

	w.editRecord("dev", "providerConfigs: {teardown: null}").edit(instances(1)).settle()
	expectText(t, w.refusal(), "spec.datastores[0].relational.instances", "providerConfigs.teardown")
	expectEqual(t, "instances while refused", 3, len(w.inAWS(standin.DBInstance)))

	w.editRecord("dev", "providerConfigs: {teardown: teardown}").mustBeReady()
	w.entry(standin.DBInstance, "-1")
	expectEqual(t, "instances", 1, len(w.inAWS(standin.DBInstance)))
	expectEqual(t, "the cluster", cluster, w.inAWS(standin.DBCluster))
	expectEqual(t, "bindings", []string{"AWS_REGION", "DB_DATABASE", "DB_HOST", "DB_PORT", "DB_SECRET_ARN"}, w.bindingNames("app"))
}

func TestWhatCannotWorkIsRefusedWithItsRemedy(t *testing.T) {
	queueOf := func(options string) string {
		return "datastores: [{name: q, kind: queue, queue: {" + options + "}}, {name: news, kind: topic}, {name: files, kind: objectStore}]"
	}
	for spec, want := range map[string]string{
		"datastores: [{name: db, kind: relational, relational: {passwordGeneration: 2}}]":                          "passwordGeneration: 2 has no password to replace; set logins: password",
		"datastores: [{name: db, kind: relational, relational: {logins: iam, engineVersion: 14}}]":                 "iam needs engineVersion 15 or later",
		"datastores: [{name: c, kind: cache, cache: {replicas: 0}}]":                                               "cache.replicas: 0 is for a node cache",
		"datastores: [{name: c, kind: cache, cache: {mode: node, maxStorageGB: 2}}]":                               "maxStorageGB: 2 is for a serverless cache",
		"{datastores: [{name: t, kind: keyValue}], workloads: [{name: a, access: [{datastore: t, level: send}]}]}": `"send" is not a level of keyValue store "t"; use read or readwrite`,
		"{datastores: [{name: t, kind: topic}], workloads: [{name: a, access: [{datastore: t}]}]}":                 "a topic keeps no messages",
		"{" + passwordDatabase + ", workloads: [{name: a, access: [{datastore: db}], env: {URL: DB_URI}}]}":        `env[URL]: "DB_URI" is not one of this workload's bindings; use AWS_REGION, DB_DATABASE`,
		"{" + passwordDatabase + ", workloads: [{name: a, access: [{datastore: db}], env: {DB_HOST: DB_URL}}]}":    "cannot take the name of another binding",
		"{" + passwordDatabase + ", workloads: [{name: a, env: {URL: DB_URL}}]}":                                   "this workload has access to no store",
		"workloads: [{name: a, env: {my-url: X}}]":                                                                 `"my-url" is not a variable's name`,
		queueOf("contentBasedDeduplication: true"):                                                                 "true is for a FIFO queue",
		queueOf("sources: [{datastore: newz}]"):                                                                    `"newz" is not in spec.datastores; declare it as a topic or an objectStore, or remove this source (did you mean "news"?)`,
		queueOf("sources: [{datastore: q}]"):                                                                       "sends no messages",
		queueOf("fifo: true, sources: [{datastore: news}]"):                                                        "is not a FIFO topic",
		queueOf("fifo: true, sources: [{datastore: files}]"):                                                       "S3 sends no events to a FIFO queue",
		queueOf("sources: [{datastore: news}, {datastore: news}]"):                                                 "one subscription for each pair",
		queueOf("sources: [{datastore: news, prefix: in/}]"):                                                       "sources[0].prefix: is for a bucket",
		queueOf("sources: [{datastore: news, filter: {type: []}}]"):                                                "has no values",
		queueOf("sources: [{datastore: files, filter: {a: [b]}}]"):                                                 "filter: is for a topic",
		queueOf("sources: [{datastore: files, prefix: in/}, {datastore: files, prefix: in/a/, suffix: .csv}]"):     "could match both",
		"{complianceTier: elevated, datastores: [{name: f, kind: objectStore, objectStore: {oldVersionDays: 1}}]}": "oldVersionDays: 1 is below this compliance tier's",
	} {
		expectText(t, tenant(t, spec).pass().refusal(), want)
	}
	w := atTier(t, v1alpha1.TierHIPAA, "datastores: [{name: db, kind: relational, relational: {instances: 1}}]")
	expectText(t, w.pass().refusal(), "instances: 1 is below this compliance tier's 2")
}
