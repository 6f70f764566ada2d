package kafka

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
	"golang.org/x/sync/errgroup"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

const (
	topicsPerDescribe = 500
	describesAtOnce   = 4
)

// Describe is Metadata with the topics' configs. If a broker is given, both come from it.
// A topic whose configs cannot be read has the reason in Configs.Unknown.
func (c *Client) Describe(ctx context.Context, broker int32, names []string) (cluster.View, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	names = legalNames(names)
	reader := c.newConfigReader(broker, len(names))

	// With the names in hand there is no need to wait for Metadata.
	var early sync.WaitGroup
	early.Go(func() { reader.read(ctx, names) })
	view, err := c.Metadata(ctx, broker, names)
	if err != nil {
		return cluster.View{}, err
	}
	early.Wait()
	for i, configs := range reader.finish(ctx, view.Topics) {
		view.Topics[i].Configs = configs
	}
	return view, nil
}

// Configs is the second half of Describe, for a caller who has other use for the topics meanwhile.
func (c *Client) Configs(ctx context.Context, topics []cluster.Topic) []cluster.Configs {
	return c.newConfigReader(AnyBroker, len(topics)).finish(ctx, topics)
}

// finish reads what is still missing, and returns each topic's configs.
func (r *configReader) finish(ctx context.Context, topics []cluster.Topic) []cluster.Configs {
	r.read(ctx, r.pending(topics, false))
	// A broker can lag behind the one that listed a new topic.
	for retry := newPatience(ctx, r.client.timing.settle/3); ; {
		pending := r.pending(topics, true)
		if len(pending) == 0 || !retry.wait(ctx, 0) {
			break
		}
		r.read(ctx, pending)
	}
	all := make([]cluster.Configs, len(topics))
	for i := range topics {
		result := r.results[topics[i].Name]
		all[i] = result.configs
		if result.err != nil {
			all[i].Unknown = result.err.Error()
		}
	}
	return all
}

type configResult struct {
	configs cluster.Configs
	err     error
}

// configReader gathers the configs of one Describe.
type configReader struct {
	client *Client
	broker int32

	mu      sync.Mutex
	pool    *configPool
	results map[string]*configResult // topics with the same answer share one
}

func (c *Client) newConfigReader(broker int32, topics int) *configReader {
	return &configReader{client: c, broker: broker, pool: newConfigPool(&c.inherited), results: make(map[string]*configResult, topics)}
}

// pending names the topics not asked about yet and, if again is set, those whose error may pass.
func (r *configReader) pending(topics []cluster.Topic, again bool) []string {
	names := make([]string, 0, max(0, len(topics)-len(r.results)))
	for _, t := range topics {
		if result, asked := r.results[t.Name]; !asked || again && kerr.IsRetriable(result.err) {
			names = append(names, t.Name)
		}
	}
	return names
}

func (r *configReader) read(ctx context.Context, names []string) {
	// Once the broker or the whole cluster has failed, the other requests need not find that out again.
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	var group errgroup.Group
	group.SetLimit(describesAtOnce)
	for i, chunk := range slices.Collect(slices.Chunk(names, topicsPerDescribe)) {
		group.Go(func() error {
			response, err := r.ask(ctx, i, chunk)
			if err != nil {
				abort(err)
				err = context.Cause(ctx)
			}
			r.record(chunk, response, err)
			return nil
		})
	}
	_ = group.Wait() // errors are recorded per topic
}

// ask spreads the chunks after the first over the brokers, if any broker will do.
func (r *configReader) ask(ctx context.Context, index int, names []string) (*kmsg.DescribeConfigsResponse, error) {
	request := read(describeConfigsRequest(kmsg.ConfigResourceTypeTopic, names...))
	if r.broker != AnyBroker {
		return as[*kmsg.DescribeConfigsResponse](r.client.askBroker(ctx, r.broker, request))
	}
	if healthy, _ := r.client.knownBrokers(); index > 0 && len(healthy) > 0 {
		response, err := r.client.askBroker(ctx, healthy[index%len(healthy)], request)
		if err == nil {
			return as[*kmsg.DescribeConfigsResponse](response, nil)
		}
	}
	return as[*kmsg.DescribeConfigsResponse](r.client.askAny(ctx, request))
}

func (r *configReader) record(names []string, response *kmsg.DescribeConfigsResponse, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	answers := make(map[string]*configResult, len(names))
	if err == nil {
		byList := map[*configEntry]*configResult{} // the decoder hands out equal lists as one
		for _, resource := range response.Resources {
			answers[resource.ResourceName] = r.resultOf(resource, byList)
		}
	}
	unanswered := &configResult{err: cmp.Or(err, errNoAnswer)}
	for _, name := range names {
		r.results[name] = cmp.Or(answers[name], unanswered)
	}
}

func (r *configReader) resultOf(resource kmsg.DescribeConfigsResponseResource, byList map[*configEntry]*configResult) *configResult {
	if err := needsDescribeConfigs.errorFor(resource.ErrorCode, nil); err != nil { // the broker's own text names the topic
		return &configResult{err: err}
	}
	var first *configEntry
	if len(resource.Configs) > 0 {
		first = &resource.Configs[0]
	}
	if byList[first] == nil {
		byList[first] = &configResult{configs: r.pool.configsOf(resource.Configs)}
	}
	return byList[first]
}

func describeConfigsRequest(kind kmsg.ConfigResourceType, names ...string) *kmsg.DescribeConfigsRequest {
	request := kmsg.NewPtrDescribeConfigsRequest()
	request.Resources = make([]kmsg.DescribeConfigsRequestResource, len(names))
	for i, name := range names {
		request.Resources[i] = kmsg.DescribeConfigsRequestResource{ResourceType: kind, ResourceName: name}
	}
	return request
}
