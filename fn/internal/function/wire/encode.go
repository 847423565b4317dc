// Package wire converts between Go values and protobuf Structs, with apimachinery's converter.
package wire

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"leasehold.dev/leasehold/fn/internal/core/resource"
)

// Encode converts a struct or a map as encoding/json would, but leaves out two things that would keep
// Crossplane writing: every null member, and the unset spec or status of a built-in Kubernetes object.
func Encode(value any) (*structpb.Struct, error) {
	// The converter takes only pointers, and this wrapper gives it one for any value.
	wrapper, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&map[string]any{"value": value})
	if err != nil {
		return nil, fmt.Errorf("cannot encode %T: %w", value, err)
	}
	object, ok := wrapper["value"].(map[string]any)
	if !ok {
		return nil, fmt.Errorf("cannot encode %T as an object", value)
	}
	resource.DropNulls(object)
	dropUnsetSections(object)
	// For a remote cluster, the Kubernetes object is the manifest of a provider-kubernetes Object.
	manifest, _, _ := unstructured.NestedFieldNoCopy(object, "spec", "forProvider", "manifest")
	if wrapped, ok := manifest.(map[string]any); ok {
		dropUnsetSections(wrapped)
	}
	return structpb.NewStruct(object)
}

// dropUnsetSections deletes a built-in object's spec and status if nothing is set in them.
// Kubernetes' Go types tag both omitempty, which has no effect on a struct.
func dropUnsetSections(object map[string]any) {
	apiVersion, _ := object["apiVersion"].(string)
	if apiVersion != "v1" && !strings.HasSuffix(apiVersion, ".k8s.io/v1") {
		return
	}
	for _, section := range []string{"spec", "status"} {
		if holdsOnlyEmptyObjects(object[section]) {
			delete(object, section)
		}
	}
}

func holdsOnlyEmptyObjects(value any) bool {
	object, ok := value.(map[string]any)
	for _, member := range object {
		if !holdsOnlyEmptyObjects(member) {
			return false
		}
	}
	return ok
}
