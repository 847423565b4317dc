package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/cli/plan"
	"leasehold.dev/leasehold/fn/internal/cli/state"
)

type planCommand struct {
	Base            string `help:"A Git ref or a folder with what the cluster last accepted." placeholder:"REF_OR_DIR" required:""`
	State           string `help:"What the cluster holds: the output of kubectl get xtenants -o yaml, or - for standard input." placeholder:"FILE"`
	History         int    `default:"200" help:"How many commits of a Git base to read at most." placeholder:"N"`
	AllowDataLoss   bool   `help:"Exit with 0, not 3, when data is at risk."`
	AllowIncomplete bool   `help:"Exit with 0, not 4, when the plan cannot see all of the change."`
	Comment         string `help:"Also write the plan to this file as a comment for a pull request, cut to GitHub's limit." placeholder:"FILE"`
	pricesFlag
	strictFlag
	reportFlags
	treeFlags
}

func (*planCommand) Help() string {
	return `Data is at risk if a store is destroyed, orphaned or moved, expiry is brought forward, or a namespace is deleted.

Examples:

    leasehold plan --base origin/main .
    leasehold plan --base HEAD --output markdown clusters/prod
    kubectl get xtenants -o yaml | leasehold plan --base origin/main --state - .
    leasehold plan --base ../before --allow-data-loss .`
}

func (c *planCommand) Validate() error {
	if c.Comment == load.Stdin {
		return errors.New("--comment is -, but standard output has the plan; give a file")
	}
	return validateSides(c.Base, c.State, c.History, c.Paths)
}

// validateSides checks the flags that say what the paths are compared with.
func validateSides(base, export string, history int, paths []string) error {
	if history < 1 {
		return fmt.Errorf("--history is %d, but the base itself is one commit; give 1 or more", history)
	}
	if base == load.Stdin && slices.Contains(paths, load.Stdin) {
		return errors.New("standard input cannot be both the base and a path")
	}
	if export == load.Stdin && (base == load.Stdin || slices.Contains(paths, load.Stdin)) {
		return errors.New("standard input cannot be both the state and the base or a path")
	}
	return nil
}

func (c *planCommand) Run(ctx context.Context, s Streams) error {
	prices, err := c.table(s)
	if err != nil {
		return err
	}
	change, err := c.options(s).Change(ctx, c.Base, c.Paths, s.In)
	if err != nil {
		return err
	}
	defer change.Close()
	export, err := exportFor(c.State, len(change.Hubs), s)
	if err != nil {
		return err
	}
	p := c.planHub(ctx, change.Hubs[0], export)
	for _, sides := range change.Hubs[1:] {
		p.Join(c.planHub(ctx, sides, nil))
	}
	p.Price(prices)
	if err := errors.Join(c.print(s.Out, p), c.writeComment(p)); err != nil {
		return err
	}
	if err := c.failOn(s, p.Problems, p.Warnings); err != nil {
		return err
	}
	if p.DataAtRisk && !c.AllowDataLoss {
		s.complain("data is at risk; if that is intended, run again with --allow-data-loss")
		return exitDataAtRisk
	}
	if p.Incomplete && !c.AllowIncomplete {
		s.complain("the plan is incomplete; follow its notes, or review by hand what it cannot see and run again with --allow-incomplete")
		return exitIncomplete
	}
	return nil
}

func (c *planCommand) writeComment(p *plan.Plan) error {
	if c.Comment == "" {
		return nil
	}
	if err := os.WriteFile(c.Comment, []byte(p.Comment()), 0o600); err != nil {
		return fmt.Errorf("cannot write the comment: %w", err)
	}
	return nil
}

// planHub returns the plan for one hub.
func (c *planCommand) planHub(ctx context.Context, sides load.Sides, export *state.Export) *plan.Plan {
	base, known := declared.Read(sides.Base, c.input), plan.Known{State: export}
	if sides.History != nil {
		known.Earlier = plan.FromGit(ctx, sides, base, c.History)
	}
	p := plan.Make(base, base.ReadSimilar(sides.Head), known)
	p.NameHub(sides.Hub)
	return p
}
