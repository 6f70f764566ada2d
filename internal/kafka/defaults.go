package kafka

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Defaults reads what a topic gets where it sets nothing itself. probe is a legal name that does not
// exist; it is validated, never created. What Kafka does not reveal is left zero or absent.
//
// The probe shows every topic key and the controller's default counts. Its config values are the
// controller's too, whose properties file may differ from the brokers'; logs follow the brokers',
// so a broker's value wins wherever it can be read.
func (c *Client) Defaults(ctx context.Context, probe string) (cluster.Defaults, error) {
	metadata, err := c.brokers(ctx)
	if err != nil {
		return cluster.Defaults{}, err
	}
	settings, err := c.brokerSettings(ctx)
	defaults, probeErr := c.controllerDefaults(ctx, orEmpty(metadata.ClusterID), probe, len(settings) > 0)
	probed := len(defaults.Configs) > 0
	if err = cmp.Or(err, probeErr); err != nil && !probed && len(settings) == 0 {
		return cluster.Defaults{}, err
	}
	defaults.OfController = len(settings) == 0
	for key, setting := range topicDefaults(settings) {
		if _, listed := defaults.Configs[key]; listed || !probed {
			defaults.Configs[key] = setting
		}
	}
	if defaults.Partitions == 0 {
		defaults.Partitions = countOf(settings["num.partitions"])
	}
	if defaults.ReplicationFactor == 0 {
		defaults.ReplicationFactor = countOf(settings["default.replication.factor"])
	}
	return defaults, nil
}

// brokerSettings reads the config of the first broker that answers. A refusal gives no settings and no error.
func (c *Client) brokerSettings(ctx context.Context) (map[string]cluster.Setting, error) {
	healthy, shunned := c.knownBrokers()
	brokers := slices.Concat(healthy, shunned)
	var failures causes
	for _, broker := range brokers[:min(len(brokers), brokerTries)] {
		request := describeConfigsRequest(kmsg.ConfigResourceTypeBroker, strconv.Itoa(int(broker)))
		response, err := as[*kmsg.DescribeConfigsResponse](c.ask(ctx, broker, request))
		if err != nil {
			failures.add(err)
			continue
		}
		settings := map[string]cluster.Setting{}
		for _, resource := range response.Resources {
			for _, entry := range resource.Configs {
				settings[entry.Name] = settingOf(entry.Value, entry.Source, entry.IsSensitive)
			}
		}
		return settings, nil
	}
	return nil, failures.err()
}

func countOf(setting cluster.Setting) int32 {
	count, err := strconv.ParseInt(setting.Value, 10, 32)
	if err != nil {
		return 0
	}
	return int32(count)
}
