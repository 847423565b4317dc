//go:build conformance

package aws

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/conformance/emulator"
	"leasehold.dev/leasehold/test/conformance/emulator/wire"
	"leasehold.dev/leasehold/test/conformance/platform"
	"leasehold.dev/leasehold/test/conformance/upjet"
	"leasehold.dev/leasehold/test/standin"
	"leasehold.dev/leasehold/test/standin/managed"
)

// A created is a record that creates its cluster, in an account that has another cluster too.
type created struct {
	*platform.Cluster

	t    *testing.T
	name string
	// requests counts the passes that the test has asked for.
	requests int
}

// newCreated applies a record with some spec.create, and waits until it is Ready and at rest.
func newCreated(t *testing.T, name, region, create string) *created {
	t.Helper()
	c, options := &created{t: t, name: name}, platform.ClusterOptions{Name: name, Region: region}
	must(t, yaml.UnmarshalStrict([]byte("{"+create+"}"), &options.Create))
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("The operations of %s:\n%s", name, lines(c.operations()))
		}
	})
	c.Cluster = newCluster(t, options)
	return c.reach(v1alpha1.ClusterReady)
}

func (c *created) owns(mr *object) bool { return labelled(v1alpha1.LabelCluster, c.name)(mr) }

func (c *created) operations() []upjet.Operation {
	return slices.DeleteFunc(lab.Provider.Operations(), func(o upjet.Operation) bool { return !c.owns(o.Resource) })
}

// calls returns what the providers have asked of the cluster's account, oldest first.
func (c *created) calls() []emulator.Call {
	return slices.DeleteFunc(lab.AWS.Calls(), func(call emulator.Call) bool { return call.Account != c.Seeded.Account })
}

// edit merges fields into spec.create, and does not wait.
func (c *created) edit(fields string) *created {
	c.t.Helper()
	editSpec(c.t, c.Record, "create: {"+fields+"}")
	return c
}

func (c *created) status() (status v1alpha1.TenantClusterStatus) {
	c.t.Helper()
	must(c.t, json.Unmarshal([]byte(asJSON(get(c.t, c.Record).Object["status"])), &status))
	return status
}

// pass makes Crossplane reconcile the record once more, as a tenant's pass does.
func (c *created) pass() {
	c.t.Helper()
	for range 2 {
		c.requests++
		token := fmt.Sprint("record-", c.name, "-", c.requests)
		patch(c.t, c.Record, "metadata: {annotations: {"+requestAnnotation+": "+token+"}}")
		eventually(c.t, "Crossplane reconciles the record", func() error {
			_, seen := requestsSeen.Load(token)
			return expect(seen, "it has not called the function")
		})
	}
}

// isIn returns an error unless the record's present spec has brought it to a phase, and the provider has nothing to do.
func (c *created) isIn(phase v1alpha1.ClusterPhase) error {
	status := c.status()
	if status.Creation == nil || status.Creation.Phase != phase || status.ObservedGeneration != get(c.t, c.Record).GetGeneration() {
		return errors.Join(fmt.Errorf("its status is %s", asJSON(status)), holds(get(c.t, c.Record), v1alpha1.ConditionAccepted, "Synced"))
	}
	for _, mr := range lab.Controllers.Find(c.owns) {
		if atRest, _ := lab.Provider.AtRest(mr); !atRest || mr.GetDeletionTimestamp() != nil {
			return fmt.Errorf("%s is not at rest: %+v", keyOf(mr), managed.Conditions(mr))
		}
	}
	return nil
}

// reach waits until the record is in a phase, and a pass of Crossplane changes nothing. A failed operation ends the test at once.
func (c *created) reach(phase v1alpha1.ClusterPhase) *created {
	c.t.Helper()
	eventually(c.t, "the record is "+string(phase)+" and at rest", func() error {
		must(c.t, noneFailed(c.operations()))
		if err := c.isIn(phase); err != nil {
			return err
		}
		before := c.generations()
		c.pass()
		return errors.Join(expect(cmp.Equal(before, c.generations()), "the last pass changed it"), c.isIn(phase))
	})
	return c
}

// generations reads from the API server, since the providers' cache may be behind it.
func (c *created) generations() map[string]int64 {
	generations := map[string]int64{}
	for _, mr := range lab.Controllers.Find(c.owns) {
		if live, err := lab.Hub.Get(c.t.Context(), mr); err == nil {
			generations[keyOf(mr)] = live.GetGeneration()
		}
	}
	return generations
}

// poll makes the provider check each of the record's resources for drift, and waits until it has looked.
func (c *created) poll() *created {
	c.t.Helper()
	before := map[*object]int{}
	for _, mr := range lab.Controllers.Find(c.owns) {
		_, before[mr] = lab.Provider.AtRest(mr)
	}
	lab.Controllers.Poll(c.owns)
	eventually(c.t, "the provider has looked at every resource", func() error {
		for mr, passes := range before {
			if _, now := lab.Provider.AtRest(mr); now == passes {
				return fmt.Errorf("it has not looked at %s", keyOf(mr))
			}
		}
		return nil
	})
	return c
}

