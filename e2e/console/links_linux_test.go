package console

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

func TestLocalPeopleGetALinkOnlyOnATerminal(t *testing.T) {
	r := start(t, apitest.Options{})
	dir := apitest.DataDir(t)
	env := []string{"DATABASE_URL=" + r.Options.Database}
	args := []string{"--brokers", strings.Join(r.kafka.Brokers, ","), "--listen", "127.0.0.1:0", "--data-dir", dir}

	piped := apitest.Run(t, env, args...)
	piped.WaitForLog(t, "In another terminal")
	piped.Terminate()
	apitest.Lacks(t, piped.Log(), "code=")

	program, screen := apitest.RunOnTerminal(t, env, "local-approver:", args...)
	links := regexp.MustCompile(`(local-\w+): +(http\S+)`).FindAllStringSubmatch(screen, -1)
	apitest.Equal(t, "links", len(links), 2)
	tokens, err := os.ReadFile(filepath.Join(dir, "tokens.env"))
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(tokens)) {
		_, token, _ := strings.Cut(strings.TrimSpace(line), "=")
		apitest.Lacks(t, screen, token)
	}
	for _, link := range links {
		_, code, _ := strings.Cut(link[2], "code=")
		apitest.NewClient(t, program.URL(), code).Get("/me").Want(401)
		page := apitest.NewBrowser(t, "").Open(link[2]).Want(200, "Inbox")
		apitest.Equal(t, "who is signed in", apitest.Words(page.Find(".who span")), link[1])
		apitest.NewBrowser(t, "").Open(link[2]).Want(401, "has been used")
		apitest.Lacks(t, program.Log(), code)
	}
}
