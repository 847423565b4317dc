package controlplane

import (
	"context"
	"fmt"
	"syscall"
)

// A Program is a process that a test has added to a cluster. It logs beside the cluster's own processes, and ends with them.
type Program struct {
	process *process
}

// Run starts a program with only the environment given. Its log is named after the cluster and name.
func (c *Cluster) Run(name, path string, env []string, args ...string) (*Program, error) {
	p, err := c.host.start(c.name+"-"+name, path, append([]string{relaxedGC}, env...), args...)
	if err != nil {
		return nil, err
	}
	return &Program{process: p}, nil
}

// WaitUntil calls check until it returns nil, and gives up early if the program exits.
func (p *Program) WaitUntil(ctx context.Context, check func() error) error {
	return p.process.waitUntil(ctx, check)
}

// Terminate asks the program to end, and waits until it has.
func (p *Program) Terminate(ctx context.Context) error {
	_ = p.process.cmd.Process.Signal(syscall.SIGTERM) // It fails only if the process has already exited.
	select {
	case <-p.process.exited:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("%s has not ended: %w", p.process.name, context.Cause(ctx))
	}
}
