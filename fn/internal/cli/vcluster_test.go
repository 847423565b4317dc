package cli

import (
	"testing"

	"leasehold.dev/leasehold/fn/internal/cli/clitest"
)

var (
	withHelm      = cluster("teardown: teardown}", "teardown: teardown, helm: helm}")
	demoWithApp   = demo("  datastores:\n", "  apps: [{name: web, repoURL: \"https://git.example.org/web\"}]\n  datastores:\n")
	demoMovedUp   = demo("  datastores:\n", "  isolation: {mode: vcluster}\n  datastores:\n")
	demoSuspended = demo("  datastores:\n", "  lifecycle: suspended\n  datastores:\n")
	imageMirror   = cluster("  aws:\n", "  vcluster: {imageRegistry: mirror.example.org}\n  aws:\n")
)

func TestAPlanSaysWhatHappensInAVirtualCluster(t *testing.T) {
	restart := []string{"bravo/demo warning virtual cluster", "bravo/demo changed resources", "TenantCluster dev changed [bravo/demo]"}
	movedUp := []string{"bravo/demo opened ingress", "bravo/demo opened egress", "bravo/demo warning app web", "bravo/demo warning app web"}
	testPlans(t, exitOK, map[string]planCase{
		"MovingUp": {
			reason: "The app's old copy stays.", base: []edit{withHelm, demoWithApp}, head: []edit{demoMovedUp},
			want: append([]string{"bravo/demo changed isolation.mode"}, movedUp...),
			says: []string{"holding quota", "kustomize.toolkit.fluxcd.io/name=web", "split its writes"},
		},
		"MovingUpToAnotherFolder": {
			reason: "Nothing on the host is pruned.", base: []edit{withHelm, demoWithApp}, head: []edit{demoMovedUp, demo("{name: web,", "{name: web, path: inside,")},
			want: append([]string{"bravo/demo changed apps[web].path", "bravo/demo changed isolation.mode"}, movedUp...),
		},
		"KeepingNamespaces": {
			reason: "An object in another namespace is another object.", base: []edit{withHelm, demoWithApp, demoMovedUp},
			head: []edit{demo("{name: web,", "{name: web, keepNamespaces: true,")},
			want: []string{"bravo/demo changed apps[web].keepNamespaces", "bravo/demo pruned app web"},
		},
		"AMirror": {
			reason: "New values restart the control plane.", base: []edit{withHelm, demoMovedUp}, head: []edit{imageMirror},
			want: restart, says: []string{"restarts now"},
		},
		"AMirrorWhileSuspended": {
			reason: "The restart waits.", base: []edit{withHelm, demoMovedUp, demoSuspended}, head: []edit{imageMirror},
			want: restart, says: []string{"restarts once the tenant is active"},
		},
	})
}

func TestAVirtualClustersAppsOrSuspensionBlockARollback(t *testing.T) {
	files := enter(t, withHelm, demoMovedUp)
	h := newHub(t)
	rollback := func() result { return run(t, "status", "--rollback", h.export()) }
	rollback().expect(t, "The last release has other values.", exitOK, "restarts the virtual control plane of Tenant bravo/demo")

	for text, change := range map[string]edit{"would apply them on the host": demoWithApp, "cannot start while the tenant is suspended": demoSuspended} {
		clitest.Write(t, ".", apply(t, files, []edit{change}))
		h.sync()
		rollback().expect(t, "The last release would do harm.", exitInvalid, text)
	}
}
