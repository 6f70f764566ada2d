package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
	"github.com/topicgate/topicgate/service/rules"
)

var abortTests = map[string]func(*testing.T, *abortScene){
	"a hanging one is found and aborted, and its reader goes on":    testHangingIsAborted,
	"a slow live one is not hanging, and is aborted by a fence":     testLiveIsFenced,
	"a marker leaves the producer's later transaction alone":        testLaterTransactionSurvives,
	"a late marker hides nothing that is committed":                 testLateMarker,
	"a producer that could write under the marker is fenced first":  testFenceBeforeMarker,
	"a commit just before the fence is not called an abort":         testCommitBeforeFence,
	"a plan goes stale with its transaction":                        testAbortGoesStale,
	"one that is being committed is left alone":                     testEndingIsLeftAlone,
	"one that ends between two answers is not hanging":              testEndBetweenAnswers,
	"a coordinator that does not answer makes it unknown":           testCoordinatorAway,
	"one in __consumer_offsets holds a group's offsets":             testHangingOffsets,
	"one whose start has been purged is aborted by its true offset": testHangingPastRetention,
	"an id with control characters is stored and shown as text":     testOddTransactionalID,
	"bad input names the way out":                                   testAbortBadInput,
}

func TestAborts(t *testing.T) {
	t.Parallel()
	brokers := startHangable(t, testenv.KafkaOptions{}).Brokers
	t.Run("one hangs before there is any coordinator", func(t *testing.T) { testNoCoordinatorYet(t, newAbortScene(t, brokers)) })
	runAbortTests(t, brokers)
	for _, point := range []crashPoint{beforeWrite, afterWrite} {
		t.Run("the marker is lost "+string(point), func(t *testing.T) { testLostMarker(t, brokers, point) })
	}
}

func runAbortTests(t *testing.T, brokers []string) {
	for name, test := range abortTests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newAbortScene(t, brokers))
		})
	}
}

func testHangingIsAborted(t *testing.T, c *abortScene) {
	c.hang(c.bare().Forgotten())
	reader, group := committedReader(t, c.kafka, c.topic), c.kafka.Prefix+"billing"
	apitest.Equal(t, "what the reader gets", nextOffsets(t, reader, 3), []int64{0, 1, 2})
	commitAs(t, c.kafka, group, c.topic, byPartition{0: 3})
	c.Viewer.Get(apitest.Main + "/consumer-groups?fresh=true").Want(200)

	finding := c.Viewer.AwaitFinding("open-transaction", c.topic)
	apitest.Equal(t, "its severity", finding.Severity, "warning")
	apitest.Contains(t, finding.Message, "partition 0 from offset 3", "It is hanging", fmt.Sprintf("hold up group %q", group))
	apitest.Contains(t, describeGroup(c.Viewer, group).Findings[0].Message, "It is hanging")
	testenv.Eventually(t, "the finding in the history", func() bool {
		return strings.Contains(c.Viewer.Get("/history?type=finding.opened&topic="+c.topic).Want(200).Body, "It is hanging")
	})

	planned := dryRunOf(c.Service, c.abort())
	apitest.Equal(t, "its risk and its stake", []any{planned.Risk, *planned.Steps[0].Stake.Records}, []any{"high", int64(2)})
	apitest.Equal(t, "its warnings", findingsInBrief(planned.Findings), []string{"abort-hides-records:warning"})

	done := c.Fix(finding)
	apitest.Equal(t, "events", allEventTypes(c.Viewer, done), applied("transaction.aborted"))
	apitest.Equal(t, "fences and markers", c.writes(), []int{0, 1})
	apitest.Equal(t, "what the reader gets next", nextOffsets(t, reader, 4), []int64{5, 6, 7, 8})
	apitest.Equal(t, "findings", len(c.Viewer.Findings("fresh&code=open-transaction&topic="+c.topic)), 0)
	text := c.Viewer.Get(apitest.Path(done) + "?format=text").Want(200).Body
	apitest.Contains(t, text, "Hidden for good: up to 2 records")
	apitest.Lacks(t, text, "Frees on disk")
}

