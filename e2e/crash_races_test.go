package e2e

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

func TestAnOutsideEditDuringACrashIsRecorded(t *testing.T) {
	c := newCrashScene(t, apitest.Options{Binary: true, Cluster: "refresh: 2s"})
	openSQLSession(t, c.Options.Database).awaitFirstSight()
	creation, topic := crashActions[0], c.topic+"-new"
	change, hold := c.runUpTo(creation, afterWrite)
	c.kafka.Set(topic, "retention.ms", "7777777")
	c.killAt(hold)
	c.requireEnding(creation, afterWrite, change)
	testenv.Eventually(t, "the edit in the history", func() bool {
		c.Viewer.Topics("fresh=true&limit=1")
		return len(c.Viewer.History("type=topic.updated&field=configs.retention.ms&topic="+topic)) == 1
	})
}

func TestAnEditObservedBetweenCheckAndIntentStopsTheWrite(t *testing.T) {
	c := newCrashScene(t, apitest.Options{})
	openSQLSession(t, c.Options.Database).awaitFirstSight()
	change, hold := c.runUpTo(crashActions[1], beforeIntent)
	c.kafka.Set(c.topic, "retention.ms", "7777777")
	edits := func() int { return len(c.Viewer.History("type=topic.updated&topic=" + c.topic)) }
	testenv.Eventually(t, "the edit in the history", func() bool { c.Viewer.Topics("fresh=true&limit=1"); return edits() > 0 })
	hold.Release()
	c.Viewer.Wait(change).Problem(409, "change-stale", "retention.ms")
	apitest.Equal(t, "edits in the history, and writes", []int{edits(), c.proxy.Writes()}, []int{1, 0})
}

func TestAnAnswerIsKeptWhenKafkaGoesAwayRightAfterIt(t *testing.T) {
	c := newCrashScene(t, apitest.Options{})
	c.proxy.OnWrite(func(_ kmsg.Request, forward func()) bool {
		forward()
		c.proxy.Stall()
		return true
	})
	c.Apply(object{"op": "reset_offsets", "group": c.group, "topic": c.topic, "to": "latest"})
	c.proxy.Restore()
}
