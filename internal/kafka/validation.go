package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

var (
	// KRaft carries out a validate-only CreateTopics before 3.1 (KAFKA-13324), and a validate-only
	// CreatePartitions before 3.2.1 (KAFKA-13861). 3.2.1 offers exactly the versions that 3.2.0 does.
	errEarlyKRaft = fmt.Errorf("a dry run is %w: they run KRaft older than Kafka 3.3, which may carry out a request "+
		"that it is only asked to validate; upgrade the controllers and the brokers to 3.3 or later", cluster.ErrUnsupported)
	errNotValidated = fmt.Errorf("a dry run is %w, as far as they show", cluster.ErrUnsupported)
)

// checkValidation keeps a validate-only request from a broker that might carry it out.
// Every request passes here, on the connection that would send it.
func (o offer) checkValidation(request kmsg.Request) error {
	var validates, everIgnored bool
	switch r := request.(type) {
	case *kmsg.CreateTopicsRequest:
		validates, everIgnored = r.ValidateOnly, true
	case *kmsg.CreatePartitionsRequest:
		validates, everIgnored = r.ValidateOnly, true
	case *kmsg.IncrementalAlterConfigsRequest:
		validates = r.ValidateOnly
	}
	switch {
	case validates && o.controller() == cluster.EarlyKRaft:
		return errEarlyKRaft
	case validates && everIgnored && o.controller() == cluster.UnknownController:
		return errNotValidated
	}
	return nil
}

// ValidateCreate asks whether Kafka would create the topics. The result holds those that failed.
// Brokers that do not show their kind of controller are not asked, and so fail none.
func (c *Client) ValidateCreate(ctx context.Context, topics []cluster.NewTopic) map[string]error {
	return withoutUnasked(creation.runIn(ctx, &c.queues.creates, c, topics, validate))
}

// ValidateConfigs asks whether Kafka would accept the edits. The result holds the topics that failed.
func (c *Client) ValidateConfigs(ctx context.Context, edits []cluster.ConfigEdit) map[string]error {
	return configEditing.runIn(ctx, &c.queues.edits, c, edits, validate)
}

// ValidateGrowth asks whether Kafka would add the partitions. The result holds the topics that failed.
// Brokers that do not show their kind of controller are not asked, and so fail none.
func (c *Client) ValidateGrowth(ctx context.Context, growths []cluster.Growth) map[string]error {
	return withoutUnasked(growing.runIn(ctx, &c.queues.growths, c, growths, validate))
}

func withoutUnasked(failed map[string]error) map[string]error {
	maps.DeleteFunc(failed, func(_ string, err error) bool { return errors.Is(err, errNotValidated) })
	return failed
}