func testNoCoordinatorYet(t *testing.T, c *abortScene) {
	c.hang(c.kafka.MadeUpProducer(t, c.id, 1<<40))
	apitest.Equal(t, "the transaction log exists", c.kafka.Exists("__transaction_state"), false)
	c.Fix(c.Viewer.AwaitFinding("open-transaction", c.topic))
	apitest.Equal(t, "what a reader gets", nextOffsets(t, committedReader(t, c.kafka, c.topic), 7), []int64{0, 1, 2, 5, 6, 7, 8})
}

func testLiveIsFenced(t *testing.T, c *abortScene) {
	other := filledTopic(c.kafka, "ledger", 0)
	producer := c.begin(c.topic, other)
	finding := c.Viewer.AwaitFinding("open-transaction", c.topic)
	apitest.Contains(t, finding.Message, "It is live", c.id)
	apitest.Lacks(t, finding.Message+finding.Remedy, "hanging", other)
	apitest.Equal(t, "its severity and its fixes", []any{finding.Severity, len(finding.Fix)}, []any{"info", 0})

	// The team has rights on the first topic alone, and may not learn of the second.
	refusal := c.Scoped.Request(c.abort())
	refusal.Problem(403, "forbidden", "outside your scope")
	apitest.Lacks(t, refusal.Body, other)
	c.Requester.Request(c.abort(), abortOf(other, 0, 0)).Problem(422, "invalid-request", "ask for that one alone")

	done := c.Apply(c.abort())
	c.Scoped.Get(apitest.Path(done)).Want(404)
	apitest.Contains(t, done.Summary, "live transaction", "in all its topics", "fencing")
	apitest.Contains(t, findingWith(t, done.Findings, "abort-hides-records").Message, other)
	apitest.Contains(t, findingWith(t, done.Findings, "abort-fences-producer").Message, c.id)
	apitest.Equal(t, "fences and markers", c.writes(), []int{1, 0})
	apitest.Equal(t, "the producer can commit", producer.EndTransaction(t.Context(), kgo.TryCommit) == nil, false)
	testenv.Eventually(t, "the other topic's marker", func() bool { return isStable(t, c.kafka, other) })
	c.kafka.Produce(other, 0, 1)
	apitest.Equal(t, "the other topic's records", nextOffsets(t, committedReader(t, c.kafka, other), 1), []int64{2})
}

func testLaterTransactionSurvives(t *testing.T, c *abortScene) {
	c.hang(c.bare())
	other := filledTopic(c.kafka, "ledger", 0)
	successor := c.begin(other)
	apitest.Contains(t, c.finding().Message, "It is hanging", c.id)
	c.Scoped.Get(apitest.Path(c.Fix(c.finding()))).Want(200) // it takes no rights on the other topic
	apitest.Equal(t, "fences and markers", c.writes(), []int{0, 1})
	c.write(successor, c.topic)
	mustInMove(t, successor.EndTransaction(t.Context(), kgo.TryCommit))
	apitest.Equal(t, "records", nextOffsets(t, committedReader(t, c.kafka, c.topic), 8), []int64{0, 1, 2, 5, 6, 7, 8, 10})
}

func testLateMarker(t *testing.T, c *abortScene) {
	c.hang(c.bare())
	successor := c.bare()
	change, trap := c.approveUpTo(kmsg.WriteTxnMarkers)
	mustInMove(t, successor.Add(c.topic, 0))
	offset := successor.Write(c.topic, 0, "kept")
	trap.Release()
	c.Viewer.Wait(change).Problem(409, "change-failed", "has written to the partition since it was checked")
	mustInMove(t, successor.Commit())
	// A commit takes in whatever the producer has open in the partition.
	apitest.Equal(t, "the last record", nextOffsets(t, committedReader(t, c.kafka, c.topic), 10)[9], offset)
	apitest.Equal(t, "fences and markers", c.writes(), []int{0, 1})
}

