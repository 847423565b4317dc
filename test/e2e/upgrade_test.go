//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/controlplane"
	"leasehold.dev/leasehold/test/standin/managed"
	"leasehold.dev/leasehold/test/testenv"
)

// releasedCommits returns the commits in package/released-commits.txt, oldest first.
func releasedCommits(t *testing.T) []string {
	t.Helper()
	file, err := os.ReadFile(filepath.Join(testenv.Root(t), "package", "released-commits.txt"))
	must(t, err)
	commits := slices.DeleteFunc(strings.Split(string(file), "\n"), func(line string) bool { return line == "" || line[0] == '#' })
	must(t, expect(len(commits) > 0, "no commit is listed as released"))
	return commits
}

// publishRelease builds a released commit from the sources that `make e2e` took out of Git's history.
func publishRelease(t *testing.T, commit string) publisher {
	t.Helper()
	sources := filepath.Join(testenv.Root(t), ".cache", "releases", commit)
	if _, err := os.Stat(sources); err != nil {
		testenv.Missing(t, "the sources of release "+commit, "run `make e2e` in a clone that has the whole history")
	}
	return func(ctx context.Context) (*controlplane.Release, error) {
		return hub.PublishFrom(ctx, sources, "v0.0.1")
	}
}

func TestUpgradingFromEachReleaseAndRollingBackChangesNoTenant(t *testing.T) {
	for _, commit := range releasedCommits(t) {
		t.Run(commit, func(t *testing.T) { testUpgradeFrom(t, commit) })
	}
}

func testUpgradeFrom(t *testing.T, commit string) {
	ownPlatform(t, publishRelease(t, commit))
	f := newFleet(t)
	tm := f.teams[0]
	suspended := tm.claim("suspended", "lifecycle: suspended, datastores: [{name: files, kind: objectStore}]")
	mistaken := tm.claim("mistaken", "datastores: [{name: jobs, kind: queue}]")
	f.tenants = append(f.tenants, suspended)
	mistaken.waitReady().edit("hostnames: [not.the.teams.example.org], datastores: null")
	mistaken.waitFor(v1alpha1.ConditionAccepted, "False", "spec.hostnames")
	held := f.settle().acrossReleases()

	all := append(slices.Clone(f.tenants), mistaken)
	snapshots, statuses := map[*tenant]snapshot{}, map[*tenant]map[string]any{}
	for _, tn := range all {
		snapshots[tn], statuses[tn] = tn.snapshot(), managed.Status(tn.xr())
		delete(statuses[tn], "conditions")
		delete(statuses[tn], "claimConditionTypes")
	}
	troubles := watchForTrouble(t, mistaken)
	changeTo := func(release *controlplane.Release) {
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		must(t, hub.Install(ctx, release))
		waitForWholePass(all)
		f.waitUntilItHas(held)
		mistaken.waitFor(v1alpha1.ConditionAccepted, "False", "spec.hostnames")
		for _, tn := range all {
			must(t, errors.Join(tn.kept(snapshots[tn]), holdsAll(managed.Status(tn.xr()), statuses[tn], tn.claim.GetName()+": status")))
		}
		must(t, troubles())
	}

	next, err := publishCheckout(t.Context())
	must(t, err)
	// The rule that this tries was new in the release after the first.
	warnFirst := commit == releasedCommits(t)[0]
	if warnFirst {
		tryNewRulesAsWarnings(t, next, f)
	}
	changeTo(next)
	if warnFirst {
		enforceNewRules(t, f)
	}
	must(t, refused(tryDelete(t, namespace(infrastructureNamespace)), v1alpha1.AnnotationAllowDeletion))

	t.Log("Nothing blocks a rollback.")
	leasehold(t, "status", "--rollback", export(t, "xtenants,teams,tenantclusters,tenantprofiles"))
	changeTo(installed)
}

