package emulator

import (
	"cmp"
	"slices"
	"strings"

	"leasehold.dev/leasehold/test/conformance/emulator/wire"
)

// eksName names a cluster or a node group. EKS calls the cluster "name" in some operations and "clusterName" in others.
type eksName struct {
	Name          string `json:"name,omitempty"`
	ClusterName   string `json:"clusterName,omitempty"`
	NodegroupName string `json:"nodegroupName,omitempty"`
}

type eksCluster struct{ Arn, Version string }

type scaling struct{ MinSize, MaxSize, DesiredSize *int }

type nodeGroup struct {
	NodegroupArn, NodegroupName, ClusterName string
	Version, NodeRole, Status                string
	Subnets                                  []string
	ScalingConfig                            scaling
}

// update is a change to a cluster or node group. Here it has succeeded as soon as it is made.
type update struct {
	ID        string `json:"id"`
	Status    string `json:"status"`
	Type      string `json:"type"`
	CreatedAt int64  `json:"createdAt"`
}

type updateOutput struct {
	Update update `json:"update"`
}

const (
	eksInvalid  = "InvalidParameterException"
	eksNotFound = "ResourceNotFoundException"
	eksInUse    = "ResourceInUseException"
)

func eksHandlers() handlers {
	return handlers{
		"CreateCluster":          correct(createCluster),
		"UpdateClusterConfig":    correct(updateClusterConfig),
		"DeleteCluster":          correct(deleteCluster),
		"DescribeCluster":        mend(describeEKSCluster, "cluster"),
		"UpdateClusterVersion":   correct(updateClusterVersion),
		"CreateNodegroup":        correct(createNodeGroup),
		"DescribeNodegroup":      mend(describeNodeGroup, "nodegroup"),
		"UpdateNodegroupConfig":  correct(updateNodeGroupConfig),
		"UpdateNodegroupVersion": correct(updateNodeGroupVersion),
		"DeleteNodegroup": mend(func(x *exchange, seen nodeGroup, object wire.Document) error {
			defer delete(x.state.tags, seen.NodegroupArn)
			defer delete(x.state.versions, seen.NodegroupArn)
			return describeNodeGroup(x, seen, object)
		}, "nodegroup"),
		"DescribeUpdate": correct(func(x *exchange, in struct{ UpdateID string }) (any, error) {
			found, ok := x.state.updates[in.UpdateID]
			if !ok {
				return nil, missing(eksNotFound, "No update has the ID %s.", in.UpdateID)
			}
			return updateOutput{found}, nil
		}),

		// moto tags only clusters.
		"ListTagsForResource": frontTags(nil),
		"TagResource":         frontTags(nil),
		"UntagResource":       frontTags(nil),

		"CreatePodIdentityAssociation":   echo(createAssociation),
		"DescribePodIdentityAssociation": echo(onAssociation),
		"UpdatePodIdentityAssociation":   echo(onAssociation),
		"DeletePodIdentityAssociation":   echo(onAssociation),
		"ListPodIdentityAssociations":    echo(listAssociations),
		"CreateAccessEntry":              echo(createAccessEntry),
		"DescribeAccessEntry":            echo(onAccessEntry),
		"UpdateAccessEntry":              echo(onAccessEntry),
		"DeleteAccessEntry":              echo(onAccessEntry),
		"ListAccessEntries":              echo(listAccessEntries),
		"AssociateAccessPolicy":          echo(onAccessPolicies),
		"DisassociateAccessPolicy":       echo(onAccessPolicies),
		"ListAssociatedAccessPolicies":   echo(onAccessPolicies),
		"CreateAddon":                    echo(createAddon),
		"DescribeAddon":                  echo(onAddon),
		"UpdateAddon":                    echo(onAddon),
		"DeleteAddon":                    echo(onAddon),
		"ListAddons":                     echo(listAddons),
	}
}

func (s session) eksCluster(name string) (eksCluster, error) {
	var found struct{ Cluster eksCluster }
	err := s.do("eks", "DescribeCluster", eksName{Name: name}, &found)
	return found.Cluster, err
}

func (s session) nodeGroup(cluster, name string) (nodeGroup, error) {
	var found struct{ Nodegroup nodeGroup }
	err := s.do("eks", "DescribeNodegroup", eksName{ClusterName: cluster, NodegroupName: name}, &found)
	return found.Nodegroup, err
}

func (x *exchange) newUpdate(kind string) updateOutput {
	u := update{ID: newUUID(), Status: "Successful", Type: kind, CreatedAt: epochNow()}
	x.state.updates[u.ID] = u
	return updateOutput{u}
}

