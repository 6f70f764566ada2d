package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"

	"github.com/topicgate/topicgate/internal/app"
	"github.com/topicgate/topicgate/internal/app/headroom"
	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/text/shell"
)

// settings is the flags that say what to serve and where.
type settings struct {
	brokers, configFile, listen, dataDir string
}

func (s *settings) placeFlags() *flag.FlagSet {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.StringVar(&s.listen, "listen", "", "")
	flags.StringVar(&s.dataDir, "data-dir", "", "")
	return flags
}

func (s *settings) allFlags() *flag.FlagSet {
	flags := s.placeFlags()
	flags.StringVar(&s.brokers, "brokers", "", "")
	flags.StringVar(&s.configFile, "config", "", "")
	return flags
}

func (s *settings) load() (c config.Config, err error) {
	switch {
	case s.brokers != "" && s.configFile != "":
		return c, usageError{errors.New("--brokers and --config exclude each other; list the brokers in the file")}
	case s.configFile != "":
		c, err = config.Load(s.configFile, os.LookupEnv)
	case s.brokers != "":
		c, err = config.ForBrokers(s.brokers)
	default:
		return c, usageError{errors.New("name a cluster with --brokers or --config, or try the demo")}
	}
	c.Listen = cmp.Or(s.listen, c.Listen)
	c.DatabaseURL = cmp.Or(c.DatabaseURL, config.Secret(os.Getenv("DATABASE_URL")))
	return c, err
}

func serve(ctx context.Context, args []string) error {
	var s settings
	if err := parse(s.allFlags(), args); err != nil {
		return err
	}
	c, err := s.load()
	if err != nil {
		return err
	}
	return runApp(ctx, app.Options{Config: c, DataDir: s.dataDir, Log: logger(slog.LevelInfo)}, func(a *app.App) error {
		if a.TokensFile != "" {
			fmt.Printf("Topicgate is at %s (API docs: %s/docs). In another terminal:\n\n%s", a.URL, a.URL, firstSteps(a, c.Clusters[0].Name))
		}
		return printSignInLinks(ctx, a)
	})
}

func logger(level slog.Level) *slog.Logger {
	return slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
}

// runApp serves until the context ends.
func runApp(ctx context.Context, o app.Options, started func(*app.App) error) error {
	headroom.Limit()
	a, err := app.Start(ctx, o)
	if err != nil {
		return err
	}
	defer o.Log.Info("stopped")
	defer a.Stop()
	o.Log.Info("listening", "url", a.URL, "version", buildVersion())
	if err := started(a); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		o.Log.Info("stopping")
		return nil
	case err := <-a.Failed():
		return err
	}
}

// firstSteps is shell lines that work as they stand, and write nothing.
func firstSteps(a *app.App, cluster string) string {
	return fmt.Sprintf("  . %s\n  %s\n\n", shell.Quote(a.TokensFile), shell.Curl("$TOPICGATE_TOKEN", a.URL+"/api/v1/clusters/"+cluster+"/topics?format=text"))
}
