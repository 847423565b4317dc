package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/alecthomas/kong"

	"leasehold.dev/leasehold/fn/internal/cli/cost"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/cli/plan"
	"leasehold.dev/leasehold/fn/internal/cli/state"
)

type costCommand struct {
	Base        string          `help:"Also count what this Git ref or folder, and the commits before it, left in AWS." placeholder:"REF_OR_DIR"`
	State       string          `help:"Also count the retained stores in the output of kubectl get xtenants -o yaml, or - for standard input." placeholder:"FILE"`
	History     int             `default:"200" help:"How many commits of a Git base to read at most." placeholder:"N"`
	PrintPrices printPricesFlag `help:"Print the built-in prices with their sources, and exit."`
	pricesFlag
	reportFlags
	treeFlags
}

func (*costCommand) Help() string {
	return `Idle is the cost with no load. The ceiling has every database, cache and node group at its declared limit. What is priced by usage comes on top of both.

Examples:

    leasehold cost examples/single-cluster
    leasehold cost --base HEAD --output markdown .
    leasehold cost --print-prices > prices.yaml
    leasehold cost --prices prices.yaml .`
}

func (c *costCommand) Validate() error { return validateSides(c.Base, c.State, c.History, c.Paths) }

// printPricesFlag acts before the paths are required, as --help does.
type printPricesFlag bool

func (printPricesFlag) BeforeReset(app *kong.Kong) error {
	if err := write(app.Stdout, cost.BuiltInText); err != nil {
		return err
	}
	app.Exit(0)
	return nil
}

// pricesFlag is the flag of a command that prints costs.
type pricesFlag struct {
	Prices string `help:"A table of prices that replaces the built-in one." placeholder:"FILE"`
}

func (f pricesFlag) table(s Streams) (*cost.Table, error) {
	if f.Prices == "" {
		return cost.BuiltIn(), nil
	}
	file, err := os.Open(f.Prices)
	if err != nil {
		return nil, fmt.Errorf("cannot read the prices: %w; `leasehold cost --print-prices` prints a table to start from", err)
	}
	defer file.Close()
	table, problems := cost.ReadTable(f.Prices, file)
	if len(problems) > 0 {
		return nil, s.refuse(problems)
	}
	return table, nil
}

func (c *costCommand) Run(ctx context.Context, s Streams) error {
	prices, err := c.table(s)
	if err != nil {
		return err
	}
	hubs, closeHubs, err := c.hubs(ctx, s)
	if err != nil {
		return err
	}
	defer closeHubs()
	export, err := exportFor(c.State, len(hubs), s)
	if err != nil {
		return err
	}
	heads := make([]*declared.Set, len(hubs))
	for i, sides := range hubs {
		heads[i] = declared.Read(sides.Head, c.input)
	}
	if problems := findings(heads).Problems; len(problems) > 0 {
		return s.refuse(problems)
	}
	var lines []cost.Line
	var notes []string
	var warnings []load.Problem
	for i, head := range heads {
		left, note := c.leftovers(ctx, hubs[i], head, export)
		lines, warnings = slices.Concat(lines, cost.Declared(head), left), append(warnings, head.FileWarnings...)
		if note != "" && !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	report := prices.Price(lines)
	report.Notes = notes
	return errors.Join(s.warn(load.Sorted(warnings)), c.print(s.Out, report))
}

// hubs returns the trees of each hub, and a function that releases them. Without --base they have only a head.
func (c *costCommand) hubs(ctx context.Context, s Streams) ([]load.Sides, func(), error) {
	if c.Base != "" {
		change, err := c.options(s).Change(ctx, c.Base, c.Paths, s.In)
		if err != nil {
			return nil, nil, err
		}
		return change.Hubs, func() { change.Close() }, nil
	}
	trees, err := c.options(s).Read(ctx, c.Paths, s.In)
	hubs := make([]load.Sides, len(trees))
	for i, tree := range trees {
		hubs[i].Head = tree
	}
	return hubs, func() {}, err
}

// leftovers returns what one hub has left in AWS, and a note of what may be missing from that.
func (c *costCommand) leftovers(ctx context.Context, sides load.Sides, head *declared.Set, export *state.Export) ([]cost.Line, string) {
	const missing = "What earlier changes left in AWS is still billed, and "
	known := plan.Known{State: export}
	var base *declared.Set
	if c.Base != "" {
		base = head.ReadSimilar(sides.Base)
	}
	if sides.History != nil {
		known.Earlier = plan.FromGit(ctx, sides, base, c.History)
	}
	lines, cut := plan.Leftovers(base, head, known)
	switch {
	case cut != "":
		return lines, missing + "may not all be counted: " + cut + "."
	case known.Earlier != nil:
		return lines, ""
	case base != nil || export != nil:
		return lines, missing + "may not all be counted; give a Git ref with --base."
	}
	return lines, missing + "is not counted; add --base HEAD to count it."
}
