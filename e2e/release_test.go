package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// A release is a folder of what that release's own code left behind. TestSaveRelease writes one.
const (
	releaseDatabase = "database.sql"
	releaseKafka    = "kafka.zip" // a plan's digest covers the ids of the cluster and its topics, so no other cluster would do
	releaseNotes    = "notes.json"
	releaseOpenAPI  = "openapi.json"

	releaseKey = "the-pending-create"
)

// savedNotes is what the release told its callers.
type savedNotes struct {
	Token   string            `json:"token"` // minted by the requester
	Head    wire.Verification `json:"head"`
	Pending []savedChange     `json:"pending"`
	Answers map[string]any    `json:"answers"` // to a GET, by path
}

type savedChange struct {
	Action string `json:"action"`
	ID     string `json:"id"`
	Digest string `json:"digest"`
}

// eachRelease runs a test on the folder of every saved release.
func eachRelease(t *testing.T, test func(t *testing.T, dir string)) {
	const releases = "testdata/releases"
	entries, err := os.ReadDir(releases)
	mustInMove(t, err)
	for _, entry := range entries {
		t.Run(entry.Name(), func(t *testing.T) { test(t, filepath.Join(releases, entry.Name())) })
	}
}

func TestWhatAReleaseStoredOpensWholeAndApplies(t *testing.T) {
	t.Parallel()
	eachRelease(t, testUpgrade)
}

func testUpgrade(t *testing.T, dir string) {
	r := startReleaseScene(t, filepath.Join(dir, releaseKafka))
	text, err := os.ReadFile(filepath.Join(dir, releaseNotes))
	var notes savedNotes
	mustInMove(t, err, json.Unmarshal(text, &notes))

	// The cluster is renamed in the deployment that upgrades.
	other := apitest.Start(t, apitest.Options{Name: "renamed", Brokers: r.cluster.Brokers, Database: restoreRelease(t, dir)})
	requireGuarded(t, other, "renamed", "guarded")
	apitest.Contains(t, other.Log(), notes.Pending[0].ID)
	other.Stop()

	// It also gains a team, which would have a say in every pending change if that were filed now.
	owningAll := strings.NewReplacer(`"pending-*"`, `"pending.*"`, "topics:", `principals: ["User:pending.*"], topics:`)
	r.teams = owningAll.Replace(teamsConfig("", "pending high"))
	r.startService(restoreRelease(t, dir))

	for path, before := range notes.Answers {
		requireKept(t, path, before, apitest.Decode[any](r.Admin.Get(path), 200))
	}
	extendsHead := fmt.Sprintf("/history/verify?position=%d&hash=%s", notes.Head.Position, notes.Head.Hash)
	apitest.Equal(t, "the history verifies", apitest.Decode[wire.Verification](r.Admin.Get(extendsHead), 200).OK, true)
	repeated := bearing(t, r.Service, notes.Token).With("Idempotency-Key", releaseKey).Request(create("pending.create")).Change(202)
	apitest.Equal(t, "the change of the used key, asked for with the minted token", *repeated.ID, notes.Pending[0].ID)
	r.Requester.Request(remove("guarded")).Problem(422, "blocked")

	r.connector("pending").awaitOffsets(`"kafka_offset":3}`)
	for _, saved := range notes.Pending {
		pending := wire.Change{ChangeSummary: wire.ChangeSummary{ID: &saved.ID, Digest: saved.Digest}}
		requireAwaited(t, r.Service, pending, "platform:1")
		apitest.Equal(t, saved.Action+" is refused to the team", r.As("pending-lead").Approve(pending).Status >= 403, true)
		apitest.Equal(t, saved.Action+" is in the inbox", isListed(r.Approver.Changes("awaiting=me"), pending), true)
		done := r.Approver.Approve(pending).Change(200)
		requireApplied(t, done, saved.Action)
		apitest.Equal(t, saved.Action+" shows on the cluster", releaseActions[saved.Action].done(r, "pending."+saved.Action), true)
	}

	sql := openSQLSession(t, r.Options.Database)
	r.Admin.Get(topics + "?fresh").Want(200)
	sql.await("the cluster to be compared with the release's baselines", "EXISTS (SELECT FROM clusters WHERE observed_at > 'epoch')")
	for _, event := range r.Admin.History(fmt.Sprintf("type=topic.*&after=%d", notes.Head.Position)) {
		apitest.Equal(t, "the origin of "+event.Summary, event.Origin, "change")
	}
	apitest.Equal(t, "the history verifies afterwards", apitest.Decode[wire.Verification](r.Admin.Get(extendsHead), 200).OK, true)
}

