// Command kube-router runs kube-router's NetworkPolicy controller, and no other part of kube-router.
// It writes iptables rules and ipsets, so it belongs in a network namespace that a test has made.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/cloudnativelabs/kube-router/v2/pkg/controllers/netpol"
	"github.com/cloudnativelabs/kube-router/v2/pkg/healthcheck"
	"github.com/cloudnativelabs/kube-router/v2/pkg/options"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
)

func main() {
	kubeconfig := flag.String("kubeconfig", "", "the cluster's kubeconfig")
	node := flag.String("node", "", "the name of the node whose pods are policed")
	readyFile := flag.String("ready-file", "", "a file to create once the first pass over the policies has ended")
	flag.Parse()
	if *kubeconfig == "" || *node == "" || *readyFile == "" {
		log.Fatal("-kubeconfig, -node and -ready-file are all required")
	}
	if err := run(*kubeconfig, *node, *readyFile); err != nil {
		log.Fatal(err)
	}
}

// run enforces the policies until SIGTERM. It then finishes its pass, and leaves the rules in force.
func run(kubeconfig, node, readyFile string) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	controller, err := newController(ctx, kubeconfig, node)
	if err != nil {
		return fmt.Errorf("cannot start the controller: %w", err)
	}
	// Each pass begins by sending a heartbeat, and waits until it is read. So the second one shows that the first pass has ended.
	heartbeats := make(chan *healthcheck.ControllerHeartbeat)
	go func() {
		<-heartbeats
		controller.RequestFullSync()
		<-heartbeats
		if err := os.WriteFile(readyFile, nil, 0o600); err != nil {
			log.Fatal(err)
		}
		for range heartbeats {
			continue
		}
	}()
	var running sync.WaitGroup
	running.Add(1)
	controller.Run(heartbeats, ctx.Done(), &running)
	running.Wait()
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
	controller, err := netpol.NewNetworkPolicyController(client, config, pods, policies, namespaces, &sync.Mutex{}, tables, sets)
	if err != nil {
		return nil, err
	}
	_, errPods := pods.AddEventHandler(controller.PodEventHandler)
	_, errNamespaces := namespaces.AddEventHandler(controller.NamespaceEventHandler)
	_, errPolicies := policies.AddEventHandler(controller.NetworkPolicyEventHandler)
	return controller, errors.Join(errPods, errNamespaces, errPolicies)
}
