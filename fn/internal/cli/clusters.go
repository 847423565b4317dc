package cli

import (
	"errors"
	"slices"

	"leasehold.dev/leasehold/fn/internal/cli/check"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/fleetfile"
	"leasehold.dev/leasehold/fn/internal/cli/load"
)

type clustersCommand struct {
	File  string  `arg:""                                                                  help:"The fleet file, or - for standard input."`
	Local *string `help:"Print the records for the Crossplane that runs on this cluster." placeholder:"NAME"`
}

func (*clustersCommand) Help() string {
	return `The file has a list, "clusters". An item's name, zone, roles and aliases are shared with other tools, and the rest of its TenantCluster's spec is under "leasehold". An item with no such key is left out.

Examples:

    leasehold clusters fleet.yaml > platform/clusters.yaml
    leasehold clusters fleet.yaml | leasehold check - teams tenants
    leasehold clusters --local prod fleet.yaml > prod/cluster.yaml`
}

// Run prints the fleet file's TenantClusters. It checks each record by itself, since whether they agree with each
// other also depends on records in other files.
func (c *clustersCommand) Run(s Streams) error {
	fleet := fleetfile.Clusters(load.Mappings(c.File, s.In))
	if c.Local != nil && len(fleet.Objects) > 0 && len(fleet.Problems) == 0 {
		served, err := fleetfile.ServedFrom(*c.Local, fleet.Objects)
		if err != nil {
			return err
		}
		fleet.Objects = served
	}
	set := declared.Read(fleet, nil)
	problems := set.FileProblems
	var objects []map[string]any
	for _, r := range set.Records {
		problems = slices.Concat(problems, r.Object.Problems(r.Cluster.Problems), check.Repeated(set, r.Object))
		objects = append(objects, r.Object.Value())
	}
	if len(problems) > 0 {
		return s.refuse(load.Sorted(problems))
	}
	if len(objects) == 0 {
		return errors.New(`cannot find a cluster of ours; the file needs a list, "clusters", with an item that has the key "leasehold"`)
	}
	text, err := yamlStream(objects)
	if err != nil {
		return err
	}
	return write(s.Out, text)
}
