package store

import (
	"slices"
	"sync"
	"time"
)

// endingsKeptFor is far longer than a caller takes between reading a change and beginning to wait for it.
// It is shorter than a failover, which can take an ending back if the standby is not synchronous.
const endingsKeptFor = 5 * time.Second

// news tells a replica's loops what its own transactions have committed, so that they need not ask the database.
// Other replicas' writes are found by polling.
type news struct {
	changed, queued signal

	mu    sync.Mutex
	ended []ending
}

type ending struct {
	id string
	at time.Time
}

// Changed is closed when this process next adds to the history.
func (s *Store) Changed() <-chan struct{} { return s.news.changed.next() }

// Queued is closed when this process next approves a change, or hands one back.
func (s *Store) Queued() <-chan struct{} { return s.news.queued.next() }

// EndedHere returns the ids of the changes that this process has just ended. They are listed before Changed tells of them.
func (s *Store) EndedHere() (ids []string) {
	s.news.mu.Lock()
	defer s.news.mu.Unlock()
	s.news.forgetOld()
	for _, each := range s.news.ended {
		ids = append(ids, each.id)
	}
	return ids
}

// forgetOld needs the lock.
func (n *news) forgetOld() {
	oldest := time.Now().Add(-endingsKeptFor)
	n.ended = slices.DeleteFunc(n.ended, func(each ending) bool { return each.at.Before(oldest) })
}

// tell is called once the transaction has committed.
func (n *news) tell(tx *Tx) {
	n.mu.Lock()
	n.forgetOld()
	for _, id := range tx.ended {
		n.ended = append(n.ended, ending{id, time.Now()})
	}
	n.mu.Unlock()
	if len(tx.events) > 0 {
		n.changed.send()
	}
	if tx.queued {
		n.queued.send()
	}
}

// signal wakes all who wait for it, each time it is sent.
type signal struct {
	mu   sync.Mutex
	sent chan struct{}
}

func (s *signal) next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sent == nil {
		s.sent = make(chan struct{})
	}
	return s.sent
}

func (s *signal) send() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sent != nil {
		close(s.sent)
		s.sent = nil
	}
}
