package kafka

import (
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/topicgate/topicgate/internal/cluster"
)

var (
	errClosed   = errors.New("the Kafka client is closed")
	errStalled  = errors.New("no answer")
	errNoAnswer = errors.New("the broker's reply left it out")
	errReadOnly = &cluster.Refusal{Code: "READ_ONLY", Message: "the cluster is configured as read-only; remove read_only to change it"}
)

// brokerError is a request that got no reply.
type brokerError struct {
	address string
	sent    bool // the broker may have received it
	cause   error
}

func (e *brokerError) Error() string {
	cause := e.cause
	if op, ok := errors.AsType[*net.OpError](cause); ok {
		cause = op.Err // without the addresses
	}
	if errors.Is(cause, io.EOF) || errors.Is(cause, io.ErrUnexpectedEOF) {
		return "broker " + e.address + ": it closed the connection"
	}
	return "broker " + e.address + ": " + cause.Error()
}

func (e *brokerError) Unwrap() error { return e.cause }

func wasSent(err error) bool {
	failed, ok := errors.AsType[*brokerError](err)
	return ok && failed.sent
}

// codeError is an error code in a reply. It matches the kerr value of that code.
type codeError struct {
	code    *kerr.Error
	message string
}

// errorFor returns nil for code 0.
func errorFor(code int16, message *string) error {
	if code == 0 {
		return nil
	}
	e := &codeError{code: kerr.TypedErrorForCode(code)}
	e.message = e.code.Description
	if message != nil && *message != "" {
		e.message = *message
	}
	return e
}

func (e *codeError) Error() string { return e.message + " (" + e.code.Message + ")" }
func (e *codeError) Unwrap() error { return e.code }

// errorFrom is errorFor with the broker that gave the code, and without its text, which may name a topic or group.
func errorFrom(broker int32, code int16) error {
	if code == 0 {
		return nil
	}
	return fmt.Errorf("broker %d: %w", broker, errorFor(code, nil))
}

// refusals are the codes given before anything is written. Any other code leaves the outcome open.
var refusals = []error{
	kerr.ClusterAuthorizationFailed, kerr.TopicAuthorizationFailed, kerr.PolicyViolation,
	kerr.InvalidConfig, kerr.InvalidPartitions, kerr.InvalidReplicaAssignment, kerr.InvalidReplicationFactor,
	kerr.InvalidRequest, kerr.InvalidTopicException, kerr.UnsupportedVersion,
	kerr.TopicAlreadyExists, kerr.UnknownTopicID, kerr.UnknownTopicOrPartition,
	kerr.ReassignmentInProgress, kerr.ThrottlingQuotaExceeded, kerr.TopicDeletionDisabled,
	kerr.GroupAuthorizationFailed, kerr.GroupIDNotFound, kerr.InvalidGroupID, kerr.InvalidCommitOffsetSize,
	kerr.OffsetOutOfRange,
}

// liveGroup are the codes with which a group that has members turns away an outsider's write.
var liveGroup = []error{
	kerr.UnknownMemberID, kerr.IllegalGeneration, kerr.RebalanceInProgress, kerr.StaleMemberEpoch, kerr.FencedInstanceID, kerr.NonEmptyGroup,
}

// asVerdict turns the error of one item into a refusal if it is a definite no.
func asVerdict(err error) error {
	if coded, ok := errors.AsType[*codeError](err); ok && isAny(coded, liveGroup...) {
		return &cluster.Refusal{Code: coded.code.Message, Message: "the group is live; stop its members and try again"}
	}
	if coded, ok := errors.AsType[*codeError](err); ok && isAny(coded, refusals...) {
		return &cluster.Refusal{Code: coded.code.Message, Message: coded.message}
	}
	if errors.Is(err, cluster.ErrUnsupported) {
		return fmt.Errorf("%w: %w", cluster.ErrUnsupported, &cluster.Refusal{Code: kerr.UnsupportedVersion.Message, Message: err.Error()})
	}
	return err
}

func isAny(err error, targets ...error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}

// causes gathers the distinct reasons why parts of a read failed. It is safe for concurrent use.
type causes struct {
	mu     sync.Mutex
	byText map[string]error
}

func (c *causes) add(err error) {
	if err == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byText == nil {
		c.byText = map[string]error{}
	}
	c.byText[err.Error()] = err
}

// err returns nil if nothing was added.
func (c *causes) err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.byText) == 0 {
		return nil
	}
	var all joined
	for _, err := range c.byText {
		all = append(all, err)
	}
	slices.SortFunc(all, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	return all
}

// joined prints a few errors on one line and matches them all.
type joined []error

func (j joined) Error() string {
	const shown = 3
	var texts []string
	for _, err := range j[:min(len(j), shown)] {
		texts = append(texts, err.Error())
	}
	if len(j) > shown {
		texts = append(texts, fmt.Sprintf("and %d more", len(j)-shown))
	}
	return strings.Join(texts, "; ")
}

func (j joined) Unwrap() []error { return j }