// updateClusterVersion goes up by one minor version, and only when every node group has the cluster's version, as EKS documents.
func updateClusterVersion(x *exchange, in struct{ Name, Version string }) (any, error) {
	cluster, err := x.eksCluster(in.Name)
	if err != nil {
		return nil, err
	}
	next := versionNumbers(cluster.Version)
	next[len(next)-1]++
	if !slices.Equal(versionNumbers(in.Version), next) {
		return nil, refusal(eksInvalid, "Unsupported Kubernetes minor version update from %s to %s", cluster.Version, in.Version)
	}
	for arn, version := range x.state.versions {
		if strings.HasPrefix(arn, x.arn("eks", "nodegroup/"+in.Name+"/")) && version != cluster.Version {
			return nil, refusal(eksInvalid, "The node group %s has version %s, and must first be updated to the cluster's %s.", arn, version, cluster.Version)
		}
	}
	x.state.versions[cluster.Arn] = in.Version
	return x.newUpdate("VersionUpdate"), nil
}

// createNodeGroup gives a group the cluster's version, which is the only one that EKS accepts, and checks what it refers to.
func createNodeGroup(x *exchange, in nodeGroup) (any, error) {
	cluster, err := x.eksCluster(in.ClusterName)
	switch {
	case err != nil:
		return x.send()
	case cmp.Or(in.Version, cluster.Version) != cluster.Version:
		return nil, refusal(eksInvalid, "A new node group must have the cluster's version %s, not %s.", cluster.Version, in.Version)
	case x.lacksRole(in.NodeRole):
		return nil, refusal(eksInvalid, "The node role %s does not exist.", in.NodeRole)
	}
	if err := cmp.Or(in.ScalingConfig.check(), x.checkNetwork(eksInvalid, in.Subnets, nil)); err != nil {
		return nil, err
	}
	return mend(func(x *exchange, seen nodeGroup, object wire.Document) error {
		x.state.versions[seen.NodegroupArn] = cluster.Version
		x.keepTags(seen.NodegroupArn)
		return describeNodeGroup(x, seen, object)
	}, "nodegroup")(x)
}

func (s scaling) check() error {
	if s.MinSize == nil || s.MaxSize == nil || s.DesiredSize == nil {
		if s == (scaling{}) {
			return nil
		}
		return refusal(eksInvalid, "A scaling configuration needs minSize, maxSize and desiredSize.")
	}
	if *s.MinSize < 0 || *s.MaxSize < 1 || *s.DesiredSize < *s.MinSize || *s.DesiredSize > *s.MaxSize {
		return refusal(eksInvalid, "The desired size %d must lie between the minimum %d and the maximum %d, which must be at least 1.", *s.DesiredSize, *s.MinSize, *s.MaxSize)
	}
	return nil
}

// describeNodeGroup shows the version, tags and status that the front keeps, and EKS's default pace of updates.
// It leaves out the SSH key that moto gives every group, which would make the provider replace it.
func describeNodeGroup(x *exchange, seen nodeGroup, object wire.Document) error {
	version := x.state.versions[seen.NodegroupArn]
	object.Set(struct {
		Version        string `json:"version"`
		ReleaseVersion string `json:"releaseVersion"`
		Status         string `json:"status"`
		Tags           tags   `json:"tags"`
	}{version, version + ".0-20260101", x.emulator.statusOf(seen.NodegroupName, seen.Status), x.state.tags[seen.NodegroupArn]})
	delete(object, "remoteAccess")
	for _, resources := range object.Objects("resources") {
		delete(resources, "remoteAccessSecurityGroup")
	}
	if object["updateConfig"] == nil {
		type pace struct {
			MaxUnavailable int `json:"maxUnavailable"`
		}
		object.Set(map[string]pace{"updateConfig": {1}})
	}
	return nil
}

// updateNodeGroupConfig checks the sizes that result from the change, and records the update, which moto cannot describe.
func updateNodeGroupConfig(x *exchange, in nodeGroup) (any, error) {
	current, err := x.nodeGroup(in.ClusterName, in.NodegroupName)
	if err != nil {
		return x.send()
	}
	given, was := in.ScalingConfig, current.ScalingConfig
	sizes := scaling{cmp.Or(given.MinSize, was.MinSize), cmp.Or(given.MaxSize, was.MaxSize), cmp.Or(given.DesiredSize, was.DesiredSize)}
	if err := sizes.check(); err != nil {
		return nil, err
	}
	if _, err := x.forward(); err != nil {
		return nil, err
	}
	return x.newUpdate("ConfigUpdate"), nil
}

// updateNodeGroupVersion moves a group to the cluster's version, or to one between its own and that.
func updateNodeGroupVersion(x *exchange, in nodeGroup) (any, error) {
	group, err := x.nodeGroup(in.ClusterName, in.NodegroupName)
	if err != nil {
		return nil, err
	}
	cluster, err := x.eksCluster(in.ClusterName)
	if err != nil {
		return nil, err
	}
	version := cmp.Or(in.Version, cluster.Version)
	wanted := versionNumbers(version)
	if slices.Compare(wanted, versionNumbers(group.Version)) < 0 || slices.Compare(wanted, versionNumbers(cluster.Version)) > 0 {
		return nil, refusal(eksInvalid, "The version %s is not between the node group's %s and the cluster's %s.", version, group.Version, cluster.Version)
	}
	x.state.versions[group.NodegroupArn] = version
	return x.newUpdate("VersionUpdate"), nil
}
