package kafka

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// cleanerOff holds the settings that turn a broker's log cleaner off.
var cleanerOff = map[string]string{"log.cleaner.enable": "false", "log.cleaner.threads": "0"}

// CleanersOff returns the sorted ids of the brokers that compact nothing, and an error if some could not be read.
func (c *Client) CleanersOff(ctx context.Context, brokers []cluster.Broker) ([]int32, error) {
	var missing causes
	off := make([]bool, len(brokers))
	sideBySide(brokers, func(i int, broker cluster.Broker) {
		var err error
		off[i], err = c.cleanerIsOff(ctx, broker.ID)
		missing.add(err)
	})
	var ids []int32
	for i, broker := range brokers {
		if off[i] {
			ids = append(ids, broker.ID)
		}
	}
	slices.Sort(ids)
	return ids, missing.err()
}

func (c *Client) cleanerIsOff(ctx context.Context, broker int32) (bool, error) {
	values, err := c.brokerValues(ctx, broker, slices.Collect(maps.Keys(cleanerOff))...)
	if err != nil {
		return false, err
	}
	if len(values) == 0 {
		return false, fmt.Errorf("broker %d does not show the settings of its log cleaner", broker)
	}
	for key, value := range values {
		if value == cleanerOff[key] {
			return true, nil
		}
	}
	return false, nil
}

// brokerValues reads some of one broker's settings. Those that it does not show are left out.
func (c *Client) brokerValues(ctx context.Context, broker int32, keys ...string) (map[string]string, error) {
	request := describeConfigsRequest(kmsg.ConfigResourceTypeBroker, strconv.Itoa(int(broker)))
	request.Resources[0].ConfigNames = keys
	response, err := as[*kmsg.DescribeConfigsResponse](c.ask(ctx, broker, request))
	if err != nil {
		return nil, err
	}
	values := map[string]string{}
	for _, resource := range response.Resources {
		if err := needsDescribeConfigs.errorFrom(broker, resource.ErrorCode); err != nil {
			return nil, err
		}
		for _, entry := range resource.Configs {
			if slices.Contains(keys, entry.Name) && entry.Value != nil {
				values[entry.Name] = *entry.Value
			}
		}
	}
	return values, nil
}
