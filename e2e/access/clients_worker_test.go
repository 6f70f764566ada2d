package access

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

// workerSetup says how a Connect worker differs from the usual one.
type workerSetup struct{ exactlyOnce, storageMissing bool }

// connectWorker has done its job once it has stored a new connector, its state and its offset, and has read all three back.
func connectWorker(setup workerSetup) clientKind {
	return func(r rig) *realClient {
		c := newRealClient(r)
		group := c.Prefix + "workers"
		c.purpose = object{"as": "connect-worker", "connect_cluster": "workers"}
		c.cluster = fmt.Sprintf("connect: [{name: workers, group_id: %[1]s, config_topic: %[1]s-config, offset_topic: %[1]s-offset, status_topic: %[1]s-status}]", group)
		c.overrides = []string{"config-topic-readable:" + group + "-config"}
		c.need(acl.Group, group, acl.Read)
		properties := c.broker.JavaLogin(c.user)
		maps.Copy(properties, apitest.Configs{
			"group.id":                  group,
			"offset.storage.partitions": "1",
			"status.storage.partitions": "1",
		})
		// A connector's clients are not the worker's, and take grants of their own. Here they are the super user.
		for _, client := range []string{"producer", "consumer", "admin"} {
			properties[client+".bootstrap.servers"] = c.broker.Bootstrap()
			properties[client+".security.protocol"] = "PLAINTEXT"
		}
		for _, kind := range []string{"config", "offset", "status"} {
			topic := group + "-" + kind
			properties[kind+".storage.topic"] = topic
			c.need(acl.Topic, topic, acl.Read, acl.Write)
			c.overrides = append(c.overrides, "special-topic-writable:"+topic)
			if setup.storageMissing {
				c.need(acl.Topic, topic, acl.Create)
			} else {
				c.Create(topic, 1, 1, apitest.Configs{"cleanup.policy": "compact"})
			}
		}
		connector := apitest.Configs{
			"connector.class": "org.apache.kafka.connect.file.FileStreamSourceConnector",
			"file":            apitest.WriteFile(c.t, "lines", "one line\n"),
			"topic":           c.newTopic("lines", nil),
		}
		if setup.exactlyOnce {
			c.purpose["exactly_once"] = true
			c.need(acl.TransactionalID, "connect-cluster-"+group, acl.Write)
			properties["exactly.once.source.support"] = "enabled"
			// Otherwise the connector's own producer would write the worker's offsets topic.
			connector["offsets.storage.topic"] = c.Prefix + "own-offsets"
		}
		c.run = func() error { return c.runWorker(properties, connector) }
		return c
	}
}

func (c *realClient) runWorker(properties, connector apitest.Configs) error {
	offsets := properties["offset.storage.topic"]
	before := c.endOf(offsets)
	worker := testenv.StartConnect(c.t, c.broker.Cluster, properties)
	url := worker.URL + "/connectors/" + testenv.Name(c.t)
	stored := false
	err := c.awaitJava(worker.Log, func() bool {
		stored = stored || strings.Contains(c.askWorker(http.MethodPut, url+"/config", connector), `"tasks"`)
		return stored &&
			strings.Count(c.askWorker(http.MethodGet, url+"/status", nil), `"RUNNING"`) == 2 && // the connector and its task
			c.endOf(offsets) > before &&
			strings.Contains(c.askWorker(http.MethodGet, url+"/offsets", nil), `"position"`)
	})
	if err != nil {
		worker.Kill() // one that was refused may never finish stopping
		return err
	}
	worker.Stop() // in good order, so that its group is empty
	return nil
}

// askWorker returns the body of a reply, or nothing if the worker gives none soon.
func (c *realClient) askWorker(method, url string, settings apitest.Configs) string {
	body, _ := json.Marshal(settings) // a map of strings cannot fail
	request, err := http.NewRequestWithContext(c.t.Context(), method, url, bytes.NewReader(body))
	if err != nil {
		c.t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	reply, err := (&http.Client{Timeout: 5 * time.Second}).Do(request)
	if err != nil {
		return ""
	}
	defer reply.Body.Close()
	text, _ := io.ReadAll(reply.Body)
	return string(text)
}
