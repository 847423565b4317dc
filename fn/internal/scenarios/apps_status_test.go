package scenarios

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"leasehold.dev/leasehold/apis/v1alpha1"
)

// An engineStatus is what a controller reports, and what WorkloadsReady must then say.
type engineStatus struct {
	status, reason, text string
	// atRest means that the controller has nothing more to report, so that a remote cluster may be read less often.
	atRest bool
}

func expectStatuses(t *testing.T, engine v1alpha1.Engine, apps, key string, cases map[string]engineStatus) {
	t.Helper()
	locallyAndRemotely(t, engine, apps, func(t *testing.T, w *world) {
		for name, c := range cases {
			expectWorkloads(t, w.engineReports(key, c.status), name, c.reason, c.text)
			if wrapper := w.stored[key]; wrapper.text("kind") == "Object" {
				expectEqual(t, name+": the Object is Ready", c.atRest, wrapperIsReady(t, wrapper))
				expect(t, wrapper, "spec.watch: true")
			}
		}
	})
}

const (
	inSync        = "sync: {status: Synced, revision: b, comparedTo: {source: $SOURCE}}"
	outOfSync     = "sync: {status: OutOfSync, revision: b, comparedTo: {source: $SOURCE}}"
	notValid      = "one or more synchronization tasks are not valid"
	notPermitted  = "resource networking.k8s.io:NetworkPolicy is not permitted in project p"
	refusedPolicy = "resources: [{kind: NetworkPolicy, name: open, status: SyncFailed, message: '" + notPermitted + "'}]"
)

// argoOperation returns an Application's operationState for a sync of a commit of the declared source.
func argoOperation(phase, message, commit, resources string) string {
	return fmt.Sprintf("operationState: {phase: %s, message: %q, syncResult: {revision: %s, source: $SOURCE, %s}}", phase, message, commit, resources)
}

func flowMap(members ...string) string { return "{" + strings.Join(members, ", ") + "}" }

func TestArgoCDsErrorsAreReadWhereverItReportsThem(t *testing.T) {
	const failedHook = "resources: [{kind: Job, name: smoke, status: Synced, hookType: PostSync, hookPhase: Failed, message: backoff limit}]"
	cases := map[string]engineStatus{
		"not looked at":   {status: "{}", reason: "Waiting", text: "Argo CD has not looked at it yet"},
		"first sync":      {status: flowMap(outOfSync, argoOperation("Running", "", "b", "")), reason: "Waiting", text: "has not synced it yet"},
		"a later commit":  {status: flowMap(outOfSync, "history: [{source: $SOURCE}]", argoOperation("Running", "", "b", "")), reason: "Available"},
		"a new path":      {status: flowMap(outOfSync, "history: [{source: $OTHER}]"), reason: "Waiting"},
		"lasting drift":   {status: flowMap(outOfSync, argoOperation("Succeeded", "", "b", "")), reason: "Available"},
		"pods starting":   {status: flowMap(inSync, "health: {status: Progressing}"), reason: "Available"},
		"a warning":       {status: flowMap(inSync, "conditions: [{type: SharedResourceWarning, message: shared}]"), reason: "Available", atRest: true},
		"an unseen edit":  {status: "sync: {status: Synced, comparedTo: {source: $OTHER}}", reason: "Waiting", text: "its latest change"},
		"a mended path":   {status: "{sync: {status: Unknown, comparedTo: {source: $OTHER}}, conditions: [{type: ComparisonError, message: old}]}", reason: "Waiting"},
		"an invalid spec": {status: "{sync: {status: Unknown, comparedTo: {source: $OTHER}}, conditions: [{type: InvalidSpecError, message: no project}]}", reason: "Failed", text: "no project"},
		"an empty folder": {status: flowMap(outOfSync, argoOperation("Succeeded", "", "a", ""), "conditions: [{type: SyncError, message: will wipe out}]"), reason: "Failed", text: "will wipe out"},
		"while retrying":  {status: flowMap(outOfSync, argoOperation("Running", notValid+". Retrying attempt #1 at 5:43AM.", "b", refusedPolicy)), reason: "Failed", text: notPermitted},
		"no object named": {status: flowMap(outOfSync, argoOperation("Error", "no cluster (retried 5 times).", "b", "")), reason: "Failed", text: "SyncFailed: no cluster"},
		"a mended commit": {status: flowMap(outOfSync, argoOperation("Failed", notValid, "a", refusedPolicy)), reason: "Waiting"},
		"a revert":        {status: flowMap(inSync, argoOperation("Failed", notValid, "a", refusedPolicy)), reason: "Available", atRest: true},
		"mended by hand":  {status: flowMap(inSync, argoOperation("Failed", notValid, "b", refusedPolicy)), reason: "Available", atRest: true},
		"a failed hook":   {status: flowMap(inSync, argoOperation("Running", "failed. Retrying attempt #1 at 5:43AM.", "b", failedHook)), reason: "Failed", text: "Job/smoke: backoff limit"},
	}
	recorded := read("fn/internal/scenarios/testdata/apps/argo-statuses.yaml")[0]
	for name, c := range map[string]engineStatus{
		"synced":       {reason: "Available", atRest: true},
		"degraded":     {reason: "Failed", text: "Degraded"},
		"wrong-path":   {reason: "Failed", text: applicationKey + ": ComparisonError: the folder is not in the repository"},
		"kind-refused": {reason: "Failed", text: "the project does not allow ExternalSecret"},
	} {
		status, _ := json.Marshal(recorded[name])
		c.status = string(status)
		cases[name] = c
	}
	expectStatuses(t, v1alpha1.ArgoCD, webApp, applicationKey, cases)
}

