package store

import "sync"

// mostEndings is far more than can end between a caller's reading a change and beginning to wait for it.
const mostEndings = 1000

// news tells a replica's loops what its own transactions have committed, so that they need not ask the database.
// Other replicas' writes are found by polling.
type news struct {
	changed, queued signal

	mu    sync.Mutex
	ended []string
}

// Changed is closed when this process next adds to the history.
func (s *Store) Changed() <-chan struct{} { return s.news.changed.next() }

// Queued is closed when this process next approves a change, or hands one back.
func (s *Store) Queued() <-chan struct{} { return s.news.queued.next() }

// EndedHere returns the ids of the last changes that this process has ended. They are listed before Changed tells of them.
// The list must not be modified.
func (s *Store) EndedHere() []string {
	s.news.mu.Lock()
	defer s.news.mu.Unlock()
	return s.news.ended
}

// tell is called once the transaction has committed.
func (n *news) tell(tx *Tx) {
	n.mu.Lock()
	n.ended = append(n.ended[max(0, len(n.ended)-mostEndings):], tx.ended...)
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
