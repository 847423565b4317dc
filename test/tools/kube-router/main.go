// Command kube-router runs one pass of kube-router's NetworkPolicy controller, and no other part of kube-router.
// It writes iptables rules and ipsets, so it belongs in a network namespace that a test has made.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"sync"

	"github.com/cloudnativelabs/kube-router/v2/pkg/controllers/netpol"
	"github.com/cloudnativelabs/kube-router/v2/pkg/healthcheck"
	"github.com/cloudnativelabs/kube-router/v2/pkg/options"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
)

func main() {
	kubeconfig := flag.String("kubeconfig", "", "the cluster's kubeconfig")
	node := flag.String("node", "", "the name of the node whose pods are policed")
	flag.Parse()
	if *kubeconfig == "" || *node == "" {
		log.Fatal("-kubeconfig and -node are both required")
	}
	if err := run(*kubeconfig, *node); err != nil {
		log.Fatal(err)
	}
}

// run puts the cluster's policies into the kernel's rules, and leaves them in force.
func run(kubeconfig, node string) error {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	controller, err := newController(ctx, kubeconfig, node)
	if err != nil {
		return fmt.Errorf("cannot start the controller: %w", err)
	}
	// A pass begins by sending a heartbeat, and the controller finishes its pass before it stops.
	heartbeats := make(chan *healthcheck.ControllerHeartbeat)
	go func() {
		for range heartbeats {
			stop()
		}
	}()
	var running sync.WaitGroup
	running.Add(1)
	controller.Run(heartbeats, ctx.Done(), &running)
	running.Wait()
	// The controller reports a failure only in its log.
	if klog.Stats.Error.Lines() > 0 {
		return errors.New("the controller logged an error, so its rules may be incomplete")
	}
	return nil
}

func newController(ctx context.Context, kubeconfig, node string) (*netpol.NetworkPolicyController, error) {
	connection, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return nil, err
	}
	client, err := kubernetes.NewForConfig(connection)
	if err != nil {
		return nil, err
	}
	factory := informers.NewSharedInformerFactory(client, 0)
	pods := factory.Core().V1().Pods().Informer()
	namespaces := factory.Core().V1().Namespaces().Informer()
	policies := factory.Networking().V1().NetworkPolicies().Informer()
	factory.Start(ctx.Done())
	factory.WaitForCacheSync(ctx.Done())

	config := options.NewKubeRouterConfig()
	config.HostnameOverride, config.EnableIPv4 = node, true
	tables, sets, err := netpol.NewIPTablesHandlers(config)
	if err != nil {
		return nil, err
	}
	return netpol.NewNetworkPolicyController(client, config, pods, policies, namespaces, &sync.Mutex{}, tables, sets)
}
