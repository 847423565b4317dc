//go:build e2e

package render_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"leasehold.dev/leasehold/test/testenv"
)

const (
	sharingExample  = "examples/sharing"
	sharingPlatform = "PLATFORM=" + sharingExample + "/platform"
	ownerFile       = sharingExample + "/tenants/dispatch.yaml"
	userFile        = sharingExample + "/tenants/shop.yaml"
)

func (r rendering) composes(keyPrefix string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(r.composed)), func(key string) bool { return strings.HasPrefix(key, keyPrefix) })
}

func exampleText(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(testenv.Root(t), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestPeersGiveATenantWhatTheCLIFindsInItsPaths(t *testing.T) {
	testenv.RequireTools(t)
	testenv.Output(t, testenv.Make(t, "bin/leasehold"))
	for id, side := range map[string]struct {
		tenant, peers string
		keys          []string
	}{
		"bravo/dispatch": {ownerFile, userFile, []string{"grant/alpha/shop/ports", "grant/alpha/shop/policy/web/", "grant/alpha/shop/subscription/"}},
		// PEERS may hold the tenant itself, and records.
		"alpha/shop": {userFile, sharingExample, []string{"use/bravo/dispatch/ports"}},
	} {
		got := parse(t, render(t, "TENANT="+side.tenant, "PEERS="+side.peers, sharingPlatform))
		if len(got) != 1 || slices.ContainsFunc(side.keys, func(key string) bool { return !got[0].composes(key) }) {
			t.Errorf("%s: want one XR with %v, got %d with %v", id, side.keys, len(got), slices.Sorted(maps.Keys(got[0].composed)))
		}
		cli := exec.CommandContext(t.Context(), "bin/leasehold", "render", "--tenant", id, sharingExample)
		cli.Dir = testenv.Root(t)
		want := parse(t, string(testenv.Output(t, cli)))[0]
		whole := func(r rendering) []any { return []any{r.composed, r.status("grants"), r.status("uses")} }
		if diff := cmp.Diff(whole(want), whole(got[0])); diff != "" {
			t.Errorf("%s: -leasehold render, +make render:\n%s", id, diff)
		}
	}
}

func TestAPeerThatIsRefusedSharesNothing(t *testing.T) {
	got := tryRender(t, "TENANT="+ownerFile, sharingPlatform, file(t, "PEERS", exampleText(t, userFile)+"  colour: red\n"))
	if got.err != nil || !strings.Contains(got.stderr, "Tenant alpha/shop in PEERS shares nothing") || !strings.Contains(got.stderr, "spec.colour") {
		t.Fatalf("want a warning with the peer's problem, got %v:\n%s", got.err, got.stderr)
	}
	if owner := parse(t, got.stdout)[0]; !owner.composes("grant/alpha/shop/offer") || owner.composes("grant/alpha/shop/ports") {
		t.Errorf("want the offer alone, got %v", slices.Sorted(maps.Keys(owner.composed)))
	}
}

func TestARealPassReadsTheHalvesThatAreObserved(t *testing.T) {
	offer := file(t, "OBSERVED", render(t, "TENANT="+ownerFile, sharingPlatform))
	uses, _ := parse(t, render(t, "TENANT="+userFile, sharingPlatform, offer))[0].status("uses").([]any)
	if len(uses) == 0 || uses[0].(map[string]any)["ports"] == nil {
		t.Errorf("want the port agreed, got %v", uses)
	}
}

func TestPeersMustHoldATenant(t *testing.T) {
	if got := tryRender(t, "PEERS="+sharingExample+"/platform"); got.err == nil || !strings.Contains(got.stderr, "holds no tenant") {
		t.Errorf("want an error that names PEERS, got %v:\n%s", got.err, got.stderr)
	}
}
