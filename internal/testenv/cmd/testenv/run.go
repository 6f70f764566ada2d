package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"

	"github.com/topicgate/topicgate/internal/testenv"
)

func run(ctx context.Context, command []string) error {
	if _, err := exec.LookPath(command[0]); err != nil {
		return err
	}
	return withServers(ctx, nil, func(kafka *testenv.Cluster, postgres *testenv.Postgres) error {
		return runChild(ctx, command,
			testenv.BrokersVariable+"="+kafka.Bootstrap(),
			testenv.PostgresVariable+"="+postgres.URL())
	})
}

// runFull gives the command brokers with an authorizer, and a Connect worker.
func runFull(ctx context.Context, command []string) error {
	if _, err := exec.LookPath(command[0]); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "topicgate-connect-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	return withServers(ctx, testenv.WithAuthorizer(nil), func(kafka *testenv.Cluster, postgres *testenv.Postgres) error {
		fmt.Fprintln(os.Stderr, "testenv: starting a Connect worker")
		worker, err := testenv.LaunchConnect(ctx, kafka, dir)
		if err != nil {
			return err
		}
		defer worker.Kill()
		return runChild(ctx, command,
			testenv.BrokersVariable+"="+kafka.Bootstrap(),
			testenv.PostgresVariable+"="+postgres.URL(),
			testenv.ConnectVariable+"="+worker.URL)
	})
}

// withServers keeps Kafka and Postgres running for as long as use does.
func withServers(ctx context.Context, brokerProperties map[string]string, use func(*testenv.Cluster, *testenv.Postgres) error) error {
	fmt.Fprintf(os.Stderr, "testenv: starting Postgres and three Kafka %s brokers (the first run downloads Kafka)\n", testenv.DefaultVersion)
	postgres, err := testenv.LaunchPostgres(ctx)
	if err != nil {
		return err
	}
	defer closeServer(postgres)
	kafka, err := testenv.LaunchSharedKafka(ctx, brokerProperties)
	if err != nil {
		return err
	}
	defer closeServer(kafka)
	return use(kafka, postgres)
}

// closeServer only reports a failure: the exit status belongs to the command.
func closeServer(server io.Closer) {
	if err := server.Close(); err != nil {
		fmt.Fprintln(os.Stderr, "testenv: cleaning up:", err)
	}
}

// runChild runs a command on this terminal. When ctx ends, the command is asked to stop and later killed.
func runChild(ctx context.Context, command []string, env ...string) error {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env = append(os.Environ(), env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 30 * time.Second
	cmd.SysProcAttr = childAttributes()
	runtime.LockOSThread() // the parent-death signal follows the thread that forked
	defer runtime.UnlockOSThread()
	err := cmd.Run()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return childFailed{exit}
	}
	return err
}