func TestATenantWhoseOnlyAppHasAWrongPathIsNotReady(t *testing.T) {
	claim := read("fn/internal/scenarios/testdata/apps/wrong-path.yaml")[0]
	w := newWorld(t, asComposite(claim), cluster("dev", onArgoCD), record(v1alpha1.KindTeam, "north")).mustBeReady()
	status, _ := json.Marshal(read("fn/internal/scenarios/testdata/apps/argo-statuses.yaml")[0]["wrong-path"])
	expectWorkloads(t, w.engineReports(applicationKey, string(status)), "a wrong path", "Failed", "the folder is not in the repository")
}

// fluxStatus returns the status of a Flux object that last succeeded at one generation, and whose Ready condition describes another.
func fluxStatus(succeeded, described int, ready, reason, message string) string {
	return fmt.Sprintf("{observedGeneration: %d, conditions: [{type: Ready, observedGeneration: %d, status: %q, reason: %s, message: %q}]}",
		succeeded, described, ready, reason, message)
}

func TestFluxsConditionsCountOnlyForTheSpecThatTheyDescribe(t *testing.T) {
	for _, key := range []string{"app/web/source", "app/web/sync"} {
		expectStatuses(t, v1alpha1.Flux, webApp, key, map[string]engineStatus{
			"not looked at":   {status: "observedGeneration: -1", reason: "Waiting", text: "Flux has not looked at it yet"},
			"first pass":      {status: fluxStatus(-1, 2, "Unknown", "Progressing", ""), reason: "Waiting"},
			"no source yet":   {status: fluxStatus(-1, 2, "False", "ArtifactFailed", "Source artifact not found, retrying in 30s"), reason: "Waiting"},
			"applied":         {status: fluxStatus(2, 2, "True", "Succeeded", ""), reason: "Available", atRest: true},
			"a later pass":    {status: fluxStatus(2, 2, "Unknown", "Progressing", ""), reason: "Available"},
			"an unseen edit":  {status: fluxStatus(1, 1, "True", "Succeeded", ""), reason: "Waiting", text: "its latest change"},
			"an unseen cure":  {status: fluxStatus(-1, 1, "False", "BuildFailed", "old"), reason: "Waiting"},
			"a wrong path":    {status: fluxStatus(1, 2, "False", "ArtifactFailed", "kustomization path not found"), reason: "Failed", text: key + ": ArtifactFailed: kustomization path not found"},
			"a bad commit":    {status: fluxStatus(2, 2, "False", "ReconciliationFailed", "is forbidden"), reason: "Failed", text: "is forbidden"},
			"it has given up": {status: "conditions: [{type: Stalled, status: 'True', reason: URLInvalid, message: bad URL}]", reason: "Failed", text: "URLInvalid: bad URL"},
		})
	}
}

