package eks

import (
	"fmt"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/resource"
	"leasehold.dev/leasehold/fn/internal/core/tags"
)

const (
	keyLookUp   = "eks-lookup"
	keyLogGroup = "log-group"
	// LogDays is how long the control plane's logs are kept. PCI DSS asks for a year.
	LogDays = 365
)

// checks composes the first step, which learns what AWS already has under the cluster's name. Nothing that is billed is created before it is ready.
func (c *Creation) checks() []resource.Resource {
	if c.Preview || c.f.Observed.Has(c.Cluster.EKSKey()) {
		return append(c.tryTeardown(), c.logGroup())
	}
	return append(c.tryTeardown(), c.lookUp(), c.logGroup().After(keyLookUp))
}

// lookUp composes the resource that looks for an EKS cluster of the same name. Without it, the record would take over whichever cluster has that name.
func (c *Creation) lookUp() resource.Resource {
	place, seen := c.Cluster.AWS, c.f.Observed.Get(keyLookUp)
	r := c.f.AWS(keyLookUp, resource.LookedUp(c.Cluster.ProviderConfigs.Provision), place.ClusterName, &aws.EKSCluster{Region: place.Region})
	switch {
	case seen.NotFound():
		r.Optional = true
	case !seen.Exists():
	case tagsInAWS(seen)[v1alpha1.LabelCluster] != c.Cluster.Name:
		r.Blocked = fmt.Sprintf("EKS cluster %s exists, and no record called %s created it; delete this record, and write one with another "+
			"aws.clusterName, or one without create to register that cluster", place.ClusterName, c.Cluster.Name)
	default:
		r.Optional = true
	}
	return r
}

// LogGroupName returns the name of the log group that EKS writes a cluster's logs to.
func LogGroupName(c model.Cluster) string { return "/aws/eks/" + c.AWS.ClusterName + "/cluster" }

// logGroup composes the log group, whose tags hold the inventory. The provider may not change a group until its tags have been read and trusted.
func (c *Creation) logGroup() resource.Resource {
	seen := c.f.Observed.Get(keyLogGroup)
	group := &aws.LogGroup{Region: c.Cluster.AWS.Region, RetentionInDays: LogDays, Tags: tags.Merge(c.f.Tags, c.inventory.tags())}
	if c.lacksVPC() && !c.Preview && !c.Cluster.Decommissioning() {
		group.Tags[tagCreatingVPC] = c.RecordUID
	}
	r := c.named(keyLogGroup, LogGroupName(c.Cluster), group)
	if c.Armed {
		r.Annotate(v1alpha1.AnnotationArmed, "true")
	}
	if !c.inOwnAccount(seen) && seen.Exists() {
		r.Blocked = fmt.Sprintf("the provision credential %s is not for account %s, and has made %s; correct the credential, and delete what it has made there",
			c.Cluster.ProviderConfigs.Provision, c.Cluster.AWS.AccountID, seen.Status.AtProvider.ARN)
	}
	if c.Preview || seen.May("Update") {
		return r
	}
	if seen.Exists() && r.Blocked == "" {
		r.Blocked = c.whyNotOurs(tagsInAWS(seen))
	}
	if !seen.Exists() || r.Blocked != "" {
		r.Spec().ManagementPolicies = resource.CreateOnly
	}
	return r
}

// inOwnAccount reports whether the provider has found a log group in the record's account.
func (c *Creation) inOwnAccount(logGroup *observed.Resource) bool {
	return strings.HasPrefix(logGroup.Status.AtProvider.ARN, c.Cluster.ARN("logs", ""))
}

// unlisted returns, in order, the fields of the record that lack something which an earlier record created.
func (c *Creation) unlisted(earlier inventory) []string {
	var fields []string
	settings := c.settings()
	for key, word := range earlier.ids {
		switch field := fieldOf(key); {
		case settings[key] != "" || slices.Contains(c.inVPC, key):
		case strings.HasPrefix(key, model.NodeKeyPrefix):
			fields = append(fields, field+", which was "+word)
		default:
			fields = append(fields, field)
		}
	}
	slices.Sort(fields)
	return slices.Compact(fields)
}

// lacksVPC reports whether the record is to create a VPC, and knows of none.
func (c *Creation) lacksVPC() bool { return c.Cluster.Create.VPC != nil && c.assignedID(keyVPC) == "" }

// whyNotOurs says why a log group with some tags shows that the record must not go on. It is empty if the record may.
func (c *Creation) whyNotOurs(inAWS aws.Tags) string {
	place := c.Cluster.AWS
	target := fmt.Sprintf("--region %s --resource-arn %s", place.Region, c.Cluster.ARN("logs", "log-group:"+LogGroupName(c.Cluster)))
	unlisted := c.unlisted(parseInventory(inAWS))
	switch owner, creator := inAWS[v1alpha1.LabelCluster], inAWS[tagCreatingVPC]; {
	case owner != c.Cluster.Name:
		return fmt.Sprintf("log group %s is left from a cluster that no record called %s created; delete it, or keep its logs with `aws logs tag-resource %s --tags %s=%s`",
			LogGroupName(c.Cluster), c.Cluster.Name, target, v1alpha1.LabelCluster, c.Cluster.Name)
	case len(unlisted) > 0:
		return fmt.Sprintf("an earlier record created more than this one lists, which would be left behind; set these as they were, and edit them once the record is Ready: %s; "+
			"to correct the zones, delete this record first", strings.Join(unlisted, "; "))
	case !c.lacksVPC() || c.f.Observed.Has(keyVPC):
		return ""
	case c.f.Observed.Get(keyLookUp).Exists():
		return fmt.Sprintf("EKS cluster %s exists, but its log group does not list its network, so a second VPC would be made; "+
			"delete this record, and write one that gives the cluster's VPC in aws.vpc, in place of create.vpc", place.ClusterName)
	case creator != "" && creator != c.RecordUID:
		return fmt.Sprintf("an earlier record was deleted while it created the VPC, and may have left an empty one; delete any that "+
			"`aws ec2 describe-vpcs --region %s --filters Name=tag:%s,Values=%s` lists, and then run `aws logs untag-resource %s --tag-keys %s`",
			place.Region, v1alpha1.LabelCluster, c.Cluster.Name, target, tagCreatingVPC)
	}
	return ""
}

// awaitInventory holds a VPC back until AWS shows that this record is creating it, and its contents until AWS shows its ID.
// So a VPC that the inventory lacks is always empty, and a later record always knows that there may be one.
func (c *Creation) awaitInventory(network []resource.Resource) {
	inAWS := tagsInAWS(c.f.Observed.Get(keyLogGroup))
	creator, announced := inAWS[tagCreatingVPC]
	recorded := parseInventory(inAWS).ids[keyVPC]
	for i := range network {
		switch r := &network[i]; {
		case r.Key == keyVPC && c.lacksVPC() && (!announced || creator != c.RecordUID):
			r.HeldFor = "the log group's tags to announce the VPC"
		case r.Key != keyVPC && (recorded == "" || recorded != c.assignedID(keyVPC)):
			r.HeldFor = "the log group's tags to hold the VPC's ID"
		}
	}
}