// psqlCommand matches the lines of a dump that are not SQL.
var psqlCommand = regexp.MustCompile(`(?m)^\\.*$`)

// restoreRelease returns a database with the release's dump in it. Two times are moved, so that today's date does not
// matter: a token lasts a year at most, and the observer ignores a clock that is behind its last look.
func restoreRelease(t *testing.T, dir string) string {
	t.Helper()
	dump, err := os.ReadFile(filepath.Join(dir, releaseDatabase))
	mustInMove(t, err)
	database := testenv.Database(t)
	sql := openSQLSession(t, database)
	sql.run(psqlCommand.ReplaceAllString(string(dump), ""))
	sql.run(`UPDATE public.tokens SET expires_at = now() + interval '1 day'; UPDATE public.clusters SET observed_at = 'epoch'`)
	return database
}

// requireKept requires a JSON value to hold all of an earlier one. Objects may have gained members.
func requireKept(t *testing.T, path string, before, now any) {
	t.Helper()
	members, isObject := before.(object)
	membersNow, stillObject := now.(object)
	items, isList := before.([]any)
	itemsNow, stillList := now.([]any)
	switch {
	case isObject && stillObject:
		for name, member := range members {
			if name == "link" && member == nil { // a change that had no page now has the console's
				member = fmt.Sprint("https://topics.example.com/ui/changes/", members["id"])
			}
			if _, kept := membersNow[name]; !kept {
				t.Errorf("%s has lost %s", path, name)
			}
			requireKept(t, path+"."+name, member, membersNow[name])
		}
	case isList && stillList && len(items) == len(itemsNow):
		for i := range items {
			requireKept(t, fmt.Sprintf("%s[%d]", path, i), items[i], itemsNow[i])
		}
	default:
		apitest.Equal(t, path, now, before)
	}
}

// releaseScene is two brokers and a Connect worker on which nothing expires, and a service.
type releaseScene struct {
	*apitest.Service
	t       *testing.T
	cluster *testenv.Cluster
	kafka   *apitest.Kafka
	worker  *testenv.Worker
	teams   string // more config
}

// startReleaseScene starts Kafka on saved data, or empty if there is none.
func startReleaseScene(t *testing.T, saved string) *releaseScene {
	r := &releaseScene{t: t}
	options := testenv.KafkaOptions{Nodes: 2, Properties: testenv.WithAuthorizer(configs{
		"log.retention.ms":             "-1",
		apitest.PartitionVerification:  "false",
		"offsets.retention.minutes":    "2147483647",
		"offsets.topic.num.partitions": "1",
		"broker.session.timeout.ms":    "120000", // so that a busy machine fences no broker
		"auto.leader.rebalance.enable": "false",
	})}
	if saved == "" {
		r.cluster = testenv.StartKafka(t, options)
	} else {
		r.cluster = testenv.StartSavedKafka(t, saved, options)
	}
	r.kafka = apitest.Witness(t, r.cluster.Brokers)
	r.worker = testenv.StartConnect(t, r.cluster, configs{
		"group.id":                  "workers",
		"config.storage.topic":      "workers-configs",
		"offset.storage.topic":      "workers-offsets",
		"status.storage.topic":      "workers-status",
		"offset.storage.partitions": "1",
		"status.storage.partitions": "1",
	})
	r.worker.WaitReady(t)
	return r
}

func (r *releaseScene) startService(database string) {
	r.Service = apitest.Start(r.t, apitest.Options{
		Brokers:  r.cluster.Brokers,
		Database: database,
		Config:   "public_url: https://topics.example.com\n" + r.teams,
		Cluster: fmt.Sprintf(`{change_expiry: 36500d, acls: %s, connect: [{name: workers, url: %q,
			config_topic: workers-configs, offset_topic: workers-offsets, status_topic: workers-status}%s]}`, testenv.DeclaredACLs, r.worker.URL, r.restorable()),
	})
}

