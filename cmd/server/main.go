// Command server is the topicgate binary.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/topicgate/topicgate/docs"
	"github.com/topicgate/topicgate/internal/text/suggest"
)

// version is set by the build.
var version string

const usage = `Topicgate inspects Kafka topics and changes them through approved plans.

Usage:
  topicgate --brokers HOST:PORT[,HOST:PORT]   serve one cluster, named "default"
  topicgate --config FILE                     serve the clusters of a config file
  topicgate demo                              serve a simulated cluster, and keep nothing
  topicgate check-config --config FILE        check the file, and try each cluster
  topicgate verify-history [--config FILE]    check the history; with --position N --hash HASH,
                                              also that it extends an earlier head
  topicgate openapi                           print the OpenAPI document
  topicgate version                           print the version

Flags:
  --listen HOST:PORT   where to listen (default 127.0.0.1:8080)
  --data-dir DIR       where the embedded database and local tokens are kept
  --strict             make check-config fail on warnings too

Set DATABASE_URL to use your own PostgreSQL.
`

var commands = map[string]func(ctx context.Context, args []string) error{
	"serve":          serve,
	"demo":           runDemo,
	"check-config":   checkConfig,
	"verify-history": verifyHistory,
	"openapi":        printing(func() string { return string(docs.OpenAPI) }),
	"version":        printing(func() string { return "topicgate " + buildVersion() + "\n" }),
	"help":           printing(func() string { return usage }),
}

// usageError is a mistake on the command line.
type usageError struct{ error }

func main() {
	ctx, restoreSignals := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, restoreSignals) // a second signal ends the process at once
	switch err := run(ctx, os.Args[1:]); {
	case err == nil || errors.Is(err, context.Canceled):
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(usage)
	case errors.As(err, new(usageError)):
		fmt.Fprintf(os.Stderr, "topicgate: %v\n\n%s", err, usage)
		os.Exit(2)
	default:
		fmt.Fprintf(os.Stderr, "topicgate: %v\n", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	name := "serve"
	switch {
	case slices.Equal(args, []string{"--version"}):
		name, args = "version", nil
	case len(args) > 0 && !strings.HasPrefix(args[0], "-"):
		name, args = args[0], args[1:]
	}
	command, ok := commands[name]
	if !ok {
		return usageError{fmt.Errorf("there is no command %q; %s", name, suggest.Hint(name, slices.Sorted(maps.Keys(commands))))}
	}
	return command(ctx, args)
}

func printing(text func() string) func(context.Context, []string) error {
	return func(_ context.Context, args []string) error {
		if err := parse(flag.NewFlagSet("", flag.ContinueOnError), args); err != nil {
			return err
		}
		_, err := fmt.Print(text())
		return err
	}
}

func parse(flags *flag.FlagSet, args []string) error {
	flags.SetOutput(io.Discard)
	if err := flags.Parse(args); err != nil {
		return usageError{err}
	}
	if flags.NArg() > 0 {
		return usageError{fmt.Errorf("%q is not expected here; a command comes before its flags", flags.Arg(0))}
	}
	return nil
}

func (e usageError) Unwrap() error { return e.error }

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
