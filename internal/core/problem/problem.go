// Package problem is the one type for errors that a caller is meant to read.
package problem

import (
	"errors"
	"fmt"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/text/quote"
)

// Kind is a stable code with its HTTP status.
type Kind struct {
	Code   string
	Status int
}

// The kinds of problem.
var (
	BadRequest             = Kind{"bad-request", 400}
	InvalidJSON            = Kind{"invalid-json", 400}
	UnreadableFile         = Kind{"unreadable-file", 400}
	UnknownField           = Kind{"unknown-field", 400}
	UnknownParameter       = Kind{"unknown-parameter", 400}
	Unauthenticated        = Kind{"unauthenticated", 401}
	Forbidden              = Kind{"forbidden", 403}
	OwnChange              = Kind{"own-change", 403}
	ReadOnly               = Kind{"cluster-read-only", 403}
	KafkaDenied            = Kind{"kafka-denied", 403}
	NotFound               = Kind{"not-found", 404}
	ClusterNotFound        = Kind{"cluster-not-found", 404}
	TopicNotFound          = Kind{"topic-not-found", 404}
	ChangeNotFound         = Kind{"change-not-found", 404}
	GroupNotFound          = Kind{"group-not-found", 404}
	ConnectClusterNotFound = Kind{"connect-cluster-not-found", 404}
	ConnectorNotFound      = Kind{"connector-not-found", 404}
	TokenNotFound          = Kind{"token-not-found", 404}
	TeamNotFound           = Kind{"team-not-found", 404}
	MethodNotAllowed       = Kind{"method-not-allowed", 405}
	TopicExists            = Kind{"topic-exists", 409}
	GroupLive              = Kind{"group-live", 409}
	WorkersRunning         = Kind{"workers-running", 409}
	DigestMismatch         = Kind{"digest-mismatch", 409}
	ChangeNotPending       = Kind{"change-not-pending", 409}
	ClusterRemoved         = Kind{"cluster-removed", 409}
	NewerPlan              = Kind{"newer-plan", 409}
	WaitExpired            = Kind{"wait-expired", 409}
	FindingsPresent        = Kind{"findings-present", 409}
	DriftPresent           = Kind{"drift-present", 409}
	TooLarge               = Kind{"body-too-large", 413}
	Invalid                = Kind{"invalid-request", 422}
	Blocked                = Kind{"blocked", 422}
	KeyReused              = Kind{"idempotency-key-reused", 422}
	RateLimited            = Kind{"rate-limited", 429}
	Internal               = Kind{"internal", 500}
	KafkaUnavailable       = Kind{"kafka-unavailable", 503}
	WrongCluster           = Kind{"wrong-cluster", 503}
	ConnectUnavailable     = Kind{"connect-unavailable", 503}
	IdentityUnavailable    = Kind{"identity-provider-unavailable", 503}
	DatabaseUnavailable    = Kind{"database-unavailable", 503}
)

// ChangeEnded is the kind for a change that ended without being applied.
func ChangeEnded(state change.State) Kind { return Kind{"change-" + string(state), 409} }

// Problem is an error whose detail names the cause and the way out.
type Problem struct {
	Kind
	Detail   string
	Faults   []Fault
	Findings []change.Finding
	Blocks   []change.Finding // those of the findings that refuse the request
	Change   *change.Change
	Cause    error // for the log only
}

// New returns a problem of this kind.
func (k Kind) New(format string, args ...any) *Problem {
	return &Problem{Kind: k, Detail: fmt.Sprintf(format, args...)}
}

// Is reports whether err is a problem of this kind.
func (k Kind) Is(err error) bool {
	p := As(err)
	return p != nil && p.Kind == k
}

// As returns the problem in err, or nil.
func As(err error) *Problem {
	p, _ := errors.AsType[*Problem](err)
	return p
}

func (p *Problem) Error() string {
	if p.Cause != nil {
		return p.Detail + ": " + p.Cause.Error()
	}
	return p.Detail
}

func (p *Problem) Unwrap() error { return p.Cause }

// Because records the underlying error.
func (p *Problem) Because(cause error) *Problem {
	p.Cause = cause
	return p
}

// About attaches the change that the problem concerns.
func (p *Problem) About(c change.Change) *Problem {
	p.Change = &c
	return p
}

// Fault is one thing wrong with a request.
type Fault struct {
	Kind      Kind
	Pointer   string // JSON Pointer into the body
	Parameter string // or the name of a query parameter or header
	Line      int
	Detail    string
}

const (
	faultsInDetail = 5
	// MaxFaults is how many faults one problem lists.
	MaxFaults = 1000
)

// Of gathers all faults of a request in one problem. It has their kind if they share one.
func Of(faults []Fault) *Problem {
	p := &Problem{Kind: faults[0].Kind, Faults: faults[:min(len(faults), MaxFaults)]}
	var details []string
	for i, fault := range faults {
		switch {
		case fault.Kind == p.Kind:
		case fault.Kind.Status == BadRequest.Status || p.Status == BadRequest.Status:
			p.Kind = BadRequest
		default:
			p.Kind = Invalid
		}
		if i < faultsInDetail && fault.Line > 0 {
			details = append(details, fmt.Sprintf("line %d: %s", fault.Line, fault.Detail))
		} else if i < faultsInDetail {
			details = append(details, fault.Detail)
		}
	}
	p.Detail = strings.Join(details, ". ")
	if more := len(faults) - faultsInDetail; more > 0 {
		p.Detail += fmt.Sprintf(". And %d more: see errors", more)
	}
	return p
}

// Pointer appends members to a JSON Pointer.
func Pointer(base string, members ...string) string { return quote.Pointer(base, members...) }

// Quote shows a caller's text inside a message: escaped, and cut short if it is long.
func Quote(text string) string { return quote.Text(text) }
