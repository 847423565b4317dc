package upstream

import (
	"errors"
	"fmt"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/api/validation/path"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	strictjson "sigs.k8s.io/json"
)

var builtIn = func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	groups := runtime.NewSchemeBuilder(
		admissionv1.AddToScheme, appsv1.AddToScheme, batchv1.AddToScheme, corev1.AddToScheme,
		networkingv1.AddToScheme, policyv1.AddToScheme, rbacv1.AddToScheme, storagev1.AddToScheme,
	)
	utilruntime.Must(groups.AddToScheme(scheme))
	return scheme
}()

func validateBuiltIn(u *unstructured.Unstructured) error {
	typed, err := builtIn.New(u.GroupVersionKind())
	if err != nil {
		return errors.New("there is no schema for this kind; if it is spelt right, add its CRD to test/upstream/cmd/download/pins.txt")
	}
	return decodeStrictly(u.Object, typed)
}

// validateMetadata checks any kind's metadata against the API server's rules. The name may be absent, as Crossplane can generate it.
func validateMetadata(u *unstructured.Unstructured) error {
	var meta metav1.ObjectMeta
	if err := decodeStrictly(u.Object["metadata"], &meta); err != nil {
		return fmt.Errorf("metadata: %w", err)
	}
	if meta.Name == "" {
		meta.Name = "generated"
	}
	validName := validation.NameIsDNSSubdomain
	switch {
	case u.GroupVersionKind().Group == rbacv1.GroupName:
		validName = path.ValidatePathSegmentName
	case u.GetKind() == "Namespace":
		validName = validation.NameIsDNSLabel
	}
	return validation.ValidateObjectMeta(&meta, meta.Namespace != "", validName, field.NewPath("metadata")).ToAggregate()
}

func decodeStrictly(value, into any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return fmt.Errorf("cannot encode: %w", err)
	}
	problems, err := strictjson.UnmarshalStrict(data, into)
	return errors.Join(append(problems, err)...)
}
