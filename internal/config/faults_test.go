package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"
)

// withToken puts a token at line 6, and withGrant a grant.
func withToken(entry string) string {
	return minimal + "auth:\n  tokens:\n    - " + entry + "\n  grants: [{to: a, role: admin}]\n"
}

func withGrant(entry string) string {
	return minimal + "auth:\n  grants:\n    - " + entry + "\n  tokens: [{subject: a, token: t}]\n"
}

// faulty holds files with one fault each. Wherever hunter2 stands, it is a secret.
var faulty = []struct{ text, want string }{
	{"# nothing\n", "1: the file is empty"},
	{"- a\n", "1: the file must hold key: value pairs"},
	{"listen: :1\n", `1: the file lacks the key "clusters"`},
	{"clusters: []\n", "1: clusters must list at least one cluster"},
	{"clusters: [{name: a, broker: a:1}]", `1: unknown key "broker"; did you mean "brokers"?`},
	{"clusters: [{name: a/b, brokers: a:1}]", "1: name must be up to 63"},
	{"clusters: [{name: a, brokers: []}]", "1: brokers is empty"},
	{"clusters: [{name: a, brokers: ${DATABASE_URL}}]", "check the value of ${DATABASE_URL}"},
	{minimal + "---\nlisten: :1", "5: a second YAML document"},
	{minimal + "\tread_only: true", "4: this line is indented with a tab"},
	{minimal + "    name: other", `4: the key "name" is already set at line 2`},
	{minimal + "  - {name: prod, brokers: b:1}", "4: this cluster has the same name as the one at line 2"},
	{minimal + "    readOnly: true", `4: unknown key "readOnly"; did you mean "read_only"?`},
	{minimal + "    read_only:", "4: read_only has no value"},
	{minimal + "    read_only: maybe", "4: read_only must be true or false"},
	{minimal + "    refresh: 30", `4: refresh: "30" lacks a unit`},
	{minimal + "    refresh: 0", "4: refresh must be a duration of at least 1ms"},
	{minimal + "    refresh: ${ALICE_TOKEN}", "4: refresh must be a duration"},
	{minimal + "    approvals: {high: 0}", "4: high must be a whole number from 1"},
	{minimal + "    approvals: 2", "4: approvals must hold key: value pairs, with the keys high, low, medium"},
	{minimal + "executor: {lease: 500ms}", "4: lease must be a duration of at least 1s"},
	{minimal + "listen: 8080", "4: listen must be HOST:PORT"},
	{minimal + "listen: ${YAML}", "4: listen must be HOST:PORT"},
	{minimal + "listen: ${UNSET}", "4: listen: the variable UNSET is not set"},
	{minimal + "listen: ${EMPTY}", "4: listen: the variable EMPTY is empty"},
	{minimal + "listen: ${A:-${B}}", "4: listen: a variable is written"},
	{minimal + "public_url: https://me:hunter2@example.com", "4: public_url must be a URL"},
	{minimal + "database_url: jdbc:postgresql://db?password=hunter2", "4: database_url must be"},
	{minimal + "database_url:postgres://me:hunter2@db: x", `4: write "database_url" with a colon and a space`},
	{withToken("{subject: a}"), `6: this token lacks the key "token"`},
	{withToken("{subject: a, token: ''}"), "6: token has no value"},
	{withToken("{subject: a, token: $hunter2}"), "6: token: a variable needs braces"},
	{withToken("{subject: a, token: '${hunter2'}"), "6: token: a variable is written"},
	{withToken("{subject: a, token: “hunter2”}"), "6: token must be printable"},
	{withToken("{subject: a, token:hunter2}"), `6: write "token" with a colon and a space`},
	{withToken("{subject: a, token: x,hunter2}"), "6: this token has an unknown key"},
	{withToken("{subject: a, token: *hunter2}"), "6: a value that starts with '*'"},
	{withToken("{subject: a, sha256: hunter2}"), "6: sha256 must be the 64 hex digits"},
	{withToken("{subject: a, sha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855}"), "empty token"},
	{withToken("{subject: a, token: t, sha256: " + strings.Repeat("ab", 32) + "}"), "6: this token has both"},
	{withToken("{subject: a, token: hunter2}\n    - {subject: b, token: ${ALICE_TOKEN}}"), "7: this token is the same as the one at line 6"},
	{withToken("{subject: 'group:a', token: t}"), "6: subject must be a name that does not start with"},
	{withToken("{subject: a, token: t, groups: ['group:a']}"), "6: groups must be a group's name without"},
	{withGrant("{to: a}"), `6: this grant lacks the key "role"`},
	{withGrant("{to: [], role: admin}"), "6: to is empty"},
	{withGrant("{to: 'a, b', role: admin}"), "6: to has a comma"},
	{withGrant("{to: [group: a], role: admin}"), "6: to must be a subject or group:NAME"},
	{withGrant("{to: a, role: APROVER}"), `did you mean "approver"?`},
	{withGrant("{to: a, role: admin, topics: []}"), "6: topics is empty"},
	{withGrant("{to: a, role: admin, topics: }"), "6: topics is empty"},
	{withGrant("{to: a, role: admin, topics: {}}"), "6: topics must be"},
	{withGrant("{to: a, role: admin, topics: ${EMPTY:-}}"), "6: topics has no value"},
	{withGrant("{to: a, role: admin, topics: ['^a$']}"), "6: topics: the pattern"},
	{withGrant("{to: a, role: admin, topic: [a]}"), `did you mean "topics"?`},
	{withGrant("{to: a, role: admin, clusters: []}"), "6: clusters is empty"},
	{withGrant("{to: a, role: admin, clusters: ['dev-*', prd]}"), `6: clusters: there is no cluster "prd"; did you mean "prod"?`},
}

