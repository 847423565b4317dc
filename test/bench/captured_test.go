//go:build bench

package bench

import (
	"maps"
	"math"
	"slices"
	"sync/atomic"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"leasehold.dev/leasehold/test/controlplane"
)

// TestSyntheticRequest compares the request that the benchmarks make up with one that real Crossplane sends for the same tenant.
func TestSyntheticRequest(t *testing.T) {
	const tolerance = 0.1
	var latest atomic.Pointer[fnv1.RunFunctionRequest]
	capture := func(request *fnv1.RunFunctionRequest) {
		kind := request.GetObserved().GetComposite().GetResource().GetFields()["kind"].GetStringValue()
		if kind == "XTenant" && len(request.GetRequiredResources()) > 0 {
			latest.Store(request)
		}
	}
	startHub(t, checkout, controlplane.Options{CrossplaneFlags: installedFlags, OnFunctionRequest: capture})
	// The hub's one tenant is now Ready and at rest.
	captured := latest.Load()
	synthetic := newWorld(t, startLeasehold(t), shop(t, "shop"), examplePlatform(t)).settle().request
	if diff := cmp.Diff(keysOf(captured), keysOf(synthetic)); diff != "" {
		t.Fatalf("the requests hold different resources; -captured +synthetic:\n%s", diff)
	}

	want, got := weigh(captured), weigh(synthetic)
	r := newReport(t, "Part", "Captured", "Synthetic", "Ratio")
	worst := 0.0
	compare := func(part string, captured, synthetic int) {
		r.row(part, captured, synthetic, times(ratio(synthetic, captured)))
		worst = max(worst, math.Abs(ratio(synthetic, captured)-1))
	}
	compare("Whole request, bytes", want.bytes, got.bytes)
	compare("Whole request, values", want.values, got.values)
	compare("`managedFields`, entries", want.managedEntries, got.managedEntries)
	compare("`managedFields`, bytes", want.managedBytes, got.managedBytes)
	compare("`managedFields`, values", want.managedValues, got.managedValues)
	r.target(worst <= tolerance, "each synthetic figure is within %.0f%% of the captured one", 100*tolerance)
}

// keysOf returns the keys of a request's observed and required resources.
func keysOf(request *fnv1.RunFunctionRequest) []string {
	return slices.Concat(slices.Sorted(maps.Keys(request.GetObserved().GetResources())), slices.Sorted(maps.Keys(request.GetRequiredResources())))
}

// A weight is how much a request holds, in all and in its managedFields. Values are counted as well as bytes,
// because decoding allocates memory for each one.
type weight struct {
	bytes, values                               int
	managedEntries, managedBytes, managedValues int
}

func weigh(request *fnv1.RunFunctionRequest) weight {
	resources := slices.AppendSeq([]*fnv1.Resource{request.GetObserved().GetComposite()}, maps.Values(request.GetObserved().GetResources()))
	for _, required := range request.GetRequiredResources() {
		resources = append(resources, required.GetItems()...)
	}
	w := weight{bytes: proto.Size(request)}
	for _, resource := range resources {
		managed := resource.GetResource().GetFields()["metadata"].GetStructValue().GetFields()["managedFields"]
		w.values += countValues(structpb.NewStructValue(resource.GetResource()))
		w.managedEntries += len(managed.GetListValue().GetValues())
		w.managedBytes += proto.Size(managed)
		w.managedValues += countValues(managed)
	}
	return w
}

// countValues counts a value and all the values inside it.
func countValues(value *structpb.Value) int {
	count := 1
	for _, member := range value.GetStructValue().GetFields() {
		count += countValues(member)
	}
	for _, item := range value.GetListValue().GetValues() {
		count += countValues(item)
	}
	return count
}
