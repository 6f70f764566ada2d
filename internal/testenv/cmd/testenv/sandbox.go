package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/topicgate/topicgate/internal/testenv"
)

func sandbox(ctx context.Context, args []string) error {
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
	dir, err := os.MkdirTemp("", "topicgate-sandbox-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	err = withServers(ctx, testenv.WithAuthorizer(nil), func(kafka *testenv.Cluster, postgres *testenv.Postgres) error {
		fmt.Fprintln(os.Stderr, "testenv: seeding topics and starting a Connect worker")
		if err := seed(ctx, kafka.Brokers); err != nil {
			return fmt.Errorf("seeding topics: %w", err)
		}
		worker, err := testenv.LaunchConnect(ctx, kafka, dir)
		if err != nil {
			return err
		}
		defer worker.Kill()
		config := filepath.Join(dir, "topicgate.yaml")
		if err := os.WriteFile(config, sandboxConfig(kafka, worker), 0o600); err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "\nKafka:   %s\nConnect: %s\nCtrl-C stops the sandbox and removes its data.\n\n", kafka.Bootstrap(), worker.URL)
		return runChild(ctx,
			[]string{*binary, "--config", config, "--data-dir", filepath.Join(dir, "data"), "--listen", *listen},
			"DATABASE_URL="+postgres.URL())
	})
	if errors.Is(err, context.Canceled) {
		return nil // a signal is how a sandbox ends
	}
	return err
}

func sandboxConfig(kafka *testenv.Cluster, worker *testenv.Worker) []byte {
	p := worker.Properties
	return fmt.Appendf(nil, `clusters:
  - name: default
    brokers: %q
    acls: %s
    connect:
      - {name: main, url: %q, group_id: %q, config_topic: %q, offset_topic: %q, status_topic: %q}
`, kafka.Bootstrap(), testenv.DeclaredACLs, worker.URL, p["group.id"], p["config.storage.topic"], p["offset.storage.topic"], p["status.storage.topic"])
}
