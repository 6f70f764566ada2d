package connectcluster

import (
	"cmp"
	"context"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// ReadGaps returns the connectors that a Connect cluster's workers hold, and what its topics lack of them.
// Both are in the order of their names. Its errors are problems.
func ReadGaps(ctx context.Context, from resource.Readers, c cluster.ConnectCluster) (resource.ConnectClusterFacts, error) {
	return newGapFinder(from, c).findAll(ctx)
}

func (f *gapFinder) findAll(ctx context.Context) (facts resource.ConnectClusterFacts, err error) {
	c := f.cluster
	facts.ConnectCluster = c
	if why := usable(c); why != nil {
		return facts, why
	}
	if facts.Connectors, err = f.from.Workers.Held(ctx, c); err != nil {
		return facts, err
	}
	for _, connector := range facts.Connectors {
		gap, err := f.find(ctx, connector)
		if err != nil && !problem.ConnectorNotFound.Is(err) {
			return facts, err
		}
		if err == nil && (len(gap.Lost()) > 0 || gap.OffsetsUnknown) {
			facts.Gaps = append(facts.Gaps, gap)
		}
	}
	facts.ConfigsGrown = f.configsHaveGrown()
	if f.exactlyOnce != nil && *f.exactlyOnce {
		facts.ExactlyOnce, err = f.wasTrimmed(ctx, c.OffsetTopic)
	}
	return facts, err
}

// gapFinder sets what workers hold against their topics. It reads each topic once, and then only what is new in it.
type gapFinder struct {
	from        resource.Readers
	cluster     cluster.ConnectCluster
	configs     storedConfigs
	offsets     map[string]storedOffsets // by topic
	logs        map[string]*followed
	exactlyOnce *bool // once it was read
	// patience is for how long a source's offsets are asked for again. One that has outlasted it is then in silent.
	patience time.Duration
	silent   map[string]bool
}

// followed is a topic, and how far it was read.
type followed struct {
	topic cluster.Topic
	next  map[int32]int64
}

func newGapFinder(from resource.Readers, c cluster.ConnectCluster) *gapFinder {
	return &gapFinder{
		from:    from,
		cluster: c,
		configs: newStoredConfigs(),
		offsets: map[string]storedOffsets{},
		logs:    map[string]*followed{},
		silent:  map[string]bool{},
	}
}

// find takes a connector as the workers have just given it. They learn everything from the topics,
// so whatever those lack when they are read afterwards is really gone.
func (f *gapFinder) find(ctx context.Context, c cluster.Connector) (gap resource.Gap, err error) {
	gap = resource.Gap{Connector: c}
	if f.markConfigs(&gap) {
		if err := f.catchUp(ctx, f.cluster.ConfigTopic, f.configs.add); err != nil {
			return gap, err
		}
		f.markConfigs(&gap)
	}
	if gap.Tasks, err = f.lacksTasks(ctx, c); err != nil {
		return gap, err
	}
	if c.OffsetsTopic == "" {
		gap.Unchecked = c.Type != cluster.SinkConnector
		return gap, nil
	}
	return gap, f.markOffsets(ctx, &gap)
}

// markConfigs reports whether the config topic, as far as it was read, lacks anything of the connector.
func (f *gapFinder) markConfigs(gap *resource.Gap) bool {
	name, state := gap.Connector.Name, stateOf(gap.Connector)
	_, recorded := f.configs.connectors[name] // if only as a tombstone, it has just been deleted
	gap.Config = !recorded
	gap.State = f.configs.states[name] == "" && (state == cluster.ConnectorPaused || state == cluster.ConnectorStopped) &&
		(gap.Config || f.configs.connectors[name])
	return gap.Config || gap.State
}

// lacksTasks reports whether a worker that joined now would be given tasks of which it finds no config.
// Workers that all start anew make those again, and so it will be for a config topic that has grown.
func (f *gapFinder) lacksTasks(ctx context.Context, c cluster.Connector) (bool, error) {
	if len(c.Tasks) == 0 || f.configs.committed[c.Name] {
		return false, nil
	}
	if err := f.catchUp(ctx, f.cluster.ConfigTopic, f.configs.add); err != nil {
		return false, err
	}
	exists, recorded := f.configs.connectors[c.Name]
	if f.configs.committed[c.Name] || recorded && !exists || f.configsHaveGrown() {
		return false, nil
	}
	return f.wasTrimmed(ctx, f.cluster.ConfigTopic)
}

// configsHaveGrown is false until the config topic was read.
func (f *gapFinder) configsHaveGrown() bool {
	log := f.logs[f.cluster.ConfigTopic]
	return log != nil && len(log.topic.Partitions) > 1
}

// wasTrimmed reports whether the topic has lost records other than by a rebuild.
func (f *gapFinder) wasTrimmed(ctx context.Context, name string) (bool, error) {
	log, err := f.follow(ctx, name)
	if err != nil {
		return false, err
	}
	ranges, err := f.from.Topics.Offsets(ctx, []cluster.Topic{log.topic})
	if err != nil {
		return false, resource.Unreadable(ctx, name, err)
	}
	var starts int64
	for _, partition := range ranges {
		starts += partition.Start.Value
	}
	return starts > log.topic.Metadata.Trimmed, nil
}

func (f *gapFinder) catchUp(ctx context.Context, name string, add func(cluster.Record)) error {
	log, err := f.follow(ctx, name)
	if err != nil {
		return err
	}
	next, err := resource.ReadEach(ctx, f.from.Records, log.topic, log.next, add)
	if err == nil {
		log.next = next
	}
	return err
}

// follow takes a source's own topic that does not exist yet for an empty one.
func (f *gapFinder) follow(ctx context.Context, name string) (*followed, error) {
	if log := f.logs[name]; log != nil {
		return log, nil
	}
	topic, exists, err := f.from.Records.Classified(ctx, name)
	switch {
	case err != nil:
		return nil, err
	case !exists && (name == f.cluster.ConfigTopic || name == f.cluster.OffsetTopic):
		return nil, problem.Invalid.New("the Connect cluster %s is set to use the topic %s, which does not exist; correct that in the config", f.cluster.Name, name)
	}
	f.logs[name] = &followed{topic: topic}
	return f.logs[name], nil
}

// targetState returns the state that a connector was put in, or "" if nothing shows it yet. The topic comes first, since a status lags.
func (f *gapFinder) targetState(ctx context.Context, c cluster.Connector) (string, error) {
	err := f.catchUp(ctx, f.cluster.ConfigTopic, f.configs.add)
	return cmp.Or(f.configs.states[c.Name], stateOf(c)), err
}
