package checkup

import (
	"context"
	"fmt"
	"strings"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/kafka"
	"github.com/topicgate/topicgate/internal/text/words"
)

// usedACL is one that the service uses. A test holds the list to the table in docs/kafka-access.md.
type usedACL struct {
	resource, operation string
	to                  string // what it lets the service do
	writes              bool
}

var acls = []usedACL{
	{"cluster", "Describe", "read sizes, disks, the quorum, moves of replicas and the whole list of groups", false},
	{"cluster", "DescribeConfigs", "read the brokers' defaults", false},
	{"topic", "Describe", "see topics and their offsets", false},
	{"topic", "DescribeConfigs", "read and audit topics' configs", false},
	{"topic", "Read", "recognise topics by their records, read Connect's topics and commit offsets", false},
	{"group", "Describe", "see groups and their lag", false},
	{"topic", "Create", "create topics", true},
	{"topic", "AlterConfigs", "change topics' configs", true},
	{"topic", "Alter", "add partitions", true},
	{"topic", "Delete", "delete and purge topics", true},
	{"group", "Read", "reset groups' offsets", true},
	{"group", "Delete", "delete groups", true},
	{"cluster", "Alter", "move replicas", true},
	{"cluster", "AlterConfigs", "throttle moves of replicas", true},
}

func (a usedACL) is(resource, operation string) bool {
	return a.resource == resource && a.operation == operation
}

func (a usedACL) usedBy(c config.Cluster) bool {
	if a.is("topic", "Read") {
		return !c.ReadOnly || c.Sampling || len(c.Connect) > 0
	}
	return !c.ReadOnly || !a.writes
}

func (a usedACL) among(rights kafka.Rights) kafka.Right {
	if onCluster := rights.Cluster.Right("Create"); a.is("topic", "Create") && onCluster.AnyName {
		return onCluster // Kafka takes either
	}
	return map[string]kafka.Scope{"cluster": rights.Cluster, "topic": rights.Topics, "group": rights.Groups}[a.resource].Right(a.operation)
}

func (s *Section) checkACLs(ctx context.Context, client *kafka.Client, settings config.Cluster) {
	rights, err := client.Rights(ctx)
	if err != nil {
		s.add(Fault, "cannot ask what the service may do: %v", err)
		return
	}
	var untold []string
	for _, a := range acls {
		if !a.usedBy(settings) {
			continue
		}
		switch right := a.among(rights); {
		case !right.Known:
			untold = append(untold, a.resource+" "+a.operation)
		case right.AnyName && right.Allowed == right.Of:
			s.add(OK, "may %s", a.to)
		case right.AnyName:
			s.add(Warning, "is denied %s on %d of %s, so there it cannot %s", a.operation, right.Of-right.Allowed, words.Count(right.Of, a.resource), a.to)
		case right.Allowed > 0:
			s.add(Warning, "%s, and has it on %d of the %s in sight; elsewhere it cannot %s", a.lacked(), right.Allowed, words.Count(right.Of, a.resource), a.to)
		case a.is("topic", "Describe"):
			s.add(Fault, "%s, so it sees no topic at all", a.lacked())
		default:
			s.add(Warning, "%s, so it cannot %s", a.lacked(), a.to)
		}
	}
	if len(untold) > 0 {
		s.add(Note, "the brokers do not tell whether it has these ACLs: %s", strings.Join(untold, ", "))
	}
	s.checkTransactionACLs(ctx, client, settings)
	s.checkAuthorizer(ctx, client, settings, rights)
	if settings.ReadOnly {
		s.add(Note, "read_only is set, so it will change nothing")
	}
}

func (a usedACL) lacked() string {
	if a.resource == "cluster" {
		return fmt.Sprintf("lacks the ACL %s on the cluster", a.operation)
	}
	return fmt.Sprintf("lacks the ACL %s on the %s *", a.operation, a.resource)
}
