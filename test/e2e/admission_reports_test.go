//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"leasehold.dev/leasehold/fn/hack/manifests"
)

// reported reads the objects of a file in testdata/admission. Their team, north, becomes this one.
func (tm *team) reported(file string) []*object {
	tm.t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", "admission", file))
	must(tm.t, err)
	objects, err := manifests.Parse([]byte(strings.ReplaceAll(string(text), "north", tm.name)))
	must(tm.t, err)
	return objects
}

// reported reads such a file's one object, for the tenant's namespace.
func (tn *tenant) reported(file string) *object {
	tn.t.Helper()
	o := tn.team.reported(file)[0]
	o.SetNamespace(tn.namespace)
	return o
}

// claimReported creates the claim in a folder of testdata/admission, and the records that follow it in its file.
func (tm *team) claimReported(folder string) *tenant {
	tm.t.Helper()
	objects := tm.reported(folder + "/input.yaml")
	must(tm.t, hub.Apply(tm.t.Context(), objects[1:]...))
	spec := objects[0].Object["spec"].(map[string]any)
	delete(spec, "team")
	text, err := json.Marshal(spec)
	must(tm.t, err)
	return tm.claim(objects[0].GetName(), string(text[1:len(text)-1]))
}

// waitForVerdict waits until an object is refused with a text, or admitted if the text is empty.
func waitForVerdict(t *testing.T, user client.Client, reason string, o *object, refusal string) {
	t.Helper()
	eventually(t, reason, func() error {
		if refusal == "" {
			return tryCreate(t, user, o)
		}
		return refused(tryCreate(t, user, o), refusal)
	})
}

func TestAnAnnotationNamesNoHostOfAnotherTeam(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, "domains: ['*.$TEAM.example.org']")
	tn, developer := tm.claimReported("dns-annotation").waitReady(), tm.developer(hub.Cluster)
	for _, file := range []string{"service.yaml", "route.yaml"} {
		o := tn.reported("dns-annotation/" + file)
		waitForVerdict(t, developer, file+" is refused", o, foreignHost)
		own := o.GetAnnotations()
		for key, value := range own {
			own[key] = strings.Replace(value, "shop.south", "names."+tm.name, 1)
		}
		o.SetAnnotations(own)
		waitForVerdict(t, developer, file+" is admitted with the tenant's own host", o, "")
	}
}

func TestAPodUsesOnlyThePriorityClassesAndImagesOfItsTeam(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, "")
	must(t, hub.Apply(t.Context(), tm.reported("priority-class/class.yaml")...))
	tn, developer := tm.claimReported("priority-class").waitReady(), tm.developer(hub.Cluster)
	urgent := tn.reported("priority-class/pod.yaml")
	waitForVerdict(t, developer, "an add-on's class is refused", urgent, "Priority class platform-critical could preempt")

	running := func(image string) *object { return (&guarded{t: t, name: tn.namespace}).running(image, "") }
	tm.edit("admission: {priorityClasses: [platform-critical]}, images: [registry.example.org/app, shop/]")
	waitForVerdict(t, developer, "a class that the Team lists is admitted", urgent, "")
	waitForVerdict(t, developer, "an image with the prefix is admitted", running("shop/web:1"), "")
	waitForVerdict(t, developer, "one whose name only starts alike is refused", running("shop-admin/web:1"), foreignImage)

	tm.edit("admission: null, images: []")
	waitForVerdict(t, developer, "an empty list allows no image", running("shop/web:1"), foreignImage)
	tm.edit("images: null")
	waitForVerdict(t, developer, "no list allows any image", running("shop-admin/web:1"), "")
	waitForVerdict(t, developer, "the class is withdrawn", urgent, "could preempt")
}

func TestContainerDefaultsAdmitAPodWithRequestsAndNoLimits(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, "")
	tn, developer := tm.claimReported("requests-without-limits").waitReady(), tm.developer(hub.Cluster)
	requesting := tn.reported("requests-without-limits/pod.yaml")
	waitForVerdict(t, developer, "the built-in limit applies", requesting, "must be less than or equal to cpu limit of 500m")
	waitForDefaults := func(want string) {
		eventually(t, "a plain container gets "+want, func() error {
			plain := pod(t, tn.namespace, "plain", "", "")
			must(t, developer.Create(t.Context(), plain, client.DryRunAll))
			return mentions(text(plain, "spec.containers"), "resources:map["+want+"]")
		})
	}

	tn.edit("containerDefaults: {limits: {memory: 1Gi}}")
	waitForVerdict(t, developer, "the pod is admitted", requesting, "")
	waitForDefaults("limits:map[memory:1Gi] requests:map[cpu:100m memory:128Mi]")
	tn.edit("containerDefaults: {limits: {memory: null}, requests: {cpu: 1, memory: 64Mi}}")
	waitForDefaults("requests:map[cpu:1 memory:64Mi]")
	tn.edit("containerDefaults: null")
	waitForDefaults("limits:map[cpu:500m memory:512Mi] requests:map[cpu:100m memory:128Mi]")
}

// The CLI's tests check the warning for this profile. This one shows that the warning is true, and that its remedy works.
func TestOnlyAProfilesQuotaFieldRaisesTheQuota(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, "labels: {kit: [a]}")
	tn, developer := tm.claimReported("quota-object").waitReady(), tm.developer(hub.Cluster)
	large := tn.reported("quota-object/pod.yaml")
	waitForVerdict(t, developer, "the tenant's own quota applies", large, "exceeded quota: leasehold")
	tm.patch(record("TenantProfile", "big"), "quota: {cpu: 8}")
	waitForVerdict(t, developer, "the pod is admitted", large, "")
}
