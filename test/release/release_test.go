//go:build e2e

package release_test

import (
	"bytes"
	"crypto/sha256"
	"debug/buildinfo"
	"debug/elf"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"leasehold.dev/leasehold/fn/hack/manifests"
	"leasehold.dev/leasehold/test/testenv"
)

const (
	function      = "function-leasehold"
	logins        = "leasehold-logins"
	configuration = "configuration-leasehold"
	installedName = "acme-function-leasehold"
)

func TestARelease(t *testing.T) {
	testenv.RequireTools(t)
	// Working on a copy keeps an edit made during the test from changing a digest.
	p := publish(t, copyCheckout(t, testenv.Root(t)), startRegistry(t))

	t.Run("RunsAStaticBinaryAsNonRoot", p.runsAStaticBinaryAsNonRoot)
	t.Run("PinsItsDependencies", p.pinsItsDependencies)
	t.Run("CallsTheFunctionByItsInstalledName", p.callsTheFunctionByItsInstalledName)
	t.Run("InstallsWhatIsNotOptional", p.installsWhatIsNotOptional)
	t.Run("HasACLIThatKnowsItsVersion", p.hasACLIThatKnowsItsVersion)
	t.Run("HasACLIThatWorksAnywhere", p.hasACLIThatWorksAnywhere)
	t.Run("KnowsItsImageAndKeepsTheLoginProgramApart", p.knowsItsImageAndKeepsTheLoginProgramApart)
	t.Run("HasAChecksumForEachFile", p.hasAChecksumForEachFile)
	t.Run("HasTheBinaryThatTheDockerfileBuilds", p.hasTheBinaryThatTheDockerfileBuilds)
	t.Run("IsTheSameWhenBuiltElsewhere", p.isTheSameWhenBuiltElsewhere)
}

func (p published) runsAStaticBinaryAsNonRoot(t *testing.T) {
	config := must(p.image(t, function).ConfigFile())(t)
	got := []string{config.OS, config.Architecture, config.Config.User, strings.Join(config.Config.Entrypoint, " ")}
	if diff := cmp.Diff([]string{"linux", runtime.GOARCH, "65532:65532", "/" + function}, got); diff != "" {
		t.Errorf("image: -want, +got:\n%s", diff)
	}
	for _, program := range []string{function, logins} {
		binary := must(elf.NewFile(bytes.NewReader(p.imageFile(t, function, program))))(t)
		if slices.ContainsFunc(binary.Progs, func(segment *elf.Prog) bool { return segment.Type == elf.PT_INTERP }) {
			t.Errorf("%s needs a dynamic loader, and the image has none", program)
		}
	}
	if crds := p.objects(t, function)["CustomResourceDefinition"]; len(crds) != 1 {
		t.Errorf("want the input's CRD in the package, got %d CRDs", len(crds))
	}
}

// pinsItsDependencies checks that the Configuration depends on the function, and on each provider family that the activation policy names.
func (p published) pinsItsDependencies(t *testing.T) {
	want := map[string]any{p.registry + "/" + function: version, "xpkg.crossplane.io/crossplane-contrib/provider-family-aws": "v2.6.0"}
	for _, match := range regexp.MustCompile(`\.(\w+)\.aws\.m\.upbound\.io`).FindAllSubmatch(p.file(t, "install.yaml"), -1) {
		want["xpkg.crossplane.io/crossplane-contrib/provider-aws-"+string(match[1])] = "v2.6.0"
	}
	got := map[string]any{}
	for _, dependency := range list(p.objects(t, configuration)["Configuration"][0], "spec", "dependsOn") {
		got[fmt.Sprint(dependency["package"])] = dependency["version"]
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("dependsOn: -want, +got:\n%s", diff)
	}
}

func (p published) callsTheFunctionByItsInstalledName(t *testing.T) {
	contents := p.objects(t, configuration)
	var got []any
	for _, composition := range contents["Composition"] {
		got = append(got, list(composition, "spec", "pipeline")[0]["functionRef"])
	}
	want := slices.Repeat([]any{map[string]any{"name": installedName}}, len(contents["CompositeResourceDefinition"]))
	if diff := cmp.Diff(want, got); diff != "" || len(got) == 0 {
		t.Errorf("want a Composition for each XRD; functionRef: -want, +got:\n%s", diff)
	}

	installed := byKind(t, p.file(t, "packages.yaml"))["Function"][0]
	runtimeConfig := byKind(t, p.file(t, "install.yaml"))["DeploymentRuntimeConfig"][0]
	wantSpec := map[string]any{"package": p.registry + "/" + function + ":" + version, "runtimeConfigRef": map[string]any{"name": runtimeConfig.GetName()}}
	if diff := cmp.Diff([]any{installedName, wantSpec}, []any{installed.GetName(), installed.Object["spec"]}); diff != "" {
		t.Errorf("packages.yaml: -want, +got:\n%s", diff)
	}
}

