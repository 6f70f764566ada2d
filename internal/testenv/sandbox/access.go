package sandbox

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"

	"github.com/topicgate/topicgate/internal/testenv"
)

// users log in, and have no right until an ACL gives them one. All other clients are the super user ANONYMOUS.
var users = []string{"shop", "billing"}

// withLogins adds to the brokers' properties the authorizer, and a listener for the users.
func withLogins(more map[string]string) map[string]string {
	module := "org.apache.kafka.common.security.plain.PlainLoginModule required"
	for _, user := range users {
		module += fmt.Sprintf(" user_%s=%q", user, testenv.Password)
	}
	properties := map[string]string{
		"listeners":                      "{listeners},LOGIN://{login}",
		"advertised.listeners":           "{listeners},LOGIN://{login}",
		"listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,LOGIN:SASL_PLAINTEXT",

		"listener.name.login.sasl.enabled.mechanisms": "PLAIN",
		"listener.name.login.plain.sasl.jaas.config":  module + ";",
	}
	maps.Copy(properties, more)
	return testenv.WithAuthorizer(properties)
}

// userPatience ends a read of a topic that has no record.
const userPatience = 30 * time.Second

func (s *Sandbox) logIn(user string, more ...kgo.Opt) (*kgo.Client, error) {
	if !slices.Contains(users, user) {
		return nil, fmt.Errorf("there is no user %q; they are %s", user, strings.Join(users, " and "))
	}
	login := plain.Auth{User: user, Pass: testenv.Password}
	return s.newClient(append(more, kgo.SeedBrokers(s.kafka.LoginAddr()), kgo.SASL(login.AsMechanism()))...)
}

func (s *Sandbox) writeAs(ctx context.Context, args []string) (string, error) {
	user, topic := args[0], args[1]
	client, err := s.logIn(user, kgo.DisableIdempotentWrite())
	if err != nil {
		return "", err
	}
	defer client.Close()
	ctx, cancel := context.WithTimeout(ctx, userPatience)
	defer cancel()
	record := &kgo.Record{Topic: topic, Key: []byte(user), Value: []byte(`{}`)}
	return fmt.Sprintf("User:%s wrote a record to %s.", user, topic), client.ProduceSync(ctx, record).FirstErr()
}

func (s *Sandbox) readAs(ctx context.Context, args []string) (string, error) {
	user, topic, group := args[0], args[1], args[2]
	client, err := s.logIn(user, kgo.ConsumeTopics(topic), kgo.ConsumerGroup(group), kgo.DisableAutoCommit())
	if err != nil {
		return "", err
	}
	defer client.Close()
	ctx, cancel := context.WithTimeout(ctx, userPatience)
	defer cancel()
	return fmt.Sprintf("User:%s read a record of %s.", user, topic), client.PollRecords(ctx, 1).Err()
}
