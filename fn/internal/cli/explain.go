package cli

import (
	"context"

	"leasehold.dev/leasehold/fn/internal/cli/check"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/explain"
)

type explainCommand struct {
	Tenant  tenantID `help:"The tenant to explain." placeholder:"TEAM/NAME" required:"" xor:"what"`
	Cluster string   `help:"The TenantCluster to explain, by its name or alias." placeholder:"NAME" required:"" xor:"what"`
	reportFlags
	treeFlags
}

func (*explainCommand) Help() string {
	return `Examples:

    leasehold explain --tenant alpha/shop examples/single-cluster
    leasehold explain --tenant payments/claims --output markdown examples/fleet > claims.md
    leasehold explain --cluster health examples/created-cluster`
}

func (c *explainCommand) Run(ctx context.Context, s Streams) error {
	sets, err := c.read(ctx, s, c.input)
	if err != nil {
		return err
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
	set, err := hubWith(sets, (*declared.Set).Cluster, c.Cluster)
	if err != nil {
		return err
	}
	if len(set.FileProblems) > 0 {
		return s.refuse(set.FileProblems)
	}
	if err := s.warn(set.FileWarnings); err != nil {
		return err
	}
	record, err := set.Cluster(c.Cluster)
	if err != nil {
		return err
	}
	if problems, _ := check.Record(set, record); len(problems) > 0 {
		return s.refuse(record.Object.Problems(problems))
	}
	return c.print(s.Out, explain.Cluster(set, record.Cluster))
}
