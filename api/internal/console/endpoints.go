package console

import (
	"fmt"
	"net/url"

	"github.com/topicgate/topicgate/internal/wire"
)

// endpoint is a route of the API, with the type of its answer.
type endpoint[T any] string

const (
	listClusters        endpoint[wire.List[wire.Cluster]]               = "GET /clusters"
	getCluster          endpoint[wire.Cluster]                          = "GET /clusters/{cluster}"
	listBrokers         endpoint[wire.List[wire.BrokerState]]           = "GET /clusters/{cluster}/brokers"
	listFindings        endpoint[wire.List[wire.Finding]]               = "GET /clusters/{cluster}/findings"
	listTopics          endpoint[wire.List[wire.TopicSummary]]          = "GET /clusters/{cluster}/topics"
	getTopic            endpoint[wire.Topic]                            = "GET /clusters/{cluster}/topics/{topic}"
	getUsage            endpoint[wire.Usage]                            = "GET /clusters/{cluster}/topics/{topic}/usage"
	getAccess           endpoint[wire.List[wire.Access]]                = "GET /clusters/{cluster}/topics/{topic}/access"
	listGroups          endpoint[wire.List[wire.Group]]                 = "GET /clusters/{cluster}/consumer-groups"
	getGroup            endpoint[wire.Group]                            = "GET /clusters/{cluster}/consumer-groups/{group}"
	listConnectClusters endpoint[wire.List[wire.ConnectClusterSummary]] = "GET /clusters/{cluster}/connect-clusters"
	listConnectors      endpoint[wire.ConnectorList]                    = "GET /clusters/{cluster}/connect-clusters/{connect_cluster}/connectors"
	createChange        endpoint[wire.Change]                           = "POST /clusters/{cluster}/changes"
	listChanges         endpoint[wire.Page[wire.ChangeSummary]]         = "GET /changes"
	getChange           endpoint[wire.Change]                           = "GET /changes/{id}"
	approveChange       endpoint[wire.Change]                           = "POST /changes/{id}/approve"
	rejectChange        endpoint[wire.Change]                           = "POST /changes/{id}/reject"
	cancelChange        endpoint[wire.Change]                           = "POST /changes/{id}/cancel"
	abandonChange       endpoint[wire.Change]                           = "POST /changes/{id}/abandon"
	listHistory         endpoint[wire.Page[wire.Event]]                 = "GET /history"
	listTeams           endpoint[wire.List[wire.Team]]                  = "GET /teams"
	listKinds           endpoint[wire.Page[wire.Kind]]                  = "GET /kinds"
)

func (e endpoint[T]) ask(v *visit, request Request) (T, error) {
	request.Route = string(e)
	answer, err := v.call.Ask(request)
	typed, ok := answer.(T)
	if err == nil && !ok {
		err = fmt.Errorf("%s answered with a %T", e, answer)
	}
	return typed, err
}

// get reads one answer, or one page of a list.
func (e endpoint[T]) get(v *visit, query url.Values, params ...string) (T, error) {
	return e.ask(v, Request{Params: params, Query: query})
}

// whole reads all of a list that is in memory.
func (e endpoint[T]) whole(v *visit, params ...string) (T, error) {
	return e.ask(v, Request{Params: params, Whole: true})
}

// part is an answer that a page can do without. If it could not be had, the page says why in its place.
type part[T any] struct {
	Value   T
	Trouble string
}

func optional[T any](v *visit, e endpoint[T], request Request) part[T] {
	value, err := e.ask(v, request)
	if err != nil {
		p, _ := v.call.Explain(err)
		return part[T]{Trouble: p.Detail}
	}
	return part[T]{Value: value}
}
