package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/cli/page"
	"leasehold.dev/leasehold/fn/internal/cli/scaffold"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit/schema"
)

// folderFlags are the flags of a command that writes files.
type folderFlags struct {
	Platform string `default:"platform" help:"The folder of the platform's records. Defaults to ${default}." placeholder:"DIR"`
	Tenants  string `default:"tenants" help:"The folder of the claims. Defaults to ${default}." placeholder:"DIR"`
	Force    bool   `help:"Replace files that exist."`
}

// open reads the folders that exist.
func (f folderFlags) open(ctx context.Context) (*scaffold.Repository, error) {
	in, _ := schema.Input(nil) // The defaults are valid.
	r := &scaffold.Repository{Platform: f.Platform, Tenants: f.Tenants, Input: in}
	var folders []string
	for _, folder := range []string{f.Platform, f.Tenants} {
		info, err := os.Stat(folder)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, err
		case !info.IsDir():
			return nil, fmt.Errorf("%s is not a folder; move it, or name another with --platform or --tenants", folder)
		default:
			folders = append(folders, folder)
		}
	}
	if len(folders) == 0 {
		return r, nil
	}
	trees, err := load.Options{}.Read(ctx, folders, nil)
	if err != nil {
		return nil, err
	}
	if len(trees) > 1 {
		return nil, errors.New("these folders have overlays for several hubs; name one hub's folders with --platform and --tenants")
	}
	r.Tree = trees[0]
	return r, nil
}

// save writes the drafts, unless one has a problem or would replace a file without --force.
func (f folderFlags) save(s Streams, r *scaffold.Repository) error {
	existing := r.Existing()
	if len(existing) > 0 && !f.Force {
		for _, path := range existing {
			remedy := "add --force to replace it"
			if path == r.HubFile() {
				remedy += ", or --spoke to register another cluster with that hub"
			}
			s.complain(path + " exists, so nothing was written; " + remedy)
		}
		return exitInvalid
	}
	found := r.Check()
	if len(found.Problems) > 0 {
		err := s.refuse(found.Problems)
		s.complain("the new files would not pass `leasehold check`, so nothing was written")
		return err
	}
	if err := r.Write(); err != nil {
		return err
	}
	var report strings.Builder
	for _, file := range r.Drafts {
		verb := "Wrote "
		if slices.Contains(existing, file.Path) {
			verb = "Replaced "
		}
		report.WriteString(verb + page.Printable(file.Path) + "\n")
	}
	return errors.Join(write(s.Out, report.String()), s.warn(found.Warnings))
}

type newCommand struct {
	Tenant    tenantID `arg:"" help:"The team and the tenant, such as alpha/shop." name:"team/name"`
	Cluster   string   `help:"The tenant's TenantCluster. Defaults to the one that is dedicated to this tenant, or else the local one." placeholder:"NAME"`
	Tier      string   `default:"" enum:",standard,elevated,hipaa,pci" help:"The compliance tier: standard, elevated, hipaa or pci. Defaults to the one that the cluster is dedicated to, or else standard." placeholder:"TIER"`
	Datastore []string `help:"A store, such as orders=relational. Repeatable." placeholder:"NAME=KIND"`
	Repo      string   `help:"The Git repository of the tenant's app." placeholder:"URL"`
	Path      string   `help:"The app's folder in that repository. Defaults to its root." placeholder:"DIR"`
	Branch    string   `help:"The branch that the app follows. Defaults to main." placeholder:"NAME"`
	folderFlags

	options scaffold.TenantOptions
}

func (*newCommand) Help() string {
	return `It writes tenants/TEAM/NAME.yaml. If the Team is missing, it also writes platform/team-TEAM.yaml, with the namespace of its claims. It writes nothing that would fail "leasehold check".

Examples:

    leasehold new alpha/shop
    leasehold new alpha/shop --datastore orders=relational --repo https://github.com/example/shop --path deploy
    leasehold new care/records --cluster clinical`
}

// AfterApply turns the flags into the claim's fields.
func (c *newCommand) AfterApply() error {
	c.options = c.Tenant.options()
	c.options.Cluster, c.options.Tier = c.Cluster, v1alpha1.ComplianceTier(c.Tier)
	c.options.App = v1alpha1.App{Name: "app", RepoURL: c.Repo, Path: c.Path, Branch: c.Branch}
	var faults []string
	if c.Tenant == "" {
		faults = append(faults, "the tenant's name is empty; write TEAM/NAME, such as alpha/shop")
	}
	if c.Repo == "" && cmp.Or(c.Path, c.Branch) != "" {
		faults = append(faults, "--path and --branch describe an app; add --repo")
	}
	for _, store := range c.Datastore {
		name, kind, hasKind := strings.Cut(store, "=")
		if !hasKind {
			faults = append(faults, fmt.Sprintf("--datastore %q has no kind; write NAME=KIND, such as orders=relational", store))
		}
		c.options.Datastores = append(c.options.Datastores, v1alpha1.Datastore{Name: name, Kind: v1alpha1.DatastoreKind(kind)})
	}
	return usageError(faults)
}

func usageError(faults []string) error {
	if len(faults) == 0 {
		return nil
	}
	return errors.New(strings.Join(faults, "; "))
}

func (id tenantID) options() scaffold.TenantOptions {
	team, name, _ := strings.Cut(string(id), "/")
	return scaffold.TenantOptions{Team: team, Name: name}
}

func (c *newCommand) Run(ctx context.Context, s Streams) error {
	r, err := c.open(ctx)
	if err != nil {
		return err
	}
	if err := r.AddTenant(c.options); err != nil {
		return err
	}
	return c.save(s, r)
}
