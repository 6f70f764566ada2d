package connect

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"strings"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// ErrNoConnector says that the workers know no connector of that name.
var ErrNoConnector = errors.New("it has no such connector")

// The codes of the refusals that callers tell apart.
const (
	CodeNoRoute       = "NO_SUCH_ROUTE"
	CodeBadName       = "NAME_NOT_ADDRESSABLE"
	CodeNotStopped    = cluster.CodeNotStopped
	CodeGroupNotEmpty = cluster.CodeGroupNotEmpty
	CodeTrackingOff   = "TOPIC_TRACKING_OFF"
)

var (
	errNotConnect  = errors.New("its reply is not that of Kafka Connect's REST API")
	errRebalancing = errors.New("its workers kept answering 409, as they do while they rebalance")
	errSilent      = errors.New("it did not answer in time")
)

// jettyRefusal matches the page of the HTTP server inside a worker, which lets such names be created but never addressed.
var jettyRefusal = regexp.MustCompile(`Ambiguous URI|Suspicious Path`)

// knownRefusals puts into our own words the messages by which a worker says that it changed nothing.
var knownRefusals = []struct {
	status        int
	phrase        string
	code, message string
}{
	{400, "must be in the STOPPED state", CodeNotStopped, "the connector is not stopped, or still has tasks"},
	{500, "tasks haven't stopped completely", CodeGroupNotEmpty, "the sink's consumer group still has members"},
	{500, "support external modification of offsets", "OFFSETS_UNSUPPORTED", "the connector does not let its offsets be changed"},
	{403, "Topic tracking is disabled", CodeTrackingOff, "the workers have topic.tracking.enable=false"},
}

// failure words an answer that is no success. It is a *cluster.Refusal if the request certainly had no effect.
func failure(status int, reply []byte) error {
	var said struct {
		Message string `json:"message"`
	}
	_ = json.Unmarshal(reply, &said) // a proxy's page has no message
	for _, known := range knownRefusals {
		if status == known.status && strings.Contains(said.Message, known.phrase) {
			return &cluster.Refusal{Code: known.code, Message: known.message}
		}
	}
	refusal := func(message string) error {
		return &cluster.Refusal{Code: fmt.Sprintf("HTTP_%d", status), Message: message}
	}
	switch {
	case status == http.StatusBadRequest && said.Message == "" && jettyRefusal.Match(reply):
		return &cluster.Refusal{Code: CodeBadName, Message: `its workers take no request about a connector with '/', '%' or '\' in its name; to reset such a sink, stop the workers and use reset_offsets on its group`}
	case status == http.StatusNotFound && strings.Contains(strings.ToLower(said.Message), "connector "):
		return ErrNoConnector
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed:
		return &cluster.Refusal{Code: CodeNoRoute, Message: "its url has no such route: it is too old, or not Connect's REST API"}
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return refusal("it denied access; check the username and password in the config")
	case status/100 == 3:
		return refusal("it answered with a redirect, which is never followed; put the final address in url")
	case status/100 == 4:
		return refusal("it refused the request; the worker's log has the reason")
	}
	err := fmt.Errorf("it answered with HTTP %d; the worker's log has the reason", status)
	if status == http.StatusInternalServerError && said.Message != "" && !gaveUpWaiting.MatchString(said.Message) {
		return cluster.WorkerFailed{Cause: err}
	}
	return err
}

// gaveUpWaiting matches a worker that has lost sight of a request, its own or one passed on to the leader.
var gaveUpWaiting = regexp.MustCompile(`(?i)timed out|forward`)

// Refused reports whether err is a refusal with this code.
func Refused(err error, code string) bool {
	refusal := cluster.AsRefusal(err)
	return refusal != nil && refusal.Code == code
}

// unreachable words a failure to connect.
func unreachable(err error) error {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("its certificate is not trusted (%w); check url and tls.ca_file", err)
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return errors.New("it does not speak TLS; use http:// in url")
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return errSilent
	}
	return fmt.Errorf("cannot connect: %w", err)
}

// broken words a failure on an open connection. net/http's own errors can quote the reply.
func broken(err error) error {
	network, isNetwork := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, context.Canceled):
		return context.Canceled
	case errors.Is(err, context.DeadlineExceeded):
		return errSilent
	case isNetwork && network.Op == "remote error":
		return fmt.Errorf("it ended the TLS session (%w); check tls.cert_file and tls.key_file", network.Err)
	case isNetwork:
		return fmt.Errorf("the connection broke: %w", network)
	}
	return errors.New("the connection ended without a whole HTTP reply")
}
