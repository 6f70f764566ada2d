// Package table lists every type of resource that a change can write.
package table

import (
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/acls"
	"github.com/topicgate/topicgate/service/internal/resource/broker"
	"github.com/topicgate/topicgate/service/internal/resource/connectcluster"
	"github.com/topicgate/topicgate/service/internal/resource/connector"
	"github.com/topicgate/topicgate/service/internal/resource/group"
	"github.com/topicgate/topicgate/service/internal/resource/storage"
	"github.com/topicgate/topicgate/service/internal/resource/topic"
	"github.com/topicgate/topicgate/service/internal/resource/transaction"
)

// All is what the engines work from.
var All = resource.NewTable(
	topic.Type,
	group.Type,
	connector.Type,
	storage.Type,
	connectcluster.Type,
	broker.Type,
	transaction.Type,
	acls.Type,
)
