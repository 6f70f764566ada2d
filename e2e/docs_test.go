package e2e

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/auth"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/text/shell"
)

// docs/architecture.md describes how pages mark their examples.
var (
	markedBlock   = regexp.MustCompile("(?ms)^```(sh run|text output)\n(.*?)^```$")
	configBlock   = regexp.MustCompile("(?ms)^```yaml run\n(.*?)^```$")
	tokenVariable = regexp.MustCompile(`[A-Z_]+_TOKEN`)
)

const (
	exampleTopicPrefix = "tour."
	endOfExample       = "--- end of example ---"
	// pagePatience turns an example that waits for ever into a failure.
	pagePatience = 5 * time.Minute
)

// manualExample is a runnable block, with the lines that it must print.
type manualExample struct{ script, output string }

func examplesIn(t *testing.T, page string) (examples []manualExample) {
	for _, block := range markedBlock.FindAllStringSubmatch(page, -1) {
		switch {
		case block[1] == "sh run":
			examples = append(examples, manualExample{script: block[2]})
		case len(examples) == 0:
			t.Fatal("an output block comes before any runnable one")
		default:
			examples[len(examples)-1].output += block[2]
		}
	}
	return examples
}

// manualPages returns the text of the README and of every page under docs, by path.
func manualPages(t *testing.T) map[string]string {
	root, pages := os.DirFS(apitest.RepositoryFile(t, ".")), map[string]string{}
	for _, start := range []string{"README.md", "docs"} {
		err := fs.WalkDir(root, start, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".md" {
				return err
			}
			text, err := fs.ReadFile(root, path)
			pages[path] = string(text)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return pages
}

func TestManualExamples(t *testing.T) {
	pages := manualPages(t)
	for _, path := range []string{"README.md", "docs/getting-started.md"} {
		if len(examplesIn(t, pages[path])) == 0 {
			t.Errorf("%s has no runnable example", path)
		}
	}
	for path, page := range pages {
		if len(examplesIn(t, page)) > 0 && !strings.HasPrefix(path, runbooksFolder) {
			t.Run(path, func(t *testing.T) { runManualPage(t, page) })
		}
	}
}

// clusterFor gives a page whose config declares acls a broker with the authorizer, on which the service is the super user.
func clusterFor(t *testing.T, page string) *apitest.Kafka {
	if !strings.Contains(configBlock.FindString(page), "acls:") {
		return apitest.Real(t)
	}
	kafka := apitest.Witness(t, testenv.SharedAuthorizing(t).Brokers)
	kafka.Prefix = testenv.Name(t) + "."
	return kafka
}

func runManualPage(t *testing.T, page string) {
	kafka, dataDir := clusterFor(t, page), apitest.DataDir(t)
	page = strings.ReplaceAll(page, exampleTopicPrefix, kafka.Prefix)
	source, tokens := []string{"--brokers", strings.Join(kafka.Brokers, ",")}, filepath.Join(dataDir, auth.TokensFile)
	variables := []string{"DATABASE_URL=" + testenv.Database(t), "KAFKA_BROKERS=" + strings.Join(kafka.Brokers, ",")}
	if config := configBlock.FindStringSubmatch(page); config != nil {
		for _, name := range tokenVariable.FindAllString(config[1], -1) {
			variables = append(variables, name+"="+apitest.Token(name))
		}
		source = []string{"--config", apitest.WriteFile(t, "topicgate.yaml", config[1])}
		tokens = apitest.WriteFile(t, auth.TokensFile, strings.Join(variables[2:], "\n"))
	}
	program := apitest.Run(t, variables, append(source, "--listen", "127.0.0.1:0", "--data-dir", dataDir)...)
	setUp := fmt.Sprintf("export TOPICGATE_URL=%s\nset -a; . %s; set +a", shell.Quote(program.URL()), shell.Quote(tokens))
	runExamples(t, setUp, examplesIn(t, page))
}

// runExamples runs them in order in one bash, after the lines of setUp.
func runExamples(t *testing.T, setUp string, examples []manualExample) {
	script := "set -euo pipefail\n" + setUp + "\n"
	for _, example := range examples {
		script += example.script + "echo " + shell.Quote(endOfExample) + "\n"
	}
	var stderr bytes.Buffer
	ctx, cancel := context.WithTimeout(t.Context(), pagePatience)
	defer cancel()
	bash := exec.CommandContext(ctx, "bash", "-c", script)
	bash.WaitDelay = time.Second // a curl that bash has started keeps its output open
	bash.Dir, bash.Env, bash.Stderr = t.TempDir(), []string{"PATH=" + os.Getenv("PATH")}, &stderr
	stdout, err := bash.Output()
	printed := strings.Split(string(stdout), endOfExample)
	if last := min(len(printed), len(examples)) - 1; err != nil || len(printed) <= len(examples) {
		t.Fatalf("this example failed (%v):\n%s\n%s%s", err, examples[last].script, printed[last], &stderr)
	}
	for i, example := range examples {
		if line, missing := firstMissingLine(example.output, printed[i]); missing {
			t.Errorf("this example did not print %q:\n%s\n%s", line, example.script, printed[i])
		}
	}
}

// firstMissingLine looks for the wanted lines in order. Spacing is free, and "..." stands for any text.
func firstMissingLine(wanted, printed string) (string, bool) {
	squeeze := func(line string) string { return strings.Join(strings.Fields(line), " ") }
	rest := strings.Split(printed, "\n")
	for line := range strings.Lines(wanted) {
		pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(squeeze(line)), `\.\.\.`, ".*") + "$")
		for len(rest) > 0 && !pattern.MatchString(squeeze(rest[0])) {
			rest = rest[1:]
		}
		if len(rest) == 0 {
			return squeeze(line), true
		}
	}
	return "", false
}

func TestManualLinksLeadSomewhere(t *testing.T) {
	link, pages := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`), manualPages(t)
	for path, page := range pages {
		for _, match := range link.FindAllStringSubmatch(page, -1) {
			target := path
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			if _, err := os.Stat(apitest.RepositoryFile(t, target)); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if match[2] != "" && !hasHeading(pages[target], match[2]) {
				t.Errorf("%s: %s has no heading #%s", path, target, match[2])
			}
		}
	}
}

func hasHeading(page, anchor string) bool {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for line := range strings.Lines(page) {
		if !strings.HasPrefix(line, "#") {
			continue
		}
		title := strings.TrimSpace(punctuation.ReplaceAllString(strings.ToLower(line), ""))
		if strings.ReplaceAll(title, " ", "-") == anchor {
			return true
		}
	}
	return false
}
