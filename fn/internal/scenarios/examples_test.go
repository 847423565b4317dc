package scenarios

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/test/upstream"
)

// variety returns the examples' worlds, and others with the settings that no example has.
func variety(t *testing.T) map[string]*world {
	worlds := examples(t)
	const apps = `apps: [{name: web, repoURL: "ssh://git@git.example.org/web", sealedKey: QUJD, knownHosts: "git.example.org ssh-ed25519 QUJD"},
		{name: api, repoURL: "https://git.example.org/api", sealedKey: QUJD}]`
	for _, tier := range compliance.Tiers {
		for _, cni := range []string{"standard", "cilium"} {
			worlds[string(tier)+"/"+cni] = atTier(t, tier, everyKind, apps, "environment: {tier: flight}").editRecord("dev", "cni: "+cni)
			worlds[string(tier)+"/"+cni+"/vcluster"] = atTier(t, tier, everyKind, "{isolation: {mode: vcluster}, hostnames: [a.alpha.example.org]}").
				editRecord("dev", "cni: "+cni)
		}
	}
	worlds["remote"] = remote(t, everyKind, apps, "workloads: [{name: w, policies: [mail]}]")
	worlds["suspended/argocd"] = tenant(t, `{lifecycle: suspended, apps: [{name: web, repoURL: "https://git.example.org/web"}]}`).
		editRecord("dev", "{cni: cilium, gitops: {engine: argocd, namespace: argocd}}")
	worlds["options"] = tenant(t, `
egress: [{cidr: 0.0.0.0/0, ports: [25]}]
datastores:
- {name: db, kind: relational, deletionPolicy: Delete, relational: {engineVersion: 16, minACU: 0, maxACU: 1.5, backupRetentionDays: 1}}
- {name: hot, kind: cache, cache: {maxStorageGB: 2}}
- {name: table, kind: keyValue, keyValue: {pointInTimeRecovery: false}}
- {name: files, kind: objectStore, objectStore: {versioning: false}}`)
	worlds["logins/remote"] = remote(t, everyLogin).editRecord("far", `{identity: irsa, aws: {oidcIssuer: "https://oidc.eks.us-east-1.amazonaws.com/id/ABC"}}`)
	worlds["logins/vcluster"] = atTier(t, v1alpha1.TierHIPAA, everyLogin, "{isolation: {mode: vcluster}, hostnames: [a.alpha.example.org]}")
	maps.Copy(worlds, previewWorlds(t))
	worlds["restored"] = restoring(t, restoredPair)
	tools := cluster("dev", `tools: [{namespace: crossplane-system, serviceAccount: provider-aws, policyARNs: ["arn:aws:iam::aws:policy/ReadOnlyAccess"]}]`)
	worlds["tools"] = newWorld(t, tools.clone(), tools)
	return worlds
}

func TestEveryObjectPassesItsUpstreamSchema(t *testing.T) {
	upstream.Load(t)
	for _, preview := range []bool{true, false} {
		for name, w := range variety(t) {
			t.Run(fmt.Sprintf("%s/preview=%t", name, preview), func(t *testing.T) {
				w.t, w.preview = t, preview
				// Objects differ from pass to pass as AWS assigns things, so each version is checked.
				checked := map[string]bool{}
				for range 8 {
					for _, o := range w.pass().desired {
						if text, _ := json.Marshal(o); !checked[string(text)] {
							checked[string(text)] = true
							upstream.Check(t, o)
						}
					}
					if preview {
						break
					}
					w.runProviders()
				}
				if preview && w.refusal() != "" {
					t.Errorf("refused: %s", w.refusal())
				}
			})
		}
	}
}

func TestTenantsSettleOnTheKeysThatPreviewShows(t *testing.T) {
	previews := variety(t)
	for name, w := range variety(t) {
		if w.xr.text("kind") != v1alpha1.KindXTenant {
			continue
		}
		t.Run(name, func(t *testing.T) {
			w.t, previews[name].t = t, t
			expectEqual(t, "keys", withoutDigests(previews[name].previewed().keys()), withoutDigests(w.mustBeReady().keys()))
		})
	}
}

