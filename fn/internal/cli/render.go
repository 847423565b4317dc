package cli

import (
	"context"
	"errors"
	"slices"

	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/page"
	"leasehold.dev/leasehold/fn/internal/cli/parallel"
	"leasehold.dev/leasehold/fn/internal/cli/render"
)

type renderCommand struct {
	Tenant  tenantID `help:"Print only this tenant."                                           placeholder:"TEAM/NAME" xor:"what"`
	Records bool     `help:"Print what the Teams and TenantClusters compose, in place of tenants." xor:"what"`
	treeFlags
}

func (*renderCommand) Help() string {
	return `Every resource is printed, including those that would wait for others on a cluster. Values that AWS would assign are placeholders.

Examples:

    leasehold render examples/single-cluster
    leasehold render --tenant alpha/shop platform tenants
    leasehold render --records platform`
}

func (c *renderCommand) Run(ctx context.Context, s Streams) error {
	sets, err := c.read(ctx, s, c.input)
	if err != nil {
		return err
	}
	if c.Tenant != "" {
		set, t, err := c.Tenant.pick(s, sets)
		if err != nil {
			return err
		}
		return printEach(s, set, []*declared.Tenant{t}, render.Tenant)
	}
	if problems := findings(sets).Problems; len(problems) > 0 {
		return s.refuse(problems)
	}
	if !c.Records && !slices.ContainsFunc(sets, func(set *declared.Set) bool { return len(set.Tenants) > 0 }) {
		return errors.Join(s.warn(sets[0].FileWarnings), errors.New("cannot find a tenant; add the path that declares one, or use --records"))
	}
	for _, set := range sets {
		if err := c.printHub(s, set); err != nil {
			return err
		}
	}
	return nil
}

func (c *renderCommand) printHub(s Streams, set *declared.Set) error {
	heading := ""
	if set.Hub != c.Hub {
		heading = "# Hub: " + page.Printable(set.Hub) + "\n"
	}
	if err := errors.Join(s.warn(set.FileWarnings), write(s.Out, heading)); err != nil {
		return err
	}
	if c.Records {
		return printEach(s, set, set.Records, render.Record)
	}
	return printEach(s, set, set.Tenants, render.Tenant)
}

// printEach prints the objects of each tenant or record. It works in batches, so that a large fleet is never in
// memory all at once.
func printEach[T any](s Streams, set *declared.Set, subjects []T, objectsOf func(*declared.Set, T) ([]map[string]any, error)) error {
	const batchSize = 64
	type rendering struct {
		text string
		err  error
	}
	step := set.Progress.Count("rendering", len(subjects))
	for batch := range slices.Chunk(subjects, batchSize) {
		for _, r := range parallel.Map(batch, func(subject T) (r rendering) {
			defer step()
			objects, err := objectsOf(set, subject)
			if err != nil {
				return rendering{err: err}
			}
			r.text, r.err = yamlStream(objects)
			return r
		}) {
			if err := errors.Join(r.err, write(s.Out, r.text)); err != nil {
				return err
			}
		}
	}
	return nil
}