func testFenceBeforeMarker(t *testing.T, c *abortScene) {
	producer := c.hang(c.bare())
	other := filledTopic(c.kafka, "ledger", 0)
	apitest.Contains(t, c.finding().Remedy, "fences its producer")
	apitest.Equal(t, "fixes while it is idle", len(c.finding().Fix), 1)
	mustInMove(t, producer.Add(other, 0))
	apitest.Equal(t, "fixes while it is in another transaction", len(c.finding().Fix), 0)
	c.Scoped.Request(c.abort()).Problem(403, "forbidden", "fences its producer")

	change, trap := c.approveUpTo(kmsg.WriteTxnMarkers)
	apitest.Equal[error](t, "adding the partition just before the marker", producer.Add(c.topic, 0), kerr.ProducerFenced)
	trap.Release()
	done := c.Viewer.Wait(change).Change(200)
	apitest.Contains(t, done.Summary, "hanging transaction", "after fencing")
	apitest.Contains(t, *done.Detail, "restart it")
	apitest.Equal(t, "fences and markers", c.writes(), []int{1, 1})
	apitest.Equal(t, "records", nextOffsets(t, committedReader(t, c.kafka, c.topic), 7), []int64{0, 1, 2, 5, 6, 7, 8})
}

func testCommitBeforeFence(t *testing.T, c *abortScene) {
	producer := c.begin(c.topic)
	change, trap := c.approveUpTo(kmsg.InitProducerID)
	mustInMove(t, producer.EndTransaction(t.Context(), kgo.TryCommit), producer.BeginTransaction())
	c.write(producer, c.topic)
	trap.Release()
	c.Viewer.Wait(change).Problem(409, "change-failed", "was committed before the fence arrived", "restart it")
	apitest.Equal(t, "events", allEventTypes(c.Viewer, change), []string{"change.requested", "change.approved", "change.failed"})
	apitest.Equal(t, "fences and markers", c.writes(), []int{1, 0})
	apitest.Equal(t, "the producer can commit its next one", producer.EndTransaction(t.Context(), kgo.TryCommit) == nil, false)
	apitest.Equal(t, "records", nextOffsets(t, committedReader(t, c.kafka, c.topic), 4), []int64{0, 1, 2, 3})
}

func testAbortGoesStale(t *testing.T, c *abortScene) {
	producer := c.hang(c.bare())
	staleAfter := func(reason string, disturb func()) {
		change := c.Requester.Request(c.abort()).Change(202)
		disturb()
		c.Approver.Approve(change).Problem(409, "change-stale", reason)
	}
	staleAfter("status is live, not hanging", func() { mustInMove(t, producer.Add(c.topic, 0)) })
	staleAfter("in other topics", func() { mustInMove(t, producer.Add(filledTopic(c.kafka, "ledger", 0), 0)) })
	staleAfter("from offset 3 in partition 0 of "+c.topic+" has ended", func() {
		mustInMove(t, producer.Commit())
		testenv.Eventually(t, "the next transaction", func() bool { return producer.Add(c.topic, 0) == nil })
		producer.Write(c.topic, 0, "next")
	})
	apitest.Equal(t, "fences and markers", c.writes(), []int{0, 0})
}

// A marker from a later coordinator makes the leader refuse the real one's, so the commit stays half done.
func testEndingIsLeftAlone(t *testing.T, c *abortScene) {
	producer := c.bare()
	marker := kmsg.NewPtrWriteTxnMarkersRequest()
	marker.Markers = []kmsg.WriteTxnMarkersRequestMarker{{
		ProducerID:       producer.ID,
		ProducerEpoch:    producer.Epoch,
		CoordinatorEpoch: 1000,
		Topics:           []kmsg.WriteTxnMarkersRequestMarkerTopic{{Topic: c.topic, Partitions: []int32{0}}},
	}}
	_, err := marker.RequestWith(t.Context(), c.kafka.Client)
	mustInMove(t, err, producer.Add(c.topic, 0))
	start := producer.Write(c.topic, 0, "committed")
	mustInMove(t, producer.Commit())
	apitest.Contains(t, c.finding().Message, "is ending it (PrepareCommit)")
	apitest.Equal(t, "fixes", len(c.finding().Fix), 0)
	c.Requester.Request(abortOf(c.topic, 0, start)).Problem(422, "invalid-request", "already ending")
}

