package standin

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
)

// authorize runs the hooks, then checks the credential as IAM would.
func (c *Cloud) authorize(verb Verb, r *request) error {
	call := Call{Verb: verb, Kind: r.Kind, Name: r.externalName(), Labels: r.Labels, Parameters: r.Parameters}
	for _, hook := range c.hooks {
		if err := (*hook)(call); err != nil {
			return err
		}
	}
	allowed := r.rules.access.write
	if verb == Delete {
		allowed = r.rules.access.destroy
	}
	if !slices.ContainsFunc(allowed, func(credential string) bool { return strings.HasSuffix(r.providerConfig, credential) }) {
		return fmt.Errorf("AccessDenied: %s is not authorized to %s %s", r.providerConfig, strings.ToLower(string(verb)), r.Kind)
	}
	return nil
}

// observe returns the entry that a managed resource stands for, or nil.
func (c *Cloud) observe(r *request) (*Entry, error) {
	if err := c.authorize(Observe, r); err != nil {
		return nil, err
	}
	tracked, known := c.tracked[r.resource.GetUID()]
	if known && tracked.resource != r.kindAndName() {
		return nil, fmt.Errorf("the test gave UID %s to both %s and %s; give each its own, as an API server does",
			r.resource.GetUID(), tracked.resource, r.kindAndName())
	}
	name, e := r.externalName(), c.entries[tracked.entry]
	if e != nil && (name == "" || name == e.externalName()) {
		return e, nil
	}
	return c.entries[r.address()], nil
}

func (c *Cloud) create(r *request) (*Entry, error) {
	if err := c.authorize(Create, r); err != nil {
		return nil, err
	}
	e := r.snapshot()
	e.Parameters, e.Serial = c.wanted(r, true), c.serial+1
	e.addDefaults()
	if r.rules.assign != nil {
		e.Name = r.rules.assign(&e)
	}
	if err := c.checkReferences(&e); err != nil {
		return nil, err
	}
	if err := c.checkUnique(&e); err != nil {
		return nil, err
	}
	// For kinds that AWS creates with a PUT, creating overwrites an existing entry.
	if existing := c.entries[e.address()]; existing != nil {
		existing.Parameters = e.Parameters
		return existing, nil
	}
	c.serial++
	c.entries[e.address()] = &e
	return &e, nil
}

// update applies the parameters that differ. A parameter that is left out keeps its value.
func (c *Cloud) update(r *request, e *Entry) error {
	wanted := r.withOmitted(c.wanted(r, false), e)
	changed := changedParameters(e.Parameters, wanted)
	if len(changed) == 0 {
		return nil
	}
	for _, name := range changed {
		if slices.Contains(r.rules.immutable, name) {
			return fmt.Errorf("refuse to update the external resource because the following update requires replacing it: cannot change %s from %s to %s",
				name, canonical(e.Parameters[name]), canonical(wanted[name]))
		}
	}
	if r.rules.beforeUpdate != nil {
		if err := r.rules.beforeUpdate(wanted, e); err != nil {
			return err
		}
	}
	if err := c.authorize(Update, r); err != nil {
		return err
	}
	updated := e.snapshot()
	maps.Copy(updated.Parameters, runtime.DeepCopyJSON(wanted))
	if err := c.checkReferences(&updated); err != nil {
		return err
	}
	*e = updated
	return nil
}

func (c *Cloud) delete(r *request, e *Entry) error {
	if err := c.authorize(Delete, r); err != nil {
		return err
	}
	users, vanishing := c.dependents(e, blocksDeletion), c.dependents(e, vanishesWithIt)
	if e.Kind == Role && e.Parameters["forceDetachPolicies"] == true {
		// The provider removes the role's policies first.
		vanishing, users = append(vanishing, users...), nil
	}
	if len(users) > 0 {
		return fmt.Errorf("DependencyViolation: %s is in use by %s", e.Name, users[0].Name)
	}
	if r.rules.beforeDelete != nil {
		if err := r.rules.beforeDelete(c, e); err != nil {
			return err
		}
	}
	for _, gone := range append(vanishing, e) {
		delete(c.entries, gone.address())
		c.destroyed = append(c.destroyed, *gone)
	}
	return nil
}

func (c *Cloud) checkUnique(e *Entry) error {
	rules := kinds[e.Kind]
	if rules.duplicate == "" {
		return nil
	}
	for _, other := range c.entries {
		if other.Kind == e.Kind && rules.clashes(e, other) {
			return fmt.Errorf("%s: %s already exists", rules.duplicate, other.Name)
		}
	}
	return nil
}

func changedParameters(observed, desired map[string]any) []string {
	var changed []string
	for name, value := range desired {
		if !same(observed[name], value) {
			changed = append(changed, name)
		}
	}
	slices.Sort(changed)
	return changed
}

// same reports whether two values are equal as JSON, where an int64 equals a float64 of the same value.
func same(a, b any) bool {
	return reflect.DeepEqual(a, b) || bytes.Equal(canonical(a), canonical(b))
}

func canonical(v any) []byte {
	text, err := json.Marshal(v)
	if err != nil {
		panic(fmt.Errorf("cannot encode a value that was decoded from JSON: %w", err))
	}
	return text
}

// addDefaults fills in what AWS would, in a copy of the entry's parameters.
func (e *Entry) addDefaults() {
	all := map[string]any{}
	maps.Copy(all, kinds[e.Kind].defaults)
	if chosen := kinds[e.Kind].chosen; chosen != nil {
		maps.Copy(all, chosen(e))
	}
	maps.Copy(all, e.Parameters)
	e.Parameters = runtime.DeepCopyJSON(all)
}
