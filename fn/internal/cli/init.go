package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/progress"
	"leasehold.dev/leasehold/fn/internal/cli/scaffold"
)

// newClusterVersion is the Kubernetes version that a new record asks for by default.
const newClusterVersion = "1.35"

type initCommand struct {
	Zone        string   `default:"" enum:",lower,upper" help:"The trust zone: lower or upper. Defaults to upper for the hub, and to the hub's for any other cluster." placeholder:"ZONE"`
	Identity    string   `default:"" enum:",podIdentity,irsa" help:"How pods get AWS credentials: podIdentity, which is the default, or irsa." placeholder:"HOW"`
	GitOps      string   `default:"" enum:",flux,argocd" help:"The GitOps engine, which apps need: flux or argocd. Leasehold installs it on a cluster that it creates." name:"gitops" placeholder:"ENGINE"`
	DedicatedTo string   `help:"Reserve the cluster for a tier, such as hipaa, or for one tenant. This also names the backup role and log bucket that hipaa and pci need." placeholder:"TIER|TEAM/NAME"`
	Tenant      tenantID `help:"Also write a first claim on the cluster, as \"leasehold new\" does." placeholder:"TEAM/NAME"`
	folderFlags

	VPCs    string `group:"For a cluster that exists" help:"The output of aws ec2 describe-vpcs. Without it, the record has no VPC." name:"vpcs" placeholder:"FILE"`
	Subnets string `group:"For a cluster that exists" help:"The output of aws ec2 describe-subnets, from which private subnets are chosen." placeholder:"FILE"`
	Name    string `group:"For a cluster that exists" help:"The record's name, which is permanent. Defaults to the EKS cluster's." placeholder:"NAME"`
	Spoke   bool   `group:"For a cluster that exists" help:"Register it with the hub whose record is in the folder."`

	Create            string   `group:"For a cluster to create" help:"Write the record of a new cluster with this name, and read nothing." placeholder:"NAME"`
	Account           string   `group:"For a cluster to create" help:"The AWS account. Defaults to the hub's." placeholder:"ID"`
	Region            string   `group:"For a cluster to create" help:"The AWS region. Defaults to the hub's." placeholder:"NAME"`
	KubernetesVersion string   `group:"For a cluster to create" help:"The Kubernetes version. Defaults to 1.35." placeholder:"1.NN"`
	CIDR              string   `group:"For a cluster to create" help:"The range of the new VPC. Defaults to a /16 that no record has." name:"cidr" placeholder:"RANGE"`
	AvailabilityZones []string `group:"For a cluster to create" help:"Two or three availability zones. Defaults to the region's first two." placeholder:"ZONE"`
	PublicAccess      []string `group:"For a cluster to create" help:"A public range that may reach the API, such as the hub's. Without one, the API is private. Repeatable." placeholder:"RANGE"`
	Admin             []string `group:"For a cluster to create" help:"An IAM role or user that administers the cluster, besides the hub's providers. Repeatable." placeholder:"ARN" sep:"none"`
}

func (*initCommand) Help() string {
	return `It reads the output of "aws eks describe-cluster" on standard input, and writes platform/cluster.yaml for the cluster where Crossplane runs. With --spoke or --create it writes platform/cluster-NAME.yaml. It calls nothing, and writes nothing that would fail "leasehold check".

Examples:

    aws eks describe-cluster --name preprod | leasehold init --zone lower --vpcs vpcs.json
    aws eks describe-cluster --name dev | leasehold init --spoke
    leasehold init --create clinical --dedicated-to hipaa --gitops flux --tenant care/records`
}

// AfterApply refuses a flag that would be ignored.
func (c *initCommand) AfterApply() error {
	misplaced, fault := map[string]bool{
		"--account": c.Account != "", "--region": c.Region != "", "--kubernetes-version": c.KubernetesVersion != "", "--cidr": c.CIDR != "",
		"--availability-zones": len(c.AvailabilityZones) > 0, "--public-access": len(c.PublicAccess) > 0, "--admin": len(c.Admin) > 0,
	}, " is for a cluster to create; add --create NAME, or remove it"
	if c.Create != "" {
		misplaced = map[string]bool{"--vpcs": c.VPCs != "", "--subnets": c.Subnets != "", "--name": c.Name != "", "--spoke": c.Spoke}
		fault = " is for a cluster that exists; remove it, or remove --create"
	}
	var faults []string
	for _, flag := range slices.Sorted(maps.Keys(misplaced)) {
		if misplaced[flag] {
			faults = append(faults, flag+fault)
		}
	}
	if c.Create == "" && c.Subnets != "" && c.VPCs == "" {
		faults = append(faults, "--subnets has no effect without the VPC; add --vpcs")
	}
	return usageError(faults)
}

func (c *initCommand) Run(ctx context.Context, s Streams) error {
	r, err := c.open(ctx)
	if err != nil {
		return err
	}
	name, err := c.addCluster(s, r)
	if err != nil {
		return err
	}
	if c.Tenant != "" {
		tenant := c.Tenant.options()
		tenant.Cluster = name
		if err := r.AddTenant(tenant); err != nil {
			return err
		}
	}
	return c.save(s, r)
}

// addCluster drafts the record, and returns its name.
func (c *initCommand) addCluster(s Streams, r *scaffold.Repository) (string, error) {
	options := scaffold.ClusterOptions{Zone: v1alpha1.Zone(c.Zone), Identity: v1alpha1.Identity(c.Identity), Engine: v1alpha1.Engine(c.GitOps)}
	if team, tenant, isTenant := strings.Cut(c.DedicatedTo, "/"); isTenant {
		options.DedicatedTo = &v1alpha1.Dedication{Team: team, Tenant: tenant}
	} else if c.DedicatedTo != "" {
		options.DedicatedTo = &v1alpha1.Dedication{ComplianceTier: v1alpha1.ComplianceTier(c.DedicatedTo)}
	}
	if c.Create != "" {
		return c.Create, r.AddCreated(scaffold.CreateOptions{
			Name: c.Create, Account: c.Account, Region: c.Region, Version: cmp.Or(c.KubernetesVersion, newClusterVersion), CIDR: c.CIDR,
			AvailabilityZones: c.AvailabilityZones, PublicAccessCIDRs: c.PublicAccess, Admins: c.Admin,
		}, options)
	}
	if progress.IsTerminal(s.In) {
		s.complain("init reads a cluster on standard input; run `aws eks describe-cluster --name NAME | leasehold init`, or add --create NAME")
		return "", exitUsage
	}
	eks, errEKS := scaffold.ReadCluster(s.In)
	if errEKS != nil {
		errEKS = fmt.Errorf("cannot read standard input: %w", errEKS)
	}
	vpcs, errVPCs := readList("--vpcs", c.VPCs, scaffold.ReadVPCs)
	subnets, errSubnets := readList("--subnets", c.Subnets, scaffold.ReadSubnets)
	if errors.Join(errEKS, errVPCs, errSubnets) != nil {
		for _, err := range slices.DeleteFunc([]error{errEKS, errVPCs, errSubnets}, func(err error) bool { return err == nil }) {
			s.complain(err.Error())
		}
		return "", exitInvalid
	}
	return r.AddExisting(scaffold.ExistingCluster{EKS: eks, VPCs: vpcs, Subnets: subnets, Name: c.Name, Spoke: c.Spoke}, options)
}

// readList reads the file that a flag names, if it names one.
func readList[T any](flag, path string, read func(io.Reader) ([]T, error)) ([]T, error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", flag, err)
	}
	defer file.Close()
	list, err := read(file)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s %s: %w", flag, path, err)
	}
	return list, nil
}
