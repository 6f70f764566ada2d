package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// newAccessCrashScene is on the broker with the authorizer. Its principal has one foreign entry, which its grant needs too.
func newAccessCrashScene(t *testing.T, o apitest.Options) *crashScene {
	t.Parallel()
	kafka := apitest.Witness(t, testenv.SharedAuthorizing(t).Brokers)
	kafka.Prefix = testenv.Name(t) + "."
	c := &crashScene{
		t:       t,
		kafka:   kafka,
		topic:   filledTopic(kafka, "orders", 1),
		group:   kafka.Prefix + "billing",
		cluster: "acls: " + testenv.DeclaredACLs,
	}
	kafka.CreateACLs(c.groupEntry())
	o.Cluster = c.cluster
	c.Service, _, c.proxy = behindProxy(t, kafka, o)
	c.observe()
	return c
}

// observe returns once the running replica has compared the cluster with its baselines, and so has recorded any outside change.
// The ACLs come last in a look, so it takes the start of a second one to know that.
func (c *crashScene) observe() {
	c.t.Helper()
	db := openSQLSession(c.t, c.Options.Database)
	db.run("CREATE TEMPORARY TABLE asked (at timestamptz)")
	for range 2 {
		db.run("INSERT INTO asked VALUES (clock_timestamp())")
		testenv.Eventually(c.t, "the observer to look", func() bool {
			db.run("UPDATE clusters SET observer_until = '-infinity'") // a dead replica may have the lease
			c.Admin.Get(topics + "?fresh").Want(200)
			return db.holds("EXISTS (SELECT FROM clusters WHERE observed_at > (SELECT max(at) FROM asked))")
		})
	}
}

func (c *crashScene) principal() string { return "User:" + c.group }

func (c *crashScene) groupEntry() acl.Entry {
	return apitest.Allow(c.principal(), acl.Read, acl.Group, c.group)
}

func (c *crashScene) topicEntry() acl.Entry {
	return apitest.Allow(c.principal(), acl.Read, acl.Topic, c.topic)
}

func (c *crashScene) asConsumer(op string) object {
	return object{"op": op, "principal": c.principal(), "as": "consumer", "topic": c.topic, "group": c.group}
}

func (c *crashScene) hasBothEntries() bool {
	return slices.Equal(c.kafka.ACLs(c.principal()), []acl.Entry{c.groupEntry(), c.topicEntry()})
}

func (c *crashScene) hasOnlyTheForeignEntry() bool {
	return slices.Equal(c.kafka.ACLs(c.principal()), []acl.Entry{c.groupEntry()})
}

// requireAccessEvents compares all that the history says of the principal's entries, whoever changed them.
func (c *crashScene) requireAccessEvents(want ...string) {
	c.t.Helper()
	c.observe()
	var got []string
	for _, event := range c.Admin.History("after=0&limit=1000") {
		if !strings.HasPrefix(event.Type, "change.") && strings.Contains(event.Summary, c.principal()) {
			got = append(got, event.Type+" by "+event.Origin)
		}
	}
	apitest.Equal(c.t, "the principal's events", got, wire.Each(want, func(event string) string { return event + " by change" }))
}

func entryOperation(op string, entry acl.Entry) object {
	return object{"op": op, "acl": wire.FromACL(entry)}
}

// The rows of crashActions.
var (
	grantCrash = crashAction{
		name:     "grant",
		key:      kmsg.CreateACLs,
		event:    "access.granted",
		newScene: newAccessCrashScene,
		written:  (*crashScene).observe,
		op:       func(c *crashScene) object { return c.asConsumer("grant") },
		done:     (*crashScene).hasBothEntries,
		after: func(c *crashScene) {
			c.requireAccessEvents("access.granted")
			c.Apply(c.asConsumer("revoke"))
			apitest.Equal(c.t, "entries after a revoke", c.kafka.ACLs(c.principal()), []acl.Entry{c.groupEntry()})
		},
	}
	revokeCrash = crashAction{
		name:     "revoke",
		key:      kmsg.DeleteACLs,
		event:    "access.revoked",
		newScene: newAccessCrashScene,
		written:  (*crashScene).observe,
		prepare:  func(c *crashScene) { c.Apply(c.asConsumer("grant")) },
		op:       func(c *crashScene) object { return c.asConsumer("revoke") },
		done:     (*crashScene).hasOnlyTheForeignEntry,
		after: func(c *crashScene) {
			c.requireAccessEvents("access.granted", "access.revoked")
			apitest.Equal(c.t, "a second revoke", c.Requester.Request(c.asConsumer("revoke")).Change(200).State, "unchanged")
		},
	}
	createACLCrash = crashAction{
		name:     "create_acl",
		key:      kmsg.CreateACLs,
		event:    "acl.created",
		admin:    true,
		newScene: newAccessCrashScene,
		written:  (*crashScene).observe,
		op:       func(c *crashScene) object { return entryOperation("create_acl", c.topicEntry()) },
		done:     (*crashScene).hasBothEntries,
		after:    func(c *crashScene) { c.requireAccessEvents("acl.created") },
	}
	deleteACLCrash = crashAction{
		name:     "delete_acl",
		key:      kmsg.DeleteACLs,
		event:    "acl.deleted",
		admin:    true,
		newScene: newAccessCrashScene,
		written:  (*crashScene).observe,
		op:       func(c *crashScene) object { return entryOperation("delete_acl", c.groupEntry()) },
		done:     func(c *crashScene) bool { return len(c.kafka.ACLs(c.principal())) == 0 },
		after:    func(c *crashScene) { c.requireAccessEvents("acl.deleted") },
	}
)

// ownWriteEntry lets the user of a name write the topic of that name.
func ownWriteEntry(name string) acl.Entry {
	return apitest.Allow("User:"+name, acl.Write, acl.Topic, name)
}

func asOwnProducer(op, name string) object {
	return object{"op": op, "principal": "User:" + name, "as": "producer", "topic": name}
}

func (r *releaseScene) hasWriteEntry(name string) bool {
	return slices.Equal(r.kafka.ACLs("User:"+name), []acl.Entry{ownWriteEntry(name)})
}

func (r *releaseScene) hasNoEntry(name string) bool { return len(r.kafka.ACLs("User:"+name)) == 0 }

// The rows of releaseActions.
var (
	grantRelease = releaseAction{
		op:   func(name string) object { return asOwnProducer("grant", name) },
		done: (*releaseScene).hasWriteEntry,
	}
	revokeRelease = releaseAction{
		op:   func(name string) object { return asOwnProducer("revoke", name) },
		done: (*releaseScene).hasNoEntry,
	}
	createACLRelease = releaseAction{
		admin: true,
		op:    func(name string) object { return entryOperation("create_acl", ownWriteEntry(name)) },
		done:  (*releaseScene).hasWriteEntry,
	}
	deleteACLRelease = releaseAction{
		admin: true,
		op:    func(name string) object { return entryOperation("delete_acl", ownWriteEntry(name)) },
		done:  (*releaseScene).hasNoEntry,
	}
)
