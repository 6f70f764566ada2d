package connect

import (
	"context"
	"encoding/json"
	"net/http"
	"regexp"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// masked matches what gateways and vendors' workers give in place of a password.
var masked = regexp.MustCompile(`^(\*{3,}|\[hidden\])$`)

// RewriteConfig has the workers store a connector's config again. That restarts the connector, in the state that it has.
//
// An empty PATCH does that without the config leaving them. Workers before Kafka 3.8 lack the route, so there
// the config is read and sent back as the same bytes.
func (c *Client) RewriteConfig(ctx context.Context, name string) error {
	if err := c.write(ctx, http.MethodPatch, name, "/config", []byte("{}")); !Refused(err, CodeNoRoute) {
		return err
	}
	var config json.RawMessage
	if err := c.getOf(ctx, name, "/config", &config); err != nil {
		return unsent{err}
	}
	var values map[string]string
	if json.Unmarshal(config, &values) != nil || len(values) == 0 {
		return unsent{errNotConnect}
	}
	for _, value := range values {
		if masked.MatchString(value) {
			return &cluster.Refusal{Code: "CONFIG_MASKED", Message: "it shows the config with its passwords hidden, so submit that again from where you keep it"}
		}
	}
	return c.write(ctx, http.MethodPut, name, "/config", config)
}
