package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/page"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
	"leasehold.dev/leasehold/fn/internal/pipeline/compose/eks"
)

// A ClusterExplanation describes a TenantCluster, and the cluster that it creates if it creates one.
type ClusterExplanation struct {
	Cluster string        `json:"cluster"`
	Zone    v1alpha1.Zone `json:"zone"`
	Local   bool          `json:"local"`
	// ARN names the EKS cluster, if the record says where it is.
	ARN         string               `json:"arn,omitempty"`
	DedicatedTo *v1alpha1.Dedication `json:"dedicatedTo,omitempty"`
	// Tenants names those that are placed on it.
	Tenants []string  `json:"tenants"`
	Created *Creation `json:"created,omitempty"`
}

// A Creation describes a cluster that Leasehold creates.
type Creation struct {
	v1alpha1.ClusterCreation `json:",inline"`

	// ExistingVPC is the ID of the VPC that it is built in, if the record creates none.
	ExistingVPC string   `json:"existingVPC,omitempty"`
	Subnets     []Subnet `json:"subnets,omitempty"`
	// Endpoints names the AWS services that have an endpoint in its VPC.
	Endpoints []string `json:"endpoints,omitempty"`
	LogGroup  string   `json:"logGroup"`
	// Engine is the GitOps engine that is installed, with its version.
	Engine string `json:"engine,omitempty"`
}

// A Subnet is one subnet of a created VPC.
type Subnet struct {
	Zone string `json:"zone"`
	Use  string `json:"use"`
	CIDR string `json:"cidr"`
}

// Cluster explains a record that has no problems.
func Cluster(s *declared.Set, record *admit.Cluster) *ClusterExplanation {
	c := record.Model()
	e := &ClusterExplanation{Cluster: c.Name, Zone: c.Zone, Local: c.Local, ARN: c.Info()["CLUSTER_ARN"], DedicatedTo: c.DedicatedTo, Tenants: []string{}}
	for _, t := range s.Tenants {
		if on := t.Spec.Cluster; (on == "" && c.Local) || slices.Contains(s.Platform.Called(on), record) {
			e.Tenants = append(e.Tenants, t.ID())
		}
	}
	slices.Sort(e.Tenants)
	if c.Create == nil {
		return e
	}
	e.Created = &Creation{ClusterCreation: *c.Create, LogGroup: eks.LogGroupName(c), Engine: model.InstalledEngine(c.GitOps)}
	if c.Create.VPC == nil {
		e.Created.ExistingVPC = c.AWS.VPC.ID
		return e
	}
	e.Created.Endpoints = slices.Concat(model.GatewayServices, model.InterfaceServices)
	for _, subnet := range model.SubnetsIn(c.Create.VPC) {
		e.Created.Subnets = append(e.Created.Subnets, Subnet{Zone: subnet.Zone, Use: string(subnet.Use), CIDR: subnet.CIDR})
	}
	return e
}

// Write lays the explanation out.
func (e *ClusterExplanation) Write(p page.Page) {
	p.Title("Cluster " + e.Cluster)
	origin := "registered; Leasehold does not change its network, control plane or shared nodes"
	if e.Created != nil {
		origin = "created by Leasehold"
	}
	items := []page.Item{{Label: "Origin", Text: origin}, {Label: "Zone", Text: string(e.Zone)}}
	if e.ARN != "" {
		items = append(items, page.Item{Label: "EKS", Text: e.ARN})
	}
	if to := e.DedicatedTo; to != nil {
		items = append(items, page.Item{Label: "Dedicated", Text: "to " + cmp.Or(string(to.ComplianceTier), to.Team+"/"+to.Tenant)})
	}
	p.List(append(items, page.Item{Label: "Tenants", Text: cmp.Or(strings.Join(e.Tenants, ", "), "none")}))
	if e.Created != nil {
		e.Created.write(p)
	}
}

func (c *Creation) write(p page.Page) {
	addons := slices.Clone(model.Addons)
	for i, name := range addons {
		addons[i] = strings.TrimSpace(name + " " + c.Addons[name])
	}
	p.Heading("What runs")
	p.List([]page.Item{
		{Label: "Kubernetes", Text: fmt.Sprintf("%s, with every control-plane log kept for %d days in %s", c.Version, eks.LogDays, c.LogGroup)},
		{Label: "Nodes", Text: fmt.Sprintf("%d to %d of %s", c.Nodes.Min, c.Nodes.Max, c.Nodes.InstanceType)},
		{Label: "Add-ons", Text: strings.Join(addons, ", ") + "; network policies are enforced in strict mode"},
		{Label: "GitOps", Text: cmp.Or(c.Engine, "Leasehold installs no engine")},
	})

	p.Heading("Who gets in")
	api := page.Item{Tone: page.Warning, Label: "API", Text: admit.PrivateAPI}
	if len(c.PublicAccessCIDRs) > 0 {
		api = page.Item{Label: "API", Text: "from the VPC, and from " + strings.Join(c.PublicAccessCIDRs, ", ")}
	}
	items := []page.Item{api}
	for _, arn := range c.AdminARNs {
		items = append(items, page.Item{Label: "Administrator", Text: arn})
	}
	p.List(items)

	p.Heading("Network")
	if c.VPC == nil {
		p.Paragraph(page.Plain, "It is built in "+c.ExistingVPC+", whose routes and endpoints are yours to make. A teardown leaves that VPC alone.")
	} else {
		p.Paragraph(page.Plain, fmt.Sprintf("VPC %s has %s, and endpoints for %s.", c.VPC.CIDR, page.Count(model.NATGateways(c.VPC), "NAT gateway"), strings.Join(c.Endpoints, ", ")))
		rows := [][]string{{"Zone", "Subnet", "Range"}}
		for _, subnet := range c.Subnets {
			rows = append(rows, []string{subnet.Zone, subnet.Use, subnet.CIDR})
		}
		p.Table(rows)
	}

	p.Heading("Retention")
	switch {
	case c.Lifecycle == v1alpha1.ClusterDecommissioning:
		p.Paragraph(page.Danger, "It is being torn down. Its logs stay, and so does a created VPC for as long as a retained store is in it.")
	case c.DeletionPolicy == v1alpha1.Delete:
		p.Paragraph(page.Warning, "It is armed: it has no deletion protection, and lifecycle: decommissioning tears it down once no tenant is on it.")
	default:
		p.Paragraph(page.Plain, "It has deletion protection, and stays if its record is deleted. Tearing it down takes two changes and the teardown credential.")
	}
}
