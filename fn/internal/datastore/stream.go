package datastore

import (
	"cmp"
	"regexp"
	"strings"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/charge"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
	"leasehold.dev/leasehold/fn/internal/core/iam"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/naming"
	"leasehold.dev/leasehold/fn/internal/core/observed"
)

const (
	partStream = "stream"
	streamPort = 9098
)

var stream = &Kind{
	Name:       v1alpha1.Stream,
	OtherNames: []string{"kafka", "msk"},
	Service:    "MSK Serverless",
	Primary:    partStream,
	Emits:      []aws.Parameters{aws.ServerlessCluster{}},

	// AWS allows 64, but a grant names a stream four times, and 24 must fit one IAM policy.
	NameLimit: 32,
	ValidName: regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9-]{0,63}$`),
	// The provider knows a stream by its ARN, which ends in an ID that AWS assigns.
	ToExternal: func(c model.Cluster, _ *v1alpha1.Datastore, name string) string {
		if strings.HasPrefix(name, c.ARN("kafka", "cluster/")) {
			return name
		}
		return ""
	},
	FromExternal: func(arn string) string {
		if parts := strings.Split(arn, "/"); len(parts) == 3 {
			return parts[1]
		}
		return ""
	},

	Ports:        &PortRange{From: streamPort, To: streamPort},
	FixedSubnets: 5,

	Locate:   locateStream,
	Grants:   grantStream,
	Optional: []string{"kafka-cluster:AlterTopic", "kafka-cluster:DescribeClusterDynamicConfiguration", "kafka-cluster:DescribeTopicDynamicConfiguration"},
	compose:  composeStream,
	cost:     streamCost,

	Manage: []string{
		"kafka:CreateClusterV2", "kafka:DescribeCluster*", "kafka:GetBootstrapBrokers", "kafka:ListTagsForResource", "kafka:TagResource", "kafka:UntagResource",
	},
	Destroy: []string{"kafka:DeleteCluster"},
	Data:    []string{"kafka-cluster:*", "kafka:DeleteTopic", "kafka:UpdateTopic"},
	Named: func(c model.Cluster, pattern string) []string {
		return []string{anywhere(c, "kafka", "cluster/"+pattern)}
	},
	Evidence: map[compliance.ID]compliance.Evidence{
		compliance.Encrypted:     alwaysEncrypted,
		compliance.TenantKey:     {Unmet: true, Note: "MSK Serverless takes no customer key"},
		compliance.Recovery:      noBackups,
		compliance.FixedRecovery: noBackups,
		compliance.LongRecovery:  noBackups,
		compliance.LockedVault:   notInAWSBackup,
	},
}

func locateStream(t *model.Tenant, s *model.Store, state observed.State) model.Location {
	seen := state.Get(s.Key(partStream))
	brokers := observed.AtProvider[aws.ServerlessClusterObservation](seen).BootstrapBrokersSASLIAM
	if brokers == "" && s.Before != nil {
		brokers = s.Before.Endpoint
	}
	brokers = t.Assigned(brokers, "boot-preview.c1."+t.Cluster.Host("kafka-serverless")+":9098")
	return model.Location{
		ARN:      t.Assigned(cmp.Or(seen.Status.AtProvider.ARN, s.ExternalName), t.Cluster.ARN("kafka", "cluster/"+s.AWSName+"/"+naming.PlaceholderUUID(s.AWSName)+"-s1")),
		Endpoint: brokers,
		Bindings: map[string]string{"_BROKERS": brokers},
	}
}

// grantStream returns the statement for access to a stream. It matches the stream by name, which is unique
// in an account and region. A writer may create topics and add partitions, because the provider cannot.
func grantStream(c model.Cluster, g model.Grant) []iam.Statement {
	actions := []string{
		"kafka-cluster:AlterGroup", "kafka-cluster:Connect", "kafka-cluster:DescribeCluster", "kafka-cluster:DescribeClusterDynamicConfiguration",
		"kafka-cluster:DescribeGroup", "kafka-cluster:DescribeTopic", "kafka-cluster:DescribeTopicDynamicConfiguration", "kafka-cluster:ReadData",
	}
	within := func(resourceType string) string { return c.ARN("kafka", resourceType+"/"+g.Store.AWSName+"/*") }
	resources := []string{within("cluster"), within("group"), within("topic")}
	if g.Level == v1alpha1.ReadWrite {
		actions = append(actions,
			"kafka-cluster:AlterTopic", "kafka-cluster:AlterTransactionalId", "kafka-cluster:CreateTopic", "kafka-cluster:DescribeTransactionalId",
			"kafka-cluster:WriteData", "kafka-cluster:WriteDataIdempotently")
		resources = append(resources, within("transactional-id"))
	}
	return []iam.Statement{iam.Grant(actions, resources...)}
}

func composeStream(b *builder) {
	r := b.primary(&aws.ServerlessCluster{
		Region:               b.region,
		ClusterName:          b.Store.AWSName,
		ClientAuthentication: aws.ClientAuthentication{SASL: aws.SASL{IAM: aws.SASLIAM{Enabled: true}}},
		VPCConfig:            []aws.VPCConfig{{SubnetIDs: b.subnets(), SecurityGroupIDs: b.securityGroupIDs()}},
		Tags:                 b.tags,
	})
	r.OnDuplicate = AdoptionRemedy(b.tenant, v1alpha1.AdoptDatastorePrefix+b.Store.Name, "ARN")
	if b.Store.Location.Endpoint == "" {
		r.Lacks = "its brokers"
	}
	b.add(r)
}

func streamCost(*v1alpha1.Datastore, compliance.Requirements) charge.Bill {
	return charge.Bill{Charges: []charge.Charge{
		charge.Hourly("msk.cluster", 1, 1),
		charge.ByUsage("msk.partition", "partitions", "an hour each"),
		charge.ByUsage("msk.in", "data in", charge.PerGB),
		charge.ByUsage("msk.out", "data out", charge.PerGB),
		charge.ByUsage("msk.storage", "storage", charge.PerGBMonth),
	}}
}
