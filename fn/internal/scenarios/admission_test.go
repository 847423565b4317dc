package scenarios

import (
	"fmt"
	"strings"
	"testing"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/check"
)

const builtInRequests = "defaultRequest: {cpu: 100m, memory: 128Mi}"

func profileForAll(name, fields string) object { return profile(name, "{selector: {}, "+fields+"}") }

// expectDefaults checks the whole of the LimitRange's one item.
func expectDefaults(t *testing.T, w *world, fields string) {
	t.Helper()
	expect(t, w.resource("limits").unwrapped(), "spec.limits: [{type: Container, "+fields+"}]")
}

func TestEachMapOfContainerDefaultsReplacesTheOneBelowItWhole(t *testing.T) {
	for name, tc := range map[string]struct{ profile, own, want string }{
		"BuiltIn":    {want: builtInRequests + ", default: {cpu: 500m, memory: 512Mi}"},
		"Null":       {own: "limits: null", want: builtInRequests + ", default: {cpu: 500m, memory: 512Mi}"},
		"NoCPULimit": {own: "limits: {memory: 1Gi}", want: builtInRequests + ", default: {memory: 1Gi}"},
		"NoLimit":    {own: "limits: {}", want: builtInRequests},
		"OnlyALimit": {own: "requests: {}, limits: {cpu: 2, memory: 1Gi}", want: `defaultRequest: {cpu: "2", memory: 1Gi}, default: {cpu: "2", memory: 1Gi}`},
		"AProfiles":  {profile: "limits: {cpu: 1}", want: builtInRequests + `, default: {cpu: "1"}`},
		"ItsOwnWins": {profile: "requests: {cpu: 50m}, limits: {cpu: 1}", own: "limits: {memory: 1Gi}", want: "defaultRequest: {cpu: 50m, memory: 1Gi}, default: {memory: 1Gi}"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, place := range []func(failer, ...string) *world{tenant, remote} {
				w := place(t, "containerDefaults: {"+tc.own+"}").add(profileForAll("sizes", "containerDefaults: {"+tc.profile+"}")).mustBeReady()
				expectDefaults(t, w, tc.want)
				// A refused tenant runs on what its status or its namespace remembers.
				expectDefaults(t, w.edit("hostnames: [other.example.org]").settle(), tc.want)
				expectDefaults(t, w.dropStatus().settle(), tc.want)
			}
		})
	}
}

func TestContainerDefaultsThatNoPodCouldUseAreRefused(t *testing.T) {
	for defaults, want := range map[string]string{
		"requests: {cpu: 1}":                   "requests[cpu]: the default request (1) is above the default limit (500m, which is the built-in default)",
		"limits: {memory: 64Mi}":               "limits[memory]: the default request (128Mi, which is the built-in default) is above",
		"requests: {cpu: 2}, limits: {cpu: 1}": "requests[cpu]: the default request (2) is above the default limit (1)",
		"limits: {memroy: 1Gi}":                "limits[memroy]: is not a container's resource",
		"limits: {requests.cpu: 1}":            "limits[requests.cpu]: is not a container's resource",
		"limits: {cpu: lots}":                  `limits[cpu]: "lots" is not an amount`,
		`limits: {memory: ""}`:                 `limits[memory]: "" is not an amount`,
		"requests: {memory: 128}":              "requests[memory]: 128 is less than a mebibyte",
		"limits: {hugepages-2Mi: 3Mi}":         "limits[hugepages-2Mi]: 3Mi is not a whole number of those pages; write a multiple of 2Mi",
		"limits: {cpu: -1}":                    `limits[cpu]: "-1" is not an amount`,
		"requests: {memory: 512m}":             "requests[memory]: 512m is in thousandths of a byte; write 512Mi",
		"limits: {example.org/gpu: 500m}":      "limits[example.org/gpu]: 500m is a fraction",
		"requests: {example.org/gpu: 1}":       "requests[example.org/gpu]: the default request (1) needs an equal limit",
	} {
		refusal := tenant(t, "containerDefaults: {"+defaults+"}").pass().refusal()
		expectText(t, refusal, "spec.containerDefaults."+want)
		expectEqual(t, "problems in "+refusal, 1, strings.Count(refusal, "spec.containerDefaults"))
	}
	expectText(t, tenant(t).add(profileForAll("a", "containerDefaults: {limits: {cpu: lots}}")).pass().refusal(), "TenantProfile a selects this tenant and is invalid")
	expectText(t, tenant(t).add(profileForAll("a", "containerDefaults: {limits: {}}"), profileForAll("b", "containerDefaults: {limits: {cpu: 1}}")).pass().refusal(),
		"TenantProfiles a and b", "containerDefaults.limits")
}

