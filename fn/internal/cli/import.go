package cli

import (
	"errors"
	"fmt"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/importer"
	"leasehold.dev/leasehold/fn/internal/cli/importer/tfstate"
	"leasehold.dev/leasehold/fn/internal/cli/load"
)

type importCommand struct {
	File    string   `arg:"" help:"The output of terraform show -json or tofu show -json, or - for standard input."`
	Tenant  tenantID `default:"imported/stores" help:"The tenant that gets the stores. Defaults to ${default}." placeholder:"TEAM/NAME"`
	Cluster string   `help:"The tenant's TenantCluster. Defaults to the local one." placeholder:"NAME"`
	Tier    string   `default:"standard" enum:"standard,elevated,hipaa,pci" help:"The tenant's compliance tier: standard, elevated, hipaa or pci."`
	Full    bool     `help:"Take over each store that allows it, in place of only observing it."`
	Target  []string `help:"Import only this module or resource. Repeat it for more." placeholder:"ADDRESS" sep:"none"`
	Account string   `help:"Import the stores of this AWS account. Defaults to the one that has the most." placeholder:"ID"`
	Region  string   `help:"Import the stores of this AWS region. Defaults to the one that has the most." placeholder:"NAME"`
	reportFlags
	strictFlag
}

func (*importCommand) Help() string {
	return `The output is YAML: a Tenant claim, and the Team's adoptions, which only observe the stores unless you add --full. Its comments list what a full adoption would change, and what cannot be imported. Nothing is read from AWS, and no value that the state marks as sensitive is printed.

Examples:

    terraform show -json | leasehold import --tenant alpha/shop - > shop.yaml
    leasehold import --tenant alpha/shop --target module.shop --full state.json
    leasehold import -o markdown state.json`
}

func (c *importCommand) options() importer.Options {
	team, tenant, _ := strings.Cut(string(c.Tenant), "/")
	options := importer.Options{Team: team, Tenant: tenant, Cluster: c.Cluster, Account: c.Account, Region: c.Region, Targets: c.Target, Full: c.Full}
	if tier := v1alpha1.ComplianceTier(c.Tier); tier != v1alpha1.TierStandard {
		options.Tier = tier
	}
	return options
}

// AfterApply checks the flags by the rules of the fields that they fill.
func (c *importCommand) AfterApply() error {
	if problems := c.options().Problems(); len(problems) > 0 {
		return errors.New(strings.ReplaceAll(problems.String(), "\n", "; "))
	}
	return nil
}

// Run prints the claims and adoptions. The warnings go to standard error as well, since the output is usually sent to a file.
func (c *importCommand) Run(s Streams) error {
	resources, err := readTerraformState(c.File, s)
	if err != nil {
		return err
	}
	result, err := importer.Import(resources, c.options())
	if err != nil {
		return err
	}
	var warnings []load.Problem
	for _, warning := range result.Warnings() {
		warnings = append(warnings, load.Problem{Message: warning})
	}
	if err := s.warn(warnings); err != nil {
		return err
	}
	if len(result.Tenants) == 0 {
		return errors.New(strings.Join(append([]string{"the state has no store that Leasehold can import."}, result.Notes...), " "))
	}
	if err := c.printResult(s, result); err != nil {
		return err
	}
	return c.failOn(s, nil, warnings)
}

func (c *importCommand) printResult(s Streams, result *importer.Result) error {
	if c.Output != "text" {
		return c.print(s.Out, result)
	}
	text, err := result.YAML()
	if err != nil {
		return err
	}
	return write(s.Out, text)
}

// readTerraformState reads a shown state from a file, or from standard input.
func readTerraformState(path string, s Streams) ([]*tfstate.Resource, error) {
	name, from, err := s.open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the state: %w; write it with `terraform show -json`", err)
	}
	defer from.Close()
	resources, err := tfstate.Read(from)
	if err != nil {
		return nil, fmt.Errorf("cannot import %s: %w", name, err)
	}
	return resources, nil
}
