package cli

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"leasehold.dev/leasehold/fn/internal/cli/bootstrap"
	"leasehold.dev/leasehold/fn/internal/cli/check"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/cli/setup"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit/schema"
)

const defaultProviderRegistry = "xpkg.crossplane.io/crossplane-contrib"

type bootstrapCommand struct {
	Output           string   `default:"json" enum:"json,terraform,kubernetes" help:"Output format: json, terraform or kubernetes." short:"o"`
	Cluster          string   `help:"A TenantCluster's name or alias. It is needed only where there is a choice." placeholder:"NAME"`
	NamePrefix       string   `help:"The Composition input's namePrefix, if you changed it." placeholder:"PREFIX"`
	Owned            []string `help:"An ARN or pattern that counts as a tenant's despite its name, such as an imported bucket that is to be destroyed. Repeatable." placeholder:"ARN" sep:"none"`
	Existing         []string `enum:"node-role,backup-role,log-bucket,oidc-provider" help:"For terraform, leave out what the account has already: node-role, backup-role, log-bucket or oidc-provider. Repeatable." placeholder:"PART"`
	ProviderRegistry string   `help:"For kubernetes, where the providers are pulled from, if that is a mirror." placeholder:"HOST/PATH"`
	pathFlags

	scope bootstrap.Scope
}

// AfterApply validates the flags, and applies the default prefix.
func (c *bootstrapCommand) AfterApply() error {
	in, problems := schema.Input(map[string]any{"namePrefix": c.NamePrefix})
	for _, arn := range c.Owned {
		if !arnPattern.MatchString(arn) {
			problems.Add("--owned", "%q is not an ARN; write one such as arn:aws:s3:::example-uploads", arn)
		}
	}
	if len(c.Existing) > 0 && c.Output != "terraform" {
		problems.Add("--existing", "changes only the Terraform module; add -o terraform, or remove it")
	}
	switch {
	case c.ProviderRegistry == "":
		c.ProviderRegistry = defaultProviderRegistry
	case c.Output != "kubernetes":
		problems.Add("--provider-registry", "changes only the hub's objects; add -o kubernetes, or remove it")
	case !registryPattern.MatchString(c.ProviderRegistry):
		problems.Add("--provider-registry", "%q is not a registry's host and path; write one such as %s", c.ProviderRegistry, defaultProviderRegistry)
	}
	if len(problems) > 0 {
		return errors.New(strings.ReplaceAll(problems.String(), "\n", "; "))
	}
	c.scope = bootstrap.Scope{NamePrefix: in.NamePrefix, Owned: c.Owned}
	return c.pathFlags.AfterApply()
}

var (
	arnPattern      = regexp.MustCompile(`^arn:aws[a-z-]*:[a-z0-9-]+:[a-z0-9*-]*:[0-9*]*:\S+$`)
	registryPattern = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]*(:[0-9]+)?(/[a-z0-9][a-z0-9._-]*)*$`)
)

func (*bootstrapCommand) Help() string {
	return `json is one cluster's IAM policies: boundary, data, identity, cluster, teardown and restore, and for a cluster that Leasehold creates also provision and teardownClusters.

terraform is a module with the policies, roles and log buckets of every cluster in one account. Apply the one for the hub's account first.

kubernetes is the providers' runtime and the ClusterProviderConfigs of one hub.

