//go:build conformance

package gitops

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"leasehold.dev/leasehold/test/testenv"
)

var yamlSample = regexp.MustCompile("(?s)```yaml\n(.*?)```")

// documented returns the first sample in docs/apps.md that contains a text, so that the engines judge the page itself.
func documented(t *testing.T, part string) string {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", "apps.md"))
	must(t, err)
	for _, sample := range yamlSample.FindAllStringSubmatch(string(page), -1) {
		if strings.Contains(sample[1], part) {
			return sample[1]
		}
	}
	t.Fatalf("docs/apps.md has no sample with %q", part)
	return ""
}

// documentedSettings returns what the page tells a platform team to put in argocd-cm.
func documentedSettings(t *testing.T) map[string]string {
	t.Helper()
	var settings corev1.ConfigMap
	must(t, yaml.UnmarshalStrict([]byte(documented(t, "name: argocd-cm")), &settings))
	return settings.Data
}