func (p published) installsWhatIsNotOptional(t *testing.T) {
	var want []*unstructured.Unstructured
	for _, file := range must(filepath.Glob(filepath.Join(p.checkout, "package", "install", "*.yaml")))(t) {
		want = append(want, must(manifests.Read(file))(t)...)
	}
	if diff := cmp.Diff(want, must(manifests.Parse(p.file(t, "install.yaml")))(t)); diff != "" {
		t.Errorf("install.yaml: -want, +got:\n%s", diff)
	}
}

func (p published) hasACLIThatKnowsItsVersion(t *testing.T) {
	cli := filepath.Join(t.TempDir(), "leasehold")
	if err := os.WriteFile(cli, p.cli(t), 0o755); err != nil {
		t.Fatal(err)
	}
	if got := testenv.Output(t, exec.CommandContext(t.Context(), cli, "version")); !bytes.Contains(got, []byte(version)) {
		t.Errorf("leasehold version: want %s, got %s", version, got)
	}
}

func (p published) knowsItsImageAndKeepsTheLoginProgramApart(t *testing.T) {
	for name, binary := range map[string][]byte{"the function": p.imageFile(t, function, function), "the CLI": p.cli(t)} {
		if image := p.registry + "/" + function + ":" + version; !bytes.Contains(binary, []byte(image)) {
			t.Errorf("%s does not know that login Jobs run %s", name, image)
		}
		for _, module := range must(buildinfo.Read(bytes.NewReader(binary)))(t).Deps {
			if strings.HasPrefix(module.Path, "github.com/jackc/") || strings.HasPrefix(module.Path, "github.com/aws/") {
				t.Errorf("%s links %s, which only the login program may", name, module.Path)
			}
		}
	}
}

func (p published) hasAChecksumForEachFile(t *testing.T) {
	var want []byte
	for _, file := range must(fs.Glob(os.DirFS(p.dist), "*"))(t) {
		if file != "checksums.txt" {
			want = fmt.Appendf(want, "%x  %s\n", sha256.Sum256(p.file(t, file)), file)
		}
	}
	if diff := cmp.Diff(string(want), string(p.file(t, "checksums.txt"))); diff != "" {
		t.Errorf("checksums.txt: -want, +got:\n%s", diff)
	}
}

// hasTheBinaryThatTheDockerfileBuilds runs the Dockerfile's build command on the files that it copies, without a container.
func (p published) hasTheBinaryThatTheDockerfileBuilds(t *testing.T) {
	dockerfile := strings.ReplaceAll(string(must(os.ReadFile(filepath.Join(testenv.Root(t), "Dockerfile")))(t)), "\\\n", "")
	stage, _, _ := strings.Cut(dockerfile, "FROM scratch")
	script := []string{"set -e"}
	for line := range strings.Lines(stage) {
		if sources, ok := strings.CutPrefix(line, "COPY "); ok {
			words := strings.Fields(sources)
			script = append(script, `cp -R "$CONTEXT"/`+strings.Join(words[:len(words)-1], ` "$CONTEXT"/`)+" "+words[len(words)-1])
		}
		if command, ok := strings.CutPrefix(line, "RUN "); ok && strings.Contains(command, "go build") {
			script = append(script, command)
		}
	}
	toolchain := "go" + regexp.MustCompile(`golang:(\S+)`).FindStringSubmatch(stage)[1]
	cmd := exec.CommandContext(t.Context(), "sh", "-c", strings.Join(script, "\n"))
	cmd.Dir = t.TempDir()
	cmd.Env = append(os.Environ(), "CONTEXT="+p.checkout, "GOTOOLCHAIN="+toolchain, "TARGETOS=linux", "TARGETARCH="+runtime.GOARCH, "VERSION="+version, "REGISTRY="+p.registry)
	testenv.Output(t, cmd)
	for _, program := range []string{function, logins} {
		if !bytes.Equal(p.imageFile(t, function, program), must(os.ReadFile(filepath.Join(cmd.Dir, program)))(t)) {
			t.Errorf("the Dockerfile builds another %s than `make package`; compare their flags and Go versions", program)
		}
	}
}

func (p published) isTheSameWhenBuiltElsewhere(t *testing.T) {
	digests := func(p published) []string {
		return []string{
			must(p.image(t, function).Digest())(t).String(),
			must(p.image(t, configuration).Digest())(t).String(),
			string(p.file(t, "checksums.txt")),
		}
	}
	want := digests(p)
	got := digests(publish(t, copyCheckout(t, p.checkout), p.registry, "TZ=Asia/Tokyo", "GOFLAGS=-tags=other"))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("digests: -first, +second:\n%s", diff)
	}
}

func list(o *unstructured.Unstructured, path ...string) []map[string]any {
	values, _, _ := unstructured.NestedSlice(o.Object, path...)
	items := make([]map[string]any, len(values))
	for i, value := range values {
		items[i], _ = value.(map[string]any)
	}
	return items
}
