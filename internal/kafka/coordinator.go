package kafka

import (
	"cmp"
	"context"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const groupsPerRequest = 1000

// findCoordinators looks up the groups' coordinators, and returns those worth asking about again.
// A group whose broker did not answer keeps that error unless it has another broker now.
func (c *Client) findCoordinators(ctx context.Context, inquiries []*inquiry) (hopeful []*inquiry) {
	for batch := range slices.Chunk(inquiries, groupsPerRequest) {
		found, err := c.askCoordinators(ctx, namesOf(batch))
		for _, q := range batch {
			switch answer, answered := found[q.Name]; {
			case !answered:
				q.err = cmp.Or(q.err, err, errNoAnswer)
				continue
			case answer.ErrorCode != 0:
				q.err = errorFor(answer.ErrorCode, nil)
			case answer.NodeID == q.Coordinator && q.err != nil && !kerr.IsRetriable(q.err):
				continue
			default:
				q.Coordinator, q.err = answer.NodeID, nil
			}
			hopeful = append(hopeful, q)
		}
	}
	return hopeful
}

func (c *Client) askCoordinators(ctx context.Context, names []string) (map[string]kmsg.FindCoordinatorResponseCoordinator, error) {
	request := kmsg.NewPtrFindCoordinatorRequest()
	request.CoordinatorKeys = names
	response, err := as[*kmsg.FindCoordinatorResponse](c.ask(ctx, AnyBroker, request))
	if err != nil {
		return nil, err
	}
	found := make(map[string]kmsg.FindCoordinatorResponseCoordinator, len(names))
	for _, coordinator := range response.Coordinators {
		found[coordinator.Key] = coordinator
	}
	return found, nil
}
