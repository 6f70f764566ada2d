package wire

import "github.com/topicgate/topicgate/internal/core/change"

// Verification says whether the history is as it was written.
type Verification struct {
	OK bool `json:"ok"`
	// The newest event; if not ok, the last before the fault. 0 if there is none.
	Position int64 `json:"position"`
	// That event's hash. Keep both somewhere else, and pass them next time.
	Hash string `json:"hash"`
	// The first fault, if not ok.
	Fault *HistoryFault `json:"fault,omitempty"`
}

// HistoryFault is where the history is not as it was written.
type HistoryFault struct {
	Position int64  `json:"position"`
	Reason   string `json:"reason"`
}

// FromVerification publishes a verification.
func FromVerification(v change.Verification) Verification {
	return Verification{OK: v.Fault == nil, Position: v.Position, Hash: v.Hash, Fault: (*HistoryFault)(v.Fault)}
}