// withoutDigests takes from the login Job's key the digest of its plan, which has values that AWS assigns.
func withoutDigests(keys []string) []string {
	for i, key := range keys {
		if strings.HasPrefix(key, model.LoginJobKey("")) {
			keys[i] = model.LoginJobKey("")
		}
	}
	return keys
}

func TestNothingEmptyIsEmittedUnlessItMeansSomething(t *testing.T) {
	meaningful := []string{".podSelector", ".endpointSelector", ".paramRef.selector"}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case nil:
			t.Errorf("%s is null", path)
		case []any:
			if len(value) == 0 {
				t.Errorf("%s is an empty list", path)
			}
			for _, item := range value {
				walk(path, item)
			}
		case map[string]any:
			if len(value) == 0 && !slices.ContainsFunc(meaningful, func(end string) bool { return strings.HasSuffix(path, end) }) {
				t.Errorf("%s is an empty map", path)
			}
			for key, item := range value {
				walk(path+"."+key, item)
			}
		}
	}
	for name, w := range variety(t) {
		for key, o := range w.previewed().desired {
			walk(name+" "+key, map[string]any(o))
		}
	}
}

func TestGovCloudTenantsNameNoOtherPartition(t *testing.T) {
	w := atTier(t, v1alpha1.TierPCI, everyKind)
	gov, _ := json.Marshal(w.record("dev")["spec"])
	w.editRecord("dev", strings.NewReplacer("arn:aws:", "arn:aws-us-gov:", "us-east-1", "us-gov-west-1").Replace(string(gov))).
		editRecord("alpha", "policies: null")
	for _, w := range []*world{w, examples(t)["fleet/Tenant/vault"]} {
		text, _ := json.Marshal([]any{w.previewed().desired, w.xr})
		if strings.Contains(string(text), "arn:aws:") || !strings.Contains(string(text), "arn:aws-us-gov:") {
			t.Errorf("want only GovCloud ARNs in %s", text)
		}
	}
}

func TestABucketAQueueAndATableAreAtMost20Objects(t *testing.T) {
	w := tenant(t, "datastores: [{name: a, kind: objectStore}, {name: b, kind: queue}, {name: c, kind: keyValue}]").editRecord("dev", "cni: cilium")
	if keys := w.previewed().keys(); len(keys) > 20 {
		t.Errorf("%d objects: %v", len(keys), keys)
	}
}

var freeze = flag.Bool("freeze", false, "add new keys to testdata/frozen-names.txt")

// Clusters store the keys and names. If a line of the frozen list is no longer
// emitted, an upgrade would replace that resource, so -freeze only adds lines.
func TestKeysAndNamesNeverChange(t *testing.T) {
	const file = "testdata/frozen-names.txt"
	now, worlds := map[string]bool{}, variety(t)
	worlds["created"] = created(t)
	for name, w := range worlds {
		if strings.HasSuffix(name, "/vcluster") || strings.HasSuffix(name, "/standard") || strings.HasPrefix(name, "pci/") {
			continue
		}
		for key, o := range w.previewed().desired {
			// The login Job is meant to be replaced, and holds nothing.
			if strings.HasPrefix(key, model.LoginJobKey("")) {
				continue
			}
			awsName := o.externalName() + o.text("spec.forProvider.clusterName")
			if o.text("kind") == "SecurityGroup" {
				awsName = o.text("spec.forProvider.name")
			}
			now[strings.TrimSpace(strings.Join([]string{name, key, o.text("kind"), o.text("metadata.name"), awsName}, " "))] = true
		}
	}
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	added := maps.Clone(now)
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		if !now[line] {
			t.Errorf("an upgrade would replace or delete: %s", line)
		}
		delete(added, line)
	}
	switch {
	case *freeze && !t.Failed():
		if err := os.WriteFile(file, []byte(strings.Join(slices.Sorted(maps.Keys(now)), "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	case len(added) > 0:
		t.Errorf("run this test with -freeze to add:\n%s", strings.Join(slices.Sorted(maps.Keys(added)), "\n"))
	}
}