// staysAtRest is as a tenant's: two more looks write nothing to AWS, and the second, with the provider's memory gone, changes no spec.
func (c *created) staysAtRest() {
	c.t.Helper()
	done := len(c.operations())
	specs := c.poll().reach(v1alpha1.ClusterReady).generations()
	for _, mr := range lab.Controllers.Find(c.owns) {
		lab.Provider.Forget(mr)
	}
	if diff := cmp.Diff(specs, c.poll().reach(v1alpha1.ClusterReady).generations()); diff != "" {
		c.t.Errorf("A further pass changed a spec. The generations were (-) and are (+):\n%s", diff)
	}
	if later := c.operations()[done:]; len(later) > 0 {
		c.t.Errorf("A further pass wrote to AWS:\n%s", lines(later))
	}
}

// ask makes a call such as "eks:DescribeCluster" as an administrator. The input is YAML without its outer braces.
func (c *created) ask(call, input string) (output wire.Document) {
	c.t.Helper()
	service, operation, _ := strings.Cut(call, ":")
	var arguments map[string]any
	must(c.t, yaml.Unmarshal([]byte("{"+input+"}"), &arguments))
	callAWS(c.t, c.Cluster, service, operation, arguments, &output)
	return output
}

// has fails the test unless something that AWS returned has all of some fields, which are YAML without its outer braces.
func (c *created) has(what string, actual wire.Document, fields string) {
	c.t.Helper()
	var want map[string]any
	must(c.t, yaml.Unmarshal([]byte("{"+fields+"}"), &want))
	if !within(want, map[string]any(actual)) {
		c.t.Errorf("AWS should have %s with %s, and has %s", what, asJSON(want), asJSON(actual))
	}
}

// networkListings gives, for each kind of thing in EC2, the call that lists it and the member that holds its ID.
var networkListings = map[string]string{
	"Vpcs": "VpcId", "Subnets": "SubnetId", "InternetGateways": "InternetGatewayId", "RouteTables": "RouteTableId", "Addresses": "AllocationId",
	"NatGateways": "NatGatewayId", "VpcEndpoints": "VpcEndpointId", "SecurityGroups": "GroupId",
}

// inEC2 returns, by ID, all that the account has of one of the networkListings, apart from what it had before the record.
func (c *created) inEC2(listing string) map[string]wire.Document {
	c.t.Helper()
	old := []string{c.Seeded.VPCID, c.ask("ec2:DescribeVpcs", "Filters: [{Name: is-default, Values: ['true']}]").Flat()["Vpcs.1.VpcId"]}
	byID := map[string]wire.Document{}
	for _, item := range c.ask("ec2:Describe"+listing, "").Objects(listing) {
		vpc := item.Text("VpcId") + item.Flat()["Attachments.1.VpcId"]
		if item.Text("State") != "deleted" && (vpc == "" || !slices.Contains(old, vpc)) {
			byID[item.Text(networkListings[listing])] = item
		}
	}
	return byID
}

// rolesAndIssuers returns the ARNs of the roles under the clusters' path, and of the account's OIDC providers.
func (c *created) rolesAndIssuers() (arns []string) {
	c.t.Helper()
	roles, issuers := c.ask("iam:ListRoles", "PathPrefix: /leasehold-clusters/"), c.ask("iam:ListOpenIDConnectProviders", "")
	for _, item := range append(roles.Objects("Roles"), issuers.Objects("OpenIDConnectProviderList")...) {
		arns = append(arns, item.Text("Arn"))
	}
	return arns
}

// noneRefused fails the test for each of the record's writes that AWS refused. The provider retries some refusals until they pass, so its operations would not show them all.
func (c *created) noneRefused() {
	c.t.Helper()
	for _, call := range c.calls() {
		if call.Writes && call.ErrorCode != "" && (call.Name == "provision" || call.Name == "teardown") {
			c.t.Errorf("AWS refused %.400s: %s", call, call.ErrorMessage)
		}
	}
}

// inOrder fails the test unless the operations on each kind, or key, all ended before the first on the next began.
func (c *created) inOrder(verb standin.Verb, sequence ...string) {
	c.t.Helper()
	var earlier []upjet.Operation
	for _, name := range sequence {
		these := slices.DeleteFunc(c.operations(), func(o upjet.Operation) bool {
			return o.Verb != verb || (o.Key() != name && string(standin.KindOf(o.Resource.GroupVersionKind())) != name)
		})
		must(c.t, expect(len(these) > 0, "there was no %s of %s", verb, name))
		for _, o := range these {
			if len(earlier) > 0 && o.Began.Before(earlier[len(earlier)-1].End) {
				c.t.Errorf("%s began before the end of %s", o, earlier[len(earlier)-1])
			}
		}
		earlier = these
	}
}
