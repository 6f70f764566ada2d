package service

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/store"
)

// largeReadsAtOnce leaves most of the database's connections to other work.
const largeReadsAtOnce = 2

// The latest large changes are kept for a while. A plan never changes, so the next read need not fetch it.
const (
	mostKept = 3
	keptFor  = time.Minute
)

// changeReader reads changes. A large one holds a connection while it is decoded, and takes tens of megabytes.
// So callers who ask for it together share one read, and the reads of different ones take turns.
type changeReader struct {
	store  *store.Store
	turns  chan struct{}
	flight singleflight.Group

	mu     sync.Mutex
	kept   []change.Change // the latest first
	forget *time.Timer
}

type changeRead struct {
	began  time.Time
	change change.Change
	found  bool
}

func newChangeReader(db *store.Store) *changeReader {
	return &changeReader{store: db, turns: make(chan struct{}, largeReadsAtOnce)}
}

// read returns the change as it was at some time after the call began. Its lists must not be modified.
func (r *changeReader) read(ctx context.Context, id string) (_ change.Change, found bool, _ error) {
	if _, isKept := r.recall(id); !isKept {
		if c, found, err := r.store.SmallChange(ctx, id); found || err != nil {
			return c, found, err
		}
	}
	arrived := time.Now()
	for {
		select {
		case <-ctx.Done():
			return change.Change{}, false, ctx.Err()
		case result := <-r.flight.DoChan(id, func() (any, error) { return r.readInTurn(id) }):
			// A read that began earlier may lack what the caller has just written.
			if read := result.Val.(changeRead); result.Err != nil || !read.began.Before(arrived) {
				return read.change, read.found, result.Err
			}
		}
	}
}

// readInTurn serves all who wait, so no one caller's leaving ends it.
func (r *changeReader) readInTurn(id string) (read changeRead, err error) {
	r.turns <- struct{}{}
	defer func() { <-r.turns }()
	read.began = time.Now()
	if earlier, isKept := r.recall(id); isKept {
		read.change, read.found, err = r.store.RefreshChange(context.Background(), earlier)
	} else {
		read.change, read.found, err = r.store.Change(context.Background(), id)
	}
	if read.found {
		r.keep(read.change)
	}
	return read, err
}

func (r *changeReader) recall(id string) (_ change.Change, isKept bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range r.kept {
		if c.ID == id {
			return c, true
		}
	}
	return change.Change{}, false
}

func (r *changeReader) keep(latest change.Change) {
	r.mu.Lock()
	defer r.mu.Unlock()
	others := slices.DeleteFunc(r.kept, func(c change.Change) bool { return c.ID == latest.ID })
	r.kept = append([]change.Change{latest}, others[:min(len(others), mostKept-1)]...)
	if r.forget != nil {
		r.forget.Stop()
	}
	r.forget = time.AfterFunc(keptFor, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.kept = nil
	})
}
