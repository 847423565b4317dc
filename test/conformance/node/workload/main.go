// Command workload is what the tests' pods run. It answers on the ports that it is given, over TCP and UDP.
// With no ports it only waits, which makes it the pods' pause container too.
package main

import (
	"context"
	"log"
	"os"
	"os/signal"
	"syscall"

	"leasehold.dev/leasehold/test/conformance/node/answer"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ports []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	for _, port := range ports {
		if err := answer.On(ctx, ":"+port); err != nil {
			return err
		}
	}
	<-ctx.Done()
	return nil
}
