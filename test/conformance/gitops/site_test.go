//go:build conformance

package gitops

import (
	"context"
	"path/filepath"
	"testing"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/conformance/engines"
	"leasehold.dev/leasehold/test/controlplane"
	"leasehold.dev/leasehold/test/testenv"
	"leasehold.dev/leasehold/test/upstream"
)

// These name the records in testdata/platform.yaml.
const (
	localCluster  = "local"
	remoteCluster = "remote"
	team          = "shop"
)

// tokenSecret holds the token for pull requests as each engine wants it.
const tokenSecret = `
apiVersion: v1
kind: Secret
metadata: {name: pull-requests, namespace: %s, labels: {argocd.argoproj.io/secret-type: scm-creds}}
stringData: {token: %[2]s, username: git, password: %[2]s}`

// A site is a registered cluster with an engine running on it.
type site struct {
	name    string
	cluster *controlplane.Cluster
	engine  engines.Engine
	isFlux  bool
}

// A hub has one local record, and a record has one engine, so the engines take turns and neither test is parallel.

func TestFlux(t *testing.T) {
	local, remote := startSites(t, engines.Flux, nil)
	runSharedScenarios(t, local, remote)
	local.run(t, "VariablesAreSubstituted", testVariables)
	remote.runIfFull(t, "VariablesAreSubstituted", testVariables)
	local.run(t, "AppsMoveIntoAVirtualCluster", testVirtualCluster)
	remote.runIfFull(t, "AppsMoveIntoAVirtualCluster", testVirtualCluster)
	local.run(t, "AChartMovesIntoAVirtualCluster", testHelmInVirtualCluster)
}

func TestArgoCD(t *testing.T) {
	local, remote := startSites(t, engines.ArgoCD, documentedSettings(t))
	runSharedScenarios(t, local, remote)
	local.run(t, "TheHealthCheckFollowsAClaim", testHealthCheck)
	local.run(t, "DeleteHooksDoNotRun", testDeleteHooks)
	local.run(t, "AppsAreRefusedInAVirtualCluster", testVirtualClusterIsRefused)
}

func runSharedScenarios(t *testing.T, local, remote *site) {
	t.Helper()
	for _, s := range []*site{local, remote} {
		s.run(t, "AnAppSyncsPausesAndIsPruned", testLife)
		s.run(t, "AFaultShowsInStatusUntilItIsMended", testFaults)
	}
	local.run(t, "AnAppStaysInItsNamespaceAndUndoesNoGuard", testGuards)
	remote.runIfFull(t, "AnAppStaysInItsNamespaceAndUndoesNoGuard", testGuards)
	local.run(t, "AChartTakesOverAnAppAndKeepsItsVolume", testHelmLife)
	remote.runIfFull(t, "AChartTakesOverAnAppAndKeepsItsVolume", testHelmLife)
	local.run(t, "AChartGetsItsValuesAsWritten", testHelmValues)
	remote.runIfFull(t, "AChartGetsItsValuesAsWritten", testHelmValues)
	local.run(t, "AChartsFaultShowsInStatusUntilItIsMended", testHelmFaults)
	remote.runIfFull(t, "AChartsFaultShowsInStatusUntilItIsMended", testHelmFaults)
	local.run(t, "AChartHasNoFurtherRights", testHelmGuards)
	local.run(t, "APullRequestHasAPreviewUntilItCloses", testPreviewLife)
	remote.runIfFull(t, "APullRequestHasAPreviewUntilItCloses", testPreviewLife)
	local.run(t, "PreviewsGoWithTheirAppOrWhenTheTenantIsSuspended", testPreviewsGo)
	remote.runIfFull(t, "PreviewsGoWithTheirAppOrWhenTheTenantIsSuspended", testPreviewsGo)
	local.run(t, "APreviewHasNoFurtherRightsAndTakesNoStableTraffic", testPreviewGuards)
	remote.runIfFull(t, "APreviewHasNoFurtherRightsAndTakesNoStableTraffic", testPreviewGuards)
}

// startSites runs an engine on the hub and on the spoke until the test ends, and names it in their records.
func startSites(t *testing.T, engine engines.Installer, settings map[string]string) (local, remote *site) {
	t.Helper()
	if err := engine.FindPrograms(); err != nil {
		testenv.Missing(t, "a GitOps engine ("+err.Error()+")", "run `make conformance`")
	}
	needPlatform(t)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	local, remote = &site{name: localCluster, cluster: hub.Cluster}, &site{name: remoteCluster, cluster: spoke}
	for _, s := range []*site{local, remote} {
		var err error
		s.isFlux = engine.Name == v1alpha1.Flux
		s.engine, err = engine.Start(ctx, engines.Options{
			Root: testenv.Root(t), Schemas: upstream.Dir(t), Cluster: s.cluster, Namespace: string(engine.Name), Git: gitServer, Services: services,
			LogPrefix: filepath.Join(hub.LogDir(), s.name+"-"), ArgoCDSettings: settings,
		})
		must(t, err)
		t.Cleanup(s.engine.Stop)
		must(t, s.cluster.Apply(ctx, parse(t, tokenSecret, engine.Name, engines.Token)))
		patch(t, hub.Cluster, s.record(), "spec: {gitops: {engine: %s, namespace: %[1]s, extraKinds: null, pullRequests: {host: %q, secretName: pull-requests}}}",
			engine.Name, gitServer.Host())
	}
	for _, o := range []*object{local.record(), remote.record(), record("Team", team)} {
		eventually(t, o.GetName()+" is Ready", func(ctx context.Context) error { return settled(ctx, o) })
	}
	return local, remote
}

func (s *site) record() *object {
	return record("TenantCluster", s.name)
}

// run runs a scenario beside the others.
func (s *site) run(t *testing.T, name string, scenario func(*testing.T, *site)) {
	t.Helper()
	t.Run(name+"/"+s.name, func(t *testing.T) {
		t.Parallel()
		scenario(t, s)
	})
}

func (s *site) runIfFull(t *testing.T, name string, scenario func(*testing.T, *site)) {
	t.Helper()
	s.run(t, name, func(t *testing.T, s *site) {
		onlyIfFull(t)
		scenario(t, s)
	})
}

// words holds a part of what each engine says about the same thing.
type words struct{ flux, argoCD string }

func (s *site) says(w words) string {
	if s.isFlux {
		return w.flux
	}
	return w.argoCD
}
