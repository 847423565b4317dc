package cli

import (
	"context"
	"errors"
	"io"

	"leasehold.dev/leasehold/fn/internal/cli/check"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/explain"
	"leasehold.dev/leasehold/fn/internal/cli/page"
)

type explainCommand struct {
	Tenant  tenantID `help:"The tenant to explain." placeholder:"TEAM/NAME" required:"" xor:"what"`
	Cluster string   `help:"The TenantCluster to explain, by its name or alias." placeholder:"NAME" required:"" xor:"what"`
	All     bool     `help:"Explain the whole fleet: tenants, tiers, controls, and who reaches whom." required:"" xor:"what"`
	Output  string   `default:"text" enum:"text,markdown,json,csv" help:"Output format: text, markdown, json or, with --all, csv." short:"o"`
	treeFlags
}

// Validate refuses a format that the subject does not have.
func (c *explainCommand) Validate() error {
	if c.Output == "csv" && !c.All {
		return errors.New("--output csv has a row for each tenant; add --all, or use text, markdown or json")
	}
	return nil
}

func (c *explainCommand) print(w io.Writer, report interface{ Write(page.Page) }) error {
	return reportFlags{Output: c.Output}.print(w, report)
}

func (*explainCommand) Help() string {
	return `Examples:

    leasehold explain --tenant alpha/shop examples/single-cluster
    leasehold explain --tenant payments/claims --output markdown examples/fleet > claims.md
    leasehold explain --cluster health examples/created-cluster
    leasehold explain --all --output csv examples/fleet > fleet.csv`
}

func (c *explainCommand) Run(ctx context.Context, s Streams) error {
	sets, err := c.read(ctx, s, c.input)
	if err != nil {
		return err
	}
	if c.All {
		return c.explainAll(s, sets)
	}
	if c.Cluster != "" {
		return c.explainCluster(s, sets)
	}
	set, t, err := c.Tenant.pick(s, sets)
	if err != nil {
		return err
	}
	explanation, err := explain.Tenant(set, t)
	if err != nil {
		return err
	}
	return c.print(s.Out, explanation)
}

func (c *explainCommand) explainCluster(s Streams, sets []*declared.Set) error {
	set, record, err := pickCluster(s, sets, c.Cluster)
	if err != nil {
		return err
	}
	if problems, _ := check.Record(set, record); len(problems) > 0 {
		return s.refuse(record.Object.Problems(problems))
	}
	return c.print(s.Out, explain.Cluster(set, record.Cluster))
}

// explainAll refuses a tree that has any problem, so that no tenant is missing from what an auditor reads.
func (c *explainCommand) explainAll(s Streams, sets []*declared.Set) error {
	if problems := findings(sets).Problems; len(problems) > 0 {
		return s.refuse(problems)
	}
	for _, set := range sets {
		if err := s.warn(set.FileWarnings); err != nil {
			return err
		}
	}
	fleet, err := explain.All(sets)
	switch {
	case err != nil:
		return err
	case len(fleet.Tenants) == 0:
		return errors.New("cannot find a tenant; add the path that declares one")
	case c.Output == "csv":
		return write(s.Out, page.CSV(fleet.Sheet()))
	}
	return c.print(s.Out, fleet)
}