// tryNewRulesAsWarnings runs the commands of docs/releasing.md that make the new guards warn, and then enforce them on the hub.
func tryNewRulesAsWarnings(t *testing.T, release *controlplane.Release, f *fleet) {
	t.Helper()
	annotateSpoke(t, f, v1alpha1.AnnotationNewRules+"="+v1alpha1.NewRulesWarn)
	lenient := testenv.Output(t, exec.CommandContext(t.Context(), "sed", `s/\[Deny\] # new rule/[Warn, Audit]/`, release.InstallFile))
	_, err := kubectl(t, string(lenient), "apply", "-f", "-")
	must(t, err)
	eventually(t, "a new rule warns", func() error {
		out, err := kubectl(t, "", "delete", "namespace", infrastructureNamespace, "--dry-run=server")
		return errors.Join(err, mentions(out, "Warning:"), mentions(out, v1alpha1.AnnotationAllowDeletion))
	})
	waitForWarning(t, hub.Cluster, f.local)
	_, err = kubectl(t, "", "apply", "-f", release.InstallFile)
	must(t, err)
}

// waitForWholePass waits until the function that now runs has composed each tenant, and Crossplane has written its status.
// It makes a resource drift twice, because the pass that repairs it the second time begins after the first has ended.
func waitForWholePass(tenants []*tenant) {
	const label = "crossplane.io/composite"
	quotas := map[*tenant]*object{}
	for _, tn := range tenants {
		quotas[tn] = tn.composed()["quota"]
	}
	for range 2 {
		for tn, quota := range quotas {
			must(tn.t, hub.Client.Patch(tn.t.Context(), quota.DeepCopy(), mergePatch(tn.t, "metadata: {labels: {"+label+": drifted}}")))
		}
		for tn, quota := range quotas {
			eventually(tn.t, "the drift of "+tn.claim.GetName()+" is repaired", func() error {
				return expect(get(tn.t, hub.Cluster, quota).GetLabels()[label] != "drifted", "it is not")
			})
		}
	}
}

// watchForTrouble watches every XTenant. The function that it returns gives an error for each
// moment so far at which one was Fatal, or one was refused that had not been refused already.
func watchForTrouble(t *testing.T, alreadyRefused *tenant) func() error {
	t.Helper()
	xtenants := dynamic.NewForConfigOrDie(hub.Config).Resource(schema.GroupVersionResource{Group: v1alpha1.Group, Version: "v1alpha1", Resource: "xtenants"})
	var mu sync.Mutex
	var troubles []error
	note := func(xr *object) {
		accepted, synced := managed.ConditionOf(xr, v1alpha1.ConditionAccepted), managed.ConditionOf(xr, "Synced")
		if (accepted.Status == "False" && !alreadyRefused.owns(xr.GetLabels())) || strings.Contains(synced.Message, "fatal") {
			mu.Lock()
			defer mu.Unlock()
			troubles = append(troubles, fmt.Errorf("%s had %+v and %+v", xr.GetName(), accepted, synced))
		}
	}
	// The API server ends a watch when the CRD changes. A new one goes on from the last version seen.
	var version string
	watchOnce := func() error {
		events, err := xtenants.Watch(t.Context(), metav1.ListOptions{ResourceVersion: version})
		if err != nil {
			return err
		}
		defer events.Stop()
		for event := range events.ResultChan() {
			if event.Type == watch.Error {
				version = ""
				break
			}
			xr := event.Object.(*object)
			version = xr.GetResourceVersion()
			note(xr)
		}
		return errors.New("the watch has ended")
	}
	go controlplane.Poll(t.Context(), watchOnce) //nolint:errcheck // It returns only when the test has ended.
	return func() error {
		mu.Lock()
		defer mu.Unlock()
		return errors.Join(troubles...)
	}
}

// holdsAll returns an error for each value in want that got lacks or has otherwise. An object in got may have more fields.
func holdsAll(got, want any, path string) error {
	var missing []error
	switch wanted := want.(type) {
	case map[string]any:
		fields, _ := got.(map[string]any)
		for name, value := range wanted {
			missing = append(missing, holdsAll(fields[name], value, path+"."+name))
		}
	case []any:
		items, _ := got.([]any)
		if len(items) != len(wanted) {
			return fmt.Errorf("%s is %v, and was %v", path, got, want)
		}
		for i, value := range wanted {
			missing = append(missing, holdsAll(items[i], value, fmt.Sprintf("%s[%d]", path, i)))
		}
	default:
		return expect(got == want, "%s is %v, and was %v", path, got, want)
	}
	return errors.Join(missing...)
}