func TestAProfilesEditNeverLeavesARequestAboveItsLimit(t *testing.T) {
	w := tenant(t, "containerDefaults: {requests: {cpu: 2}}").add(profileForAll("sizes", "containerDefaults: {limits: {cpu: 4}}")).mustBeReady()
	expectText(t, w.editRecord("sizes", "containerDefaults: {limits: {cpu: 1}}").settle().refusal(), "which TenantProfile sizes sets")
	expectDefaults(t, w, `defaultRequest: {cpu: "1"}, default: {cpu: "1"}`)
}

func TestQuotasAndLimitsThatWorkAgainstEachOtherGetAWarning(t *testing.T) {
	quota := func(hard string) string {
		return "resources: [{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {" + hard + "}}}]"
	}
	limits := func(item string) string {
		return "resources: [{apiVersion: v1, kind: LimitRange, metadata: {name: l}, spec: {limits: [{" + item + "}]}}]"
	}
	for name, tc := range map[string]struct{ own, profile, want string }{
		"AHigherQuota":         {profile: quota("requests.cpu: 8"), want: "never takes effect"},
		"ByAnotherName":        {profile: quota("count/pods: 900"), want: "set spec.quota.pods"},
		"ALowerQuota":          {profile: quota("requests.cpu: 1")},
		"ACeiling":             {own: "quota: {cpu: 2}", profile: quota("requests.cpu: 8")},
		"WithTheQuotaField":    {profile: "quota: {cpu: 8}, " + quota("requests.cpu: 8")},
		"AQuotaOnLimits":       {own: "containerDefaults: {limits: {memory: 1Gi}}", profile: quota("limits.cpu: 8"), want: "no default limit for cpu"},
		"NoRequest":            {own: "containerDefaults: {requests: {cpu: 1}, limits: {}}", want: "no default request or limit for memory"},
		"ARequestAboveQuota":   {own: "containerDefaults: {requests: {cpu: 5, memory: 1Gi}, limits: {}}", want: "above the quota of 4"},
		"OtherDefaults":        {profile: limits("type: Container, default: {cpu: 2}"), want: "Kubernetes may apply either"},
		"EqualDefaults":        {profile: limits("type: Container, max: {cpu: 2}, default: {cpu: 500m}, defaultRequest: {cpu: 100m}")},
		"AMinimum":             {profile: limits("type: Pod, min: {cpu: 200m}"), want: "break the min of 200m"},
		"AMaximum":             {profile: limits("type: Pod, max: {memory: 256Mi}"), want: "break the max of 256Mi"},
		"ARatio":               {profile: limits("type: Pod, maxLimitRequestRatio: {cpu: 2}"), want: "break the maxLimitRequestRatio of 2"},
		"ARatioWithNoLimit":    {own: "containerDefaults: {limits: {}}", profile: limits("type: Container, maxLimitRequestRatio: {cpu: 2}"), want: "break the maxLimitRequestRatio"},
		"ALimitThatWasLeftOut": {own: "containerDefaults: {limits: {}}", profile: limits("type: Container, default: {cpu: 2}, defaultRequest: {cpu: 100m}"), want: "there is no default limit for cpu, but"},
		"BoundsOnVolumes":      {profile: limits("type: PersistentVolumeClaim, max: {storage: 1Gi}")},
	} {
		t.Run(name, func(t *testing.T) {
			found := check.Tree(tenant(t, "{"+tc.own+"}").add(profileForAll("kit", tc.profile)).asTree())
			if warnings := fmt.Sprint(found.Warnings); len(found.Problems) > 0 || !strings.Contains(warnings, tc.want) || (tc.want == "") != (len(found.Warnings) == 0) {
				t.Errorf("want no problem and the warning %q, got %v and %s", tc.want, found.Problems, warnings)
			}
		})
	}
}

// allowedIn returns the annotations of the tenant's namespace that the admission policies read, by their names without the group.
func allowedIn(w *world) object {
	allowed := object{}
	for key, value := range w.stored["namespace"].unwrapped().object("metadata.annotations") {
		if name, ours := strings.CutPrefix(key, v1alpha1.Group+"/"); ours && key != v1alpha1.AnnotationMemory {
			allowed[name] = value
		}
	}
	return allowed
}

