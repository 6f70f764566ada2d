package kafka

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/cluster"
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
	request := describeConfigsRequest(kmsg.ConfigResourceTypeBroker, strconv.Itoa(int(broker)))
	for key := range cleanerOff {
		request.Resources[0].ConfigNames = append(request.Resources[0].ConfigNames, key)
	}
	response, err := as[*kmsg.DescribeConfigsResponse](c.ask(ctx, broker, request))
	if err != nil {
		return false, err
	}
	var shown, off bool
	for _, resource := range response.Resources {
		if err := needsDescribeConfigs.errorFrom(broker, resource.ErrorCode); err != nil {
			return false, err
		}
		for _, entry := range resource.Configs {
			if value, asked := cleanerOff[entry.Name]; asked && entry.Value != nil {
				shown, off = true, off || *entry.Value == value
			}
		}
	}
	if !shown {
		return false, fmt.Errorf("broker %d does not show the settings of its log cleaner", broker)
	}
	return off, nil
}
