package controlplane

import "context"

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
