package e2e

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/testenv/sandbox"
)

const (
	runbooksFolder = "docs/runbooks/"
	// runbooksIndex has the helpers in its first runnable block.
	runbooksIndex = runbooksFolder + "README.md"
)

// sandboxCommand is one that a runbook gives in its prose, in place of something that an operator does by other means.
var sandboxCommand = regexp.MustCompile("`(sandbox [^`]*)`")

// runbooksToRun are those that start no broker and no worker. The tag "long" makes it all of them.
var runbooksToRun = []string{"too-few-replicas", "disk-is-full", "undo-a-change", "retire-a-topic", "stuck-reader"}

// stepsIn returns a runbook's runnable blocks and its commands for the sandbox, in the page's order.
func stepsIn(t *testing.T, page string) (steps []manualExample) {
	return examplesIn(t, sandboxCommand.ReplaceAllString(page, "\n```sh run\n$1\n```\n"))
}

// TestRunbooks follows each page as a person on "make sandbox" would. The sandbox's own check, which
// does not ask Topicgate, must fail before the cure and pass after it.
func TestRunbooks(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a JVM, which -short leaves out")
	}
	t.Parallel()
	box, err := sandbox.Start(context.Background(), testenv.FreeAddr(t))
	mustInMove(t, err)
	t.Cleanup(func() { mustInMove(t, box.Close()) })
	apitest.Run(t, []string{"DATABASE_URL=" + testenv.Database(t)}, box.ServiceArgs()...).URL()

	pages := manualPages(t)
	index := examplesIn(t, pages[runbooksIndex])
	t.Run("README", func(t *testing.T) { runExamples(t, box.Enter(), index) })
	for _, name := range runbooksToRun {
		t.Run(name, func(t *testing.T) {
			steps := stepsIn(t, pages[runbooksFolder+name+".md"])
			check := "sandbox check " + name
			troubled := manualExample{script: check + " || true\n", output: "sandbox: not cured: ..."}
			// A connector may take a moment longer than the page waits for.
			cured := manualExample{script: "for _ in {1..60}; do " + check + " && break; sleep 1; done\n", output: "The trouble is gone."}
			runExamples(t, box.Enter(), slices.Concat(index[:1], steps[:1], []manualExample{troubled}, steps[1:], []manualExample{cured}))
		})
	}
}

func TestEveryRunbookCanBeRun(t *testing.T) {
	pages := manualPages(t)
	var names []string
	for file, page := range pages {
		if !strings.HasPrefix(file, runbooksFolder) || file == runbooksIndex {
			continue
		}
		name := strings.TrimSuffix(path.Base(file), ".md")
		names = append(names, name)
		for _, fault := range faultsOfRunbook(t, name, page) {
			t.Errorf("%s %s", file, fault)
		}
		if !strings.Contains(pages[runbooksIndex], "]("+name+".md)") {
			t.Errorf("%s is not in the index", file)
		}
	}
	slices.Sort(names)
	apitest.Equal(t, "the incidents that the sandbox can stage", slices.Sorted(slices.Values(sandbox.Runbooks())), names)
}

var (
	checkHeading = regexp.MustCompile(`(?m)^## \d+\. Check `)
	kafkaTool    = regexp.MustCompile(`\b(kafka|connect)-[a-z-]+\.sh|\bkafka-[a-z-]+ +--|\bk(afka)?cat\b|\brpk\b`)
	curlCall     = regexp.MustCompile(`(?m)\bcurl .*$|^.*\$\{?CONNECT_URL.*$`)
	// connectorEdit is a call that creates a connector or edits its config.
	connectorEdit = regexp.MustCompile(`"\$CONNECT_URL/connectors(/[^/"]+/config)?" .*-d `)
	helperName    = regexp.MustCompile(`(?m)^(me|filed|show|cancel|approve|await|fix) *\(\)`)
)

func faultsOfRunbook(t *testing.T, name, page string) (faults []string) {
	if steps := stepsIn(t, page); len(steps) == 0 || steps[0].script != "sandbox stage "+name+"\n" {
		faults = append(faults, "does not begin by staging its incident")
	}
	for _, match := range sandboxCommand.FindAllStringSubmatch(page, -1) {
		if line, _, _ := strings.Cut(match[1], "|"); !sandbox.IsCommand(strings.TrimPrefix(line, "sandbox ")) {
			faults = append(faults, "gives a command that the sandbox lacks: "+match[1])
		}
	}
	if !endsWithCheck(t, page) {
		faults = append(faults, "does not end with a step named Check, whose runnable block has its output")
	}
	if tool := kafkaTool.FindString(page); tool != "" {
		faults = append(faults, "takes a tool of Kafka's: "+tool)
	}
	for _, call := range curlCall.FindAllString(page, -1) {
		if !connectorEdit.MatchString(call) {
			faults = append(faults, "makes a call of its own that neither creates nor edits a connector: "+strings.TrimSpace(call))
		}
	}
	if helper := helperName.FindString(page); helper != "" {
		faults = append(faults, "defines a helper again: "+helper)
	}
	return faults
}

// endsWithCheck reports whether the page's last runnable block lies in a step named Check, and has an output to match.
func endsWithCheck(t *testing.T, page string) bool {
	sections := strings.SplitAfter(page, "\n\n##")
	for _, section := range slices.Backward(sections) {
		if examples := examplesIn(t, section); len(examples) > 0 {
			return checkHeading.MatchString("##"+section) && examples[len(examples)-1].output != ""
		}
	}
	return false
}

func TestTheFaultsOfARunbookAreFound(t *testing.T) {
	const (
		stage = "# Trouble\n\nTo practise, run `sandbox stage trouble`.\n\n"
		check = "## 2. Check that it is gone\n\n```sh run\nme \"$cluster\"\n```\n\n```text output\nNo findings.\n```\n\n"
	)
	cure := func(line string) string { return "## 1. Cure it\n\n```sh run\n" + line + "\n```\n\n" }
	for _, c := range []struct{ page, fault string }{
		{stage + cure(`curl "$CONNECT_URL/connectors" -d @logs.json`) + check, ""},
		{stage + cure(`curl -X PUT "$CONNECT_URL/connectors/logs/config" -d @logs.json`) + check, ""},
		{"# Trouble\n\n" + check, "staging"},
		{stage, "does not end with"},
		{stage + check + cure("true"), "does not end with"},
		{stage + strings.Replace(check, "text output", "text", 1), "does not end with"},
		{stage + "Run `sandbox reboot`.\n\n" + check, "sandbox lacks"},
		{stage + "Run `kafka-topics.sh --list`.\n\n" + check, "a tool of Kafka's"},
		{stage + cure(`curl -X PUT "$CONNECT_URL/connectors/logs/resume"`) + check, "a call of its own"},
		{stage + cure(`me "$CONNECT_URL/connectors"`) + check, "a call of its own"},
		{stage + cure(`me() { true; }`) + check, "defines a helper"},
	} {
		faults := faultsOfRunbook(t, "trouble", c.page)
		if c.fault == "" {
			apitest.Equal(t, "the faults of a sound page", faults, nil)
		} else if len(faults) != 1 || !strings.Contains(faults[0], c.fault) {
			t.Errorf("got the faults %q, want one with %q, in:\n%s", faults, c.fault, c.page)
		}
	}
}
