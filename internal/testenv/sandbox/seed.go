package sandbox

import "context"

var seedTopics = []struct {
	name       string
	partitions int32
	records    int
	configs    map[string]string
}{
	{"orders.created", 6, 600, map[string]string{"retention.ms": "1209600000", "min.insync.replicas": "2"}},
	{"payments.authorized", 3, 300, map[string]string{"retention.ms": "2592000000", "min.insync.replicas": "2"}},
	{"payments.refunded", 3, 30, nil},
	{"customers.profiles", 3, 100, map[string]string{"cleanup.policy": "compact"}},
	{"search.experiments", 1, 0, map[string]string{"retention.ms": "3600000"}},
}

// seed gives the sandbox a few topics with records in them.
func (s *Sandbox) seed(ctx context.Context) error {
	for _, topic := range seedTopics {
		if err := s.createTopic(ctx, topic.name, topic.partitions, firstBrokers, topic.configs); err != nil {
			return err
		}
		if err := s.produce(ctx, topic.name, topic.records); err != nil {
			return err
		}
	}
	return nil
}
