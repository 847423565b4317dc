package emulator

import (
	"regexp"

	"leasehold.dev/leasehold/apis/aws"
)

// Kinds says what each managed kind that Leasehold emits meets in the emulator. It is the lowest fidelity among the calls
// that the provider can make for the kind.
var Kinds = map[aws.Kind]Fidelity{
	aws.Role{}.Kind():                  Emulated,
	aws.RolePolicy{}.Kind():            Emulated,
	aws.RolePolicyAttachment{}.Kind():  Emulated,
	aws.OpenIDConnectProvider{}.Kind(): Emulated,

	aws.Key{}.Kind():   Corrected,
	aws.Alias{}.Kind(): Emulated,

	aws.SecurityGroup{}.Kind():            Corrected,
	aws.SecurityGroupIngressRule{}.Kind(): Corrected,

	aws.VPC{}.Kind():                                 Corrected,
	aws.Subnet{}.Kind():                              Corrected,
	aws.InternetGateway{}.Kind():                     Corrected,
	aws.RouteTable{}.Kind():                          Emulated,
	aws.Route{}.Kind():                               Corrected,
	aws.RouteTableAssociation{}.Kind():               Emulated,
	aws.EIP{}.Kind():                                 Corrected,
	aws.NATGateway{}.Kind():                          Corrected,
	aws.VPCEndpoint{}.Kind():                         Corrected,
	aws.VPCEndpointRouteTableAssociation{}.Kind():    Corrected,
	aws.VPCEndpointSubnetAssociation{}.Kind():        Corrected,
	aws.VPCEndpointSecurityGroupAssociation{}.Kind(): Corrected,

	aws.LogGroup{}.Kind(): Emulated,

	aws.Bucket{}.Kind():                                  Corrected,
	aws.BucketPolicy{}.Kind():                            Corrected,
	aws.BucketServerSideEncryptionConfiguration{}.Kind(): Corrected,
	aws.BucketPublicAccessBlock{}.Kind():                 Emulated,
	aws.BucketVersioning{}.Kind():                        Emulated,
	aws.BucketLifecycleConfiguration{}.Kind():            Emulated,
	aws.BucketLogging{}.Kind():                           Emulated,
	aws.BucketCORSConfiguration{}.Kind():                 Emulated,
	aws.BucketNotification{}.Kind():                      Corrected,

	aws.Topic{}.Kind():             Corrected,
	aws.TopicSubscription{}.Kind(): Corrected,

	aws.Queue{}.Kind(): Corrected,
	aws.Table{}.Kind(): Corrected,

	aws.DBCluster{}.Kind():     Corrected,
	aws.DBInstance{}.Kind():    Corrected,
	aws.DBSubnetGroup{}.Kind(): Corrected,

	aws.CacheUser{}.Kind():        Corrected,
	aws.CacheUserGroup{}.Kind():   Echoed,
	aws.ServerlessCache{}.Kind():  Echoed,
	aws.ReplicationGroup{}.Kind(): Echoed,
	aws.CacheSubnetGroup{}.Kind(): Echoed,

	aws.ServerlessCluster{}.Kind(): Echoed,

	aws.EKSCluster{}.Kind():              Corrected,
	aws.NodeGroup{}.Kind():               Corrected,
	aws.PodIdentityAssociation{}.Kind():  Echoed,
	aws.Addon{}.Kind():                   Echoed,
	aws.AccessPolicyAssociation{}.Kind(): Echoed,
	aws.AccessEntry{}.Kind():             Echoed,

	aws.Vault{}.Kind():                  Corrected,
	aws.VaultLockConfiguration{}.Kind(): Emulated,
	aws.VaultPolicy{}.Kind():            Echoed,
	aws.Plan{}.Kind():                   Echoed,
	aws.Selection{}.Kind():              Echoed,
}

// echoedResource matches the ARNs of the echoed kinds that have tags.
var echoedResource = regexp.MustCompile(`:kafka:|:(usergroup|serverlesscache|replicationgroup|subnetgroup|backup-plan):|:(podidentityassociation|access-entry|addon)/`)
