// Package localdb runs a private PostgreSQL server out of the service's data folder.
package localdb

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	superuser    = "topicgate"
	pollInterval = 10 * time.Millisecond
	stopTimeout  = 30 * time.Second
)

// Options says where and how the server runs.
type Options struct {
	// Dir is the service's data folder. It is created if need be and never removed.
	Dir string
	// Throwaway trades durability for speed and allows 500 connections.
	Throwaway bool
	// Log may be nil.
	Log *slog.Logger
}

// Server is a running PostgreSQL. Until Stop it holds the data folder, and is started again whenever it dies.
type Server struct {
	log        *slog.Logger
	folder     *folder
	socket     socketDir
	launcher   launcher
	throwaway  bool
	postmaster *process // belongs to the supervisor while that runs

	supervisor     sync.WaitGroup
	endSupervision context.CancelFunc
	stopOnce       sync.Once
	stopErr        error
}

// Start returns once the server accepts connections. ctx bounds the start alone:
// the server runs until Stop, so that it outlasts the service's own shutdown.
func Start(ctx context.Context, opts Options) (*Server, error) {
	s := &Server{log: opts.Log, throwaway: opts.Throwaway}
	if s.log == nil {
		s.log = slog.New(slog.DiscardHandler)
	}
	var err error
	if s.folder, err = openFolder(opts.Dir); err != nil {
		return nil, fmt.Errorf("embedded PostgreSQL: %w", err)
	}
	var untilStop context.Context
	untilStop, s.endSupervision = context.WithCancel(context.WithoutCancel(ctx))
	if err := s.start(ctx); err != nil {
		return nil, fmt.Errorf("embedded PostgreSQL: %w", errors.Join(err, s.Stop()))
	}
	s.supervisor.Go(func() { s.supervise(untilStop) })
	return s, nil
}

// URL is a connection string for pgx and psql. It holds no secret, and its role may create databases.
func (s *Server) URL() string {
	query := url.Values{"host": {string(s.socket)}, "port": {port}, "sslmode": {"disable"}}
	return "postgres://" + superuser + "@/postgres?" + query.Encode()
}

// Stop ends open sessions, shuts the server down and frees the data folder. It may be called again.
func (s *Server) Stop() error {
	s.stopOnce.Do(func() {
		s.endSupervision()
		s.supervisor.Wait()
		if s.postmaster != nil {
			s.stopErr = s.postmaster.stop()
		}
		s.socket.remove()
		s.folder.close()
	})
	return s.stopErr
}

func (s *Server) start(ctx context.Context) error {
	if err := s.folder.recover(ctx, s.log); err != nil {
		return err
	}
	major, err := s.folder.dataVersion()
	if err != nil {
		return err
	}
	owner, err := accountFor(s.folder.data())
	if err != nil {
		return err
	}
	install, err := findInstallation(ctx, owner, major, s.log)
	if err != nil {
		return err
	}
	s.launcher = launcher{bin: install.bin, account: owner, liveness: s.folder.liveness}
	if major == 0 {
		if err := s.folder.initialize(ctx, s.launcher, s.throwaway); err != nil {
			return err
		}
	}
	if s.socket, err = newSocketDir(owner); err != nil {
		return err
	}
	if err := s.folder.recordSocket(s.socket); err != nil {
		return err
	}
	output, err := s.folder.newLog()
	if err != nil {
		return err
	}
	defer closeQuietly(output)
	if err := s.launch(ctx, output); err != nil {
		return err
	}
	s.log.Info("embedded PostgreSQL started", "version", install.major, "data", s.folder.data(), "socket", string(s.socket))
	return nil
}

// launch returns once a new server process accepts connections.
func (s *Server) launch(ctx context.Context, output *os.File) error {
	postmaster, err := s.launcher.start("postgres", s.folder.data(), output, s.settings()...)
	if err != nil {
		return err
	}
	s.postmaster = postmaster
	return s.awaitReady(ctx)
}

// settings go on the command line, where no edit of postgresql.conf can open the server to others.
func (s *Server) settings() []string {
	args := append(s.socket.settings(),
		"--listen_addresses=",
		"--log_checkpoints=off",
		"--log_min_error_statement=panic",
	)
	if s.throwaway {
		args = append(args, "--fsync=off", "--full_page_writes=off", "--max_connections=500")
	}
	return args
}

// awaitReady sets no deadline of its own, since crash recovery takes as long as it takes.
func (s *Server) awaitReady(ctx context.Context) error {
	const cannotConnectNow = "57P03"
	config, err := pgconn.ParseConfig(s.URL())
	if err != nil {
		return fmt.Errorf("check the PG* environment variables: %w", err)
	}
	for {
		conn, err := pgconn.ConnectConfig(ctx, config)
		if err == nil {
			return conn.Close(ctx)
		}
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code != cannotConnectNow {
			return fmt.Errorf("the server refuses connections (check the PG* environment variables): %w", err)
		}
		select {
		case <-s.postmaster.exited:
			return fmt.Errorf("the server did not start (%w); %s ends:\n%s", s.postmaster.status(), s.folder.logPath(), s.folder.logTail())
		case <-ctx.Done():
			return fmt.Errorf("waiting for the server: %w", ctx.Err())
		case <-time.After(pollInterval):
		}
	}
}

// closeQuietly is for files whose Close has nothing to report: locks, directories and what was only read.
func closeQuietly(f *os.File) { _ = f.Close() }
