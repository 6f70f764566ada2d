package access

import (
	"maps"
	"net/url"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

var goClients = map[string]clientKind{
	"producer":                     producerClient,
	"transactional producer":       transactionalClient,
	"consumer":                     consumerClient(),
	"consumer of the new protocol": consumerClient(kgo.ServerSideBalancer()),
}

var javaClients = map[string]clientKind{
	"Streams":        streamsApp("classic", false),
	"Connect worker": connectWorker(workerSetup{}),
}

func TestAProducerAndAConsumerWorkFromTheGrantToTheRevoke(t *testing.T) {
	testGrantToRevoke(t, goClients)
}

func TestStreamsAndConnectWorkFromTheGrantToTheRevoke(t *testing.T) {
	testGrantToRevoke(t, javaClients)
}

func testGrantToRevoke(t *testing.T, kinds map[string]clientKind) {
	t.Parallel()
	for name, kind := range kinds {
		t.Run(name, func(t *testing.T) {
			c := kind(onShared(t))
			s := c.serve(apitest.Options{Cluster: c.cluster})
			if c.run() == nil {
				t.Fatal("the client works before the grant")
			}

			c.grant(s)
			apitest.Equal(t, "entries after the grant", c.ACLs(c.principal), c.needs)
			if err := c.run(); err != nil {
				t.Fatalf("the client is refused after the grant: %v", err)
			}

			s.Apply(c.operation("revoke"))
			apitest.Equal(t, "entries after the revoke", c.ACLs(c.principal), nil)
			if c.run() == nil {
				t.Fatal("the client works after the revoke")
			}
		})
	}
}

func (c *realClient) operation(op string) object {
	operation := object{"op": op, "principal": c.principal}
	maps.Copy(operation, c.purpose)
	return operation
}

// grant has the client's grant applied, with the overrides that it takes and no others.
func (c *realClient) grant(s *apitest.Service) {
	c.t.Helper()
	if len(c.overrides) == 0 {
		s.Apply(c.operation("grant"))
		return
	}
	query := url.Values{"override": c.overrides, "reason": {"they are its own"}}
	asked := s.Admin.Post(apitest.Main+"/changes?"+query.Encode(), object{"operations": []object{c.operation("grant")}})
	s.SecondAdmin.Approve(asked.Change(202)).Want(200)
}

func TestEachEntryOfAProducerAndAConsumerIsNeeded(t *testing.T) { testEachEntry(t, goClients) }

// testEachEntry gives a new client all its entries but one. The broker's log tells that it failed for want of that one.
func testEachEntry(t *testing.T, kinds map[string]clientKind) {
	t.Parallel()
	for name, kind := range kinds {
		t.Run(name, func(t *testing.T) {
			for i := range kind(onShared(t)).needs {
				t.Run("", func(t *testing.T) { testWithout(t, kind(onShared(t)), i) })
			}
		})
	}
}

func testWithout(t *testing.T, c *realClient, place int) {
	missing := c.needs[place]
	if others := slices.Delete(slices.Clone(c.needs), place, place+1); len(others) > 0 {
		c.CreateACLs(others...)
	}
	refusal := c.run()
	if refusal == nil {
		t.Fatalf("the client works without %s", missing)
	}
	t.Logf("without %s: %v", missing, refusal)
	denials := c.broker.Denials(c.user)
	wouldAllow := func(denial testenv.Denial) bool {
		resource := acl.Named(acl.ResourceType(denial.ResourceType), denial.Name)
		return len(acl.NewSet([]acl.Entry{missing}).Covering(resource)) > 0 && missing.Decides(acl.Operation(denial.Operation))
	}
	if !slices.ContainsFunc(denials, wouldAllow) {
		t.Errorf("the broker refused %v, none of which that entry would allow", denials)
	}
}
