//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"leasehold.dev/leasehold/fn/hack/manifests"
	"leasehold.dev/leasehold/test/controlplane"
	"leasehold.dev/leasehold/test/testenv"
	"leasehold.dev/leasehold/test/upstream"
)

// guardedCluster starts an API server that has the tenants' roles and policies, and no Crossplane.
func guardedCluster(t *testing.T) *controlplane.Cluster {
	t.Helper()
	c, stop, err := controlplane.StartBare(t.Context(), upstream.Dir(t))
	must(t, err)
	t.Cleanup(stop)
	files, err := filepath.Glob(filepath.Join(testenv.Root(t), "package", "install", "tenant-*.yaml"))
	must(t, err)
	var all []*object
	for _, file := range files {
		objects, err := manifests.Read(file)
		must(t, err)
		all = append(all, objects...)
	}
	must(t, c.Apply(t.Context(), all...))
	return c
}

// A guarded is a namespace that the policies take for a tenant's. It has no Pod Security level and no quota, so only they can refuse anything.
type guarded struct {
	t         *testing.T
	cluster   *controlplane.Cluster
	name      string
	developer client.Client
}

// newGuarded creates such a namespace with annotations, which are given as YAML without their outer braces.
func newGuarded(t *testing.T, c *controlplane.Cluster, name, annotations string) *guarded {
	t.Helper()
	developer, err := c.As("developer")
	must(t, err)
	must(t, c.Apply(t.Context(),
		parse(t, "{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {leasehold.dev/tenant: shop}, annotations: {%s}}}", name, annotations),
		parse(t, `{apiVersion: %s, kind: RoleBinding, metadata: {name: developer, namespace: %s},
			roleRef: {kind: ClusterRole, name: tenant-developer}, subjects: [{kind: User, name: developer}]}`, rbacV1, name)))
	g := &guarded{t: t, cluster: c, name: name, developer: developer}
	eventually(t, "the developer may create pods", func() error {
		err := tryCreate(t, developer, g.pod("", ""))
		if err != nil && strings.Contains(err.Error(), "denied request") {
			return nil
		}
		return err
	})
	return g
}

// pod returns a Pod with further fields, given as YAML, in its container and its spec.
func (g *guarded) pod(container, spec string) *object {
	g.t.Helper()
	return pod(g.t, g.name, "app", container, spec)
}

// running returns a Pod whose container has an image.
func (g *guarded) running(image, spec string) *object {
	g.t.Helper()
	return parse(g.t, "{apiVersion: v1, kind: Pod, metadata: {name: app, namespace: %s}, spec: {containers: [{name: app, image: %q}], %s}}", g.name, image, spec)
}

// annotated returns an object with annotations, which are given as YAML without their outer braces.
func (g *guarded) annotated(o *object, annotations string) *object {
	g.t.Helper()
	o = o.DeepCopy()
	o.SetAnnotations(parse(g.t, "{apiVersion: v1, kind: Pod, metadata: {name: any, annotations: {%s}}}", annotations).GetAnnotations())
	return o
}

// workloads returns each kind of workload that a developer may write, with a pod's spec as its template.
func (g *guarded) workloads(pod *object) []*object {
	g.t.Helper()
	template := func(restartPolicy string) map[string]any {
		spec := pod.DeepCopy().Object["spec"].(map[string]any)
		spec["restartPolicy"] = restartPolicy
		return map[string]any{"metadata": map[string]any{"labels": map[string]any{"app": "web"}}, "spec": spec}
	}
	var all []*object
	add := func(apiVersion, kind string, spec map[string]any) {
		o := controlplane.Ref(apiVersion, kind, g.name, "web")
		o.Object["spec"] = spec
		all = append(all, o)
	}
	for _, kind := range []string{"Deployment", "ReplicaSet", "StatefulSet"} {
		add("apps/v1", kind, map[string]any{"selector": map[string]any{"matchLabels": map[string]any{"app": "web"}}, "template": template("Always")})
	}
	add("batch/v1", "Job", map[string]any{"template": template("Never")})
	add("batch/v1", "CronJob", map[string]any{"schedule": "@daily", "jobTemplate": map[string]any{"spec": map[string]any{"template": template("Never")}}})
	return all
}