Examples:

    leasehold bootstrap -o terraform platform > main.tf
    leasehold bootstrap -o kubernetes platform | kubectl apply -f -
    leasehold bootstrap --cluster preprod platform | jq .boundary > boundary.json
    leasehold bootstrap --cluster preprod --owned arn:aws:s3:::example-uploads platform`
}

// Run prints one of the outputs. Objects other than the clusters' records only have to be readable, since the output
// is needed before any of them can run.
func (c *bootstrapCommand) Run(ctx context.Context, s Streams) error {
	sets, err := c.read(ctx, s, nil)
	if err != nil {
		return err
	}
	set, r, err := c.pick(s, sets)
	if err != nil {
		return err
	}
	if c.Output != "json" {
		return c.printSetup(s, set, r.Cluster.Model())
	}
	named := r.Cluster.Spec.ProviderConfigs
	sharing := slices.DeleteFunc(validClusters(set), func(other model.Cluster) bool {
		return other.ProviderConfigs.Provision != named.Provision && (named.Teardown == "" || other.ProviderConfigs.Teardown != named.Teardown)
	})
	policies, missing := bootstrap.For(r.Cluster.Model(), setup.ScopeAmong(c.scope, r.Cluster.Model(), sharing))
	problems := slices.Concat(r.Object.Problems(r.Cluster.Problems.Then(missing)), check.Repeated(set, r.Object))
	if len(problems) > 0 {
		return s.refuse(load.Sorted(problems))
	}
	return writeJSON(s.Out, policies)
}

// pick returns the record that the flags select, and its hub's set.
func (c *bootstrapCommand) pick(s Streams, sets []*declared.Set) (*declared.Set, *declared.Record, error) {
	if c.Cluster != "" {
		return pickCluster(s, sets, c.Cluster)
	}
	if len(sets) > 1 {
		var hubs []string
		for _, set := range sets {
			hubs = append(hubs, set.Hub)
		}
		s.complain("these paths have several hubs; add --hub with " + problem.Or(hubs))
		return nil, nil, exitUsage
	}
	if err := s.reportFiles(sets[0]); err != nil {
		return nil, nil, err
	}
	record, err := c.firstRecord(s, sets[0])
	return sets[0], record, err
}

// firstRecord returns a hub's first TenantCluster, if any other would give the same output.
func (c *bootstrapCommand) firstRecord(s Streams, set *declared.Set) (*declared.Record, error) {
	records := clusterRecords(set)
	if len(records) == 0 {
		return nil, errors.New("cannot find a TenantCluster; add the path that declares one, or write one with `leasehold init`")
	}
	var names []string
	severalAccounts := false
	for _, r := range records {
		names = append(names, r.Cluster.Name)
		severalAccounts = severalAccounts || r.Cluster.Spec.AWS.AccountID != records[0].Cluster.Spec.AWS.AccountID
	}
	switch {
	case c.Output == "json" && len(records) > 1:
		s.complain("these paths have several clusters; add --cluster with " + problem.Or(names))
	case c.Output == "terraform" && severalAccounts:
		s.complain("the clusters are in several accounts, and a module is for one; add --cluster with " + problem.Or(names))
	default:
		return records[0], nil
	}
	return nil, exitUsage
}

func clusterRecords(set *declared.Set) []*declared.Record {
	return slices.DeleteFunc(slices.Clone(set.Records), func(r *declared.Record) bool { return r.Cluster == nil })
}

func validClusters(set *declared.Set) []model.Cluster {
	var clusters []model.Cluster
	for _, r := range clusterRecords(set) {
		if len(r.Cluster.Problems) == 0 {
			clusters = append(clusters, r.Cluster.Model())
		}
	}
	return clusters
}

// printSetup prints the module for a cluster's account, or the objects for its hub. Both depend on every record of the hub.
func (c *bootstrapCommand) printSetup(s Streams, set *declared.Set, cluster model.Cluster) error {
	var problems, warnings []load.Problem
	records := clusterRecords(set)
	for _, r := range records {
		found, _ := check.Record(set, r)
		problems = slices.Concat(problems, r.Object.Problems(found), check.Repeated(set, r.Object))
	}
	if len(problems) > 0 {
		return s.refuse(load.Sorted(problems))
	}
	fleet := setup.NewFleet(validClusters(set))
	text, err := c.setupText(fleet, cluster)
	if err != nil {
		return err
	}
	for _, r := range records {
		problems = append(problems, r.Object.Problems(fleet.Problems[r.Cluster.Name])...)
		warnings = append(warnings, r.Object.Problems(fleet.Warnings[r.Cluster.Name])...)
	}
	if len(problems) > 0 {
		return s.refuse(load.Sorted(problems))
	}
	if err := s.warn(load.Sorted(warnings)); err != nil {
		return err
	}
	return write(s.Out, text)
}

func (c *bootstrapCommand) setupText(fleet *setup.Fleet, cluster model.Cluster) (string, error) {
	if c.Output == "kubernetes" {
		return fleet.Kubernetes(c.ProviderRegistry)
	}
	return fleet.Terraform(cluster, setup.ModuleOptions{Scope: c.scope, Existing: c.Existing})
}
