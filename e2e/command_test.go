package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/docs"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

// indentedLines returns what a program prints for pasting.
func indentedLines(output string) (lines []string) {
	for line := range strings.Lines(output) {
		if strings.HasPrefix(line, "  ") {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}

// paste runs lines in a shell with a bare environment.
func paste(t *testing.T, lines ...string) string {
	t.Helper()
	script := strings.Join(lines, "\n")
	cmd := exec.CommandContext(t.Context(), "bash", "-euc", script)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH")}
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s\n%v\n%s", script, err, output)
	}
	return string(output)
}

func TestTheDemosLinesWorkWhenPasted(t *testing.T) {
	skipSlowIfShort(t)
	t.Parallel()
	scratch := filepath.Dir(apitest.DataDir(t))
	demo := apitest.Run(t, []string{"TMPDIR=" + scratch}, "demo", "--listen", "127.0.0.1:0")
	demo.WaitForLog(t, "Ctrl-C")
	apitest.Contains(t, demo.Log(), "SIMULATED")
	lines := indentedLines(demo.Log())
	if len(lines) != 12 {
		t.Fatalf("want two exports and ten requests; got %q", lines)
	}
	run := func(line string) string { return paste(t, lines[0], lines[1], line) }
	topics, brokers, teams, findings, stuck := lines[2], lines[3], lines[4], lines[5], lines[6]
	destroy, access, request, drift, history := lines[7], lines[8], lines[9], lines[10], lines[11]
	apply := func(request string) {
		view := run(lastLine(run(request)))
		apitest.Contains(t, view, "Approval recorded, 1 of 1.")
		if strings.Contains(view, "To wait until") {
			view = run(lastLine(view))
		}
		apitest.Contains(t, view, "[applied]")
	}
	applyFixes := func(view string, want int) {
		fixes := slices.DeleteFunc(indentedLines(view), func(line string) bool { return !strings.HasPrefix(line, "curl") })
		apitest.Equal(t, "fixes on offer", len(fixes), want)
		for _, fix := range fixes {
			apply(fix)
		}
	}
	// other is the line for the topics, with another path under the cluster.
	other := func(path string) string { return strings.Replace(topics, "/topics?", path+"?", 1) }

	hanging := run(stuck) // first, since it must not take a second look
	apitest.Contains(t, hanging, "It is hanging")
	apitest.Contains(t, run(topics), "payments.authorized", "connect-offsets")
	apitest.Contains(t, run(brokers), "3 of 3 brokers")
	apitest.Contains(t, run(teams), "orders", "4 of 20", "28 of 100")
	apitest.Contains(t, run(destroy), "blocked", "special-topic-deleted")
	apitest.Contains(t, run(access), "User:payroll", "allow all on pay*", "User:payments-gateway")
	apitest.Contains(t, run(drift), "drift-present", "retention.ms 7d -> 30d")

	applyFixes(run(findings), 3)
	apitest.Contains(t, run(findings), "No findings.")
	apitest.Lacks(t, run(findings), "Unknown")

	apitest.Contains(t, run(other("/consumer-groups/settlement")), "open transaction")
	applyFixes(hanging, 1)
	apitest.Lacks(t, run(stuck), "open-transaction")
	apitest.Lacks(t, run(other("/consumer-groups/settlement")), "open transaction")

	apitest.Contains(t, run(strings.Replace(request, "?format", "?dry_run&format", 1)), "1 from team payments")
	apply(request)
	apitest.Contains(t, run(other("/topics/payments.invoices/access")), "User:payments-billing")
	apitest.Contains(t, run(teams), "5 of 20", "34 of 100")
	apitest.Contains(t, run(history), "change.requested", "change.approved", "topic.created", "change.applied")

	// What the simulated brokers cannot do is refused at once, and does not wait for ever after its approval.
	apitest.Contains(t, demo.Log(), "make sandbox")
	move := other("/topics/orders.created") + ` -X PATCH -d '{"replication_factor": 2}' || true`
	apitest.Contains(t, run(move), "do not offer AlterPartitionAssignments")

	demo.Terminate()
	left, err := filepath.Glob(filepath.Join(scratch, "*"))
	if err != nil || len(left) > 0 {
		t.Errorf("the demo left %v behind (%v)", left, err)
	}
}

func TestCommandsThatPrintAndEnd(t *testing.T) {
	t.Parallel()
	badConfig := apitest.WriteFile(t, "bad.yaml", "clusters:\n  - name: main\n    brokers: [127.0.0.1:1]\n    readonly: true\n    refresh: often\n")
	for name, c := range map[string]struct {
		args    []string
		code    int
		phrases []string
	}{
		"openapi":            {[]string{"openapi"}, 0, []string{string(docs.OpenAPI)}},
		"version":            {[]string{"version"}, 0, []string{"topicgate " + apitest.Version + "\n"}},
		"help":               {[]string{"--help"}, 0, []string{"--brokers"}},
		"nothing to serve":   {nil, 2, []string{"--brokers or --config"}},
		"a mistyped command": {[]string{"deom"}, 2, []string{`"demo"`}},
		"a bad config":       {[]string{"--config", badConfig}, 1, []string{"bad.yaml:4:", `"read_only"`, "bad.yaml:5:"}},
		"a missing config":   {[]string{"--config", badConfig + ".gone"}, 1, []string{"bad.yaml.gone"}},
	} {
		t.Run(name, func(t *testing.T) {
			program := apitest.Run(t, nil, c.args...)
			apitest.Equal(t, "exit code", program.ExitCode(), c.code)
			apitest.Contains(t, program.Log(), c.phrases...)
		})
	}
}

func TestTheEmbeddedDatabaseKeepsChangesAndServesOneInstance(t *testing.T) {
	skipSlowIfShort(t)
	t.Parallel()
	kafka, dir := apitest.Simulated(t), apitest.DataDir(t)
	start := func() *apitest.Program {
		return apitest.Run(t, nil, "--brokers", strings.Join(kafka.Brokers, ","), "--listen", "127.0.0.1:0", "--data-dir", dir)
	}
	program := start()
	program.WaitForLog(t, "format=text")
	steps := indentedLines(program.Log())
	apitest.Contains(t, paste(t, steps...), "payments.authorized")
	tokens := strings.Fields(paste(t, steps[0], `echo "$TOPICGATE_TOKEN $TOPICGATE_APPROVER_TOKEN"`))
	apitest.Lacks(t, program.Log(), tokens...)
	as := func(person int) apitest.Client { return apitest.NewClient(t, program.URL(), tokens[person]) }

	second := start()
	apitest.Equal(t, "exit code of a second instance", second.ExitCode(), 1)
	apitest.Contains(t, second.Log(), dir, "--data-dir")

	change := as(0).Post("/clusters/default/topics", object{"name": "invoices"}).Change(202)
	program.Terminate()
	program = start()
	as(1).Approve(change).Want(200)
	program.Kill()
	program = start()
	apitest.Equal(t, "events", as(0).EventTypes(change), applied("topic.created"))
	program.Terminate()
}

func TestTheComposeFilesConfigServes(t *testing.T) {
	t.Parallel()
	kafka := apitest.Real(t)
	connect := httptest.NewServer(http.NotFoundHandler()) // the stack does not wait for its worker
	defer connect.Close()
	program := apitest.Run(t, []string{
		"TOPICGATE_LISTEN=127.0.0.1:0", "DATABASE_URL=" + testenv.Database(t), "KAFKA_BROKERS=" + kafka.Brokers[0], "CONNECT_URL=" + connect.URL,
		"TOPICGATE_TOKEN=" + apitest.Token("alice"), "TOPICGATE_APPROVER_TOKEN=" + apitest.Token("bob"),
	}, "--config", apitest.RepositoryFile(t, "deploy/compose/topicgate.yaml"))

	change := apitest.NewClient(t, program.URL(), apitest.Token("alice")).Post("/clusters/default/topics", object{"name": kafka.Prefix + "orders"}).Change(202)
	apitest.NewClient(t, program.URL(), apitest.Token("bob")).Approve(change).Want(200)
	apitest.Equal(t, "exists", kafka.Exists(kafka.Prefix+"orders"), true)
	apitest.Contains(t, apitest.NewClient(t, program.URL(), apitest.Token("bob")).Get("/clusters/default/connect-clusters").Want(200).Body, `"group_id":"connect-cluster"`)
	program.Terminate()
}
