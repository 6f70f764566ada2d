package connectors

import (
	"context"

	"github.com/topicgate/topicgate/internal/connect"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// WorkerAnswers reports whether a worker of the Connect cluster answers at its url. Any refusal counts, such as that
// of a login. A gateway's 404 or 503 does not, since that is how one says that it has no worker behind it.
func (d *Directory) WorkerAnswers(ctx context.Context, c cluster.ConnectCluster) bool {
	client := d.clients[c.Name]
	if client == nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_, err := client.Server(ctx)
	refused := cluster.AsRefusal(err) != nil && !connect.Refused(err, connect.CodeNoRoute)
	return err == nil || refused || !cluster.WorkerMayGoOn(err)
}
