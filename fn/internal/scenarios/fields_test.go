package scenarios

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/resource"
	"leasehold.dev/leasehold/fn/internal/datastore"
)

// neverSet lists fields that Leasehold must leave out, and that are therefore in none of its Go types.
// TestTheFieldsThatAreNeverSetExistUpstream checks their spelling against the upstream schemas.
var neverSet = map[schema.GroupVersionKind][]string{
	groupVersionKind(aws.DBCluster{}):                               {"spec.forProvider.availabilityZones"},
	groupVersionKind(aws.DBInstance{}):                              {"spec.forProvider.engineVersion"},
	{Group: "argoproj.io", Version: "v1alpha1", Kind: "AppProject"}: {"spec.clusterResourceWhitelist"},
}

// goTypes holds the Go type of each kind of object that has an exported one.
var goTypes = func() map[schema.GroupVersionKind]reflect.Type {
	scheme := runtime.NewScheme()
	utilruntime.Must(errors.Join(corev1.AddToScheme(scheme), networkingv1.AddToScheme(scheme), rbacv1.AddToScheme(scheme)))
	types := scheme.AllKnownTypes()
	for _, ours := range []any{v1alpha1.XTenant{}, v1alpha1.Team{}, v1alpha1.TenantCluster{}, v1alpha1.TenantProfile{}} {
		types[schema.FromAPIVersionAndKind(v1alpha1.APIVersion, reflect.TypeOf(ours).Name())] = reflect.TypeOf(ours)
	}
	identity := []aws.Parameters{
		aws.Role{}, aws.RolePolicy{}, aws.RolePolicyAttachment{}, aws.OpenIDConnectProvider{},
		aws.PodIdentityAssociation{}, aws.AccessEntry{}, aws.NodeGroup{}, aws.EKSCluster{},
	}
	for _, parameters := range slices.Concat(datastore.Emitted(), identity) {
		types[groupVersionKind(parameters)] = managedType(reflect.TypeOf(parameters))
	}
	return types
}()

// managedType returns the type of a managed resource with these parameters. AWS reports them back in status.atProvider.
func managedType(parameters reflect.Type) reflect.Type {
	return reflect.StructOf([]reflect.StructField{
		{Name: "Spec", Tag: `json:"spec"`, Type: reflect.StructOf([]reflect.StructField{
			{Name: "ForProvider", Tag: `json:"forProvider"`, Type: parameters},
			{Name: "Rest", Tag: `json:",inline"`, Type: reflect.TypeFor[resource.ManagedSpec]()},
		})},
		{Name: "Status", Tag: `json:"status"`, Type: reflect.StructOf([]reflect.StructField{
			{Name: "AtProvider", Tag: `json:"atProvider"`, Type: parameters},
		})},
	})
}

// checkField returns an error unless an object of this kind can have a field at the path.
// It takes whole objects, and the entries of status.datastores and status.retained.
func checkField(o object, path string) error {
	gvk, names := o.unstructured().GroupVersionKind(), steps(path)
	isStore := datastore.KindOf(v1alpha1.DatastoreKind(gvk.Kind)) != nil
	switch {
	case isStore && o["phase"] != nil:
		return followPath(reflect.TypeFor[v1alpha1.DatastoreStatus](), names)
	case isStore:
		return followPath(reflect.TypeFor[v1alpha1.RetainedDatastore](), names)
	case gvk.Version == "":
		return errors.New("the object has no apiVersion; give expectAt the whole object")
	case slices.Contains(neverSet[gvk], path):
		return nil
	case names[0] == "metadata":
		return followPath(reflect.TypeFor[metav1.ObjectMeta](), names[1:])
	case goTypes[gvk] == nil:
		return fmt.Errorf("%s has no Go type; use expectFieldOnlyIn, or add the field to neverSet", gvk.Kind)
	}
	return followPath(goTypes[gvk], names)
}

// followPath returns an error unless each step is a field of a struct or an index of a list.
func followPath(parent reflect.Type, path []string) error {
	for _, step := range path {
		if parent.Kind() == reflect.Pointer {
			parent = parent.Elem()
		}
		switch parent.Kind() {
		case reflect.Struct:
			field := jsonField(parent, step)
			if field == nil {
				return fmt.Errorf("there is no field %q; correct it, or add the path to neverSet", step)
			}
			parent = field
		case reflect.Slice:
			if _, err := strconv.ParseUint(step, 10, 31); err != nil {
				return fmt.Errorf("%q is not an index of a list", step)
			}
			parent = parent.Elem()
		case reflect.Map, reflect.Interface:
			return fmt.Errorf("any key may stand where %q does; use expectFieldOnlyIn", step)
		default:
			return fmt.Errorf("a %s has no field %q", parent.Kind(), step)
		}
	}
	return nil
}

// jsonField returns the type of a struct's field with a name in JSON, or nil. It looks in inlined structs too.
func jsonField(parent reflect.Type, name string) reflect.Type {
	for field := range parent.Fields() {
		tag, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if tag == name {
			return field.Type
		}
		if tag == "" && (field.Anonymous || options == "inline") {
			if inner := jsonField(field.Type, name); inner != nil {
				return inner
			}
		}
	}
	return nil
}
