// Package console tests the pages over HTTP, on a simulated cluster. integrations/console has the tests in a browser, on real Kafka.
package console

import (
	"flag"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func TestMain(m *testing.M) {
	// These tests mostly wait, so the number of cores is no guide.
	if err := flag.Set("test.parallel", "4"); err != nil {
		panic(err)
	}
	testenv.Main(m)
}

type object = apitest.Object

const cluster = "/ui/clusters/main"

// rig is a service on the demo's cluster, with a browser for a requester and one for an approver.
type rig struct {
	*apitest.Service
	kafka               *apitest.Kafka
	requester, approver *apitest.Browser
}

func start(t *testing.T, o apitest.Options) rig {
	t.Helper()
	t.Parallel()
	if testing.Short() {
		t.Skip("starts a service")
	}
	kafka := apitest.Story(t)
	o.Brokers = kafka.Brokers
	o.Cluster += "\nacls: {allow_everyone_if_no_acl_found: false}"
	s := apitest.Start(t, o)
	return rig{Service: s, kafka: kafka, requester: s.SignIn(apitest.Token(apitest.Requester)), approver: s.SignIn(apitest.Token(apitest.Approver))}
}

// ask files a change through the API, and returns it with its page's path.
func (r rig) ask(operations ...object) (wire.Change, string) {
	filed := r.Requester.Request(operations...).Change(202)
	return filed, "/ui" + apitest.Path(filed)
}

// read returns the change that a page shows, from the API.
func (r rig) read(page *apitest.Page) wire.Change {
	return r.Admin.Get(page.URL.Path[len("/ui"):]).Change(200)
}

func create(topic string) object { return object{"op": "create", "topic": topic} }

func set(topic, key string, value any) object {
	return object{"op": "update", "topic": topic, "configs": object{key: value}}
}
