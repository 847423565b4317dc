package scenarios

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	pkgv1beta1 "github.com/crossplane/crossplane/apis/v2/pkg/v1beta1"
	kjson "sigs.k8s.io/json"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/upstream"
)

var (
	fence   = regexp.MustCompile("(?ms)^( *)```(yaml|json)\n(.*?)^ *```")
	link    = regexp.MustCompile(`\]\(([^):#]*)(#[^)]*)?\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)$`)
)

func pages(t *testing.T) map[string]string {
	files, _ := filepath.Glob(root + "/docs/*.md")
	texts := map[string]string{}
	for _, file := range append(files, root+"/README.md") {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		texts[file] = string(text)
	}
	return texts
}

func TestEverySampleInTheDocsIsValid(t *testing.T) {
	for file, text := range pages(t) {
		for i, match := range fence.FindAllStringSubmatch(text, -1) {
			t.Run(fmt.Sprint(filepath.Base(file), "/", i+1), func(t *testing.T) {
				if match[2] == "json" {
					expectEqual(t, "valid JSON", true, json.Valid([]byte(match[3])))
					return
				}
				for document := range strings.SplitSeq(strings.ReplaceAll("\n"+match[3], "\n"+match[1], "\n"), "\n---\n") {
					checkSample(t, parse(document))
				}
			})
		}
	}
}

func checkSample(t *testing.T, sample object) {
	switch kind := sample.text("kind"); {
	case kind == "" && sample["spec"] != nil:
		// A fragment of a Tenant.
		w := tenant(t).editRecord("dev", "gitops: {pullRequests: {secretName: token}}")
		w.xr.object("spec").merge(sample.object("spec"))
		w.previewed()
	case kind == v1alpha1.KindTenant && (sample.get("spec.grants") != nil || sample.get("spec.uses") != nil):
		newWorld(t, asComposite(sample), read("examples/sharing/platform/*.yaml")...).previewed()
	case kind == v1alpha1.KindTenant:
		newWorld(t, asComposite(sample), read("examples/single-cluster/platform/*.yaml")...).previewed()
	case sample.text("apiVersion") == v1alpha1.APIVersion:
		w := newWorld(t, sample)
		if sample.get("spec.local") != true {
			w.add(cluster("local", "zone: upper"))
		}
		w.previewed()
	case kind == "DeploymentRuntimeConfig":
		text, _ := json.Marshal(sample)
		if unknown, err := kjson.UnmarshalStrict(text, &pkgv1beta1.DeploymentRuntimeConfig{}); err != nil || len(unknown) > 0 {
			t.Error(err, unknown)
		}
	case sample["clusters"] != nil:
		// A fleet file, which the CLI's own tests run through `leasehold clusters`.
		expectEqual(t, "clusters", true, len(sample.objects("clusters")) > 0)
	default:
		upstream.Check(t, sample)
	}
}

func TestEveryLinkInTheDocsLeadsSomewhere(t *testing.T) {
	anchorOf := func(title string) string {
		return "#" + strings.ReplaceAll(regexp.MustCompile(`[^a-z0-9 -]`).ReplaceAllString(strings.ToLower(title), ""), " ", "-")
	}
	for file, text := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			target := file
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(file), match[1])
			}
			_, err := os.Stat(target)
			page, _ := os.ReadFile(target)
			found := match[2] == ""
			for _, title := range heading.FindAllStringSubmatch(string(page), -1) {
				found = found || anchorOf(title[1]) == match[2]
			}
			if err != nil || !found {
				t.Errorf("%s: %s%s leads nowhere", filepath.Base(file), match[1], match[2])
			}
		}
	}
}
