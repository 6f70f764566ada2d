package localdb

import (
	"context"
	"errors"
	"time"
)

const (
	firstRestartPause   = 100 * time.Millisecond
	longestRestartPause = 10 * time.Second
)

// supervise starts the server again whenever it ends, until ctx does. The socket stays the same, so the URL holds.
func (s *Server) supervise(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.postmaster.exited:
		}
		s.log.Error("embedded PostgreSQL stopped by itself; starting it again", "status", s.postmaster.status(), "log", s.folder.logPath())
		s.restartUntilUp(ctx)
	}
}

// restartUntilUp keeps trying, because what stops a start often passes: PostgreSQL
// refuses while a session of the dead server is still running, or while the disk is full.
func (s *Server) restartUntilUp(ctx context.Context) {
	for pause := firstRestartPause; ; pause = min(2*pause, longestRestartPause) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		err := s.restart(ctx)
		if err == nil {
			s.log.Info("embedded PostgreSQL is running again")
			return
		}
		if ctx.Err() == nil {
			s.log.Error("embedded PostgreSQL did not start; trying again", "error", err)
		}
	}
}

func (s *Server) restart(ctx context.Context) error {
	if err := s.socket.restore(s.launcher.account); err != nil {
		return err
	}
	output, err := s.folder.appendToLog()
	if err != nil {
		return err
	}
	defer closeQuietly(output)
	if err := s.launch(ctx, output); err != nil {
		return errors.Join(err, s.postmaster.stop())
	}
	return nil
}
