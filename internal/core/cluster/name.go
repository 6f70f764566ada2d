package cluster

import (
	"errors"
	"fmt"
	"strings"
)

// MaxNameLength is the longest topic name that Kafka accepts.
const MaxNameLength = 249

// CheckName says why Kafka would refuse a topic name.
func CheckName(name string) error {
	switch {
	case name == "":
		return errors.New("the topic's name is missing")
	case name == "." || name == "..":
		return fmt.Errorf("a topic cannot be named %q; choose another name", name)
	case len(name) > MaxNameLength:
		return fmt.Errorf("the topic's name has %d characters; shorten it to %d or fewer", len(name), MaxNameLength)
	}
	for _, r := range name {
		legal := r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '.' || r == '_' || r == '-'
		if !legal {
			return fmt.Errorf("the topic name %q holds %q; use only ASCII letters, digits, '.', '_' and '-'", name, r)
		}
	}
	return nil
}

// CollisionKey is equal for names that cannot coexist: Kafka's metrics do not tell '.' from '_'.
func CollisionKey(name string) string { return strings.ReplaceAll(name, ".", "_") }
