package kafka

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

const (
	leaderRate   = "leader.replication.throttled.rate"
	followerRate = "follower.replication.throttled.rate"
)

// ThrottleRates reads the brokers' replication rates. Only a broker itself can tell its own, so one
// that is down is left out, and the error says why.
func (c *Client) ThrottleRates(ctx context.Context, brokers []int32) (map[int32]cluster.Rates, error) {
	var missing causes
	var mu sync.Mutex
	all := make(map[int32]cluster.Rates, len(brokers))
	sideBySide(brokers, func(_ int, broker int32) {
		rates, err := c.ratesOf(ctx, broker)
		if missing.add(err); err == nil {
			mu.Lock()
			defer mu.Unlock()
			all[broker] = rates
		}
	})
	return all, missing.err()
}

func (c *Client) ratesOf(ctx context.Context, broker int32) (rates cluster.Rates, err error) {
	request := describeConfigsRequest(kmsg.ConfigResourceTypeBroker, strconv.Itoa(int(broker)))
	request.Resources[0].ConfigNames = []string{leaderRate, followerRate}
	response, err := as[*kmsg.DescribeConfigsResponse](c.askBroker(ctx, broker, read(request)))
	if err != nil {
		return rates, err
	}
	if len(response.Resources) != 1 {
		return rates, fmt.Errorf("broker %d: %w", broker, errNoAnswer)
	}
	own, inherited := map[string]*string{}, map[string]*string{}
	for _, entry := range response.Resources[0].Configs {
		if entry.Name != leaderRate && entry.Name != followerRate {
			continue
		}
		if entry.Source == kmsg.ConfigSourceDynamicBrokerConfig {
			if entry.Value == nil {
				return rates, fmt.Errorf("broker %d has a replication rate of its own, but does not show its value", broker)
			}
			own[entry.Name] = entry.Value
		}
		if entry.Source == kmsg.ConfigSourceDynamicDefaultBrokerConfig {
			inherited[entry.Name] = entry.Value
		}
	}
	rates.InheritedLeader, rates.InheritedFollower = inherited[leaderRate], inherited[followerRate]
	rates.Leader, rates.Follower = own[leaderRate], own[followerRate]
	return rates, needsDescribeConfigs.errorFrom(broker, response.Resources[0].ErrorCode)
}

// SetThrottleRates sets each broker's own two rates, removes those that are nil, and ignores those inherited.
// Kafka takes a broker's settings only through that broker: for one that is down the error matches
// cluster.ErrNotSent, and it comes back with the rates it had. They limit only replicas that a topic lists as throttled.
func (w *Writer) SetThrottleRates(ctx context.Context, rates map[int32]cluster.Rates) map[int32]error {
	var mu sync.Mutex
	failed := map[int32]error{}
	sideBySide(slices.Collect(maps.Keys(rates)), func(_ int, broker int32) {
		if err := w.setRates(ctx, broker, rates[broker]); err != nil {
			mu.Lock()
			defer mu.Unlock()
			failed[broker] = err
		}
	})
	return failed
}

func (w *Writer) setRates(ctx context.Context, broker int32, rates cluster.Rates) error {
	if w.client.options.ReadOnly {
		return errReadOnly
	}
	request := ratesRequest(strconv.Itoa(int(broker)), rates)
	var result outcome
	for retry := newPatience(ctx, w.client.timing.settle); ; {
		response, err := as[*kmsg.IncrementalAlterConfigsResponse](w.client.writeTo(ctx, broker, request))
		if err == nil {
			err = errNoAnswer
			for _, resource := range response.Resources {
				err = needsAlterConfigs.errorFor(resource.ErrorCode, resource.ErrorMessage)
			}
		}
		if result.record(err, isAny(err, kerr.NotController)); !result.again || !retry.wait(ctx, 0) {
			return result.err
		}
	}
}

func ratesRequest(broker string, rates cluster.Rates) *kmsg.IncrementalAlterConfigsRequest {
	edit := func(key string, value *string) kmsg.IncrementalAlterConfigsRequestResourceConfig {
		if value == nil {
			return kmsg.IncrementalAlterConfigsRequestResourceConfig{Name: key, Op: kmsg.IncrementalAlterConfigOpDelete}
		}
		return kmsg.IncrementalAlterConfigsRequestResourceConfig{Name: key, Op: kmsg.IncrementalAlterConfigOpSet, Value: value}
	}
	request := kmsg.NewPtrIncrementalAlterConfigsRequest()
	request.Resources = []kmsg.IncrementalAlterConfigsRequestResource{{
		ResourceType: kmsg.ConfigResourceTypeBroker,
		ResourceName: broker,
		Configs:      []kmsg.IncrementalAlterConfigsRequestResourceConfig{edit(leaderRate, rates.Leader), edit(followerRate, rates.Follower)},
	}}
	return request
}
