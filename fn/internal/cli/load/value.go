package load

import (
	"bytes"
	"encoding/json"
	"reflect"

	kjson "k8s.io/apimachinery/pkg/util/json"
)

// Value returns the object as what JSON can hold: maps, slices, strings, int64, float64, bool and nil.
// A tenant's is decoded anew by each call.
func (o *Object) Value() map[string]any {
	if o.packed == nil {
		return o.value
	}
	var value map[string]any
	_ = kjson.Unmarshal(o.packed, &value) // pack wrote this JSON.
	return value
}

// Equal reports whether two objects have the same value.
func (o *Object) Equal(other *Object) bool {
	return o == other || bytes.Equal(o.packed, other.packed) && reflect.DeepEqual(o.value, other.value)
}

// pack keeps a tenant's value as JSON. A fleet has thousands of tenants, and maps take ten times the memory of their text.
func (o *Object) pack() *Object {
	if !o.isTenant() {
		return o
	}
	if text, err := json.Marshal(o.value); err == nil {
		o.value, o.packed = nil, text
	}
	return o
}
