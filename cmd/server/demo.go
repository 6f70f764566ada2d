package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/topicgate/topicgate/internal/app"
	"github.com/topicgate/topicgate/internal/app/demo"
	"github.com/topicgate/topicgate/internal/auth"
	"github.com/topicgate/topicgate/internal/text/shell"
)

// runDemo serves a simulated cluster from a database that is thrown away.
func runDemo(ctx context.Context, args []string) error {
	var s settings
	if err := parse(s.placeFlags(), args); err != nil {
		return err
	}
	cluster, err := demo.StartTour()
	if err != nil {
		return err
	}
	defer cluster.Close()

	// The database gets a folder of its own, so that a data folder in real use is never touched.
	if s.dataDir != "" {
		if err := os.MkdirAll(s.dataDir, 0o700); err != nil {
			return err
		}
	}
	scratch, err := os.MkdirTemp(s.dataDir, "topicgate-demo-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	c, err := cluster.Config(scratch)
	if err != nil {
		return err
	}
	c.Listen = cmp.Or(s.listen, c.Listen)
	tokensDir := cmp.Or(s.dataDir, scratch)
	_, token, approverToken, err := auth.LocalAdmins(tokensDir)
	if err != nil {
		return err
	}
	options := app.Options{Config: c, DataDir: tokensDir, ThrowawayDir: scratch, Log: logger(slog.LevelWarn)}
	return runApp(ctx, options, func(a *app.App) error {
		fmt.Print(tour(a.URL, token, approverToken))
		if err := printSignInLinks(ctx, a); err != nil {
			return err
		}
		fmt.Println("Ctrl-C stops the demo.")
		return nil
	})
}

// tour is the demo's welcome. Its indented lines work when pasted, in order.
func tour(url, token, approverToken string) string {
	get := func(path string) string { return "  " + shell.Curl("$TOPICGATE_TOKEN", url+"/api/v1"+path) }
	return strings.Join([]string{
		"Topicgate is at " + url + " (API docs: " + url + "/docs).",
		"Its Kafka is SIMULATED, and nothing is kept. In another terminal, take the tokens of two people:",
		"  export TOPICGATE_TOKEN=" + token,
		"  export TOPICGATE_APPROVER_TOKEN=" + approverToken,
		"",
		"See the topics, the brokers, and what each team has:",
		get("/clusters/demo/topics?format=text"),
		get("/clusters/demo/brokers?format=text"),
		get("/teams?format=text"),
		"",
		"Three topics are set up to lose data. Each finding comes with the command that asks for its fix:",
		get("/clusters/demo/findings?severity=critical,error&format=text"),
		"",
		"The group " + demo.StuckGroup + " is stuck behind a transaction that hangs. Its topic shows the transaction, and offers the abort:",
		get("/clusters/demo/topics/" + demo.StuckTopic + "?format=text"),
		"",
		"Try to delete the topic that holds Debezium's schema history, which nothing in its name gives away:",
		get("/clusters/demo/topics/"+demo.SchemaHistory+"?format=text") + " -X DELETE || true",
		"",
		"See who can really use a topic. An ACL on a prefix lets payroll delete this one:",
		get("/clusters/demo/topics/" + demo.SharedTopic + "/access?format=text"),
		"",
		"Ask for a team's topic, with access for its producer. The answer ends with the command that approves it:",
		get("/clusters/demo/topics?format=text") +
			` -d '{"name": "payments.invoices", "partitions": 6, "access": [{"principal": "User:payments-billing", "as": "producer"}], "reason": "first try"}'`,
		"",
		"Check a file for drift, as a nightly job would:",
		get("/clusters/demo/manifest/apply?dry_run&fail_on=drift&format=text") +
			` -d 'topics: [{name: orders.created, configs: {retention.ms: 30d}}]' || true`,
		"",
		"See who did what:",
		get("/history?format=text"),
		"",
		"Moving replicas, draining brokers, and restarting or repairing Connect take real servers: make sandbox starts them.",
		"",
		"",
	}, "\n")
}
