package testenv

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// node is one broker of a cluster.
type node struct {
	id         int
	addr       string
	loginAddr  string
	configPath string
	dataDir    string
	process    *Process
	stopped    bool // on purpose
}

func newNode(id int, dir string, controllers []string, o KafkaOptions) (*node, error) {
	addr, err := reserveAddr()
	if err != nil {
		return nil, err
	}
	loginAddr, err := reserveAddr()
	if err != nil {
		return nil, err
	}
	roles, listeners := "broker", "PLAINTEXT://"+addr
	if id <= len(controllers) {
		roles, listeners = "broker,controller", listeners+",CONTROLLER://"+controllers[id-1]
	}
	var voters []string
	for i, controller := range controllers {
		voters = append(voters, fmt.Sprintf("%d@%s", i+1, controller))
	}
	dataDir := filepath.Join(dir, fmt.Sprintf("data-%d", id))
	replicas := strconv.Itoa(min(o.Nodes, 3))
	properties := map[string]string{
		"node.id":                        strconv.Itoa(id),
		"broker.rack":                    []string{"a", "b", "c"}[(id-1)%3],
		"process.roles":                  roles,
		"listeners":                      listeners,
		"listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SSL:SSL,SASL_PLAINTEXT:SASL_PLAINTEXT,SASL_SSL:SASL_SSL",
		"controller.listener.names":      "CONTROLLER",
		"controller.quorum.voters":       strings.Join(voters, ","),
		"log.dirs":                       dataDir,

		"auto.create.topics.enable":        "true",
		"broker.session.timeout.ms":        "4000",
		"broker.heartbeat.interval.ms":     "400",
		"group.initial.rebalance.delay.ms": "0",
		"log.cleaner.dedupe.buffer.size":   "16777216", // the default takes a quarter of the heap

		"offsets.topic.num.partitions":                     "5",
		"offsets.topic.replication.factor":                 replicas,
		"transaction.state.log.num.partitions":             "5",
		"transaction.state.log.replication.factor":         replicas,
		"transaction.state.log.min.isr":                    strconv.Itoa(o.minISR()),
		"share.coordinator.state.topic.num.partitions":     "5",
		"share.coordinator.state.topic.replication.factor": replicas,
		"share.coordinator.state.topic.min.isr":            strconv.Itoa(o.minISR()),
	}
	if o.ZooKeeper {
		listeners = "PLAINTEXT://" + addr
		useZooKeeper(properties, controllers[0], listeners)
	}
	for key, value := range o.Properties {
		properties[key] = strings.NewReplacer("{listeners}", listeners, "{login}", loginAddr).Replace(value)
	}
	n := &node{id: id, addr: addr, loginAddr: loginAddr, dataDir: dataDir, configPath: filepath.Join(dir, fmt.Sprintf("node-%d.properties", id))}
	return n, writeProperties(n.configPath, properties)
}

// minISR lets the broker's own topics take writes with one broker stopped.
func (o KafkaOptions) minISR() int {
	if o.Nodes >= 3 {
		return 2
	}
	return 1
}

func (n *node) format(ctx context.Context, java jvm, clusterID string, extra []string) error {
	args := append([]string{"format", "--cluster-id", clusterID, "--config", n.configPath}, extra...)
	p, err := java.start(ctx, fmt.Sprintf("the format of node %d", n.id), "kafka.tools.StorageTool", args...)
	if err != nil {
		return err
	}
	return p.wait(ctx)
}

func (n *node) start(ctx context.Context, java jvm) error {
	p, err := java.start(ctx, fmt.Sprintf("broker %d", n.id), "kafka.Kafka", n.configPath)
	if err == nil {
		n.process = p
	}
	return err
}

// lists reports whether this broker answers Metadata, with all of the nodes in it.
func (n *node) lists(ctx context.Context, nodes []*node) bool {
	client, err := kgo.NewClient(kgo.SeedBrokers(n.addr))
	if err != nil {
		return false
	}
	defer client.Close()
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{} // nil would ask for all
	reply, err := request.RequestWith(ctx, client.SeedBrokers()[0])
	if err != nil {
		return false
	}
	for _, want := range nodes {
		if !slices.ContainsFunc(reply.Brokers, func(b kmsg.MetadataResponseBroker) bool { return int(b.NodeID) == want.id }) {
			return false
		}
	}
	return true
}
