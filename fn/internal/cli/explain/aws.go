package explain

import (
	"fmt"
	"strings"

	"leasehold.dev/leasehold/fn/internal/cli/page"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/tags"
	"leasehold.dev/leasehold/fn/internal/datastore"
	"leasehold.dev/leasehold/fn/internal/pipeline/compose/isolation"
)

// Nodes are a tenant's dedicated nodes.
type Nodes struct {
	InstanceType string `json:"instanceType"`
	AMIType      string `json:"amiType"`
	MaxSize      int64  `json:"maxSize"`
}

// describeAWS adds what the tenant's records decide about its place in AWS.
func (e *Explanation) describeAWS(t *model.Tenant) {
	e.Tags, e.CreatedCluster = t.Tags, t.Cluster.IsCreated()
	if t.OwnsNodes() {
		node := t.Cluster.NodeType()
		e.Nodes = &Nodes{InstanceType: node.Name, AMIType: node.AMIType, MaxSize: isolation.MostNodes(t)}
	}
	if len(datastore.KindsInVPC(datastore.GroupedStores(t))) > 0 {
		e.NodeSecurityGroups = t.Cluster.NodeSecurityGroups()
	}
}

func (e *Explanation) awsItems() []page.Item {
	var items []page.Item
	if e.CreatedCluster {
		items = append(items, page.Item{Label: "Cluster", Text: "Leasehold creates it, so its IDs here are placeholders, and AWS adds the ranges of S3 and DynamoDB to its endpoints; " +
			"see explain --cluster " + e.Cluster})
	}
	if e.Nodes != nil {
		items = append(items, page.Item{Label: "Nodes", Text: fmt.Sprintf("up to %d of %s, running %s", e.Nodes.MaxSize, e.Nodes.InstanceType, e.Nodes.AMIType)})
	}
	if len(e.NodeSecurityGroups) > 0 {
		items = append(items, page.Item{Label: "Stores", Text: "admit nodes in " + strings.Join(e.NodeSecurityGroups, ", ")})
	}
	if len(e.Tags) > 0 {
		items = append(items, page.Item{Label: "AWS tags", Text: tags.Text(e.Tags)})
	}
	return items
}
