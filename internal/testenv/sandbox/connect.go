package sandbox

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/testenv"
)

const (
	configTopic       = "connect-configs"
	offsetsTopic      = "connect-offsets"
	statusTopic       = "connect-status"
	offsetsPartitions = 3

	// The source copies the lines of a file to a topic, and the sink copies those to a file in its "bucket".
	source      = "orders-db"
	sink        = "to-s3"
	sourceTopic = "orders.changes"
)

func (s *Sandbox) sourceFile() string { return s.path("connect", "orders.csv") }
func (s *Sandbox) bucket() string     { return s.path("connect", "bucket") }
func (s *Sandbox) sinkFile() string   { return s.path("connect", "bucket", "orders.csv") }

var workerProperties = map[string]string{
	"offset.storage.partitions": fmt.Sprint(offsetsPartitions),
	"status.storage.partitions": "1",
	// The worker then writes to added partitions at once, as any does within five minutes.
	"metadata.max.age.ms": "1000",
}

func (s *Sandbox) setUpWorker(context.Context) (err error) {
	s.worker, err = testenv.NewWorker(s.kafka, s.dir, workerProperties)
	if err != nil {
		return err
	}
	s.workerDefaults = maps.Clone(s.worker.Properties)
	return nil
}

// resetConnect makes the Connect cluster anew, with its source and its sink at work.
func (s *Sandbox) resetConnect(ctx context.Context) error {
	if s.standalone != nil {
		s.standalone.Kill()
	}
	if err := s.worker.Terminate(ctx); err != nil {
		return err
	}
	s.worker.Properties = maps.Clone(s.workerDefaults)
	if err := s.deleteTopics(ctx, configTopic, configTopic+"-rebuilt", offsetsTopic, statusTopic); err != nil {
		return err
	}
	if err := s.createTopic(ctx, sourceTopic, 1, firstBrokers, nil); err != nil {
		return err
	}
	if err := errors.Join(os.RemoveAll(s.path("connect")), os.MkdirAll(s.bucket(), 0o700), addLines(s.sourceFile(), 10)); err != nil {
		return err
	}
	if err := s.worker.Launch(ctx); err != nil {
		return err
	}
	for name, config := range map[string]map[string]string{
		source: {"connector.class": "FileStreamSource", "file": s.sourceFile(), "topic": sourceTopic},
		sink:   {"connector.class": "FileStreamSink", "file": s.sinkFile(), "topics": sourceTopic},
	} {
		if err := s.tellWorker(ctx, http.MethodPut, "/connectors/"+name+"/config", config); err != nil {
			return err
		}
	}
	return untilNil(ctx, "the connectors to copy their lines", s.checkConnectors)
}

// tellWorker repeats a request until the worker takes it. It refuses any while it rebalances.
func (s *Sandbox) tellWorker(ctx context.Context, method, path string, body any) error {
	return untilNil(ctx, "the worker to take a request", func(ctx context.Context) error {
		return call(ctx, method, s.worker.URL+path, "", body, nil)
	})
}

// checkConnectors fails unless both run, the source has sent and committed each line once, and the sink has the last.
func (s *Sandbox) checkConnectors(ctx context.Context) error {
	if err := s.checkTask(ctx, sink, "RUNNING"); err != nil {
		return err
	}
	if err := s.checkSource(ctx, source, s.sourceFile(), sourceTopic); err != nil {
		return err
	}
	lines, err := readLines(s.sourceFile())
	if err != nil {
		return err
	}
	copied, err := readLines(s.sinkFile())
	if err == nil && !slices.Contains(copied, lines[len(lines)-1]) {
		return fmt.Errorf("%s has yet to copy the last line", sink)
	}
	return err
}

// checkSource fails unless a file source runs, has sent each line once, and has stored an offset for the file's end.
func (s *Sandbox) checkSource(ctx context.Context, name, file, topic string) error {
	if err := s.checkTask(ctx, name, "RUNNING"); err != nil {
		return err
	}
	if err := s.checkSentOnce(ctx, file, topic); err != nil {
		return err
	}
	info, err := os.Stat(file)
	if err != nil {
		return err
	}
	offsets, err := s.readAll(ctx, offsetsTopic)
	if err != nil {
		return err
	}
	for _, record := range offsets {
		if strings.HasPrefix(string(record.Key), `["`+name+`"`) && string(record.Value) == fmt.Sprintf(`{"position":%d}`, info.Size()) {
			return nil
		}
	}
	return fmt.Errorf("%s lacks the offset of %s", offsetsTopic, name)
}

func (s *Sandbox) checkSentOnce(ctx context.Context, file, topic string) error {
	lines, err := readLines(file)
	if err != nil {
		return err
	}
	records, err := s.readAll(ctx, topic)
	if err != nil {
		return err
	}
	var sent []string
	for _, record := range records {
		sent = append(sent, string(record.Value))
	}
	if !slices.Equal(sent, lines) {
		return fmt.Errorf("%s has %d records, which are not the %d lines of its source", topic, len(sent), len(lines))
	}
	return nil
}

func (s *Sandbox) checkTask(ctx context.Context, connector, want string) error {
	if !s.worker.Running() {
		return errors.New("the worker is down")
	}
	var task struct{ State string }
	if err := call(ctx, http.MethodGet, s.worker.URL+"/connectors/"+connector+"/tasks/0/status", "", nil, &task); err != nil {
		return err
	}
	if task.State != want {
		return fmt.Errorf("the task of %s is %s", connector, task.State)
	}
	return nil
}

func (s *Sandbox) stopWorkers(ctx context.Context, _ []string) (string, error) {
	return "The worker has stopped.", inOrder(ctx, s.worker.Terminate, s.awaitEmptyGroup)
}

// awaitEmptyGroup waits out the session of a worker that has not left its group. One on a damaged topic may not, even when it is stopped cleanly.
func (s *Sandbox) awaitEmptyGroup(ctx context.Context) error {
	group := s.worker.Properties["group.id"]
	return untilNil(ctx, "the worker to leave its group", func(ctx context.Context) error {
		groups, err := s.admin.DescribeGroups(ctx, group)
		if err == nil && len(groups[group].Members) > 0 {
			return fmt.Errorf("%s still has a member", group)
		}
		return err
	})
}

func (s *Sandbox) setWorkers(_ context.Context, args []string) (string, error) {
	key, value, ok := strings.Cut(args[0], "=")
	if !ok {
		return "", fmt.Errorf("%q is not KEY=VALUE", args[0])
	}
	s.worker.Properties[key] = value
	return "The worker reads that at its next start.", nil
}

func (s *Sandbox) startWorkers(ctx context.Context, _ []string) (string, error) {
	if s.worker.Running() {
		return "", errors.New("the worker is already running")
	}
	if err := s.worker.Launch(ctx); err != nil {
		return "", err
	}
	return "The worker has started.", addLines(s.sourceFile(), 10)
}

func (s *Sandbox) logWorkers(context.Context, []string) (string, error) { return s.worker.Log(), nil }

// addLines appends numbered lines, so that one which is sent twice or never can be told.
func addLines(path string, count int) error {
	lines, err := readLines(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "line-%06d\n", len(lines)+i+1)
	}
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text.String())
	return errors.Join(err, file.Close())
}

func readLines(path string) ([]string, error) {
	text, err := os.ReadFile(path)
	return strings.Fields(string(text)), err
}
