package console

import (
	"maps"
	"strconv"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
	"github.com/topicgate/topicgate/internal/wire"
)

const (
	cleanupPolicy  = "cleanup.policy"
	retentionMs    = "retention.ms"
	retentionBytes = "retention.bytes"
	minInSync      = "min.insync.replicas"

	uncleanElection = "unclean.leader.election.enable"
)

// The fields that hold lines of pairs.
const (
	configsField = "configs"
	labelsField  = "labels"
)

// topicFields is what both a new topic and an edit can set.
type topicFields struct {
	partitions, replicas *field
	configs              map[string]*field // those that have a field of their own
	otherConfigs         *field
	owner, description   *field
	labels               *field
}

func addTopicFields(f *form) topicFields {
	const inherits = " Empty takes the cluster's default."
	t := topicFields{configs: map[string]*field{}}
	t.partitions = f.add(field{Name: "partitions", Label: "Partitions", Numeric: true, Hint: "More can be added later, but none taken away."})
	t.replicas = f.add(field{Name: "replication_factor", Label: "Replication factor", Numeric: true, Hint: "How many brokers hold each partition."})
	t.configs[retentionMs] = f.add(field{
		Heading: "What it keeps",
		Name:    "retention",
		Label:   "Retention",
		Hint:    `Such as "30 days" or "unlimited".` + inherits,
	})
	t.configs[retentionBytes] = f.add(field{Name: "size_limit", Label: "Size limit of a partition", Hint: `Such as "10 GiB" or "unlimited".` + inherits})
	t.configs[cleanupPolicy] = f.add(field{
		Name:  "cleanup",
		Label: "Cleanup",
		Choices: []choice{
			{"", "The cluster's default"},
			{"delete", "Delete old records"},
			{"compact", "Keep each key's latest record"},
			{"compact,delete", "Keep each key's latest record, until it is old"},
		},
	})
	t.configs[minInSync] = f.add(field{
		Name:    "min_in_sync",
		Label:   "Replicas that must have a write",
		Numeric: true,
		Hint:    "Kafka's min.insync.replicas." + inherits,
	})
	t.otherConfigs = f.add(field{Name: configsField, Label: "Other settings", Lines: true, Hint: "One on each line, such as max.message.bytes=2MiB."})
	t.owner = f.add(field{Heading: "About it", Name: "owner", Label: "Owner"})
	t.description = f.add(field{Name: "description", Label: "Description", Lines: true})
	t.labels = f.add(field{Name: labelsField, Label: "Labels", Lines: true, Hint: "One on each line, such as tier=gold."})
	return t
}

// startFrom gives the fields a topic's present values.
func (t topicFields) startFrom(topic wire.Topic) {
	start := func(f *field, value string) {
		f.setValue(tidy(value))
		f.Was = new(f.Value)
	}
	start(t.partitions, strconv.Itoa(int(topic.Partitions)))
	start(t.replicas, strconv.Itoa(int(topic.ReplicationFactor)))
	others := maps.Clone(topic.Configs)
	for key, f := range t.configs {
		shown := configValue(key, topic.Configs[key])
		if strings.HasPrefix(shown.Text, "about ") {
			shown.Text = shown.Raw + " B"
		}
		start(f, shown.Text)
		delete(others, key)
	}
	maps.DeleteFunc(others, func(key, _ string) bool { return topicconfig.IsThrottle(key) }) // a move sets and lifts those
	start(t.otherConfigs, pairLines(others))
	start(t.owner, orZero(topic.Owner))
	start(t.description, topic.Description)
	start(t.labels, pairLines(topic.Labels))
}

// operation holds what has been edited, and nothing else.
func (t topicFields) operation(f *form, kind change.Op, topic string) wire.Operation {
	op := wire.Operation{Op: string(kind), Topic: topic}
	if t.partitions.edited() {
		op.Partitions = t.partitions.wholeNumber()
	}
	if t.replicas.edited() {
		op.ReplicationFactor = t.replicas.wholeNumber()
	}
	if t.owner.edited() {
		op.Owner = &t.owner.Value
	}
	if t.description.edited() {
		op.Description = &t.description.Value
	}
	op.Labels, op.RemoveLabels = t.labels.editedPairs()
	t.addConfigs(f, &op)
	for member, input := range map[string]*field{
		"partitions":         t.partitions,
		"replication_factor": t.replicas,
		"configs":            t.otherConfigs,
		"remove_configs":     t.otherConfigs,
		"owner":              t.owner,
		"description":        t.description,
		"labels":             t.labels,
		"remove_labels":      t.labels,
	} {
		f.blame(input, member)
	}
	return op
}

func (t topicFields) addConfigs(f *form, op *wire.Operation) {
	others, removed := t.otherConfigs.editedPairs()
	op.Configs = map[string]wire.ConfigValue{}
	op.RemoveConfigs = removed
	for key, value := range others {
		if own := t.configs[key]; own != nil {
			t.otherConfigs.fail("Give " + key + " under " + strings.ToLower(own.Label) + ", above")
		}
		if strings.HasSuffix(key, ".ms") {
			value = t.otherConfigs.millis(key, value)
		}
		op.Configs[key] = wire.ConfigValue(value)
	}
	for _, key := range []string{retentionMs, retentionBytes, cleanupPolicy, minInSync} {
		input := t.configs[key]
		f.blame(input, "configs", key)
		switch {
		case !input.edited():
		case input.Value == "":
			op.RemoveConfigs = append(op.RemoveConfigs, key)
		case key == retentionMs:
			op.Configs[key] = wire.ConfigValue(input.retention())
		case key == retentionBytes:
			op.Configs[key] = wire.ConfigValue(input.sizeLimit())
		default:
			op.Configs[key] = wire.ConfigValue(input.Value)
		}
	}
}

func newTopicForm(v *visit) (*form, error) {
	f, err := v.newForm("New topic", "topics")
	if err != nil {
		return nil, err
	}
	name := f.add(field{Name: "name", Label: "Name", Required: true})
	settings := addTopicFields(f)
	settings.replicas.Hint += " Empty takes the cluster's default."
	clients := addAccessFields(f)
	f.read = func() {
		f.blame(name, "topic")
		f.ask(settings.operation(f, change.OpCreate, name.Value))
		clients.ask(f, name.Value)
	}
	return f, nil
}

func editTopicForm(v *visit) (*form, error) {
	name := v.call.Param("topic")
	topic, err := getTopic.get(v, nil, v.cluster(), name)
	if err != nil {
		return nil, err
	}
	f, err := v.topicForm("Edit "+name, name)
	if err != nil {
		return nil, err
	}
	f.Intro = "Only what you change here is asked for."
	if topic.Configs == nil {
		f.Intro += " The topic's settings could not be read, so their fields are empty whatever it has."
	}
	settings := addTopicFields(f)
	settings.startFrom(topic)
	f.read = func() { f.ask(settings.operation(f, change.OpUpdate, name)) }
	return f, nil
}

func deleteTopicForm(v *visit) (*form, error) {
	name := v.call.Param("topic")
	f, err := v.topicForm("Delete "+name, name)
	if err != nil {
		return nil, err
	}
	f.read = func() { f.ask(wire.Operation{Op: string(change.OpDelete), Topic: name}) }
	return f, nil
}

func (v *visit) topicForm(title, topic string) (*form, error) {
	f, err := v.newForm(title, "topics")
	f.Leave = link{Text: "Back to " + topic, To: v.path("clusters", v.cluster(), "topics", topic)}
	return f, err
}
