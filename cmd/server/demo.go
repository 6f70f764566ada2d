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
	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/text/shell"
)

// runDemo serves a simulated cluster from a database that is thrown away.
func runDemo(ctx context.Context, args []string) error {
	var s settings
	if err := parse(s.placeFlags(), args); err != nil {
		return err
	}
	cluster, err := demo.StartStory()
	if err != nil {
		return err
	}
	defer cluster.Close()
	c, err := config.ForBrokers(strings.Join(cluster.Brokers(), ","))
	if err != nil {
		return err
	}
	c.Clusters[0].Name, c.Listen = "demo", cmp.Or(s.listen, c.Listen)
	c.Clusters[0].ACLs = demo.ACLSettings()
	c.Clusters[0].Connect = []config.Connect{{
		Name:        demo.ConnectGroup,
		GroupID:     demo.ConnectGroup,
		ConfigTopic: demo.ConnectConfigs,
		OffsetTopic: demo.ConnectOffsets,
		StatusTopic: demo.ConnectStatus,
	}}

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
		"List the topics:",
		get("/clusters/demo/topics?format=text"),
		"",
		"Some are set up to lose data. Each finding comes with the command that asks for its fix:",
		get("/clusters/demo/findings?severity=critical,error&format=text"),
		"",
		"Try to delete the topic that holds Debezium's schema history, which nothing in its name gives away:",
		get("/clusters/demo/topics/"+demo.SchemaHistory+"?format=text") + " -X DELETE || true",
		"",
		"Ask for a topic. The answer ends with the command that approves it, as the second person:",
		get("/clusters/demo/topics?format=text") + ` -d '{"name": "invoices", "partitions": 6, "configs": {"retention.ms": "30d"}, "owner": "billing", "reason": "first try"}'`,
		"",
		"See who did what:",
		get("/history?format=text"),
		"",
		"",
	}, "\n")
}
