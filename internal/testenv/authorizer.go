package testenv

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"testing"
)

// Password is that of every user of an Authorizing broker.
const Password = "correct-horse-battery"

// ServiceUser is the user that is meant for Topicgate. It is no super user.
const ServiceUser = "topicgate"

const authorizingUsers = 400

// Authorizing is one broker with Kafka's StandardAuthorizer. Whoever connects to Brokers is User:ANONYMOUS,
// the only super user, and so is the broker itself.
type Authorizing struct {
	*Cluster
	// Login is the address of a SASL_PLAINTEXT listener with the mechanism PLAIN.
	Login string

	users   *atomic.Int32
	process *Process
}

// NewUser returns the name of a user that no other test has. It has no ACL.
func (a Authorizing) NewUser() string {
	a.t.Helper()
	n := a.users.Add(1)
	if n > authorizingUsers {
		a.t.Fatalf("testenv: all %d users are taken", authorizingUsers)
	}
	return userName(int(n))
}

func userName(n int) string { return fmt.Sprintf("u%03d", n) }

// SharedAuthorizing returns the broker that the tests of a package share. They keep to entries on names under their own Name.
func SharedAuthorizing(t testing.TB) Authorizing {
	t.Helper()
	skipIfShort(t)
	sharedAuthorizing.once.Do(func() {
		sharedAuthorizing.broker, sharedAuthorizing.err = launchAuthorizing(FreeAddr(t), nil)
		if sharedAuthorizing.err == nil {
			stopAfterTests(sharedAuthorizing.broker.Close)
		}
	})
	must(t, sharedAuthorizing.err)
	broker := sharedAuthorizing.broker
	broker.Cluster = &Cluster{Brokers: broker.Brokers, t: t}
	return broker
}

var sharedAuthorizing struct {
	once   sync.Once
	broker Authorizing
	err    error
}

// StartAuthorizing starts a broker for this test alone, with more properties.
func StartAuthorizing(t testing.TB, properties map[string]string) Authorizing {
	t.Helper()
	skipIfShort(t)
	broker, err := launchAuthorizing(FreeAddr(t), properties)
	must(t, err)
	broker.t = t
	t.Cleanup(func() { must(t, broker.Close()) })
	return broker
}

// WithAuthorizer adds to a broker's properties the StandardAuthorizer, with User:ANONYMOUS as its super user.
func WithAuthorizer(more map[string]string) map[string]string {
	properties := map[string]string{
		"authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
		"super.users":           "User:ANONYMOUS",
	}
	maps.Copy(properties, more)
	return properties
}

// DeclaredACLs is the value of a cluster's "acls" in the config, for a service that connects to such brokers without a login.
const DeclaredACLs = `{super_users: ["User:ANONYMOUS"], allow_everyone_if_no_acl_found: false, ` +
	`principal: "User:ANONYMOUS", broker_principals: ["User:ANONYMOUS"]}`

func launchAuthorizing(login string, more map[string]string) (Authorizing, error) {
	users := fmt.Sprintf("user_%s=%q", ServiceUser, Password)
	for n := 1; n <= authorizingUsers; n++ {
		users += fmt.Sprintf(" user_%s=%q", userName(n), Password)
	}
	properties := map[string]string{
		"listeners":                      "{listeners},LOGIN://" + login,
		"advertised.listeners":           "{listeners},LOGIN://" + login,
		"listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,LOGIN:SASL_PLAINTEXT",
		"broker.session.timeout.ms":      "120000",

		"listener.name.login.sasl.enabled.mechanisms": "PLAIN",
		"listener.name.login.plain.sasl.jaas.config":  "org.apache.kafka.common.security.plain.PlainLoginModule required " + users + ";",
	}
	maps.Copy(properties, WithAuthorizer(more))
	c, err := LaunchKafka(context.Background(), KafkaOptions{Properties: properties, JVMFlags: logDenials})
	if err != nil {
		return Authorizing{}, err
	}
	return Authorizing{Cluster: c, Login: login, users: &atomic.Int32{}, process: c.nodes[0].process}, nil
}
