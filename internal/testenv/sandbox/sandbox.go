// Package sandbox is a throwaway Kafka cluster with Connect, on which each runbook's incident can be staged.
// "make sandbox" serves it to a person, and the test of the runbooks drives it through the same shell function.
//
// The sandbox does only what an operator does without Topicgate: it breaks things, and starts and stops processes.
// Every cure is left to the runbook.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/topicgate/topicgate/internal/auth"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/text/shell"
)

// Sandbox holds the servers. The caller runs Topicgate itself, with ServiceArgs.
type Sandbox struct {
	dir                  string
	listen               string
	token, approverToken string

	control      *http.Server
	stopCommands context.CancelFunc
	// busy lets one command run at a time, and guards the fields below.
	busy sync.Mutex

	kafka          *testenv.Cluster
	client         *kgo.Client
	admin          *kadm.Client
	worker         *testenv.Worker
	workerDefaults map[string]string // its properties before anyone edited them
	standalone     *testenv.Standalone
	consumers      map[string]func() // by group: what stops its member
}

// Start starts the servers, for a Topicgate that will listen at this host:port. The caller closes the sandbox.
func Start(ctx context.Context, listen string) (*Sandbox, error) {
	dir, err := os.MkdirTemp("", "topicgate-sandbox-")
	if err != nil {
		return nil, err
	}
	s := &Sandbox{dir: dir, listen: listen, consumers: map[string]func(){}}
	err = inOrder(ctx, s.startKafka, s.seed, s.setUpWorker, s.resetConnect, s.writeFiles, s.serveCommands)
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close stops the servers and removes their data.
func (s *Sandbox) Close() error {
	var err error
	if s.control != nil {
		s.stopCommands()
		err = s.control.Close()
	}
	s.busy.Lock()
	defer s.busy.Unlock()
	for group := range s.consumers {
		s.stopConsumer(group)
	}
	if s.standalone != nil {
		s.standalone.Kill()
	}
	if s.worker != nil {
		s.worker.Kill()
	}
	if s.client != nil {
		s.client.Close()
	}
	if s.kafka != nil {
		err = errors.Join(err, s.kafka.Close())
	}
	return errors.Join(err, os.RemoveAll(s.dir))
}

// ServiceArgs is the command line of the sandbox's Topicgate.
func (s *Sandbox) ServiceArgs() []string {
	return []string{"--config", s.path("topicgate.yaml"), "--data-dir", s.path("data"), "--listen", s.listen}
}

// Enter is the line that sets a shell up for the runbooks.
func (s *Sandbox) Enter() string { return "cd " + shell.Quote(s.path("work")) + " && . ./env" }

// Welcome tells a person how to begin.
func (s *Sandbox) Welcome() string {
	return fmt.Sprintf(`Kafka:   %s
Connect: %s

To practise a runbook, enter the sandbox in another terminal:

  %s

Then paste the helpers from docs/runbooks/README.md, stage an incident, and follow its page.

%s`, s.kafka.Bootstrap(), s.worker.URL, s.Enter(), help())
}

func (s *Sandbox) path(names ...string) string {
	return filepath.Join(s.dir, filepath.Join(names...))
}

func (s *Sandbox) startKafka(ctx context.Context) (err error) {
	properties := withLogins(map[string]string{
		// Brokers are stopped cleanly here, which is noticed at once. So none need be fenced because the machine is busy.
		"broker.session.timeout.ms":    "60000",
		"broker.heartbeat.interval.ms": "1000",
		// A cut in retention shows within seconds, where Kafka's defaults take six minutes.
		"log.initial.task.delay.ms":       "0",
		"log.retention.check.interval.ms": "2000",
		"log.segment.delete.delay.ms":     "0",
		// With this check, which Kafka has had since 3.6, no transaction can be made to hang.
		"transaction.partition.verification.enable": "false",
	})
	s.kafka, err = testenv.LaunchKafka(ctx, testenv.KafkaOptions{Nodes: firstBrokers, Properties: properties})
	if err != nil {
		return err
	}
	s.client, err = s.newClient(kgo.UnknownTopicRetries(-1))
	if err != nil {
		return err
	}
	s.admin = kadm.NewClient(s.client)
	return nil
}

// writeFiles writes Topicgate's config and tokens, and the file that Enter reads.
func (s *Sandbox) writeFiles(context.Context) (err error) {
	_, s.token, s.approverToken, err = auth.LocalAdmins(s.path("data"))
	if err != nil {
		return err
	}
	config := fmt.Sprintf(`clusters:
  - name: default
    brokers: %q
    acls: %s
    connect:
      - {name: etl, url: %q, group_id: %q, config_topic: %q, offset_topic: %q, status_topic: %q}
`, s.kafka.Bootstrap(), testenv.DeclaredACLs, s.worker.URL, s.worker.Properties["group.id"], configTopic, offsetsTopic, statusTopic)
	env := fmt.Sprintf(`export TOPICGATE_URL=%s TOPICGATE_TOKEN=%s TOPICGATE_APPROVER_TOKEN=%s CONNECT_URL=%s
sandbox() { curl -sS --fail-with-body --unix-socket %s http://localhost/ --data-raw "$*"; }
`, shell.Quote(s.serviceURL()), s.token, s.approverToken, s.worker.URL, shell.Quote(s.path(controlSocket)))
	return errors.Join(
		os.WriteFile(s.path("topicgate.yaml"), []byte(config), 0o600),
		os.Mkdir(s.path("work"), 0o700),
		os.WriteFile(s.path("work", "env"), []byte(env), 0o600),
	)
}

// inOrder runs the steps until one fails.
func inOrder(ctx context.Context, steps ...func(context.Context) error) error {
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// untilNil repeats a check until it passes. When it gives up, it says why the check last failed.
func untilNil(ctx context.Context, what string, check func(context.Context) error) error {
	var last error
	err := testenv.Poll(ctx, what, func() (bool, error) {
		last = check(ctx)
		if last != nil {
			time.Sleep(200 * time.Millisecond) // the checks are too costly for Poll's own pace
		}
		return last == nil, nil
	})
	return errors.Join(err, last)
}
