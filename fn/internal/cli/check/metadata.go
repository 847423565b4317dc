package check

import (
	"maps"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit/schema"
)

// metadataProblems returns what the API server would refuse in an object's metadata, before the function sees it.
func metadataProblems(o *load.Object) problem.List {
	var found problem.List
	meta := readMetadata(o, &found)
	// The API server resets these on a new object, and ignores the namespace of a cluster-scoped one.
	meta.Generation, meta.ManagedFields = 0, nil
	if o.Kind != v1alpha1.KindTenant {
		meta.Namespace = ""
	}
	// A claim may leave its namespace to the tool that applies it.
	for _, fault := range validation.ValidateObjectMeta(meta, meta.Namespace != "", validation.NameIsDNSSubdomain, field.NewPath("metadata")) {
		explainMetadataFault(fault, meta, &found)
	}
	return found.Sorted()
}

// readMetadata decodes as much of an object's metadata as it can, and adds a problem for each part that it cannot.
func readMetadata(o *load.Object, found *problem.List) *metav1.ObjectMeta {
	written, _ := o.Value()["metadata"].(map[string]any)
	// These are read apart from the rest, since the decoder stops at the first value that is not text.
	rest := maps.Clone(written)
	for _, key := range []string{"name", "labels", "annotations"} {
		delete(rest, key)
	}
	meta, _, unknown, err := objectmeta.GetObjectMetaWithOptions(map[string]any{"metadata": rest}, objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true})
	if err != nil {
		found.Add("metadata", "cannot be read (%v); correct it, and quote text that looks like a number", err)
		meta = &metav1.ObjectMeta{}
	}
	for _, path := range unknown {
		found.Add(path, "is not a field; remove it, or use name, namespace, labels or annotations")
	}
	meta.Name = o.Name
	meta.Labels = readTextMap("metadata.labels", written["labels"], found)
	meta.Annotations = readTextMap("metadata.annotations", written["annotations"], found)
	return meta
}

// readTextMap reads labels or annotations. A value that is not text adds a problem, and is read as empty.
func readTextMap(at string, written any, found *problem.List) map[string]string {
	entries, isMap := written.(map[string]any)
	if !isMap && written != nil {
		found.Add(at, "is not a mapping; write one of keys and text")
	}
	texts := make(map[string]string, len(entries))
	for key, value := range entries {
		text, isText := value.(string)
		if !isText && value != nil {
			found.Add(at+"["+key+"]", "was read as %v, but must be text; quote it", value)
		}
		texts[key] = text
	}
	return texts
}

// explainMetadataFault adds a validator's error to found, reworded with the value and the remedy.
func explainMetadataFault(fault *field.Error, meta *metav1.ObjectMeta, found *problem.List) {
	value, _ := fault.BadValue.(string)
	switch {
	case fault.Field == "metadata.name":
		found.Add(fault.Field, "%.80q is not an object's name; use lowercase letters, digits and hyphens, and quote a name that looks like a number", meta.Name)
	case fault.Field == "metadata.namespace":
		found.Add(fault.Field, "%.80q is not a namespace's name; use up to 63 lowercase letters, digits and hyphens", value)
	case fault.Origin == schema.OriginLabelKey:
		found.Add(fault.Field+"["+value+"]", "is not a valid key; use up to 63 letters, digits and -_. after an optional lowercase domain and slash")
	case fault.Origin == schema.OriginLabelValue:
		for key, text := range meta.Labels {
			if text == value {
				found.Add(fault.Field+"["+key+"]", "%.80q is not a label value; use up to 63 letters, digits and -_.", value)
			}
		}
	default:
		found.Add(fault.Field, "would be refused by the API server (%s); correct or remove it", fault.ErrorBody())
	}
}