func testEndBetweenAnswers(t *testing.T, c *abortScene) {
	producer := c.bare()
	mustInMove(t, producer.Add(c.topic, 0))
	producer.Write(c.topic, 0, "committed")
	commit := func() {
		mustInMove(t, producer.Commit())
		testenv.Eventually(t, "the commit to complete", func() bool {
			described, err := c.kafka.Admin.DescribeTransactions(t.Context(), c.id)
			return err == nil && described[c.id].State == "CompleteCommit"
		})
	}
	// Other scenes' transactions are on these brokers too, so only a reply on this topic is held.
	answered, committed := make(chan struct{}, 1), make(chan struct{})
	c.proxy.Rewrite(kmsg.DescribeProducers, func(response kmsg.Response) {
		if topics := response.(*kmsg.DescribeProducersResponse).Topics; len(topics) == 1 && topics[0].Topic == c.topic {
			select {
			case answered <- struct{}{}:
			default:
			}
			<-committed
		}
	})
	reply := make(chan apitest.Reply)
	go func() { reply <- c.Requester.Request(c.abort()) }()
	<-answered
	commit()
	close(committed)
	(<-reply).Problem(422, "invalid-request", "no transaction is open")
}

// The proxy gives the answers of a coordinator that is loading, and of one that has yet to take over.
func testCoordinatorAway(t *testing.T, c *abortScene) {
	c.begin(c.topic)
	wantUnknown := func(reason string) {
		finding := c.finding()
		apitest.Contains(t, finding.Message, "live or hanging is unknown", reason)
		apitest.Equal(t, "fixes", len(finding.Fix), 0)
		c.Requester.Request(c.abort()).Problem(503, "kafka-unavailable", reason)
	}
	listNothing := func(code int16) {
		c.proxy.Rewrite(kmsg.ListTransactions, func(response kmsg.Response) {
			response.(*kmsg.ListTransactionsResponse).TransactionStates = nil
			response.(*kmsg.ListTransactionsResponse).ErrorCode = code
		})
	}
	listNothing(kerr.CoordinatorLoadInProgress.Code)
	wantUnknown("COORDINATOR_LOAD_IN_PROGRESS")

	listNothing(0)
	c.proxy.Rewrite(kmsg.DescribeTransactions, func(response kmsg.Response) {
		states := response.(*kmsg.DescribeTransactionsResponse).TransactionStates
		states[len(states)-1].ErrorCode = kerr.NotCoordinator.Code
	})
	wantUnknown("1 of the 5 partitions")
}

func testHangingOffsets(t *testing.T, c *abortScene) {
	const offsetsTopic = "__consumer_offsets"
	group := c.kafka.Prefix + "billing"
	commitAs(t, c.kafka, group, c.topic, byPartition{0: 1})
	c.bare().CommitOffset(group, c.topic, 3)
	stableCommit := func() (int64, error) {
		request := kmsg.NewPtrOffsetFetchRequest()
		request.RequireStable = true
		request.Group = group
		response, err := request.RequestWith(t.Context(), c.kafka.Client)
		mustInMove(t, err)
		offset := response.Topics[0].Partitions[0]
		return offset.Offset, kerr.ErrorForCode(offset.ErrorCode)
	}
	_, err := stableCommit()
	apitest.Equal[error](t, "what a consumer that starts is told", err, kerr.UnstableOffsetCommit)

	c.Viewer.Get(apitest.Main + "/consumer-groups?fresh=true").Want(200)
	finding := c.Viewer.AwaitFinding("open-transaction", offsetsTopic)
	apitest.Contains(t, finding.Message, "It is hanging", "Compaction stops", group, fmt.Sprint("partition ", rules.OffsetsPartition(group, 5)))
	done := c.Fix(finding)
	apitest.Equal(t, "the offsets at stake", *done.Steps[0].Stake.Records, 1)
	offset, err := stableCommit()
	apitest.Equal(t, "what it is told afterwards", []any{offset, err}, []any{int64(1), nil})
}

