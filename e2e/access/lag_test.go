package access

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// lagScene is two brokers. While link is stalled, the second answers clients but hears nothing from the controller.
type lagScene struct {
	*apitest.Service
	t       *testing.T
	cluster *testenv.Cluster
	kafka   *apitest.Kafka
	link    *testenv.Proxy
	proxy   *apitest.Proxy // between the service and the brokers
}

func newLagScene(t *testing.T) *lagScene {
	// With so long a session, the second broker leaves only when the test says so.
	properties := testenv.WithAuthorizer(apitest.Configs{"broker.session.timeout.ms": "600000"})
	l := &lagScene{t: t, cluster: testenv.StartKafka(t, testenv.KafkaOptions{Properties: properties})}
	_, l.link = l.cluster.AddBrokerBehindProxy()
	l.kafka = apitest.Witness(t, l.cluster.Brokers)
	l.proxy = apitest.NewProxy(t, l.cluster.Brokers)
	// A broker names any of them as the controller. A write that went to the second would get no further.
	l.proxy.Rewrite(kmsg.Metadata, func(reply kmsg.Response) { reply.(*kmsg.MetadataResponse).ControllerID = 1 })
	l.Service = apitest.Start(t, apitest.Options{Brokers: l.proxy.Brokers, Cluster: declared})
	return l
}

// entriesOn counts the entries that one broker enforces.
func (l *lagScene) entriesOn(broker int) int {
	l.t.Helper()
	request := kmsg.DescribeACLsRequest{
		ResourceType:        kmsg.ACLResourceTypeAny,
		ResourcePatternType: kmsg.ACLResourcePatternTypeAny,
		Operation:           kmsg.ACLOperationAny,
		PermissionType:      kmsg.ACLPermissionTypeAny,
	}
	reply, err := request.RequestWith(l.t.Context(), l.kafka.Client.SeedBrokers()[broker-1])
	if err != nil || reply.ErrorCode != 0 {
		l.t.Fatal(err, reply)
	}
	return len(reply.Resources)
}

// whileLagging approves an operation that only the first broker learns of, and requires that it is not applied yet.
func (l *lagScene) whileLagging(operation object, entries int) wire.Change {
	l.t.Helper()
	before := l.entriesOn(2)
	change := l.Requester.Request(operation).Change(202)
	l.link.Stall()
	l.Approver.ApproveOnly(change).Want(202)
	testenv.Eventually(l.t, "the first broker to show the write", func() bool { return l.entriesOn(1) == entries })
	l.requireWaiting(change)
	apitest.Equal(l.t, "entries on the second broker", l.entriesOn(2), before)
	return change
}

// requireWaiting lets the executor look at the brokers several times, each of which would be its chance to conclude.
func (l *lagScene) requireWaiting(change wire.Change) {
	l.t.Helper()
	state := func() string { return l.Viewer.Get(apitest.Path(change)).Change(200).State }
	looks := l.proxy.Requests(kmsg.DescribeACLs)
	testenv.Eventually(l.t, "more looks at the brokers", func() bool {
		return l.proxy.Requests(kmsg.DescribeACLs) >= looks+12 || state() != "applying"
	})
	apitest.Equal(l.t, "state while a broker lags", state(), "applying")
}

func (l *lagScene) requireApplied(change wire.Change, event string) {
	l.t.Helper()
	apitest.Equal(l.t, "state", l.Viewer.Wait(change).Change(200).State, "applied")
	apitest.Equal(l.t, "events", len(l.Viewer.History("type="+event+"&change_id="+*change.ID)), 1)
}

// removeSecond kills the second broker, which stays listed, and then takes it out of the cluster.
func (l *lagScene) removeSecond(waiting wire.Change) {
	l.t.Helper()
	l.cluster.StopBroker(2)
	l.requireWaiting(waiting)
	reply, err := (&kmsg.UnregisterBrokerRequest{BrokerID: 2}).RequestWith(l.t.Context(), l.kafka.Client.SeedBrokers()[0])
	if err == nil {
		err = kerr.ErrorForCode(reply.ErrorCode)
	}
	if err != nil {
		l.t.Fatal(err)
	}
}

func TestAChangeIsAppliedOnlyOnceEveryBrokerShowsIt(t *testing.T) {
	t.Parallel()
	l := newLagScene(t)
	l.kafka.Create("orders", 1, 1, nil)
	grant := asProducer("grant", "User:shop", "orders")
	revoke := asProducer("revoke", "User:shop", "orders")

	change := l.whileLagging(grant, 1)
	l.link.Restore()
	l.requireApplied(change, "access.granted")
	apitest.Equal(t, "entries on the second broker after the grant", l.entriesOn(2), 1)

	change = l.whileLagging(revoke, 0)
	l.link.Restore()
	l.requireApplied(change, "access.revoked")
	apitest.Equal(t, "entries on the second broker after the revoke", l.entriesOn(2), 0)

	change = l.whileLagging(grant, 1)
	l.removeSecond(change)
	l.requireApplied(change, "access.granted")

	l.link.Restore()
	l.cluster.StartBroker(2)
	l.kafka = apitest.Witness(t, l.cluster.Brokers) // the old one's connection died with the broker
	change = l.whileLagging(revoke, 0)
	l.removeSecond(change)
	l.requireApplied(change, "access.revoked")
	apitest.Equal(t, "writes", l.proxy.Writes(), 4)
}
