// Package entity maps Kafka's names to those that Backstage's catalog takes. It does no I/O.
// The results are stored in other people's catalogs, so they must never change.
package entity

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
)

const (
	longestName = 63
	hashDigits  = 12
	punctuation = "._-"
)

var (
	namePattern      = regexp.MustCompile(`^[A-Za-z0-9](?:[A-Za-z0-9._-]{0,61}[A-Za-z0-9])?$`)
	namespacePattern = regexp.MustCompile(`^[a-z0-9]+(?:-[a-z0-9]+)*$`)
	hashSuffix       = regexp.MustCompile(`-[0-9a-f]{12}$`)
	notInName        = regexp.MustCompile(`[^a-z0-9._-]+`)
	notInNamespace   = regexp.MustCompile(`[^a-z0-9]+`)
)

// Name returns a topic's entity name. The catalog ignores case, so only a name in lower case can stay
// as it is, and only if it cannot be mistaken for one that was given a hash.
func Name(topic string) string {
	if namePattern.MatchString(topic) && topic == strings.ToLower(topic) && !hashSuffix.MatchString(topic) {
		return topic
	}
	return withHash(notInName.ReplaceAllString(strings.ToLower(topic), "-"), topic)
}

// Namespace returns the namespace of a cluster's topics.
func Namespace(cluster string) string {
	plain := "kafka-" + cluster
	if isNamespace(plain) && !hashSuffix.MatchString(plain) {
		return plain
	}
	return withHash(notInNamespace.ReplaceAllString(strings.ToLower(plain), "-"), cluster)
}

func isNamespace(text string) bool {
	return len(text) <= longestName && namespacePattern.MatchString(text)
}

func withHash(slug, exact string) string {
	slug = strings.TrimLeft(slug, punctuation)
	slug = strings.TrimRight(slug[:min(len(slug), longestName-hashDigits-1)], punctuation)
	if slug == "" {
		slug = "topic"
	}
	sum := sha256.Sum256([]byte(exact))
	return slug + "-" + hex.EncodeToString(sum[:])[:hashDigits]
}
