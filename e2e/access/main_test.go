// Package access tests ACLs on a real broker with Kafka's authorizer.
package access

import (
	"flag"
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

func TestMain(m *testing.M) {
	// These tests mostly wait, so the number of cores is no guide.
	if err := flag.Set("test.parallel", "4"); err != nil {
		panic(err)
	}
	testenv.Main(m)
}

type object = apitest.Object

// declared is all that an operator can say of the shared broker, for a service that connects as its super user.
const declared = "acls: " + testenv.DeclaredACLs + "\n"

// rig is a broker with the authorizer, and a super user's client of it.
type rig struct {
	*apitest.Kafka
	broker testenv.Authorizing
	t      *testing.T
}

// onShared runs the test beside the others. It keeps to topics, groups and entries under its Prefix, and to its own users.
func onShared(t *testing.T) rig {
	t.Helper()
	t.Parallel()
	return rigOf(t, testenv.SharedAuthorizing(t))
}

func rigOf(t *testing.T, broker testenv.Authorizing) rig {
	t.Helper()
	r := rig{Kafka: apitest.Witness(t, broker.Brokers), broker: broker, t: t}
	r.Prefix = testenv.Name(t) + "."
	return r
}

// serve starts a service that connects as the super user, with everything declared.
func (r rig) serve(o apitest.Options) *apitest.Service {
	r.t.Helper()
	o.Brokers = r.broker.Brokers
	o.Cluster = declared + o.Cluster
	return apitest.Start(r.t, o)
}

// serveAs starts a service that logs in as a user, with nothing declared but what the options say.
func (r rig) serveAs(user string, o apitest.Options) *apitest.Service {
	r.t.Helper()
	o.Brokers = []string{r.broker.Login}
	o.Cluster = fmt.Sprintf("sasl: {mechanism: plain, username: %s, password: %s}\n%s", user, testenv.Password, o.Cluster)
	return apitest.Start(r.t, o)
}

// newUser returns a user's name, and its principal.
func (r rig) newUser() (user, principal string) {
	user = r.broker.NewUser()
	return user, "User:" + user
}

// clientOf logs in as a user.
func (r rig) clientOf(user string, options ...kgo.Opt) *kgo.Client {
	r.t.Helper()
	login := plain.Auth{User: user, Pass: testenv.Password}
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(r.broker.Login), kgo.SASL(login.AsMechanism()))...)
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(client.Close)
	return client
}
