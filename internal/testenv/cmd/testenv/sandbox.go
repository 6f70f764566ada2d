package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/sandbox"
)

func runSandbox(ctx context.Context, args []string) error {
	flags := flag.NewFlagSet("sandbox", flag.ContinueOnError)
	flags.Usage = func() {}
	listen := flags.String("listen", "127.0.0.1:8080", "")
	binary := flags.String("binary", "bin/topicgate", "")
	if flags.Parse(args) != nil || flags.NArg() > 0 {
		return errUsage
	}
	if _, err := exec.LookPath(*binary); err != nil {
		return fmt.Errorf("build the service first, with make build: %w", err)
	}
	err := serveSandbox(ctx, *binary, *listen)
	if errors.Is(err, context.Canceled) {
		return nil // a signal is how a sandbox ends
	}
	return err
}

func serveSandbox(ctx context.Context, binary, listen string) error {
	fmt.Fprintf(os.Stderr, "testenv: starting Postgres, three Kafka %s brokers and a Connect worker (the first run downloads Kafka)\n", testenv.DefaultVersion)
	postgres, err := testenv.LaunchPostgres(ctx)
	if err != nil {
		return err
	}
	defer closeServer(postgres)
	box, err := sandbox.Start(ctx, listen)
	if err != nil {
		return err
	}
	defer closeServer(box)
	fmt.Fprintf(os.Stderr, "\n%s\nCtrl-C stops the sandbox and removes its data.\n\n", box.Welcome())
	return runChild(ctx, append([]string{binary}, box.ServiceArgs()...), "DATABASE_URL="+postgres.URL())
}
