package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/topicgate/topicgate/api/text"
	"github.com/topicgate/topicgate/internal/app/localdb"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/wire"
	"github.com/topicgate/topicgate/store"
)

// verifyHistory finds the database as serve does. It needs no Kafka, and neither migrates nor writes.
func verifyHistory(ctx context.Context, args []string) error {
	var s settings
	var position *int64
	flags := s.allFlags()
	hash := flags.String("hash", "", "")
	flags.Func("position", "", func(value string) error {
		number, err := strconv.ParseInt(value, 10, 64)
		if position = &number; err != nil {
			return errors.New("use a whole number")
		}
		return nil
	})
	if err := parse(flags, args); err != nil {
		return err
	}
	earlier, err := change.ParseLink(position, *hash)
	if err != nil {
		return usageError{err}
	}
	result, err := s.verify(ctx, earlier)
	switch p := problem.As(err); {
	case err != nil && ctx.Err() != nil: // which must not exit with 0, as an interrupted server does
		return errors.New("interrupted before the end of the history")
	case p != nil:
		return fmt.Errorf("cannot read Postgres: %w; check the database URL", cmp.Or(p.Cause, err))
	case err != nil:
		return err
	case result.Fault != nil:
		return errors.New("the history is NOT intact: " + result.Fault.Reason)
	}
	_, err = fmt.Print(text.Verification(wire.FromVerification(result)))
	return err
}

func (s *settings) verify(ctx context.Context, earlier change.Link) (none change.Verification, err error) {
	url := os.Getenv("DATABASE_URL")
	if s.configFile != "" {
		c, err := s.load()
		if err != nil {
			return none, err
		}
		url = c.DatabaseURL.Reveal()
	}
	if url == "" || url == "embedded" {
		if s.dataDir == "" {
			if s.dataDir, err = localdb.DefaultDir(); err != nil {
				return none, err
			}
		}
		var leave func() error
		if url, leave, err = localdb.Visit(ctx, s.dataDir); err != nil {
			return none, err
		}
		defer func() { err = errors.Join(err, leave()) }()
	}
	db, err := store.OpenToRead(url)
	if err != nil {
		return none, err
	}
	defer db.Close()
	if err := db.CheckSchema(ctx); err != nil {
		return none, err
	}
	return db.VerifyHistory(ctx, earlier)
}
