package entity

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
)

const (
	// Unowned owns the topics that have no owner, unless the config names another.
	Unowned = "group:default/unowned"
	// unspellable stands for an owner whose name the catalog has no letters for.
	unspellable = "group:default/unknown"
)

var (
	ownerParts   = regexp.MustCompile(`^(?:(group|user):)?(?:([^:/]+)/)?([^:/]+)$`)
	emailAddress = regexp.MustCompile(`^[^@\s]+@[^@\s]+$`)
)

// Owner returns the full reference of a group or user, or false for text that cannot name one.
// A short one would be looked up in the topic's namespace, where no group lives.
func Owner(owner string) (string, bool) {
	parts := ownerParts.FindStringSubmatch(strings.ToLower(owner))
	if parts == nil {
		return "", false
	}
	kind, namespace, name := cmp.Or(parts[1], "group"), cmp.Or(parts[2], "default"), parts[3]
	if !isNamespace(namespace) || !namePattern.MatchString(name) {
		return "", false
	}
	return kind + ":" + namespace + "/" + name, true
}

// OwnerAsNamed returns a reference that reads like the owner, whatever its text, or "" if there is no owner.
// The catalog may have no such entity, which misleads less than naming one that does not own the topic.
func OwnerAsNamed(owner string) string {
	if reference, ok := Owner(owner); ok || owner == "" {
		return reference
	}
	kind := "group"
	if emailAddress.MatchString(owner) {
		kind = "user"
	}
	slug := notInName.ReplaceAllString(strings.ReplaceAll(strings.ToLower(owner), "@", " at "), "-")
	slug = strings.Trim(slug, punctuation)
	// Without some of its letters, it could be another's name.
	losesLetters := strings.ContainsFunc(owner, func(r rune) bool {
		return r > unicode.MaxASCII && unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark)
	})
	if slug == "" || losesLetters {
		return unspellable
	}
	if len(slug) > longestName {
		slug = withHash(slug, owner)
	}
	return kind + ":default/" + slug
}
