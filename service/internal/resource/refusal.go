package resource

import (
	"errors"
	"fmt"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

const collides = "collides with" // in a broker's refusal of a topic's name

// Refused words Kafka's refusal of an action without naming any other topic, which the reader may not be allowed to see.
func Refused(verb string, action change.Action, refusal *cluster.Refusal) string {
	if strings.Contains(refusal.Message, collides) {
		return Collision(action.Topic, "", false)
	}
	return fmt.Sprintf("Kafka refuses to %s %s: %s", verb, action.Ref(), refusal)
}

// Collision words that a topic's name is taken by another, which is named only if it is visible.
func Collision(topic, other string, visible bool) string {
	if !visible {
		return fmt.Sprintf("the name %s is not available: Kafka treats '.' and '_' in names as the same; choose another name", topic)
	}
	return fmt.Sprintf("%s collides with %s: Kafka treats '.' and '_' in names as the same; use that topic, or choose another name", topic, other)
}

// CollidingName reads the other topic from a broker's refusal, or returns "". That topic may be newer than the snapshot.
func CollidingName(topic string, refusal *cluster.Refusal) string {
	_, others, _ := strings.Cut(refusal.Message, collides)
	for _, name := range strings.FieldsFunc(others, func(r rune) bool { return strings.ContainsRune(" :,'[]", r) }) {
		if name != topic && cluster.CollisionKey(name) == cluster.CollisionKey(topic) {
			return name
		}
	}
	return ""
}

// WillNotTell reports whether a read has failed for want of an ACL or of the request itself, so that waiting does not help.
func WillNotTell(err error) bool {
	return cluster.IsDenied(err) || errors.Is(err, cluster.ErrUnsupported)
}
