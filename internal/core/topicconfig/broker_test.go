package topicconfig

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// validator asks a broker to validate a topic, which creates nothing. It returns the
// topic's effective configs as the broker prints them, or the refusal.
type validator func(configs map[string]string) (map[string]string, error)

func newValidator(t *testing.T, brokers []string) validator {
	client, err := kgo.NewClient(kgo.SeedBrokers(brokers...))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	topic := kmsg.CreateTopicsRequestTopic{Topic: testenv.Name(t), NumPartitions: 1, ReplicationFactor: 1}
	return func(configs map[string]string) (map[string]string, error) {
		request := kmsg.NewPtrCreateTopicsRequest()
		request.ValidateOnly, request.Topics = true, []kmsg.CreateTopicsRequestTopic{topic}
		for key, value := range configs {
			request.Topics[0].Configs = append(request.Topics[0].Configs, kmsg.CreateTopicsRequestTopicConfig{Name: key, Value: &value})
		}
		reply, err := request.RequestWith(t.Context(), client)
		if err != nil {
			t.Fatal(err)
		}
		result := reply.Topics[0]
		if err := kerr.ErrorForCode(result.ErrorCode); errors.Is(err, kerr.InvalidConfig) {
			return nil, fmt.Errorf("%s", *result.ErrorMessage)
		} else if err != nil {
			t.Fatalf("%v: %v", configs, err)
		}
		printed := map[string]string{}
		for _, config := range result.Configs {
			if config.Value != nil {
				printed[config.Name] = *config.Value
			}
		}
		return printed, nil
	}
}

func TestCatalogueOnRealBroker(t *testing.T) { proveCatalogue(t, testenv.Kafka(t).Brokers) }

func proveCatalogue(t *testing.T, brokers []string) {
	validate := newValidator(t, brokers)
	defaults, err := validate(nil)
	if err != nil || len(defaults) < 30 {
		t.Fatalf("the broker has %d defaults: %v", len(defaults), err)
	}
	comesBack := func(key, value string) {
		sent, err := Normalize(key, value)
		printed, refusal := validate(map[string]string{key: sent})
		if err != nil || refusal != nil || !Equal(key, sent, printed[key]) {
			t.Errorf("%s=%q: sent %q (%v), the broker printed %q (%v)", key, value, sent, err, printed[key], refusal)
		}
	}
	bothRefuse := func(key, value string) {
		_, err := Normalize(key, value)
		if _, refusal := validate(map[string]string{key: value}); err == nil || refusal == nil {
			t.Errorf("%s=%q: we say %v, the broker says %v", key, value, err, refusal)
		}
	}
	for _, c := range accepted {
		comesBack(c.key, c.value)
	}
	for _, c := range refused {
		bothRefuse(c.key, c.value)
	}
	for key, value := range defaults {
		if !Known(key) && key != "internal.segment.bytes" {
			t.Errorf("the catalogue lacks %s", key)
		}
		comesBack(key, value)
		s := catalogue[key]
		for _, choice := range s.choices {
			comesBack(key, choice)
		}
		if slices.Contains([]kind{kindCount, kindMillis, kindBytes}, s.kind) {
			comesBack(key, strconv.FormatInt(s.max, 10))
			bothRefuse(key, new(big.Int).Add(big.NewInt(s.max), big.NewInt(1)).String())
			bothRefuse(key, new(big.Int).Sub(big.NewInt(s.min), big.NewInt(1)).String())
		} else if s.kind != kindText {
			bothRefuse(key, "nonsense")
		}
	}
	for key, own := range brokerKeys {
		if _, refusal := validate(map[string]string{key: "1"}); refusal == nil || defaults[own] == "" {
			t.Errorf("%s passes for a topic key, or %s is not one", key, own)
		}
	}
	for _, configs := range []map[string]string{
		{"min.compaction.lag.ms": "2", "max.compaction.lag.ms": "1"},
		{"min.compaction.lag.ms": "2", "max.compaction.lag.ms": "2"},
		{"retention.ms": "1", "local.retention.ms": "2"},
		{"remote.log.copy.disable": "true", "local.retention.ms": "2"},
	} {
		merged := maps.Clone(defaults)
		maps.Copy(merged, configs)
		faults := CheckTogether(lookup(merged))
		if _, refusal := validate(configs); (refusal != nil) != (len(faults) > 0) {
			t.Errorf("%v: we say %v, the broker says %v", configs, faults, refusal)
		}
	}
}