const sealedApp = `apps: [{name: web, repoURL: "https://git.example.org/web", sealedKey: QUJD}]`

func TestAKeyThatCannotBeUnsealedIsReported(t *testing.T) {
	const cannot = "conditions: [{type: Synced, status: 'False', message: no key could decrypt secret}]"
	expectStatuses(t, v1alpha1.Flux, sealedApp, "gitops/sealed/web-git", map[string]engineStatus{
		"no status":    {status: "{}", reason: "Available"},
		"unsealed":     {status: "{observedGeneration: 2, conditions: [{type: Synced, status: 'True'}]}", reason: "Available", atRest: true},
		"a wrong key":  {status: flowMap("observedGeneration: 2", cannot), reason: "Failed", text: "no key could decrypt secret"},
		"sealed again": {status: flowMap("observedGeneration: 1", cannot), reason: "Waiting"},
	})
}

func TestAFailureStaysTheSameWhileTheEngineRetriesAndThenClears(t *testing.T) {
	const synced, path = "history: [{source: $SOURCE}]", "stat /tmp/kustomization-%d/k8s: no such file; see a: b"
	for engine, c := range map[v1alpha1.Engine]struct {
		key, message string
		attempts     []string
		mended       string
	}{
		v1alpha1.Flux: {
			key: "app/web/sync", message: "ArtifactFailed: stat ./k8s: no such file; see a: b", mended: fluxStatus(2, 2, "True", "Succeeded", ""),
			attempts: []string{
				fluxStatus(2, 2, "False", "ArtifactFailed", fmt.Sprintf(path, 123456789)),
				fluxStatus(2, 2, "Unknown", "Progressing", "Reconciliation in progress"),
				fluxStatus(2, 2, "False", "ArtifactFailed", fmt.Sprintf(path, 98765432)),
			},
		},
		v1alpha1.ArgoCD: {
			key: applicationKey, message: "SyncFailed: NetworkPolicy/open: " + notPermitted, mended: flowMap(inSync, argoOperation("Running", "", "a", refusedPolicy)),
			attempts: []string{
				flowMap(outOfSync, synced, argoOperation("Running", notValid+". Retrying attempt #1 at 5:43AM.", "b", refusedPolicy)),
				flowMap(outOfSync, synced, "operationState: {phase: Running, message: 'Retrying operation. Attempt #1'}"),
				flowMap(outOfSync, synced, argoOperation("Running", notValid+". Retrying attempt #2 at 5:44AM.", "b", refusedPolicy)),
				flowMap(outOfSync, synced, argoOperation("Failed", notValid+" (retried 5 times).", "b", refusedPolicy), "conditions: [{type: SyncError, message: Failed last sync attempt}]"),
			},
		},
	} {
		locallyAndRemotely(t, engine, webApp, func(t *testing.T, w *world) {
			for _, attempt := range c.attempts {
				expectWorkloads(t, w.engineReports(c.key, attempt).publishWorkloads(), attempt, "Failed", "")
				expectEqual(t, attempt, c.key+": "+c.message, w.condition(v1alpha1.ConditionWorkloadsReady).GetMessage())
			}
			expectWorkloads(t, w.engineReports(c.key, c.mended), "mended", "Available", "")
		})
	}
}