func TestTheNamespaceSaysWhatItsTeamAllows(t *testing.T) {
	for _, w := range []*world{tenant(t), remote(t)} {
		expectEqual(t, "by default", object{}, allowedIn(w.mustBeReady()))
		w.editRecord("alpha", `{images: [shop/, nginx, docker.io/shop/], admission: {priorityClasses: [high, batch], csiDrivers: [efs.csi.aws.com],
			annotations: {b.example.org/pool: ["x,y", z], a.example.org/any: ["*"]}}}`)
		expectEqual(t, "with every field", parse(`{images: "docker.io/library/nginx,docker.io/shop/", priority-classes: "batch,high", csi-drivers: efs.csi.aws.com,
			allowed-annotations: "a.example.org/any=*\nb.example.org/pool=x,y\nb.example.org/pool=z"}`), allowedIn(w.mustBeReady()))
		expectEqual(t, "with no image", object{"images": ""}, allowedIn(w.editRecord("alpha", "{images: [], admission: null}").mustBeReady()))
		expectEqual(t, "while the Team is invalid", object{"images": ""}, allowedIn(w.editRecord("alpha", "images: ['*']").settle()))
		expectEqual(t, "while the Team is missing", object{"images": ""}, allowedIn(w.remove("alpha").dropStatus().settle()))
	}
}

func TestARefusedTenantKeepsNothingThatItsTeamWithdraws(t *testing.T) {
	for _, place := range []func(failer, ...string) *world{tenant, remote} {
		for _, forgets := range []bool{false, true} {
			w := place(t).editRecord("alpha", "admission: {priorityClasses: [high]}").mustBeReady().edit("hostnames: [other.example.org]")
			if forgets {
				expectText(t, fatalOf(w.asFirstRelease().dropStatus().pass().rsp), "spec.hostnames")
			}
			keys := len(w.stored)
			expectEqual(t, "annotations", object{"images": "docker.io/shop/"}, allowedIn(w.editRecord("alpha", "{images: [shop/], admission: null}").settle()))
			expectEqual(t, "resources", keys, len(w.stored))
		}
	}
}

func TestAVirtualClustersOwnImagesAreAllowedBesideTheTeams(t *testing.T) {
	w := tenant(t, "isolation: {mode: vcluster}").editRecord("alpha", "images: [shop/]").mustBeReady()
	expectText(t, allowedIn(w).text("platform-images"), "ghcr.io/loft-sh/vcluster-oss:", "docker.io/coredns/coredns:")
}

func TestWhatATeamAllowsIsCheckedAllAtOnce(t *testing.T) {
	w := tenant(t).editRecord("alpha", `{images: [shop/, "https://registry.example.org", "shop/*", ""], admission: {priorityClasses: [system-node-critical],
		annotations: {"example.org/*": [a], example.org/none: [], example.org/lines: ["a\nexample.org/other=*"]}}}`)
	expectText(t, w.asRecord("alpha").pass().refusal(), "spec.images[1]", "spec.images[2]", "spec.images[3]", "spec.admission.priorityClasses[0]",
		"[example.org/*]: is not an annotation's key", "[example.org/none]: has no values", "[example.org/lines]")
	large := tenant(t).editRecord("alpha", "admission: {annotations: {example.org/a: ["+strings.Repeat("a", 20000)+"]}}")
	expectText(t, large.asRecord("alpha").pass().refusal(), "keep it to 16384")
}

func TestARemoteClustersNewRulesWarnOnlyWhileItsRecordSaysSo(t *testing.T) {
	actions := func(value string) (map[string]string, string) {
		w := remote(t).asRecord("far")
		w.xr.object("metadata")["annotations"] = map[string]any{v1alpha1.AnnotationNewRules: value}
		bindings := map[string]string{}
		for _, o := range w.mustBeReady().desired {
			if binding := o.unwrapped(); binding.text("kind") == "ValidatingAdmissionPolicyBinding" {
				bindings[binding.text("metadata.name")] = strings.Join(binding.texts("spec.validationActions"), ",")
			}
		}
		return bindings, w.xr.text("status.message")
	}
	enforced, message := actions("")
	expectEqual(t, "a message about the rules", false, strings.Contains(message, "admission"))
	mistyped, message := actions("Warn")
	expectEqual(t, "with another value", enforced, mistyped)
	expectText(t, message, `is "Warn"`, "set it to warn")
	warning, message := actions("warn")
	expectText(t, message, "only warn")

	for name, want := range map[string]string{
		"hostnames": "Deny", "services": "Deny", "nodes": "Deny", "pod-addresses": "Deny", "helm-state": "Deny",
		"images": "Warn,Audit", "dns": "Warn,Audit", "network-plugins": "Warn,Audit", "pods": "Warn,Audit", "priority": "Warn,Audit",
		"load-balancers": "Warn,Audit", "route-targets": "Warn,Audit", "volume-claims": "Warn,Audit",
	} {
		expectEqual(t, name, []string{"Deny", want}, []string{enforced["leasehold-tenant-"+name], warning["leasehold-tenant-"+name]})
	}
}
