// Package applications holds a small application for each kind of store. Each uses the AWS SDK for Go with its
// default settings, and knows its store only by the bindings that a pod is given.
package applications

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/conformance/authorize"
	"leasehold.dev/leasehold/test/conformance/emulator"
)

// An Application uses one kind of store.
type Application struct {
	// Options are the store's options that it relies on, as JSON.
	Options string
	// Write makes calls that each need readwrite. Read makes the calls that read allows, and checks that they find what Write left.
	// Either is nil if the kind has no such calls in an AWS API.
	Write, Read Step
	// Send makes the calls that send allows, and leaves what Write does. It is nil if the kind has no such level.
	Send Step
	// Connect returns what IAM checks when a client uses the store's own protocol, at each level. It is nil if there is no such
	// protocol. The emulator speaks none of them, so these needs are judged and never exercised.
	Connect func(p *Pod) (read, write []authorize.Need)
}

// A Step is part of an application.
type Step func(ctx context.Context, p *Pod) error

// ByKind holds the application for each kind of store.
var ByKind = map[v1alpha1.DatastoreKind]Application{
	v1alpha1.ObjectStore: {Write: writeObjects, Read: readObjects},
	v1alpha1.KeyValue:    {Options: tableOptions, Write: writeItems, Read: readItems},
	v1alpha1.Queue:       {Options: queueOptions, Write: sendAndRedrive, Read: consumeMessages, Send: sendMessages},
	v1alpha1.Topic:       {Write: publishMessages, Send: publishMessages},
	v1alpha1.Relational:  {Write: fetchLogin},
	v1alpha1.Cache:       {Connect: connectToCache},
	v1alpha1.Stream:      {Connect: connectToStream},
}

// A Pod is all that an application knows.
type Pod struct {
	// Bindings is the data of the workload's ConfigMap, and Store the name of the store to use.
	Bindings map[string]string
	Store    string
	// Used means that the store is another tenant's. A queue's dead letters are then not the pod's to read or redrive.
	Used bool
	// Prefix starts the key of each object that the application uses.
	Prefix string

	Identity          emulator.Identity
	Partition, Region string
	Network           *Network
	// ARNBehind returns the ARN of the stream that has some brokers. It stands for MSK, which knows that when a client connects.
	ARNBehind func(brokers string) string
}

// binding returns the store's binding with a suffix, such as _BUCKET. It is empty if there is none.
func (p *Pod) binding(suffix string) string {
	return p.Bindings[strings.ToUpper(strings.ReplaceAll(p.Store, "-", "_"))+suffix]
}

func (p *Pod) arn(service, resource string) string {
	return fmt.Sprintf("arn:%s:%s:%s:%s:%s", p.Partition, service, p.Region, p.Identity.Account, resource)
}

func (p *Pod) config() aws.Config {
	// Pod Identity tells the SDK its account, which DynamoDB's client puts in the host name.
	credentials := aws.Credentials{AccessKeyID: p.Identity.AccessKey(), SecretAccessKey: "unused", AccountID: p.Identity.Account}
	return aws.Config{
		Region:      p.Region,
		HTTPClient:  p.Network,
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) { return credentials, nil }),
	}
}

// A Network delivers every request to the emulator, and notes the host that the SDK meant it for. No name is ever resolved.
type Network struct {
	emulator *url.URL
	client   *http.Client

	mu    sync.Mutex
	hosts map[string]bool
}

// NewNetwork returns a Network for the emulator at an address.
func NewNetwork(emulatorURL string) (*Network, error) {
	address, err := url.Parse(emulatorURL)
	if err != nil {
		return nil, fmt.Errorf("cannot read the emulator's address: %w", err)
	}
	client := &http.Client{
		Transport:     &http.Transport{DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return &Network{emulator: address, client: client, hosts: map[string]bool{}}, nil
}

// Do implements aws.HTTPClient.
func (n *Network) Do(request *http.Request) (*http.Response, error) {
	n.mu.Lock()
	n.hosts[request.URL.Host] = true
	n.mu.Unlock()
	local := request.Clone(request.Context())
	local.Host, local.URL.Scheme, local.URL.Host = request.URL.Host, n.emulator.Scheme, n.emulator.Host
	return n.client.Do(local)
}

// Hosts returns the hosts that requests were meant for, in order.
func (n *Network) Hosts() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Sorted(maps.Keys(n.hosts))
}

// failure returns the error of an SDK call whose output does not matter.
func failure[T any](_ T, err error) error { return err }

// expect returns an error unless a store gave back what was put in it.
func expect[T comparable](what string, want, got T) error {
	if want != got {
		return fmt.Errorf("%s is %v, and should be %v", what, got, want)
	}
	return nil
}
