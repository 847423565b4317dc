// Package packets runs real pods in tenants that real Crossplane has composed, and sends real packets between them.
//
// kube-router enforces the policies. The AWS providers are stand-ins, and one node and one API server stand for every cluster.
package packets
