package provider

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"leasehold.dev/leasehold/test/standin/managed"
)

var releaseResource = schema.GroupVersionResource{Group: "helm.m.crossplane.io", Version: "v1beta1", Resource: "releases"}

// releases stands in for provider-helm. It installs nothing, and reports a Release deployed unless a test makes it fail.
type releases struct {
	// failures holds an error's text for each prefix of a Release's name.
	failures sync.Map
}

// FailReleases makes each Release whose name has a prefix fail, until mend is called.
func (p *Providers) FailReleases(prefix, reason string) (mend func()) {
	p.releases.failures.Store(prefix, reason)
	return func() { p.releases.failures.Delete(prefix) }
}

func (r *releases) reconcile(_ context.Context, mr *unstructured.Unstructured) {
	for prefix, reason := range r.failures.Range {
		if strings.HasPrefix(mr.GetName(), prefix.(string)) {
			managed.SetConditions(mr, managed.Failed(fmt.Errorf("create failed: %s", reason)))
			return
		}
	}
	managed.Status(mr)["atProvider"] = map[string]any{"state": "deployed"}
	managed.SetConditions(mr, managed.Synced, managed.Available)
}

func (*releases) finalize(_ context.Context, mr *unstructured.Unstructured) {
	managed.RemoveFinalizer(mr)
}