func TestFaults(t *testing.T) {
	for _, c := range faulty {
		_, err := parse("c.yaml", []byte(c.text), environment)
		got := fmt.Sprint(err)
		if !strings.HasPrefix(got, "c.yaml:") || !strings.Contains(got, c.want) || strings.Contains(got, "\n") || strings.Contains(got, "hunter2") {
			t.Errorf("%s\n got: %s\nwant: %s", c.text, got, c.want)
		}
	}
}

func TestEveryFaultIsReportedInOrder(t *testing.T) {
	_, err := load(t, "auth:\nlisten: 1\nclusters:\n  - name: a\n    name: b\n    refresh: soon\n")
	want := `c.yaml:1: auth lacks the key "grants"; add it
c.yaml:1: auth lacks the key "tokens", "oidc" or "backstage", so nobody could call the service; add one
c.yaml:2: listen must be HOST:PORT, such as 127.0.0.1:8080
c.yaml:4: this cluster lacks the key "brokers"; add it
c.yaml:5: the key "name" is already set at line 4; keep one of them
c.yaml:6: refresh: "soon" is not a duration; write it like 500ms, 30s, 12h or 7d`
	if fmt.Sprint(err) != want {
		t.Errorf("got:\n%v", err)
	}
}

func TestUnreadableFiles(t *testing.T) {
	if _, err := Load(filepath.Join(t.TempDir(), "none.yaml"), environment); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: got %v", err)
	}
	for want, text := range map[string]string{"larger than 1 MiB": strings.Repeat("#", largestFile+1), "not a text file": "\x00\x00\x01"} {
		if _, err := load(t, text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSecretMasksItself(t *testing.T) {
	config := Config{DatabaseURL: "hunter2"}
	var out bytes.Buffer
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%x", "%d"} {
		fmt.Fprintf(&out, verb+verb, config, config.DatabaseURL)
	}
	for _, handler := range []slog.Handler{slog.NewTextHandler(&out, nil), slog.NewJSONHandler(&out, nil)} {
		slog.New(handler).Info("start", "config", config, "url", config.DatabaseURL)
	}
	if err := json.NewEncoder(&out).Encode(config); err != nil {
		t.Fatal(err)
	}
	if got := strings.Count(out.String(), "[redacted]"); got != 19 || strings.Contains(out.String(), "hunter2") {
		t.Errorf("%d masks in %s", got, &out)
	}
	if got := config.DatabaseURL.Reveal(); got != "hunter2" {
		t.Errorf("revealed %q", got)
	}
}
