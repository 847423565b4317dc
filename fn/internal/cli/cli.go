// Package cli is the leasehold command line. A command reads its flags, calls
// the package that does the work, and prints the result.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/alecthomas/kong"

	"leasehold.dev/leasehold/fn/internal/cli/page"
	"leasehold.dev/leasehold/fn/internal/cli/progress"
)

// An exitCode is the process's exit code. A command returns it as an error when it has already printed everything
// that it needs to.
type exitCode int //nolint:errname // Most of its uses are as a code.

//nolint:errname // These are mostly used as codes, not as errors.
const (
	exitOK exitCode = iota
	exitInvalid
	exitUsage
	exitDataAtRisk
	exitIncomplete
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// Streams are the process's standard streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer

	// progress is nil unless Err is a terminal.
	progress *progress.Line
}

type commands struct {
	Check      checkCommand      `cmd:"" help:"List every problem and warning in a tree, with its file and line."`
	Render     renderCommand     `cmd:"" help:"Print everything that each tenant composes."`
	Plan       planCommand       `cmd:"" help:"Show what a change does to data, access, isolation and cost."`
	Cost       costCommand       `cmd:"" help:"Show the monthly cost in AWS, by team, tenant and resource."`
	Status     statusCommand     `cmd:"" help:"Show what a hub holds: what is not Ready, retained stores, adoptions, rollback."`
	Explain    explainCommand    `cmd:"" help:"Show who reaches what in a tenant or the fleet, and the evidence for each control."`
	Init       initCommand       `cmd:"" help:"Write the record of an EKS cluster that exists, or of one to create."`
	New        newCommand        `cmd:"" help:"Write a first claim, and its Team if there is none."`
	Bootstrap  bootstrapCommand  `cmd:"" help:"Print what AWS and the hub need before the first tenant: as JSON, Terraform or YAML."`
	Import     importCommand     `cmd:"" help:"Print claims and adoptions for the stores in a Terraform state."`
	Clusters   clustersCommand   `cmd:"" help:"Print TenantClusters from a fleet file shared with other tools."`
	Schema     schemaCommand     `cmd:"" help:"Print a JSON Schema for editors, or an OpenAPI file for Kustomize."`
	Completion completionCommand `cmd:"" help:"Print a completion script for bash, zsh or fish."`
	Version    versionCommand    `cmd:"" help:"Print the version."`

	CompleteWords completeWordsCommand `cmd:"" hidden:""`
	VersionFlag   kong.VersionFlag     `hidden:"" name:"version"`
}

const description = `Check, preview and explain Leasehold tenants, with no cluster.

A path is a file, a folder or "-" for standard input. Give both the tenants and the platform's records:

    leasehold check examples/single-cluster
    leasehold plan --base main examples/single-cluster
    leasehold explain --tenant alpha/shop examples/single-cluster

Exit codes: 0 fine, 1 invalid input, 2 wrong usage, 3 data at risk, 4 incomplete plan.`

// Run runs a command line, and returns the process's exit code.
func Run(ctx context.Context, args []string, streams Streams) int {
	code := dispatch(ctx, args, streams)
	if code != int(exitOK) {
		spoilModule(args, streams.Out)
	}
	return code
}

func dispatch(ctx context.Context, args []string, streams Streams) int {
	printedHelpOrVersion := false
	parser := kong.Must(&commands{},
		kong.Name("leasehold"),
		kong.Description(description),
		kong.Vars{"version": versionLine()},
		kong.Writers(streams.Out, streams.Err),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 100}),
		kong.Exit(func(int) { printedHelpOrVersion = true }),
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
	command, err := parser.Parse(helpAsFlag(args))
	switch {
	case printedHelpOrVersion:
		return int(exitOK)
	case len(args) == 0:
		Run(ctx, []string{"--help"}, Streams{Out: streams.Err, Err: streams.Err})
		return int(exitUsage)
	case err != nil:
		streams.complain(err.Error() + "; see " + helpFor(err))
		return int(exitUsage)
	}
	err = streams.run(command)
	code, isCode := errors.AsType[exitCode](err)
	if isCode || err == nil {
		return int(code)
	}
	streams.complain(err.Error())
	return int(exitInvalid)
}

// run runs a command, with a line of progress that is gone when it returns.
func (s Streams) run(command *kong.Context) error {
	s.progress = progress.Start(s.Err)
	defer s.progress.Stop()
	s.In, s.Out, s.Err = s.progress.Around(s.In, s.Out, s.Err)
	return command.Run(s)
}

// helpAsFlag rewrites "help plan" as "plan --help".
func helpAsFlag(args []string) []string {
	if len(args) > 0 && args[0] == "help" {
		return append(slices.Clone(args[1:]), "--help")
	}
	return args
}

// helpFor returns the help command that is most useful after a parse error.
func helpFor(err error) string {
	parse, ok := errors.AsType[*kong.ParseError](err)
	if ok && parse.Context != nil && parse.Context.Selected() != nil {
		return "leasehold " + parse.Context.Selected().Name + " --help"
	}
	return "leasehold --help"
}

// complain prints a message on standard error.
func (s Streams) complain(message string) {
	_, _ = fmt.Fprintln(s.Err, "leasehold:", page.Printable(message)) // There is nowhere left to report a failure.
}
