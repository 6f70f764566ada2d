package access

import (
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

const auditCodes = "code=config-topic-readable&code=special-topic-writable&code=everyone-can-write&code=acl-without-topic"

// auditOf words the findings on access as "severity code topic".
func auditOf(c apitest.Client, query string) []string {
	return wire.Each(c.Findings(auditCodes+"&"+query), func(f wire.Finding) string {
		if f.Topic == nil {
			return f.Severity + " " + f.Code
		}
		return f.Severity + " " + f.Code + " " + *f.Topic
	})
}

// soundSystems names the special topics of a cluster with Connect, Streams, MirrorMaker 2, Schema Registry and Debezium.
const soundSystems = `
connect: [{name: etl, group_id: etl, config_topic: etl-configs, offset_topic: etl-offsets, status_topic: etl-status}]
kinds:
  app-counts-changelog: streams-changelog
  app-by-key-repartition: streams-repartition
  _schemas: schemas
  heartbeats: mm2-heartbeats
  east.checkpoints.internal: mm2-checkpoints
  mm2-offset-syncs.west.internal: mm2-offset-syncs
  shop-history: debezium-history
  __debezium-heartbeat.shop: debezium-heartbeat
`

// soundCluster gives each of those systems its least entries, and Topicgate those of the manual.
// The broker is the test's own, since entries on every topic would show in the other tests.
func soundCluster(t *testing.T) rig {
	kafka := rigOf(t, testenv.StartAuthorizing(t, nil))
	storage := []string{"etl-configs", "etl-offsets", "etl-status"}
	for _, name := range append(storage, "app-counts-changelog", "app-by-key-repartition", "_schemas", "heartbeats",
		"east.checkpoints.internal", "mm2-offset-syncs.west.internal", "shop-history", "__debezium-heartbeat.shop", "in", "out") {
		kafka.Create(name, 1, 1, nil)
	}
	var entries []acl.Entry
	allow := func(user string, kind acl.ResourceType, names []string, operations ...acl.Operation) {
		for _, name := range names {
			for _, operation := range operations {
				entries = append(entries, apitest.Allow("User:"+user, operation, kind, name))
			}
		}
	}
	type names = []string
	allow("worker", acl.Group, names{"etl"}, acl.Read)
	allow("worker", acl.Topic, storage, acl.Read, acl.Write, acl.Create)
	allow("source", acl.Topic, names{"etl-offsets"}, acl.Read, acl.Write)
	allow("app", acl.Group, names{"app"}, acl.Read)
	allow("app", acl.Topic, names{"in"}, acl.Read)
	allow("app", acl.Topic, names{"out"}, acl.Write)
	allow("app", acl.Topic, names{"app-*"}, acl.Read, acl.Write, acl.Create, acl.Delete)
	allow("mm2", acl.Topic, names{"east.*"}, acl.Write, acl.Create, acl.Alter, acl.AlterConfigs)
	allow("mm2", acl.Topic, names{"heartbeats"}, acl.Write, acl.Create)
	allow("mm2", acl.Topic, names{"east.checkpoints.internal", "mm2-offset-syncs.west.internal"}, acl.Read, acl.Write, acl.Create)
	allow("mm2", acl.Cluster, names{acl.ClusterName}, acl.Describe, acl.Alter)
	allow("registry", acl.Topic, names{"_schemas"}, acl.Read, acl.Write, acl.DescribeConfigs, acl.Create)
	allow("registry", acl.Group, names{"schema-registry"}, acl.Read)
	allow("debezium", acl.Topic, names{"shop.*", "__debezium-heartbeat.shop"}, acl.Write, acl.Create)
	allow("debezium", acl.Topic, names{"shop-history"}, acl.Read, acl.Write, acl.Create, acl.DescribeConfigs)
	allow("debezium", acl.Group, names{"shop-schemahistory"}, acl.Read)
	allow("topicgate", acl.Cluster, names{acl.ClusterName}, acl.Describe, acl.DescribeConfigs, acl.Alter, acl.AlterConfigs)
	allow("topicgate", acl.Topic, names{"*"}, acl.Describe, acl.DescribeConfigs, acl.Read, acl.Create, acl.AlterConfigs, acl.Alter, acl.Delete)
	allow("topicgate", acl.Group, names{"*"}, acl.Describe, acl.Read, acl.Delete)
	allow("topicgate", acl.Topic, storage[:2], acl.Write)
	kafka.CreateACLs(entries...)
	return kafka
}

func TestASoundClusterHasNoErrorOrWarningAndAnOldConfigNoNewError(t *testing.T) {
	t.Parallel()
	kafka := soundCluster(t)
	start := func(settings string) *apitest.Service {
		return kafka.serveAs(testenv.ServiceUser, apitest.Options{Cluster: soundSystems + settings})
	}
	old := start("")
	declaring := start(`acls: {principal: "User:topicgate", super_users: ["User:ANONYMOUS"], broker_principals: ["User:ANONYMOUS"],
  allow_everyone_if_no_acl_found: false}`)
	const grave = "fresh&severity=warning&severity=error&severity=critical"
	apitest.Equal(t, "with nothing declared", auditOf(old.Viewer, grave), nil)
	apitest.Equal(t, "with all declared", auditOf(declaring.Viewer, grave), nil)
	apitest.Lacks(t, declaring.Viewer.Get(apitest.Main+"/findings").Want(200).Body, "acl-without-topic", "config-topic-readable")
	apitest.Equal(t, "on the config topic, with all declared", auditOf(declaring.Viewer, "topic=etl-configs"), nil)

	kafka.CreateACLs(
		apitest.Allow("User:*", acl.Read, acl.Topic, "etl-c*"),
		apitest.Allow("User:*", acl.Write, acl.Topic, "_sch*"),
		apitest.Allow("User:*", acl.All, acl.Topic, "out"),
		apitest.Allow("User:cleaner", acl.Delete, acl.Topic, "shop*"),
	)
	warnings := []string{"warning everyone-can-write _sch*", "warning everyone-can-write out", "warning special-topic-writable shop-history"}
	apitest.Equal(t, "exposed, with all declared", auditOf(declaring.Viewer, grave),
		append([]string{"error special-topic-writable _schemas", "error config-topic-readable etl-configs"}, warnings...))
	apitest.Equal(t, "errors, with nothing declared", auditOf(old.Viewer, "fresh&severity=error&severity=critical"), nil)
	apitest.Equal(t, "warnings, with nothing declared", len(auditOf(old.Viewer, grave)), 5)
	apitest.Contains(t, old.Viewer.Get(apitest.Topics+"/out").Body, "everyone-can-write")

	// Topicgate may write there too, as one of everyone. That must not bar the remedy.
	removal := object{"op": "delete_acl", "acl": apitest.Allow("User:*", acl.Write, acl.Topic, "_sch*")}
	declaring.SecondAdmin.Approve(declaring.Admin.Request(removal).Change(202)).Want(200)
	apitest.Equal(t, "after the remedy", auditOf(declaring.Viewer, grave+"&topic=_schemas"), nil)

	// The last two fixes could take a right from Topicgate.
	kafka.CreateACLs(apitest.Allow("User:a", acl.Read, acl.Topic, "gone"), apitest.Allow("User:*", acl.Read, acl.Topic, "open"))
	fixOf := func(s *apitest.Service, topic string) []wire.Operation {
		return s.Viewer.Findings("fresh&code=acl-without-topic&topic=" + topic)[0].Fix
	}
	declaring.Admin.Post(apitest.Main+"/changes", object{"operations": fixOf(declaring, "gone")}).Change(202)
	apitest.Equal(t, "operations for an entry of everyone's", len(fixOf(declaring, "open")), 0)
	apitest.Equal(t, "operations, with nothing declared", len(fixOf(old, "gone")), 0)
}

func TestUnknownACLsLeaveFindingsOpenInTheHistory(t *testing.T) {
	t.Parallel()
	kafka := apitest.Simulated(t)
	kafka.Create("registry", 1, 1, nil)
	entries := []acl.Entry{
		apitest.Allow("User:*", acl.Write, acl.Topic, "reg*"),
		apitest.Allow("User:*", acl.Write, acl.Topic, "registry"),
		apitest.Allow("User:a", acl.Read, acl.Topic, "gone"),
	}
	kafka.CreateACLs(append(entries, apitest.Allow("User:a", acl.Describe, acl.Topic, "*"))...)
	proxy := apitest.NewProxy(t, kafka.Brokers)
	s := apitest.Start(t, apitest.Options{Brokers: proxy.Brokers, Cluster: "kinds: {registry: schemas}"})
	recorded := func(kind string) (summaries []string) {
		for _, event := range s.Viewer.History("limit=1000&type=finding." + kind) {
			if slices.Contains([]string{"special-topic-writable", "everyone-can-write", "acl-without-topic"}, event.Finding.Code) {
				summaries = append(summaries, event.Summary)
			}
		}
		return summaries
	}
	await := func(what string, holds func() bool) {
		testenv.Eventually(t, what, func() bool {
			s.Viewer.Topics("fresh&limit=1")
			return holds()
		})
	}
	await("the findings to open", func() bool { return len(recorded("opened")) == 4 })

	proxy.Rewrite(kmsg.DescribeACLs, denyDescribingACLs)
	apitest.Equal(t, "findings while unknown", auditOf(s.Viewer, "fresh"), nil)
	apitest.Contains(t, s.Viewer.Get(apitest.Main+"/findings").Body, "these rules lack facts", "acl-without-topic", "everyone-can-write", "special-topic-writable")
	kafka.Create("marker", 1, 1, nil)
	await("a look at a snapshot without ACLs", func() bool { return len(s.Viewer.History("topic=marker&type=topic.created")) > 0 })
	apitest.Equal(t, "resolved while unknown", recorded("resolved"), nil)

	proxy.Rewrite(kmsg.DescribeACLs, func(kmsg.Response) {})
	kafka.DeleteACLs(entries...)
	await("the findings to be resolved", func() bool { return len(recorded("resolved")) == 4 })
	apitest.Equal(t, "opened in all", len(recorded("opened")), 4)
}

func TestOnlyATopicThatKafkaSaysIsGoneHasLeftItsEntries(t *testing.T) {
	r := onShared(t)
	user, principal := r.newUser()
	gone, hidden := r.Prefix+"seen.gone", r.Prefix+"hidden"
	r.Create(hidden, 1, 1, nil)
	r.CreateACLs(
		apitest.Allow(principal, acl.Describe, acl.Cluster, acl.ClusterName),
		apitest.Allow(principal, acl.Describe, acl.Topic, r.Prefix+"seen.*"),
		apitest.Allow("User:a", acl.Read, acl.Topic, gone),
		apitest.Allow("User:a", acl.Read, acl.Topic, hidden),
	)
	s := r.serveAs(user, apitest.Options{})
	apitest.Equal(t, "findings", auditOf(s.Viewer, "topic="+gone), []string{"info acl-without-topic " + gone})
	apitest.Equal(t, "on the hidden topic", auditOf(s.Viewer, "topic="+hidden), nil)
	r.Create(gone, 1, 1, nil)
	apitest.Equal(t, "once it exists", auditOf(s.Viewer, "fresh&topic="+gone), nil)
}

func TestFixesOfAccessFindingsApplyAndShowAtOnce(t *testing.T) {
	r := onShared(t)
	configs, old := r.Prefix+"configs", r.Prefix+"old"
	r.Create(configs, 1, 1, apitest.Configs{"cleanup.policy": "compact"})
	r.Create(old, 1, 1, nil)
	_, worker := r.newUser()
	_, reader := r.newUser()
	r.CreateACLs(
		apitest.Allow(worker, acl.Read, acl.Topic, configs),
		apitest.Allow(worker, acl.Write, acl.Topic, configs),
		apitest.Allow(reader, acl.Read, acl.Topic, configs),
		apitest.Allow(reader, acl.Read, acl.Topic, old),
	)
	s := r.serve(apitest.Options{Cluster: "kinds: {" + configs + ": connect-configs}"})
	fix := func(code, topic string) {
		found := s.Viewer.Findings("code=" + code + "&topic=" + topic)[0]
		apitest.Contains(t, found.Message, reader)
		s.SecondAdmin.Approve(s.Admin.Post(apitest.Main+"/changes", object{"operations": found.Fix}).Change(202)).Change(200)
	}
	fix("config-topic-readable", configs)
	apitest.Equal(t, "after the fix", auditOf(s.Viewer, "topic="+configs), []string{"info config-topic-readable " + configs, "info special-topic-writable " + configs})

	s.Apply(object{"op": "delete", "topic": old})
	fix("acl-without-topic", old)
	apitest.Equal(t, "on the deleted topic", auditOf(s.Viewer, "topic="+old), nil)
	apitest.Equal(t, "entries left", []int{len(r.ACLs(worker)), len(r.ACLs(reader))}, []int{2, 0})
}
