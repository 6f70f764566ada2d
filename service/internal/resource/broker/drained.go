package broker

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/text/words"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// drainedStep ends a drain. Topics are created, grown and skipped while it runs, so its moves alone prove nothing.
var drainedStep = resource.Step{
	Since:     2,
	Order:     resource.OrderDrained,
	Event:     change.BrokerDrained,
	Verb:      "describe",
	Rights:    func(change.Action) []string { return []string{access.WholeCluster} },
	OnlyReads: true,
	Describe:  func(change.Action) []string { return []string{"check that it is empty"} },
	Apply:     func(*resource.State, change.Action) change.Risk { return change.Medium },
	Abandoned: func(*change.Step, change.Action) string {
		return "the broker may still hold replicas; ask for the drain again"
	},
	Afterwards: savedVerdict,
	Write:      resource.Write{Carry: checkDrained},
}

// drained is what the step saves.
type drained struct {
	Verdict string `json:"verdict"`
}

func savedVerdict(_ change.Change, _ change.Action, step change.Step) string {
	var saved drained
	if step.State != change.StepApplied || step.Saved == nil || json.Unmarshal(step.Saved.State, &saved) != nil {
		return ""
	}
	return saved.Verdict
}

// remains is what a scan finds of one broker. Its lists name a topic once for each replica.
type remains struct {
	id int32
	// movable and leaderless are by the topics' replica lists.
	movable, leaderless []string
	// hidden is by the broker's own disks, and of the topics that the service may not describe.
	hidden []string
	// lingering says that those disks hold yet more: logs that are about to be deleted, or of a topic that is too new to show.
	lingering bool
	// unseen says why some topic may not have been seen, or is empty.
	unseen string
	// listed says that the broker has named all that it holds, so that no unseen topic can be on it.
	listed                      bool
	controller, mayBeController bool
	// open says that Kafka can still put new partitions on it.
	open bool
}

func scan(facts resource.Facts, id int32) remains {
	held, answered := facts.Layout.Holdings[id]
	r := remains{
		id:              id,
		listed:          answered && !held.Partial,
		controller:      slices.Contains(facts.Layout.Controllers, id),
		mayBeController: facts.Layout.ControllersUnknown,
		open:            facts.View.IsUp(id) && !held.Disk.Cordoned,
	}
	for _, topic := range facts.View.Topics {
		for _, p := range topic.Partitions {
			if slices.Contains(p.Replicas, id) && p.Offline() {
				r.leaderless = append(r.leaderless, topic.Name)
			} else if slices.Contains(p.Replicas, id) {
				r.movable = append(r.movable, topic.Name)
			}
		}
	}
	for partition := range held.Replicas {
		if facts.View.Unreadable[partition.Topic] != nil {
			r.hidden = append(r.hidden, partition.Topic)
		}
	}
	r.lingering = len(held.Replicas) > len(r.movable)+len(r.leaderless)+len(r.hidden)
	switch {
	case len(facts.View.Unreadable) > 0:
		r.unseen = "the service may not describe " + someOf(slices.Collect(maps.Keys(facts.View.Unreadable)))
	case facts.Layout.Unknown != nil:
		r.unseen = "the brokers do not all list their replicas: " + facts.Layout.Unknown.Error()
	case !r.listed && !facts.Layout.SeesAnyTopic:
		r.unseen = "the service may describe only some topics, and the broker cannot list its own"
	}
	return r
}

const seeAll = "give the service's Kafka user Describe on every topic and on the cluster"

// lasting says what no drain can do about the broker as things are, or "" if one would leave it empty.
func (r remains) lasting() string {
	var parts []string
	if len(r.leaderless) > 0 {
		parts = append(parts, fmt.Sprintf("broker %d has %s with no leader to copy from, of %s; bring back a broker that holds the records, or delete those topics",
			r.id, words.Count(len(r.leaderless), "replica"), someOf(r.leaderless)))
	}
	if len(r.hidden) > 0 {
		parts = append(parts, fmt.Sprintf("broker %d holds %s of topics that the service may not describe: %s; %s",
			r.id, words.Count(len(r.hidden), "replica"), someOf(r.hidden), seeAll))
	} else if !r.listed && r.unseen != "" {
		parts = append(parts, fmt.Sprintf("broker %d may hold replicas that could not be seen, since %s; %s", r.id, r.unseen, seeAll))
	}
	return strings.Join(parts, ". Also, ")
}

// left says why the broker does not count as empty, or "" if it does.
func (r remains) left() string {
	if len(r.movable) == 0 {
		return r.lasting()
	}
	left := fmt.Sprintf("broker %d still holds %s, of %s; ask for the drain again to move what is left",
		r.id, words.Count(len(r.movable), "replica"), someOf(r.movable))
	if lasting := r.lasting(); lasting != "" {
		left += ". Also, " + lasting
	}
	return left
}

// verdict says whether an empty broker may be stopped.
func (r remains) verdict() string {
	verdict := fmt.Sprintf("Broker %d holds no replica, and is safe to stop", r.id)
	asBroker := fmt.Sprintf("Broker %d holds no replica, so as a broker it is safe to stop. ", r.id)
	switch {
	case r.unseen != "":
		return fmt.Sprintf("Broker %d lists no replica, but not every topic could be seen: %s. Before you stop it, %s, and ask again", r.id, r.unseen, seeAll)
	case r.controller:
		verdict = asBroker + "It is also a KRaft controller: keep that role running unless the quorum can do without it"
	case r.mayBeController:
		verdict = asBroker + "Whether it is also a KRaft controller could not be read, so ask again"
	}
	if r.open {
		verdict += ". Kafka can put new topics on it until it stops"
	}
	return verdict
}
