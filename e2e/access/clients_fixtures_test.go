package access

import (
	"context"
	"crypto/rand"
	"errors"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

// realClient is a client with a user of its own, and the grant that is meant for it.
type realClient struct {
	rig
	user, principal string
	// purpose holds the fields of its grant, but for op and principal.
	purpose object
	// cluster is YAML that the service's config needs for it.
	cluster string
	// overrides are those that its grant takes.
	overrides []string
	// needs is written out by hand, so that it does not rely on the service's own table.
	needs []acl.Entry
	// run starts the client, has it do all of its job once, and stops it. The error is the refusal that it met.
	run func() error
}

// clientKind sets up one kind of client, with the topics that it takes for given.
type clientKind func(r rig) *realClient

func newRealClient(r rig) *realClient {
	c := &realClient{rig: r}
	c.user, c.principal = r.newUser()
	return c
}

func (c *realClient) need(kind acl.ResourceType, name string, operations ...acl.Operation) {
	for _, operation := range operations {
		c.needs = append(c.needs, apitest.Allow(c.principal, operation, kind, name))
	}
	slices.SortFunc(c.needs, acl.Compare)
}

func (c *realClient) newTopic(name string, configs apitest.Configs) string {
	c.Create(c.Prefix+name, 1, 1, configs)
	return c.Prefix + name
}

// endOf returns the end offset of a topic of one partition, or 0 if there is no such topic yet.
func (c *realClient) endOf(topic string) int64 {
	listed, _ := c.Admin.ListCommittedOffsets(c.t.Context(), topic)
	end, _ := listed.Lookup(topic, 0)
	return max(0, end.Offset)
}

// refusalIn passes on an error of a Go client that is the authorizer's doing, and fails the test on any other.
func (c *realClient) refusalIn(err error) error {
	c.t.Helper()
	refusals := []error{kerr.TopicAuthorizationFailed, kerr.GroupAuthorizationFailed, kerr.TransactionalIDAuthorizationFailed, kerr.ClusterAuthorizationFailed}
	if err != nil && !slices.ContainsFunc(refusals, func(refusal error) bool { return errors.Is(err, refusal) }) {
		c.t.Fatalf("the client failed, but not for want of a right: %v", err)
	}
	return err
}

// With Streams' own group protocol the broker creates the internal topics, and its refusal is a status with no exception.
var javaRefusal = regexp.MustCompile(`(\w+AuthorizationException|Unauthorized to CREATE).*`)

// awaitJava waits until a Java client has done its job or has logged a refusal. Some go on running after one.
func (c *realClient) awaitJava(log func() string, done func() bool) (refusal error) {
	c.t.Helper()
	ended := false
	defer func() {
		if !ended {
			text := log()
			c.t.Logf("refused: %v\nthe end of the client's log:\n%s", c.broker.Denials(c.user), text[max(0, len(text)-5000):])
		}
	}()
	testenv.Eventually(c.t, "the client to do its job or be refused", func() bool {
		line := javaRefusal.FindString(log())
		if done() {
			return true
		}
		if line != "" {
			refusal = errors.New(line)
		}
		return refusal != nil
	})
	ended = true
	return refusal
}

func patientContext(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	return ctx
}

// producerClient is idempotent, as producers are by default.
func producerClient(r rig) *realClient {
	c := newRealClient(r)
	topic := c.newTopic("orders", nil)
	c.purpose = object{"as": "producer", "topic": topic}
	c.need(acl.Topic, topic, acl.Write)
	c.run = func() error {
		client := c.clientOf(c.user, kgo.UnknownTopicRetries(0))
		defer client.Close()
		return c.refusalIn(client.ProduceSync(patientContext(c.t), &kgo.Record{Topic: topic}).FirstErr())
	}
	return c
}

func transactionalClient(r rig) *realClient {
	c := newRealClient(r)
	topic := c.newTopic("orders", nil)
	id := c.Prefix + "checkout"
	c.purpose = object{"as": "producer", "topic": topic, "transactional_id": id}
	c.need(acl.Topic, topic, acl.Write)
	c.need(acl.TransactionalID, id, acl.Write)
	c.run = func() error {
		client := c.clientOf(c.user, kgo.TransactionalID(id), kgo.UnknownTopicRetries(0))
		defer client.Close()
		err := client.BeginTransaction()
		if err == nil {
			err = client.ProduceSync(patientContext(c.t), &kgo.Record{Topic: topic}).FirstErr()
		}
		if err == nil {
			err = client.EndTransaction(patientContext(c.t), kgo.TryCommit)
		}
		return c.refusalIn(err)
	}
	return c
}

// consumerClient joins its group, reads and commits.
func consumerClient(options ...kgo.Opt) clientKind {
	return func(r rig) *realClient {
		c := newRealClient(r)
		topic := c.newTopic("orders", nil)
		group := c.Prefix + "billing"
		c.purpose = object{"as": "consumer", "topic": topic, "group": group}
		c.need(acl.Topic, topic, acl.Read)
		c.need(acl.Group, group, acl.Read)
		c.run = func() error {
			c.Produce(topic, 0, 1)
			own := []kgo.Opt{kgo.ConsumerGroup(group), kgo.ConsumeTopics(topic), kgo.DisableAutoCommit()}
			client := c.clientOf(c.user, append(own, options...)...)
			defer client.Close()
			err := client.PollFetches(patientContext(c.t)).Err()
			if err == nil {
				err = client.CommitUncommittedOffsets(patientContext(c.t))
			}
			return c.refusalIn(err)
		}
		return c
	}
}

var errPurgeRefused = errors.New("the application counts, but the purge of its repartition topic is refused")

// streamsApp has done its job once it has counted a new record, kept the count in its changelog and purged its repartition topic.
func streamsApp(protocol string, exactlyOnce bool) clientKind {
	return func(r rig) *realClient {
		c := newRealClient(r)
		input := c.newTopic("words", nil)
		output := c.newTopic("totals", nil)
		id := c.Prefix + "counter"
		c.purpose = object{"as": "streams", "application": id, "reads": []string{input}, "writes": []string{output}}
		c.need(acl.Topic, input, acl.Read)
		c.need(acl.Topic, output, acl.Write)
		c.need(acl.Group, id, acl.Read)
		c.need(acl.Topic, id+"-*", acl.Read, acl.Write, acl.Create, acl.Delete)
		properties := c.broker.JavaLogin(c.user)
		properties["application.id"] = id
		properties["group.protocol"] = protocol
		if exactlyOnce {
			c.purpose["exactly_once"] = true
			c.need(acl.TransactionalID, id+"-*", acl.Write)
			properties["processing.guarantee"] = "exactly_once_v2"
		}
		c.run = func() error {
			c.Write(&kgo.Record{Topic: input, Value: []byte(rand.Text())})
			before := c.endOf(output)
			app := testenv.StartCounter(c.t, input, output, properties)
			defer app.Stop()
			err := c.awaitJava(app.Log, func() bool { return c.endOf(output) > before && c.endOf(app.Changelogs[0]) > 0 })
			if err != nil {
				return err
			}
			return c.awaitPurge(app.Repartitions[0])
		}
		return c
	}
}

// awaitPurge asks the broker, because Streams logs a refused purge only at level debug.
func (c *realClient) awaitPurge(topic string) (refusal error) {
	c.t.Helper()
	denial := testenv.Denial{Operation: "delete", ResourceType: "topic", Name: topic}
	testenv.Eventually(c.t, "the purge of "+topic, func() bool {
		listed, _ := c.Admin.ListStartOffsets(c.t.Context(), topic)
		if start, _ := listed.Lookup(topic, 0); start.Offset > 0 {
			return true
		}
		if slices.Contains(c.broker.Denials(c.user), denial) {
			refusal = errPurgeRefused
		}
		return refusal != nil
	})
	return refusal
}
