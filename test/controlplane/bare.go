package controlplane

import (
	"context"
	"fmt"
	"log"
	"os"
)

// StartBare brings up one cluster that has the add-ons' CRDs and no Crossplane, for tests that need only an API server.
// The function that it returns ends the cluster's processes, and removes what they wrote.
func StartBare(ctx context.Context, schemas string) (*Cluster, func(), error) {
	addOns, err := addOnCRDs(schemas)
	if err != nil {
		return nil, nil, err
	}
	h, err := newHost()
	if err != nil {
		return nil, nil, err
	}
	c, err := startCluster(ctx, h, "bare")
	if err == nil {
		err = c.installCRDs(ctx, addOns)
	}
	if err != nil {
		h.stopAllBut(nil)
		return nil, nil, fmt.Errorf("cannot start a bare cluster (logs are in %s): %w", h.logDir(), err)
	}
	return c, func() {
		h.stopAllBut(nil)
		if err := os.RemoveAll(h.dir); err != nil {
			log.Printf("cannot remove %s: %v", h.dir, err)
		}
	}, nil
}
