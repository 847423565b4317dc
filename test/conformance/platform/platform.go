// Package platform runs Leasehold on one machine, with as little stood in for as it allows: a real API server, real
// Crossplane, our published packages, and the real Terraform provider against an emulator of AWS.
package platform

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"leasehold.dev/leasehold/test/conformance/emulator"
	"leasehold.dev/leasehold/test/conformance/upjet"
	"leasehold.dev/leasehold/test/controlplane"
	"leasehold.dev/leasehold/test/standin/provider"
)

// Options configure a platform.
type Options struct {
	ControlPlane controlplane.Options
	// Progress, if set, is told of each step as it begins.
	Progress func(step string)
}

// A Platform is a hub with Leasehold installed. It has no TenantCluster until AddCluster is called.
type Platform struct {
	Hub *controlplane.ControlPlane
	AWS *emulator.Emulator
	// Release is the one that is installed.
	Release *controlplane.Release
	// Provider does provider-aws's work, and Controllers feed it the hub's managed resources.
	Provider    *upjet.Provider
	Controllers *provider.Providers

	// running holds Controllers, for the provider's goroutines.
	running    atomic.Pointer[provider.Providers]
	scratchDir string
	// lifetime ends when the platform stops.
	lifetime context.Context //nolint:containedctx // It is the platform's own lifetime, and no caller's.
	cancel   context.CancelFunc

	mu       sync.Mutex
	spoke    *controlplane.Cluster
	clusters []*Cluster
}

// Start brings up a platform. ctx bounds only the start. If that fails, the logs are kept unless ctx was cancelled.
func Start(ctx context.Context, options Options) (*Platform, error) {
	progress := options.Progress
	if progress == nil {
		progress = func(string) {}
	}
	progress("Starting the API server and Crossplane")
	hub, err := controlplane.Start(ctx, options.ControlPlane)
	if err != nil {
		return nil, err
	}
	p := &Platform{Hub: hub}
	p.lifetime, p.cancel = context.WithCancel(context.WithoutCancel(ctx))
	progress("Starting the AWS emulator and provider, and building and installing Leasehold's packages")
	var errAWS error
	var starting sync.WaitGroup
	starting.Go(func() { errAWS = p.startAWS(ctx, options) })
	err = p.install(ctx)
	starting.Wait()
	if err = errors.Join(errAWS, err, p.playLoginJobs(hub.Cluster)); err != nil {
		p.Stop(!errors.Is(ctx.Err(), context.Canceled))
		return nil, fmt.Errorf("cannot start the platform (logs are in %s): %w", hub.LogDir(), err)
	}
	return p, nil
}

func (p *Platform) install(ctx context.Context) error {
	release, err := p.Hub.Publish(ctx, "v0.1.0")
	if err != nil {
		return err
	}
	p.Release = release
	return p.Hub.Install(ctx, release)
}

func (p *Platform) startAWS(ctx context.Context, options Options) (err error) {
	if p.AWS, err = emulator.Start(ctx, emulator.Options{LogDir: p.Hub.LogDir()}); err != nil {
		return err
	}
	if p.scratchDir, err = os.MkdirTemp("", "leasehold-provider-"); err != nil {
		return fmt.Errorf("cannot make a folder for the provider: %w", err)
	}
	p.Provider, err = upjet.Start(ctx, upjet.Options{
		Schemas: options.ControlPlane.Schemas, Dir: p.scratchDir, LogDir: p.Hub.LogDir(), Requeue: p.requeue, Hub: p.Hub.Client,
	})
	if err != nil {
		return err
	}
	controllers, err := provider.Start(ctx, p.Hub.Config, p.Provider)
	if err != nil {
		return err
	}
	p.Controllers = controllers
	p.running.Store(controllers)
	return nil
}

func (p *Platform) requeue(uid types.UID) {
	if controllers := p.running.Load(); controllers != nil {
		controllers.Poll(func(mr *unstructured.Unstructured) bool { return mr.GetUID() == uid })
	}
}

// Stop ends every process and removes what they wrote. It keeps the logs if keepLogs is true.
func (p *Platform) Stop(keepLogs bool) {
	p.cancel()
	// The provider goes first, so that no controller is left waiting for an answer from it.
	if p.Provider != nil {
		p.Provider.Stop()
	}
	if p.Controllers != nil {
		p.Controllers.Stop()
	}
	if p.AWS != nil {
		p.AWS.Stop()
	}
	_ = os.RemoveAll(p.scratchDir) // It holds only the sockets of processes that have ended.
	p.Hub.Stop(keepLogs)
}
