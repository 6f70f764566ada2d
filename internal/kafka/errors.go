package kafka

import (
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/topicgate/topicgate/internal/core/cluster"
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
	untried bool // the address is the cluster's word, and no connection to it has ever been made
	cause   error
}

func (e *brokerError) Error() string {
	text := "broker " + e.address + ": " + plainly(e.cause)
	if e.untried {
		text += "; the cluster advertises this address, so if the broker is up, correct its advertised.listeners or the route to it"
	}
	return text
}

// plainly words a failure of a connection, without the addresses.
func plainly(err error) string {
	if explained, ok := errors.AsType[*accessError](err); ok {
		return explained.Error()
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		err = op.Err
	}
	if isAny(err, io.EOF, io.ErrUnexpectedEOF) {
		return "it closed the connection"
	}
	return err.Error()
}

// hungUp reports whether the other side ended the connection.
func hungUp(err error) bool {
	return isAny(err, io.EOF, io.ErrUnexpectedEOF, syscall.ECONNRESET, syscall.EPIPE)
}

// accessError is a failure of TLS or of a login, in words that name the setting to look at.
// It does not unwrap: whatever lies below, a timeout included, has been explained.
type accessError struct {
	text    string
	renewal bool // of a session, before any byte of the request was written
}

func accessFailure(format string, args ...any) error {
	return &accessError{text: fmt.Sprintf(format, args...)}
}

func (e *accessError) Error() string { return e.text }

func (e *accessError) Is(target error) bool { return target == cluster.ErrNoAccess }

func (e *brokerError) Unwrap() error { return e.cause }

func wasSent(err error) bool {
	failed, ok := errors.AsType[*brokerError](err)
	return ok && failed.sent
}

// refusals are the codes given before anything is written. Any other code leaves the outcome open.
var refusals = []error{
	kerr.ClusterAuthorizationFailed, kerr.TopicAuthorizationFailed, kerr.PolicyViolation,
	kerr.InvalidConfig, kerr.InvalidPartitions, kerr.InvalidReplicaAssignment, kerr.InvalidReplicationFactor,
	kerr.InvalidRequest, kerr.InvalidTopicException, kerr.UnsupportedVersion,
	kerr.TopicAlreadyExists, kerr.UnknownTopicID, kerr.UnknownTopicOrPartition,
	kerr.PreferredLeaderNotAvailable, kerr.ReassignmentInProgress, kerr.ThrottlingQuotaExceeded, kerr.TopicDeletionDisabled,
	kerr.GroupAuthorizationFailed, kerr.GroupIDNotFound, kerr.InvalidGroupID, kerr.InvalidCommitOffsetSize,
	kerr.OffsetOutOfRange,
	kerr.MessageTooLarge, kerr.RecordListTooLarge, kerr.InvalidRecord, kerr.InvalidTimestamp,
	kerr.TransactionalIDAuthorizationFailed, kerr.InvalidTransactionTimeout,
	kerr.ProducerFenced, kerr.InvalidProducerEpoch, kerr.TransactionCoordinatorFenced,
	kerr.SecurityDisabled,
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
	if errors.Is(err, cluster.ErrUnsupported) && !errors.Is(err, errNotValidated) {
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
