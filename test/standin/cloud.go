// Package standin stands in for provider-aws in tests. A Cloud keeps a ledger
// of AWS resources apart from the managed resources that describe them, so a
// test can ask what became of the data and not only of the Kubernetes object.
//
// This package does no I/O. Package provider runs it against an API server.
package standin

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// An Account is the AWS account that a ProviderConfig's credential belongs to.
type Account struct {
	ID string
	// Partition is "aws" when empty.
	Partition string
}

// An Entry is one resource that exists in AWS.
type Entry struct {
	// Serial numbers the entry. It is never reused, so it tells a resource from a later one of the same name.
	Serial  int
	Kind    Kind
	Account Account
	// Region is empty for IAM.
	Region string
	// Name is the external name. A RolePolicy's or NodeGroup's starts with "<parent>:".
	Name string
	// Parameters is the forProvider that AWS last accepted, with AWS's defaults.
	Parameters map[string]any
	// Labels are those of the managed resource that made it.
	Labels map[string]string
	// HoldsData marks a bucket that is not empty.
	HoldsData bool
	// Reports overrides what the provider reports of it, such as its status.
	Reports map[string]any
}

// String names the entry in a test's output.
func (e Entry) String() string {
	return fmt.Sprintf("%s %s #%d", e.Kind, e.Name, e.Serial)
}

// ARN returns the entry's ARN, or "" for a kind that has none.
func (e Entry) ARN() string {
	if arn := kinds[e.Kind].arn; arn != nil {
		return arn(&e)
	}
	return ""
}

// AtProvider returns what the provider reports for the entry.
func (e Entry) AtProvider() map[string]any {
	observed := runtime.DeepCopyJSON(e.Parameters)
	observed["id"] = e.Name
	// These tell the provider where to keep a password, and never reach AWS.
	delete(observed, "authTokenSecretRef")
	delete(observed, "autoGenerateAuthToken")
	if tags, ok := observed["tags"]; ok {
		observed["tagsAll"] = runtime.DeepCopyJSONValue(tags)
	}
	if arn := e.ARN(); arn != "" {
		observed[cmp.Or(kinds[e.Kind].arnField, "arn")] = arn
	}
	if outputs := kinds[e.Kind].outputs; outputs != nil {
		maps.Copy(observed, outputs(&e))
	}
	maps.Copy(observed, runtime.DeepCopyJSON(e.Reports))
	return observed
}

func (e *Entry) text(parameter string) string {
	s, _ := e.Parameters[parameter].(string)
	return s
}

func (e *Entry) enabled(parameter string) bool {
	return e.Parameters[parameter] == true
}

func (e *Entry) snapshot() Entry {
	c := *e
	c.Parameters = runtime.DeepCopyJSON(e.Parameters)
	return c
}

// A Verb is what the provider asks of AWS.
type Verb string

// The provider makes these four calls.
const (
	Observe Verb = "Observe"
	Create  Verb = "Create"
	Update  Verb = "Update"
	Delete  Verb = "Delete"
)

// A Call is one request to AWS, as a Hook sees it.
type Call struct {
	Verb Verb
	Kind Kind
	// Name is the external name, which is empty until AWS has assigned one.
	Name string
	// Labels are the managed resource's.
	Labels map[string]string
	// Parameters is its forProvider. A hook must not change it.
	Parameters map[string]any
}

// A Hook runs before each call. An error fails the call, and ErrInProgress
// makes it slow. A hook must not call the Cloud.
type Hook func(Call) error

// ErrInProgress means that AWS has not finished a create, update or delete.
var ErrInProgress = errors.New("the operation is in progress")

// A Cloud simulates AWS, together with the provider that calls it. It is safe for concurrent use.
type Cloud struct {
	mu        sync.Mutex
	accounts  map[string]Account
	serial    int
	entries   map[address]*Entry
	destroyed []Entry
	snapshots map[string]bool
	hooks     []*Hook
	// tracked is the provider's memory of which entry each managed resource stands for.
	tracked map[types.UID]tracking
}

// A tracking ties a managed resource to its entry.
type tracking struct {
	// resource is the managed resource's kind and name.
	resource string
	entry    address
}

// An address identifies an entry. AWS allows one resource at each address.
type address struct {
	kind                  Kind
	account, region, name string
}

func (e *Entry) address() address {
	return address{kind: e.Kind, account: e.Account.ID, region: e.Region, name: e.Name}
}

// NewCloud returns an empty cloud. accounts is keyed by ProviderConfig name.
func NewCloud(accounts map[string]Account) *Cloud {
	return &Cloud{
		accounts:  maps.Clone(accounts),
		entries:   map[address]*Entry{},
		snapshots: map[string]bool{},
		tracked:   map[types.UID]tracking{},
	}
}

// Serves reports whether the stand-in models this kind of managed resource.
func Serves(gvk schema.GroupVersionKind) bool {
	_, ok := kinds[KindOf(gvk)]
	return ok
}

// Ledger returns everything that exists, oldest first.
func (c *Cloud) Ledger() []Entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	ledger := make([]Entry, 0, len(c.entries))
	for _, e := range c.entries {
		ledger = append(ledger, e.snapshot())
	}
	slices.SortFunc(ledger, func(a, b Entry) int { return a.Serial - b.Serial })
	return ledger
}

// Destroyed returns everything that was ever deleted, in that order.
func (c *Cloud) Destroyed() []Entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.destroyed)
}

// Seed records a resource made outside Crossplane, and returns it with its serial.
func (c *Cloud) Seed(e Entry) Entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	e.addDefaults()
	c.serial++
	e.Serial = c.serial
	c.entries[e.address()] = &e
	return e.snapshot()
}

// Fill puts data in the bucket with this serial, and reports whether it exists.
func (c *Cloud) Fill(serial int) bool { return c.Alter(serial, func(e *Entry) { e.HoldsData = true }) }

// Alter changes the entry with this serial as AWS or a person might, and reports whether it exists.
func (c *Cloud) Alter(serial int, change func(*Entry)) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range c.entries {
		if e.Serial == serial {
			change(e)
			return true
		}
	}
	return false
}

// Intercept adds a hook, which runs before every call until remove is called.
func (c *Cloud) Intercept(hook Hook) (remove func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.hooks = append(c.hooks, &hook)
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.hooks = slices.DeleteFunc(c.hooks, func(h *Hook) bool { return h == &hook })
	}
}

// RestartProvider makes the provider forget every ID that AWS assigned, unless an external-name annotation holds it.
func (c *Cloud) RestartProvider() {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.tracked)
}

// Remove deletes the entry with this serial, as a person with every right might.
func (c *Cloud) Remove(serial int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.entries, func(_ address, e *Entry) bool { return e.Serial == serial })
}

// AddAccount makes a ProviderConfig's name stand for a credential in an account.
func (c *Cloud) AddAccount(providerConfig string, account Account) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.accounts[providerConfig] = account
}
