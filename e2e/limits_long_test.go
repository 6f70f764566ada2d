//go:build long && linux

package e2e

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

// filled repeats a piece until the body is just under the size limit.
func filled(start, piece, end string) string {
	return start + strings.Repeat(piece, (8<<20-len(start)-len(end))/len(piece)) + end
}

func TestTwentyRequestsPastALimitAtOnceFitIn512MB(t *testing.T) {
	s, _, _ := onSimulated(t, apitest.Options{Binary: true})
	s.Program.CapMemory(512_000_000)
	const changes, manifest, workers = apitest.Main + "/changes", apitest.Main + "/manifest/apply", "/worker-configs/check"
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := range 12 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
	}
	for _, c := range []struct{ name, path, body string }{
		{"a body of 9 MiB", changes, strings.Repeat(" ", 9<<20)},
		{"millions of operations", changes, filled(`{"operations": [`, `{},`, `{}]}`)},
		{"millions of overrides", changes, filled(`{"override": [`, `"",`, `""]}`)},
		{"deep JSON", changes, filled(`{"operations": `, `[`, ``)},
		{"too many topics in a manifest", manifest, filled("topics:\n", "- name: a\n", "")},
		{"too many topics in a JSON manifest", manifest, filled(`{"topics": [`, `{},`, `{}]}`)},
		{"millions of YAML values", manifest, filled("topics: [", "a,", "a]")},
		{"millions of YAML documents", manifest, filled("", "--- a\n", "")},
		{"deep YAML", manifest, filled("topics: ", "[", "")},
		{"deep YAML lists", manifest, filled("", "- ", "")},
		{"an alias bomb in a manifest", manifest, bomb + "topics: *a12\n"},
		{"an alias bomb in a Compose file", workers, bomb + "services: *a12\n"},
		{"millions of values in a Compose file", workers, filled("services: [", "a,", "a]")},
		{"millions of properties", workers, filled("", "a=\n", "")},
		{"a wait of a day", changes + "?wait=1d", `{"operations": [{"op": "create", "topic": "t"}]}`},
	} {
		began := time.Now()
		replies := atOnce(20, func(int) apitest.Reply { return s.Admin.With("Expect", "100-continue").Post(c.path, c.body) })
		if s.Program.Exited() {
			t.Fatalf("%s ended the service", c.name)
		}
		for _, reply := range replies {
			if reply.Status/100 != 4 || len(reply.Body) > 100_000 {
				t.Fatalf("%s: %d with %d bytes: %.300s", c.name, reply.Status, len(reply.Body), reply.Body)
			}
		}
		t.Logf("%-38s %d, all twenty in %5d ms, peak so far %d MiB", c.name, replies[0].Status, time.Since(began).Milliseconds(), s.Program.PeakMemory())
	}
	s.Apply(create("afterwards"))
}

func TestEveryBadTextInEveryField(t *testing.T) { sendBadTexts(t, len(badTexts)) }

func TestSlowClientsAreDropped(t *testing.T) {
	s, _, _ := onSimulated(t, apitest.Options{})
	var clients sync.WaitGroup
	clients.Go(func() { sendRaw(t, s, "GET /healthz HTTP/1.1\r\nHost: x\r\n") })
	clients.Go(func() { apitest.Contains(t, sendRaw(t, s, postHead(apitest.Admin, 100)+"{"), "came too slowly") })
	clients.Go(func() { apitest.Contains(t, sendRaw(t, s, postHead("a-stranger", 100)+"{"), "401") })
	// A wait is no slow client, though it outlasts the time given to a body.
	s.Requester.Post(topics+"?wait=35s", object{"name": "awaited", "replication_factor": 1}).Problem(409, "wait-expired")
	clients.Wait()
}