// connector returns the sink of a stage, which is "applied" or "pending".
func (r *releaseScene) connector(stage string) *resetRig {
	return &resetRig{t: r.t, worker: r.worker, name: stage + ".reset_connector_offsets"}
}

// releaseAction is one kind of action. It works on a topic, a group or a connector of its own, which is named STAGE.ACTION.
type releaseAction struct {
	op    func(name string) object
	done  func(r *releaseScene, name string) bool
	after string // the action that its operation plans before it, if any
	admin bool   // only an admin may ask for it
}

var releaseActions = map[string]releaseAction{
	"import_offsets":        importRelease,
	"remove_source_offsets": removalRelease,
	"rebuild_offsets":       rebuildRelease(1),
	"empty_statuses":        rebuildRelease(0),
	"copy_configs":          copyRelease,
	"restore_storage":       restoringRelease,
	"move_replicas":         moveRelease,
	"check_drained":         drainRelease,
	"elect_leaders":         electionRelease,
	"abort_transaction":     abortRelease,
	"grant":                 grantRelease,
	"revoke":                revokeRelease,
	"create_acl":            createACLRelease,
	"delete_acl":            deleteACLRelease,
	"create": {
		op:   create,
		done: func(r *releaseScene, name string) bool { return r.kafka.Exists(name) },
	},
	"set_configs": {
		op: func(name string) object { return set(name, "segment.ms", "1d") },
		done: func(r *releaseScene, name string) bool {
			return r.kafka.Topic(name).Overrides["segment.ms"] == "86400000"
		},
	},
	"add_partitions": {
		op:   func(name string) object { return grow(name, 2) },
		done: func(r *releaseScene, name string) bool { return r.kafka.Topic(name).Partitions == 2 },
	},
	"set_metadata": {
		op: func(name string) object {
			return object{"op": "update", "topic": name, "owner": "shop", "description": "Orders", "labels": object{"tier": "gold"}}
		},
		done: func(r *releaseScene, name string) bool { return orNull(r.Viewer.Topic(name).Owner) == "shop" },
	},
	"delete": {
		op:   remove,
		done: func(r *releaseScene, name string) bool { return !r.kafka.Exists(name) },
	},
	"reassign": {
		op:   func(name string) object { return withField(withReplicas(name, 2), "throttle", 10<<20) },
		done: func(r *releaseScene, name string) bool { return r.kafka.Topic(name).Replicas == 2 },
	},
	"delete_records": {
		op:   func(name string) object { return object{"op": "purge", "topic": name} },
		done: func(r *releaseScene, name string) bool { return logStarts(r.t, r.kafka, name)[0] == 3 },
	},
	"commit_offsets": {
		op: func(name string) object {
			return object{"op": "reset_offsets", "group": name, "topic": name, "to": "earliest"}
		},
		done: func(r *releaseScene, name string) bool {
			return maps.Equal(commitsOf(r.t, r.kafka, name, name), byPartition{0: 0})
		},
	},
	"delete_offsets": {
		op:   func(name string) object { return deleteOffsets(name, name) },
		done: func(r *releaseScene, name string) bool { return len(commitsOf(r.t, r.kafka, name, name)) == 0 },
	},
	"delete_group": {
		op:   func(name string) object { return object{"op": "delete_group", "group": name} },
		done: func(r *releaseScene, name string) bool { return !groupIsListed(r.t, r.kafka, name) },
	},
	"pause_connector":   stateAction("pause", "{PAUSED} [{PAUSED}]"),
	"resume_connector":  stateAction("resume", "{RUNNING} [{RUNNING}]"),
	"stop_connector":    stateAction("stop", "{STOPPED} []"),
	"restart_connector": stateAction("restart", "{RUNNING} [{RUNNING}]"),
	"reset_connector_offsets": {
		op: func(name string) object { return resetConnectorTo(name, "earliest") },
		done: func(r *releaseScene, name string) bool {
			// The sink prints its records. It had delivered them all, and now does so again.
			r.worker.WaitForLog(r.t, "the last record of "+name)
			return true
		},
	},
}
