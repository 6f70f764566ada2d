package e2e

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// reader is an entry that lets a principal read a topic.
type reader struct{ principal, topic string }

// aclCluster is a simulated cluster whose three brokers each show the ACLs that the test gives them.
type aclCluster struct {
	*kfake.Cluster

	mu     sync.Mutex
	shown  [3][]reader
	errors [3]int16
}

func startACLCluster(t *testing.T, id string, entries ...reader) *aclCluster {
	t.Helper()
	fake, err := kfake.NewCluster(kfake.NumBrokers(3), kfake.ClusterID(id), kfake.SeedTopics(1, "orders"))
	mustInMove(t, err)
	t.Cleanup(fake.Close)
	c := &aclCluster{Cluster: fake}
	c.show(entries...)
	fake.ControlKey(kmsg.DescribeACLs.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		fake.KeepControl()
		c.mu.Lock()
		defer c.mu.Unlock()
		response := request.ResponseKind().(*kmsg.DescribeACLsResponse)
		response.ErrorCode = c.errors[fake.CurrentNode()]
		for _, entry := range c.shown[fake.CurrentNode()] {
			response.Resources = append(response.Resources, kmsg.DescribeACLsResponseResource{
				ResourceType:        kmsg.ACLResourceTypeTopic,
				ResourceName:        entry.topic,
				ResourcePatternType: kmsg.ACLResourcePatternTypeLiteral,
				ACLs: []kmsg.DescribeACLsResponseResourceACL{
					{Principal: entry.principal, Host: "*", Operation: kmsg.ACLOperationRead, PermissionType: kmsg.ACLPermissionTypeAllow},
				},
			})
		}
		return response, nil, true
	})
	return c
}

func (c *aclCluster) show(entries ...reader) { c.showEach([3][]reader{entries, entries, entries}) }

func (c *aclCluster) showEach(entries [3][]reader) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.shown = entries
}

// failWith sets each broker's error code.
func (c *aclCluster) failWith(codes [3]int16) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.errors = codes
}

// serve returns once the service has looked at the cluster.
func (c *aclCluster) serve(t *testing.T, o apitest.Options) *apitest.Service {
	t.Helper()
	o.Brokers = c.ListenAddrs()
	o.Cluster = "sampling: false"
	s := apitest.Start(t, o)
	lookAtACLs(t, s)
	return s
}

func nameOfCluster(s *apitest.Service) string {
	if s.Options.Name != "" {
		return s.Options.Name
	}
	return "main"
}

// lookAtACLs returns once a whole look is over, whether or not it could record anything. Its ACLs come last, so that takes two.
func lookAtACLs(t *testing.T, s *apitest.Service) {
	t.Helper()
	awaitLook(t, s, nameOfCluster(s))
	awaitLook(t, s, nameOfCluster(s))
}

// wantACLHistory waits for as many events, and requires that another look adds none.
func wantACLHistory(t *testing.T, s *apitest.Service, want ...string) []wire.Event {
	t.Helper()
	testenv.Eventually(t, fmt.Sprint(want), func() bool {
		s.Viewer.Get("/clusters/" + nameOfCluster(s) + "/topics?fresh&limit=1").Want(200)
		return len(s.Viewer.History("type=acl.*")) >= len(want)
	})
	lookAtACLs(t, s)
	events := s.Viewer.History("after=0&type=acl.*")
	got := wire.Each(events, func(e wire.Event) string { return *e.Cluster + " " + e.Summary })
	if !slices.Equal(got, want) {
		t.Fatalf("the history has %q, want %q", got, want)
	}
	return events
}
