package controlplane

import (
	"context"
	"fmt"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// podControllers make pods, and the ConfigMap that each pod mounts.
var podControllers = []string{"deployment", "replicaset", "job", "root-ca-cert-publisher"}

// StartForNode brings up a cluster that is ready for a node, and has no Crossplane and no CRDs.
// Its processes end with the program. Its files are left in the temporary folder, which node.Isolate removes.
func StartForNode(ctx context.Context) (*Cluster, error) {
	h, err := newHost()
	if err != nil {
		return nil, err
	}
	return startCluster(ctx, h, "bare", podControllers...)
}

// writeClientSecret writes the certificate that Crossplane has issued to itself into a folder, as the chart's volume would.
// The functions that Crossplane runs trust no other authority.
func (cp *ControlPlane) writeClientSecret(ctx context.Context) (folder string, err error) {
	secret := &corev1.Secret{}
	if err := cp.Client.Get(ctx, client.ObjectKey{Namespace: crossplaneNamespace, Name: clientSecret}, secret); err != nil {
		return "", fmt.Errorf("cannot read Crossplane's client certificate: %w", err)
	}
	for name, content := range secret.Data {
		if err := cp.host.write(filepath.Join(clientSecret, name), content); err != nil {
			return "", err
		}
	}
	return cp.host.path(clientSecret), nil
}
