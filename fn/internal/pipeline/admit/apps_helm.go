package admit

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

const (
	// helmValuesLimit is the most JSON, in bytes, that all of a tenant's inline values may be. The tenant's status, its
	// namespace's memory and each entry in an Application's history hold a copy.
	helmValuesLimit = 16 << 10
	// helmValuesDepth is how deep values may nest. A few thousand levels would fit the size limit, and break the call from Crossplane.
	helmValuesDepth = 32
)

func checkHelmApps(spec *v1alpha1.TenantSpec, found *problem.List) {
	total := 0
	for i, app := range spec.Apps {
		if app.Helm == nil {
			continue
		}
		field := appField(i)
		if app.Name == model.VClusterRelease {
			found.Add(field+".name", "%q would name the Helm release, and is kept for the tenant's virtual cluster; choose another name", app.Name)
		}
		if app.KeepNamespaces {
			found.Add(field+".keepNamespaces", "true has no effect with helm, since a chart's objects always keep a namespace that they name; remove it")
		}
		checkValueFiles(app, field+".helm.valueFiles", found)

		text := model.HelmValues(app)
		total += len(text)
		if text != "" && total > helmValuesLimit {
			found.Add(field+".helm.values", "brings the apps' values to %d bytes of JSON, and a tenant may have %d; move them to a file in valueFiles", total, helmValuesLimit)
			continue
		}
		var values map[string]any
		_ = json.Unmarshal([]byte(text), &values) // The schema reports values that are not a mapping.
		checkValue(values, field+".helm.values", 0, found)
	}
}

func checkValueFiles(app v1alpha1.App, field string, found *problem.List) {
	var earlier []string
	for i, file := range app.Helm.ValueFiles {
		inRepository := path.Join(app.Path, file)
		switch at := fmt.Sprintf("%s[%d]", field, i); {
		case strings.HasPrefix(inRepository+"/", "../"):
			found.Add(at, "%.256q leaves the repository; give a path from the chart's folder, %.256q, to a file in the same repository", file, app.Path)
		case slices.Contains([]string{"", ".", ".."}, file[strings.LastIndex(file, "/")+1:]):
			found.Add(at, "%.256q is a folder; name a file of values in it", file)
		case slices.Contains(earlier, inRepository):
			// Flux would read it twice, and Argo CD only the first time.
			found.Add(at, "%.256q is already in the list; keep only the entry at the place where it should apply", file)
		}
		earlier = append(earlier, inRepository)
	}
}

// unreadable matches the characters that JSON leaves as they are, and that Helm's YAML parser refuses or takes for a line break.
var unreadable = regexp.MustCompile(`[\x{7f}-\x{9f}\x{fffe}\x{ffff}]`)

// checkValue refuses the parts of inline values that would not reach a chart as they are written.
func checkValue(value any, field string, depth int, found *problem.List) {
	if depth > helmValuesDepth {
		found.Add(field, "is nested more than %d levels deep; move it to a file in valueFiles", helmValuesDepth)
		return
	}
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			checkValue(key, field, depth, found)
			if !unreadable.MatchString(key) {
				checkValue(value[key], field+"."+key, depth+1, found)
			}
		}
	case []any:
		for i, item := range value {
			checkValue(item, fmt.Sprintf("%s[%d]", field, i), depth+1, found)
		}
	case float64:
		if math.Abs(value) >= 1<<53 {
			found.Add(field, "%g is too large a number to keep all of its digits; put it in quotes", value)
		}
	case string:
		if character := unreadable.FindString(value); character != "" {
			found.Add(field, "has the character %+q, which Helm cannot read from here; remove it, or move the value to a file in valueFiles", character)
		}
	}
}

// clusterVariable matches the variables that Flux replaces in an app that is not a chart.
var clusterVariable = regexp.MustCompile(`\$\{(ACCOUNT_ID|AWS_REGION|CLUSTER_NAME|CLUSTER_ARN|OIDC_PROVIDER)\}`)

// warnOfHelmApps points out a helm with no value, and variables in inline values. Those are not refused, because a script in a pod may use the same names.
func warnOfHelmApps(object map[string]any, spec *v1alpha1.TenantSpec, warnings *problem.List) {
	warnOfBareAppField(object, "helm", "path is not taken as a chart", warnings)
	for i, app := range spec.Apps {
		if variable := clusterVariable.FindString(model.HelmValues(app)); variable != "" {
			warnings.Add(appField(i)+".helm.values",
				"has %s, which reaches the chart as it is, because neither engine replaces variables in a Helm app; write the value itself", variable)
		}
	}
}
