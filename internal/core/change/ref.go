package change

import (
	"strconv"
	"strings"
)

// Ref names one resource. The zero value names none.
type Ref struct {
	Type ResourceType `json:"type"`
	// Parent is what the name is unique in, if that is not the Kafka cluster: a connector's Connect cluster.
	Parent string `json:"parent,omitempty"`
	Name   string `json:"name"`
}

// TopicRef names a topic.
func TopicRef(name string) Ref { return Ref{Type: TopicResource, Name: name} }

// GroupRef names a group.
func GroupRef(name string) Ref { return Ref{Type: GroupResource, Name: name} }

// BrokerRef names a broker.
func BrokerRef(id int32) Ref { return Ref{Type: BrokerResource, Name: strconv.Itoa(int(id))} }

// BrokerID is the reverse of BrokerRef.
func (r Ref) BrokerID() int32 {
	id, _ := strconv.ParseInt(r.Name, 10, 32)
	return int32(id)
}

// Ref names the connector.
func (c ConnectorRef) Ref() Ref { return Ref{Type: ConnectorResource, Parent: c.Cluster, Name: c.Name} }

// IsTopic reports whether the resource is a topic.
func (r Ref) IsTopic() bool { return r.Type == TopicResource }

// String names the resource for people: "orders" for a topic, "User:billing" for a principal's entries,
// and "group billing" for anything else.
func (r Ref) String() string {
	if r.IsTopic() || r.Type == ACLResource {
		return r.Name
	}
	return strings.ReplaceAll(string(r.Type), "_", " ") + " " + r.Name
}

// OwnedByName reports whether a team has the resource by its name, where a grant has it by its topics.
func (r Ref) OwnedByName() bool {
	return r.Type == GroupResource || r.Type == ConnectorResource || r.Type == ACLResource
}

// Right writes the resource as "type:name", which is how it is stored for patterns to be held against.
func (r Ref) Right() string { return string(r.Type) + ":" + r.Name }

// ParseRight is the reverse of Right, without the parent.
func ParseRight(right string) Ref {
	kind, name, _ := strings.Cut(right, ":")
	return Ref{Type: ResourceType(kind), Name: name}
}

// typesInVersion1 holds the kinds of action that were stored without a Resource. It never grows.
var typesInVersion1 = map[ActionKind]ResourceType{
	Create:         TopicResource,
	SetConfigs:     TopicResource,
	AddPartitions:  TopicResource,
	SetMetadata:    TopicResource,
	Delete:         TopicResource,
	Reassign:       TopicResource,
	DeleteRecords:  TopicResource,
	CommitOffsets:  GroupResource,
	DeleteGroup:    GroupResource,
	ResetConnector: ConnectorResource,
}

// Ref names the resource that the action writes. A reset of a group's offsets writes the group, and not its Topic.
// An action of a later kind that lacks its Resource names none: it is never taken for one on a topic.
func (a Action) Ref() Ref {
	switch stored := typesInVersion1[a.Kind]; {
	case a.Resource != nil:
		return *a.Resource
	case stored == TopicResource:
		return TopicRef(a.Topic)
	case stored == GroupResource:
		return GroupRef(a.Group)
	case stored == ConnectorResource && a.Connector != nil:
		return a.Connector.Ref()
	}
	return Ref{}
}

// About returns the event with the action's resource in it, in the fields that every release reads.
func (e Event) About(action Action) Event {
	switch ref := action.Ref(); ref.Type {
	case TopicResource: // the event's Topics is that one topic
	case GroupResource:
		e.Group = ref.Name
		e.Topic = action.Topic
	case ConnectorResource:
		e.Connector = &ConnectorRef{Cluster: ref.Parent, Name: ref.Name}
	default:
		e.Resource = &ref
		e.Topic = action.Topic
	}
	return e
}

// Ref names the resource that the event is about. An event about a whole change or a token names none.
func (e Event) Ref() Ref {
	switch {
	case e.Resource != nil:
		return *e.Resource
	case e.Connector != nil:
		return e.Connector.Ref()
	case e.Group != "":
		return GroupRef(e.Group)
	case e.Finding != nil:
		return e.Finding.Ref()
	case strings.HasPrefix(string(e.Type), "topic.") && len(e.Topics) == 1:
		return TopicRef(e.Topics[0])
	}
	return Ref{}
}

// Ref names the resource that the finding is on. One on a whole cluster or a whole file names none.
func (f Finding) Ref() Ref {
	switch {
	case f.Resource != nil:
		return *f.Resource
	case f.Topic != "":
		return TopicRef(f.Topic)
	}
	return Ref{}
}
