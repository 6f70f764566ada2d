package apitest

import (
	"cmp"
	"testing"

	"go.yaml.in/yaml/v3"
)

// The standard users' subjects.
const (
	Admin       = "alice"
	SecondAdmin = "bob"
	Requester   = "rita"
	Approver    = "anna"
	Viewer      = "victor"
	Scoped      = "paula" // an admin of the topics in Options.Scope, on the cluster "main" only
)

// Token returns the token of a standard user. Give users of your own theirs in the same way.
func Token(subject string) string { return "token-for-tests-" + subject }

// Options describes a service. Only Brokers is required.
type Options struct {
	// Brokers are those of the cluster named "main".
	Brokers []string
	// Name is another name for that cluster.
	Name string
	// Cluster is YAML with more keys for that cluster, such as "read_only: true".
	Cluster string
	// Config is YAML that is merged into the whole file. Its lists, such as clusters, add to the standard ones.
	Config string
	// Scope is the topic pattern of the user Scoped; "payments.*" by default.
	Scope string
	// Database is a Postgres URL; by default that of a new database.
	Database string
	// Binary runs the built program, which can be sent signals, in place of a service inside the test.
	Binary bool
	// Commit, with Binary, runs the program as it was at that commit of the repository.
	Commit string
}

func (o Options) configText(t testing.TB) string {
	t.Helper()
	var tokens []any
	for _, subject := range []string{Admin, SecondAdmin, Requester, Approver, Viewer, Scoped} {
		tokens = append(tokens, Object{"subject": subject, "token": Token(subject)})
	}
	name := cmp.Or(o.Name, "main")
	// Nothing is read in the background, so a test that needs that asks for it.
	cluster := merge(Object{"name": name, "brokers": o.Brokers, "refresh": "1h"}, parseYAML(t, o.Cluster))
	text, err := yaml.Marshal(merge(Object{
		"listen":       "127.0.0.1:0",
		"database_url": o.Database,
		"executor":     Object{"poll": "200ms"},
		"clusters":     []any{cluster},
		"auth": Object{"tokens": tokens, "grants": []any{
			Object{"to": []string{Admin, SecondAdmin}, "role": "admin"},
			Object{"to": []string{Requester}, "role": "requester"},
			Object{"to": []string{Approver}, "role": "approver"},
			Object{"to": []string{Viewer}, "role": "viewer"},
			Object{"to": []string{Scoped}, "role": "admin", "clusters": []string{name}, "topics": []string{cmp.Or(o.Scope, "payments.*")}},
		}},
	}, parseYAML(t, o.Config)))
	must(t, err)
	return string(text)
}

func parseYAML(t testing.TB, text string) Object {
	t.Helper()
	parsed := Object{}
	must(t, yaml.Unmarshal([]byte(text), &parsed))
	return parsed
}

func merge(base, extra any) any {
	switch extra := extra.(type) {
	case Object:
		if base, ok := base.(Object); ok {
			for key, value := range extra {
				base[key] = merge(base[key], value)
			}
			return base
		}
	case []any:
		if base, ok := base.([]any); ok {
			return append(base, extra...)
		}
	}
	return extra
}
