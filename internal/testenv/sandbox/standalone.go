package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"os"

	"github.com/topicgate/topicgate/internal/testenv"
)

const (
	standaloneSource = "logs"
	standaloneTopic  = "logs"
)

func (s *Sandbox) standaloneFile() string { return s.path("connect", "app.log") }

func (s *Sandbox) standaloneConfig() map[string]string {
	return map[string]string{"name": standaloneSource, "connector.class": "FileStreamSource", "file": s.standaloneFile(), "topic": standaloneTopic}
}

func (s *Sandbox) stageStandalone(ctx context.Context) (err error) {
	if err := s.resetConnect(ctx); err != nil {
		return err
	}
	if err := errors.Join(s.createTopic(ctx, standaloneTopic, 1, firstBrokers, nil), addLines(s.standaloneFile(), 10)); err != nil {
		return err
	}
	s.standalone, err = testenv.LaunchStandalone(ctx, s.kafka, s.path("connect"), s.standaloneConfig())
	if err != nil {
		return err
	}
	return untilNil(ctx, "the standalone worker to send its lines", func(ctx context.Context) error {
		return s.checkSentOnce(ctx, s.standaloneFile(), standaloneTopic)
	})
}

// stopStandalone also adds lines, which the source must send once it has moved.
func (s *Sandbox) stopStandalone(ctx context.Context, _ []string) (string, error) {
	if s.standalone == nil || !s.standalone.Running() {
		return "", errors.New("no standalone worker runs; stage move-off-standalone first")
	}
	if err := s.standalone.Terminate(ctx); err != nil {
		return "", err
	}
	offsets, err := os.ReadFile(s.standalone.OffsetsFile)
	if err != nil {
		return "", err
	}
	config, err := json.Marshal(s.standaloneConfig())
	if err != nil {
		return "", err
	}
	return "The standalone worker has stopped. connect.offsets and logs.json are in " + s.path("work") + ".", errors.Join(
		os.WriteFile(s.path("work", "connect.offsets"), offsets, 0o600),
		os.WriteFile(s.path("work", "logs.json"), config, 0o600),
		addLines(s.standaloneFile(), 10),
	)
}

func (s *Sandbox) checkMovedOffStandalone(ctx context.Context) error {
	if s.standalone != nil && s.standalone.Running() {
		return errors.New("the standalone worker still runs")
	}
	return s.checkSource(ctx, standaloneSource, s.standaloneFile(), standaloneTopic)
}
