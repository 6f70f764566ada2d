// Command testenv runs a program against real servers on loopback, and removes them afterwards.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

const usage = `Usage:
  testenv run -- COMMAND [ARG...]
      Start Kafka and Postgres, and run COMMAND with their addresses in TOPICGATE_TEST_* variables.
  testenv run --full -- COMMAND [ARG...]
      The same, with an authorizer on the brokers, and a Connect worker.
  testenv sandbox [--listen HOST:PORT] [--binary FILE]
      Start Kafka, Connect and Postgres, run Topicgate against them, and stage the runbooks' incidents on request.
`

var errUsage = errors.New("wrong usage")

func main() {
	// A closed pipe ("| head") must not end this process before it has cleaned up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	code := exitCode(dispatch(ctx, os.Args[1:]))
	stop()
	os.Exit(code)
}

func dispatch(ctx context.Context, args []string) error {
	switch {
	case len(args) > 2 && args[0] == "run" && args[1] == "--":
		return run(ctx, args[2:])
	case len(args) > 3 && args[0] == "run" && args[1] == "--full" && args[2] == "--":
		return runFull(ctx, args[3:])
	case len(args) > 0 && args[0] == "sandbox":
		return runSandbox(ctx, args[1:])
	default:
		return errUsage
	}
}

// childFailed carries the exit status of the program that was run, which has said why itself.
type childFailed struct{ *exec.ExitError }

func exitCode(err error) int {
	var child childFailed
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errUsage):
		fmt.Fprint(os.Stderr, usage)
		return 2
	case errors.As(err, &child):
		return max(child.ExitCode(), 1)
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(os.Stderr, "testenv: interrupted")
		return 1
	default:
		fmt.Fprintln(os.Stderr, "testenv:", err)
		return 1
	}
}
