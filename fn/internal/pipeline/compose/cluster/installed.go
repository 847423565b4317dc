package cluster

import (
	"bytes"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/resource"
	"leasehold.dev/leasehold/package/install"
)

// newRule marks the actions of each binding that this release added. The upgrade steps replace the same text in install.yaml.
const newRule = "[Deny] # new rule"

var (
	enforcing = sync.OnceValues(func() ([]resource.Resource, error) { return readInstalled(newRule) })
	warning   = sync.OnceValues(func() ([]resource.Resource, error) { return readInstalled("[Warn, Audit]") })
)

// AddInstalled gives a remote cluster the ClusterRoles and admission policies that package/install/ gives the local one. They stay on
// the cluster when its record is deleted, because its tenants stay too. The value of the record's AnnotationNewRules is in newRules.
func (out *Composed) AddInstalled(c model.Cluster, newRules string) error {
	read, notice := enforcing, ""
	switch {
	case newRules == "":
	case c.Local:
		notice = "the annotation " + v1alpha1.AnnotationNewRules + " does nothing on the local cluster, whose rules come from install.yaml; remove it"
	case newRules == v1alpha1.NewRulesWarn:
		read, notice = warning, "the newest admission rules only warn; to enforce them, remove the annotation "+v1alpha1.AnnotationNewRules
	default:
		notice = fmt.Sprintf("the annotation %s is %.40q, so every admission rule is enforced; set it to %s, or remove it", v1alpha1.AnnotationNewRules, newRules, v1alpha1.NewRulesWarn)
	}
	out.Notice = strings.Trim(out.Notice+"; "+notice, "; ")
	if c.Local {
		return nil
	}
	resources, err := read()
	out.Resources = append(out.Resources, resources...)
	return err
}

// readInstalled parses the install files that every cluster needs, and gives each new rule's binding these actions.
func readInstalled(actions string) ([]resource.Resource, error) {
	files, err := fs.Glob(install.EveryCluster, "*.yaml")
	if err != nil {
		return nil, fmt.Errorf("cannot list the install files: %w", err)
	}
	var resources []resource.Resource
	for _, file := range files {
		text, err := install.EveryCluster.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", file, err)
		}
		text = bytes.ReplaceAll(text, []byte(newRule), []byte(actions))
		for document := range bytes.SplitSeq(text, []byte("\n---\n")) {
			object := &unstructured.Unstructured{}
			if err := yaml.Unmarshal(document, &object.Object); err != nil {
				return nil, fmt.Errorf("cannot parse %s: %w", file, err)
			}
			key := "install/" + strings.ToLower(object.GetKind()) + "/" + object.GetName()
			resources = append(resources, resource.Resource{Key: key, Object: object.Object, Lasting: true})
		}
	}
	return resources, nil
}
