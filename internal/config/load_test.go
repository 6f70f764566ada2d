package config

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

const minimal = "clusters:\n  - name: prod\n    brokers: [kafka:9092]\n"

func environment(name string) (string, bool) {
	value, ok := map[string]string{
		"DATABASE_URL":     "postgres://topicgate:hunter2@db/topicgate",
		"ALICE_TOKEN":      "hunter2\n",
		"BOB_TOKEN_SHA256": fmt.Sprintf("%X", sha256.Sum256([]byte("bob"))),
		"BROKERS":          "a:1, b:2",
		"TWO":              "2",
		"YES":              "true",
		"EMPTY":            "",
		"YAML":             "x\"}]\nlisten: ${TWO} $$ #",
	}[name]
	return value, ok
}

func load(t *testing.T, text string) (Config, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("c.yaml", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load("c.yaml", environment)
}

func mustEqual(t *testing.T, text string, want Config) {
	t.Helper()
	got, err := load(t, text)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got, cmp.Transformer("globs", access.Patterns.Globs), cmp.AllowUnexported(access.People{}, access.Owners{})); diff != "" {
		t.Error(diff)
	}
}

func patterns(t *testing.T, globs ...string) access.Patterns {
	t.Helper()
	parsed, err := access.ParsePatterns(globs...)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestDefaults(t *testing.T) {
	want := Config{
		Listen:  "127.0.0.1:8080",
		Console: true, SignInLifetime: 8 * time.Hour,
		RateLimit: 500, Timing: Timing{Lease: 30 * time.Second, Poll: time.Second},
		Clusters: []Cluster{{
			Name: "prod", Brokers: []string{"kafka:9092"},
			Refresh: 30 * time.Second, ChangeExpiry: 168 * time.Hour, Approvals: Approvals{1, 1, 1}, Sampling: true,
		}},
	}
	mustEqual(t, minimal, want)
	mustEqual(t, strings.ReplaceAll(minimal, " ", "\u00a0"), want)
	mustEqual(t, "\ufeff---\r\n# caf\xe9 ${UNSET}\r\n"+strings.ReplaceAll(minimal, "\n", "\r\n")+"executor:\r\n---\r\n", want)
}

func TestTheManualsExample(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join("..", "..", "docs", "configuration.md"))
	if err != nil {
		t.Fatal(err)
	}
	example := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindSubmatch(manual)
	if example == nil {
		t.Fatal("the manual has no example")
	}
	prod := DefaultCluster("prod", []string{"kafka-1:9092", "kafka-2:9092"})
	prod.ClusterID, prod.Approvals = "4L6g3nShT-eMCtK--X86sw", Approvals{0, 1, 2}
	prod.Kinds = map[string]cluster.Kind{"orders-ddl": cluster.DebeziumHistory}
	want := defaults()
	want.Listen, want.PublicURL = "0.0.0.0:8080", "https://topics.example.com"
	want.DatabaseURL = "postgres://topicgate:hunter2@db/topicgate"
	want.Clusters = []Cluster{prod, DefaultCluster("staging", []string{"localhost:9092"})}
	want.Auth = &Auth{
		Tokens: []Token{
			{Subject: "alice", Groups: []string{"platform"}, SHA256: sha256.Sum256([]byte("hunter2"))},
			{Subject: "bob", SHA256: sha256.Sum256([]byte("bob"))},
		},
		Grants: []access.Grant{
			{To: []string{"group:platform"}, Role: access.Admin},
			{To: []string{"group:payments", "bob"}, Role: access.Requester, Clusters: patterns(t, "prod"), Topics: patterns(t, "payments.*")},
		},
	}
	mustEqual(t, string(example[1]), want)
}

func TestVariablesAndAnchors(t *testing.T) {
	one := Cluster{
		Name: "one", Brokers: []string{"a:1", "b:2", "[::1]:3", "d:4"}, ReadOnly: true,
		Refresh: 2 * time.Second, ChangeExpiry: 36 * time.Hour, Approvals: Approvals{1, 1, 2}, Sampling: true,
	}
	two := one
	two.Name, two.Brokers = "two", []string{"a:1", "b:2"}
	mustEqual(t, `
listen: ${EMPTY:-:9090}
public_url: http://example.com/topics/
database_url: ${UNSET:-}
executor: {lease: ${TWO}s, poll: 50ms}
clusters:
  - &one {name: one, brokers: [${BROKERS}, ${UNSET:-[::1]:3,d:4}, a:1], read_only: ${YES},
     refresh: "${TWO}s", change_expiry: 1d12h, approvals: {high: ${TWO}}}
  - <<: *one
    name: two
    brokers: ${BROKERS}
`, Config{
		Console: true, SignInLifetime: 8 * time.Hour, Listen: ":9090", PublicURL: "http://example.com/topics", RateLimit: 500, Timing: Timing{2 * time.Second, 50 * time.Millisecond}, Clusters: []Cluster{one, two}})
}

func TestExpand(t *testing.T) {
	for text, want := range map[string]string{
		"a$b$":            "a$b$",
		"$$TWO $${TWO}":   "$TWO ${TWO}",
		"$$${TWO}":        "$2",
		"${UNSET:-a$$,b}": "a$,b",
		"${YAML}":         "x\"}]\nlisten: ${TWO} $$ #",
	} {
		if got, _, faults := expand(shield(text), environment); got != want || faults != nil {
			t.Errorf("%s: got %q, %v; want %q", text, got, faults, want)
		}
	}
}

func TestForBrokers(t *testing.T) {
	got, err := ForBrokers(" PLAINTEXT://a:1, [::1]:2,a:1,")
	want := defaults()
	want.Clusters = []Cluster{DefaultCluster("default", []string{"a:1", "[::1]:2"})}
	if err != nil || !cmp.Equal(got, want, cmp.AllowUnexported(access.Owners{})) {
		t.Errorf("got %+v, %v", got, err)
	}
	for text, fault := range map[string]string{
		"": "no broker", "kafka": "kafka:9092", "9092": "HOST:PORT", "a:0": "bad port", "a:65536": "bad port",
		"::1:9092": "IPv6", "SSL://a:1": "protocol", "me:hunter2@a:1": "no user",
	} {
		if _, err := ForBrokers(text); err == nil || !strings.Contains(err.Error(), fault) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %q", text, err, fault)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range faulty {
		f.Add([]byte(c.text))
	}
	f.Add([]byte(withToken("{subject: a, token: ${ALICE_TOKEN}}")))
	f.Fuzz(func(t *testing.T, data []byte) {
		config, err := parse("c.yaml", data, environment)
		if err != nil {
			if strings.Contains(err.Error(), "topicgate:hunter2") && !strings.Contains(string(data), "topicgate") {
				t.Errorf("the error repeats a variable's value: %v", err)
			}
			return
		}
		if len(config.Clusters) == 0 || config.Timing.Lease < time.Second {
			t.Errorf("accepted %+v", config)
		}
		for _, cluster := range config.Clusters {
			if cluster.Name == "" || len(cluster.Brokers) == 0 || cluster.Approvals.High < 1 {
				t.Errorf("accepted %+v", cluster)
			}
		}
	})
}
