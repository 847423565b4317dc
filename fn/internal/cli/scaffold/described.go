package scaffold

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	kyaml "k8s.io/apimachinery/pkg/util/yaml"
)

// An EKSCluster is the part of `aws eks describe-cluster` that a record is made from.
type EKSCluster struct {
	Name, ARN, Version, Status, Endpoint string
	CertificateAuthority                 struct{ Data string }
	AccessConfig                         struct{ AuthenticationMode string }
	ComputeConfig                        struct{ Enabled bool }
	KubernetesNetworkConfig              struct{ IPFamily, ServiceIPv4CIDR string }
	ResourcesVPCConfig                   struct {
		VPCID, ClusterSecurityGroupID string
		SubnetIDs                     []string
		EndpointPublicAccess          *bool
	}
}

// A VPC is an item of `aws ec2 describe-vpcs`.
type VPC struct {
	VPCID, CIDRBlock        string
	CIDRBlockAssociationSet []struct {
		CIDRBlock      string
		CIDRBlockState struct{ State string }
	}
}

// A Subnet is an item of `aws ec2 describe-subnets`.
type Subnet struct {
	SubnetID, AvailabilityZone, CIDRBlock string
	MapPublicIPOnLaunch                   bool
	Tags                                  []struct{ Key string }
}

var clusterARN = regexp.MustCompile(`^arn:aws[a-z-]*:eks:([a-z0-9-]+):([0-9]{12}):cluster/(.+)$`)

// ReadCluster reads the output of `aws eks describe-cluster`, with or without `--query cluster`.
func ReadCluster(r io.Reader) (*EKSCluster, error) {
	const command = "aws eks describe-cluster --name NAME"
	var output struct {
		Cluster *EKSCluster
		EKSCluster
	}
	if err := decode(r, &output, command); err != nil {
		return nil, err
	}
	c := &output.EKSCluster
	if output.Cluster != nil {
		c = output.Cluster
	}
	if !clusterARN.MatchString(c.ARN) {
		return nil, fmt.Errorf("it has no EKS cluster's ARN; give the whole output of `%s`", command)
	}
	return c, nil
}

// ReadVPCs reads the output of `aws ec2 describe-vpcs`.
func ReadVPCs(r io.Reader) ([]VPC, error) {
	const command = "aws ec2 describe-vpcs"
	var output struct{ VPCs []VPC }
	err := decode(r, &output, command)
	if err == nil && output.VPCs == nil {
		err = fmt.Errorf("it has no list of VPCs; give the whole output of `%s`", command)
	}
	return output.VPCs, err
}

// ReadSubnets reads the output of `aws ec2 describe-subnets`.
func ReadSubnets(r io.Reader) ([]Subnet, error) {
	const command = "aws ec2 describe-subnets"
	var output struct{ Subnets []Subnet }
	err := decode(r, &output, command)
	if err == nil && output.Subnets == nil {
		err = fmt.Errorf("it has no list of subnets; give the whole output of `%s`", command)
	}
	return output.Subnets, err
}

// decode reads the one JSON or YAML document that a command of the AWS CLI printed.
func decode(r io.Reader, into any, command string) error {
	text, err := io.ReadAll(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return fmt.Errorf("it is empty, as it is when the AWS CLI fails; give the output of `%s`", command)
	}
	decoder := kyaml.NewYAMLOrJSONDecoder(bytes.NewReader(text), len(text))
	if err := decoder.Decode(into); err != nil {
		return fmt.Errorf("it is not the JSON or YAML of `%s` (%w); add --output json, and no --query", command, err)
	}
	var more any
	if err := decoder.Decode(&more); !errors.Is(err, io.EOF) {
		return fmt.Errorf("it goes on after its first document; give the output of one `%s`", command)
	}
	return nil
}
