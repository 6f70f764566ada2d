package kafka

import (
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
)

// codeError is an error code in a reply. It matches the kerr value of that code.
type codeError struct {
	code    *kerr.Error
	message string
}

func (e *codeError) Error() string { return e.message + " (" + e.code.Message + ")" }
func (e *codeError) Unwrap() error { return e.code }

// need is the ACL operation that a request takes. Kafka's denials do not name it.
type need string

const (
	needsDescribe        need = "Describe"
	needsDescribeConfigs need = "DescribeConfigs"
	needsRead            need = "Read"
	needsWrite           need = "Write"
	needsCreate          need = "Create"
	needsAlter           need = "Alter"
	needsAlterConfigs    need = "AlterConfigs"
	needsDelete          need = "Delete"
)

var deniedOn = map[*kerr.Error]string{
	kerr.TopicAuthorizationFailed: "topic", kerr.GroupAuthorizationFailed: "group", kerr.ClusterAuthorizationFailed: "cluster",
	kerr.TransactionalIDAuthorizationFailed: "transactional id",
}

// errorFor returns nil for code 0.
func (n need) errorFor(code int16, message *string) error {
	if code == 0 {
		return nil
	}
	e := &codeError{code: kerr.TypedErrorForCode(code)}
	switch resource, denied := deniedOn[e.code]; {
	case denied:
		e.message = fmt.Sprintf("Topicgate's principal lacks the ACL %s on the %s", n, resource)
	case orEmpty(message) != "":
		e.message = *message
	default:
		e.message = e.code.Description
	}
	return e
}

// errorFrom is errorFor with the broker that gave the code, and without its text, which may name a topic or group.
func (n need) errorFrom(broker int32, code int16) error {
	if code == 0 {
		return nil
	}
	return fmt.Errorf("broker %d: %w", broker, n.errorFor(code, nil))
}

// errorFor and errorFrom serve the requests that take no more than Describe.
func errorFor(code int16, message *string) error { return needsDescribe.errorFor(code, message) }
func errorFrom(broker int32, code int16) error   { return needsDescribe.errorFrom(broker, code) }