// check tries to create each object as the developer, and each pod in every kind of workload too.
// It first waits for one refusal, because the API server takes a moment to see a new namespace or a policy's parameters.
func (g *guarded) check(cases ...admission) {
	g.t.Helper()
	for _, c := range cases {
		if c.refusal != "" {
			eventually(g.t, c.reason+" is refused", func() error { return refused(tryCreate(g.t, g.developer, c.object), c.refusal) })
			break
		}
	}
	for _, c := range cases {
		objects := []*object{c.object}
		// Only a template's spec is checked before its pods are created.
		if c.object.GetKind() == "Pod" && len(c.object.GetAnnotations())+len(c.object.GetLabels()) == 0 {
			objects = append(objects, g.workloads(c.object)...)
		}
		for _, o := range objects {
			g.judge(c.reason+", in a "+o.GetKind(), tryCreate(g.t, g.developer, o), c.refusal)
		}
	}
}

// judge fails the test unless err is a refusal with a text, or nil if the text is empty.
func (g *guarded) judge(reason string, err error, refusal string) {
	g.t.Helper()
	if refusal != "" {
		// A rule that cannot be evaluated refuses too, and its error quotes the rule.
		err = errors.Join(refused(err, refusal), expect(!strings.Contains(fmt.Sprint(err), "resulted in error"), "a rule failed: %v", err))
	}
	if err != nil {
		g.t.Errorf("%s: %v", reason, err)
	}
}

// edit tries a merge patch as the developer.
func (g *guarded) edit(reason string, o *object, patch, refusal string) {
	g.t.Helper()
	g.judge(reason, g.developer.Patch(g.t.Context(), o.DeepCopy(), mergePatch(g.t, patch), client.DryRunAll), refusal)
}

// kubectl runs kubectl in the namespace, as the administrator unless the arguments name a user. It returns all that it prints.
func (g *guarded) kubectl(args ...string) (string, error) {
	g.t.Helper()
	return g.shell(`kubectl "$@"`, append([]string{"--namespace", g.name}, args...)...)
}

// shell runs a script in which kubectl reaches the cluster, and returns all that it prints.
func (g *guarded) shell(script string, args ...string) (string, error) {
	g.t.Helper()
	program, err := controlplane.Asset("kubectl")
	must(g.t, err)
	cmd := exec.CommandContext(g.t.Context(), "sh", append([]string{"-c", script, "sh"}, args...)...)
	cmd.Env = []string{"PATH=" + filepath.Dir(program) + ":" + os.Getenv("PATH"), "KUBECONFIG=" + g.cluster.Kubeconfig, "HOME=" + g.t.TempDir()}
	out, err := cmd.CombinedOutput()
	return string(out), err
}

var shellSample = regexp.MustCompile("(?s)```sh\n(.*?)```")

// runDocumented runs the first sample on a page of the manual that contains a text, and returns what it prints.
func (g *guarded) runDocumented(page, part string) string {
	g.t.Helper()
	text, err := os.ReadFile(filepath.Join(testenv.Root(g.t), "docs", page))
	must(g.t, err)
	for _, sample := range shellSample.FindAllStringSubmatch(string(text), -1) {
		if strings.Contains(sample[1], part) {
			out, err := g.shell(sample[1])
			must(g.t, err)
			return out
		}
	}
	g.t.Fatalf("docs/%s has no sample with %q", page, part)
	return ""
}

// admittedEarlier stores objects that the policies would refuse, as if they were older than the policies.
func (g *guarded) admittedEarlier(objects ...*object) {
	t := g.t
	t.Helper()
	label := func(value string) {
		must(t, g.cluster.Client.Patch(t.Context(), namespace(g.name), mergePatch(t, "metadata: {labels: {leasehold.dev/tenant: "+value+"}}")))
	}
	// Admission reads namespaces from a cache, so each change of the label is seen to take effect before the next.
	nodePort := service(t, g.name, "type: NodePort")
	label("null")
	eventually(t, "the policies no longer apply", func() error { return tryCreate(t, g.developer, nodePort) })
	for _, o := range objects {
		o.SetFinalizers([]string{"example.org/hold"})
		must(t, g.developer.Create(t.Context(), o.DeepCopy()))
	}
	label("shop")
	eventually(t, "the policies apply again", func() error { return refused(tryCreate(t, g.developer, nodePort), "NodePort") })
	for _, o := range objects {
		g.edit("changing the metadata of an earlier "+o.GetKind(), o, "metadata: {finalizers: null, labels: {new: label}, annotations: {new: note}}", "")
	}
}