func TestAnEnginesMessageIsOneSteadyLineOfLimitedLength(t *testing.T) {
	w := tenant(t, webApp).editRecord("dev", onArgoCD).mustBeReady()
	shown := func(message string) string {
		quoted, _ := json.Marshal(message)
		w.engineReports(applicationKey, fmt.Sprintf("conditions: [{type: ComparisonError, message: %s}]", quoted))
		return strings.TrimPrefix(w.condition(v1alpha1.ConditionWorkloadsReady).GetMessage(), applicationKey+": ComparisonError: ")
	}
	for message, want := range map[string]string{
		"rpc error: code = Unknown desc = Manifest generation error (cached): k8s: app path does not exist": "k8s: app path does not exist",
		`Get "https://h/r/info/refs?service=git-upload-pack": dial tcp 192.0.2.7:443: i/o timeout`:          `Get "https://h/r/info/refs?service=git-upload-pack": dial tcp: i/o timeout`,
		`error when patching "/dev/shm/1234567": denied`:                                                    "error when patching the manifest: denied",
		"Failed to connect to h port 443 after 12 ms: refused":                                              "Failed to connect to h port 443: refused",
		"a\n\tb \x1b[31mc\u202ed\n": "a b [31mc d",
	} {
		expectEqual(t, message, want, shown(message))
	}
	long := shown("the start " + strings.Repeat("é", 50_000) + " the cause")
	expectText(t, long, "the start", "the cause")
	expectEqual(t, "short and valid", true, len(long) <= 1000 && utf8.ValidString(long))
}

func TestAPausedTenantsAppsHaveNotFailed(t *testing.T) {
	for _, lifecycle := range []string{"suspended", "decommissioning"} {
		for key, status := range map[string]string{
			"app/web/sync": fluxStatus(1, 2, "False", "ReconciliationFailed", "exceeded quota"),
			applicationKey: flowMap(outOfSync, "health: {status: Degraded}", "conditions: [{type: SyncError, message: exceeded quota}]"),
		} {
			engine := map[bool]v1alpha1.Engine{true: v1alpha1.ArgoCD, false: v1alpha1.Flux}[key == applicationKey]
			locallyAndRemotely(t, engine, webApp, func(t *testing.T, w *world) {
				expectWorkloads(t, w.engineReports(key, status).publishWorkloads(), "active", "Failed", "exceeded quota")
				expectWorkloads(t, w.edit("lifecycle: "+lifecycle).engineReports(key, status), lifecycle, "Available", "")
			})
		}
	}
}

func TestARemoteAppIsNotReadyOnAnOldReading(t *testing.T) {
	const key = "app/web/sync"
	for wrapper, c := range map[string]engineStatus{
		"status: {conditions: [{type: Synced, status: 'False', message: 'observe failed: timeout'}]}":                {reason: "Failed", text: "observe failed: timeout"},
		"{metadata: {generation: 3}, status: {conditions: [{type: Synced, status: 'True', observedGeneration: 2}]}}": {reason: "Waiting", text: key},
		"status: {atProvider: null}": {reason: "Waiting", text: key},
	} {
		w := remote(t, webApp).mustBeReady().engineReports(key, fluxStatus(2, 2, "True", "Succeeded", ""))
		w.stored[key].set("metadata.creationTimestamp", "2026-01-01T00:00:00Z")
		w.stored[key].merge(parse(wrapper))
		expectWorkloads(t, w.pass(), wrapper, c.reason, c.text)
	}
}

func TestAnInterruptedHelmReleaseFailsOnceItsAttemptsAreUsed(t *testing.T) {
	w := tenant(t, "isolation: {mode: vcluster}").mustBeReady()
	const interrupted = "status: {failed: %v, atProvider: {state: pending-upgrade}, conditions: [{type: Synced, status: 'True'}, {type: Ready, status: 'False'}]}"
	w.stored["vcluster"].merge(parse(fmt.Sprintf(interrupted, 1)))
	expectWorkloads(t, w.pass(), "attempts are left", "Waiting", "vcluster")
	w.stored["vcluster"].merge(parse(fmt.Sprintf(interrupted, w.resource("vcluster").get("spec.rollbackLimit"))))
	expectWorkloads(t, w.pass(), "none is left", "Failed", "stuck in pending-upgrade")
}
