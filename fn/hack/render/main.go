// Command render is what `make render` runs, from the top of the checkout. It starts the function on
// loopback and passes each object in a file through the real `crossplane render`.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"leasehold.dev/leasehold/fn/hack/process"
)

func main() {
	var p paths
	flag.StringVar(&p.tenant, "tenant", "", "the claims, XRs or records to render")
	flag.StringVar(&p.platform, "platform", "", "the records that they refer to")
	flag.StringVar(&p.peers, "peers", "", "the other tenants that they grant to or use")
	flag.StringVar(&p.observed, "observed", "", "what already exists; with none, render a preview")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	err := run(ctx, p)
	interrupted := ctx.Err() != nil
	stop()
	if err != nil {
		if !interrupted {
			fmt.Fprintln(os.Stderr, err)
		}
		os.Exit(1)
	}
}

func run(ctx context.Context, p paths) (err error) {
	in, err := readInputs(p)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "leasehold-")
	if err != nil {
		return fmt.Errorf("cannot make a temporary folder: %w", err)
	}
	defer os.RemoveAll(scratch)

	function, err := process.Start(ctx, "bin/function-leasehold", "--metrics-address=", "--max-recv-message-size=64")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, function.Stop()) }()

	r := renderer{inputs: in, scratch: scratch, address: function.Address}
	r.halves = r.exchange(ctx)
	var problems []error
	for _, subject := range in.subjects {
		if err := r.render(ctx, subject); err != nil {
			problems = append(problems, fmt.Errorf("cannot render %s: %w", describe(subject), err))
		}
	}
	return errors.Join(problems...)
}
