package cluster

import (
	"errors"
	"strings"
	"time"
)

// NewTopic asks for a topic. Partitions and ReplicationFactor may be -1 for the controller's default.
type NewTopic struct {
	Name              string
	Partitions        int32
	ReplicationFactor int32
	Configs           map[string]string
}

// ConfigEdit sets and removes overrides of one topic, and leaves the others alone.
type ConfigEdit struct {
	Topic  string
	Set    map[string]string
	Remove []string
}

// Growth raises a topic's partition count to Partitions.
type Growth struct {
	Topic      string
	Partitions int32
}

// Removal deletes the topic with this id, and never a later one of the same name.
type Removal struct {
	Topic string
	ID    string
}

// Refusal is Kafka's definite "no" to one item of a request: the try that it answers wrote nothing of that item.
// Any other error from a write leaves it open whether the write happened.
//
// A broker that loses its controller sends the request again by itself, and passes on only the last answer.
// So a refusal such as TOPIC_ALREADY_EXISTS can be the result of the very write that it seems to refuse.
type Refusal struct {
	Code    string        // Kafka's name for the error, such as INVALID_CONFIG
	Message string        // the broker's words, or the code's description
	Wait    time.Duration // how long Kafka asks to wait, if OverQuota
}

// OverQuota reports whether Kafka means "later". It checks the quota last, so it has found no other fault.
func (r *Refusal) OverQuota() bool { return r != nil && r.Code == "THROTTLING_QUOTA_EXCEEDED" }

func (r *Refusal) Error() string { return r.Message + " (" + r.Code + ")" }

// AsRefusal returns the refusal in err, or nil.
func AsRefusal(err error) *Refusal {
	refusal, _ := errors.AsType[*Refusal](err)
	return refusal
}

// ErrNotSent is matched by the error of a write that never left the process, so that trying again is safe.
var ErrNotSent = errors.New("nothing was sent")

// IsDenied reports whether an ACL is the cause. It goes by Kafka's name for the error, which reasons keep as text.
func IsDenied(err error) bool { return strings.Contains(err.Error(), "AUTHORIZATION_FAILED") }

// ErrWrongCluster is wrapped by errors from brokers whose cluster id is not the configured one.
var ErrWrongCluster = errors.New("the brokers belong to another cluster")

// ErrNoAccess is matched by failures of TLS or of a login, whose text names the setting to look at.
var ErrNoAccess = errors.New("TLS or the login failed")

// ErrUnsupported is wrapped by errors for requests that the brokers do not implement.
var ErrUnsupported = errors.New("not supported by these brokers")