func testHangingPastRetention(t *testing.T, c *abortScene) {
	c.hang(c.bare())
	var cut kadm.Offsets
	cut.AddOffset(c.topic, 0, 6, -1)
	_, err := c.kafka.Admin.DeleteRecords(t.Context(), cut)
	mustInMove(t, err)
	apitest.Contains(t, c.finding().Message, "from offset 3", "stop at the start of the log")
	c.Requester.Request(abortOf(c.topic, 0, 6)).Problem(422, "invalid-request", "began at offset 3, not 6")
	apitest.Equal(t, "the records at stake", *c.Fix(c.finding()).Steps[0].Stake.Records, 0)
	apitest.Equal(t, "records", nextOffsets(t, committedReader(t, c.kafka, c.topic), 3), []int64{6, 7, 8})
}

func testOddTransactionalID(t *testing.T, c *abortScene) {
	c.id += "\x00\x1b[31m"
	c.begin(c.topic)
	text := c.Viewer.Get(apitest.Path(c.Apply(c.abort())) + "?format=text").Want(200).Body
	apitest.Contains(t, text, `writer\x00\x1b[31m`)
	apitest.Lacks(t, text, "\x00", "\x1b")
}

func testAbortBadInput(t *testing.T, c *abortScene) {
	c.Requester.Request(c.abort()).Problem(422, "invalid-request", "no transaction is open in partition 0")
	c.hang(c.bare())
	c.Requester.Request(abortOf(c.topic, 0, 4)).Problem(422, "invalid-request", "began at offset 3, not 4")
	c.Requester.Request(abortOf(c.topic, 1, 3)).Problem(422, "invalid-request", "has no partition 1")
	c.Requester.Request(abortOf(c.topic+"-typo", 0, 3)).Problem(404, "topic-not-found")
	c.Requester.Request(c.abort(), abortOf(c.topic, 0, 4)).Problem(422, "invalid-request", "named twice")
	c.Scoped.Request(abortOf("__consumer_offsets", 0, 0)).Problem(404, "topic-not-found")
	for _, op := range []object{{"op": "abort_transaction", "topic": c.topic}, abortOf(c.topic, -1, -1)} {
		faults := c.Requester.Request(op).Problem(422, "invalid-request").Errors
		pointers := wire.Each(faults, func(f wire.Fault) string { return strings.TrimPrefix(f.Pointer, "/operations/0/") })
		apitest.Equal(t, "faults", slices.Sorted(slices.Values(pointers)), []string{"partition", "start_offset"})
	}
	c.Scoped.Request(c.abort()).Change(202)
}

func testLostMarker(t *testing.T, brokers []string, point crashPoint) {
	t.Parallel()
	kafka := apitest.Witness(t, brokers)
	kafka.Prefix = testenv.Name(t) + "."
	c := &crashScene{t: t, kafka: kafka, topic: filledTopic(kafka, "orders", 10)}
	c.Service, _, c.proxy = behindProxy(t, kafka, apitest.Options{Config: shortLease})
	action := abortCrash
	action.key = kmsg.WriteTxnMarkers
	action.prepare = func(*crashScene) { kafka.BareProducer(t, kafka.Prefix+"writer").Write(c.topic, 0, "hidden") }
	change, hold := c.runUpTo(action, point)
	hold.Drop()
	c.requireEnding(action, point, change)
	apitest.Equal(t, "writes: a fence and a marker", c.proxy.Writes(), 2)
}
