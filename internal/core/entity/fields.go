package entity

import (
	"regexp"
	"strings"
	"unicode"
)

var labelPrefix = regexp.MustCompile(`^[a-z0-9]+(?:-[a-z0-9]+)*(?:\.[a-z0-9]+(?:-[a-z0-9]+)*)*$`)

// Labels returns the labels that the catalog takes. A single other one would make it drop the whole entity.
func Labels(labels map[string]string) map[string]string {
	taken := map[string]string{}
	for key, value := range labels {
		if isLabelKey(key) && (value == "" || namePattern.MatchString(value)) {
			taken[key] = value
		}
	}
	return taken
}

func isLabelKey(key string) bool {
	prefix, name, prefixed := strings.Cut(key, "/")
	if !prefixed {
		return namePattern.MatchString(key)
	}
	for part := range strings.SplitSeq(prefix, ".") {
		if len(part) > longestName {
			return false
		}
	}
	return len(prefix) <= 253 && labelPrefix.MatchString(prefix) && prefix != "backstage.io" && namePattern.MatchString(name)
}

// ConsumerGroups returns the value of the community Kafka plugin's annotation. That plugin splits it at ',' and '/'
// and puts the names in a URL unescaped, so groups whose names would not survive are left out.
func ConsumerGroups(cluster string, groups []string) string {
	var pairs []string
	for _, group := range groups {
		mangled := strings.ContainsAny(group, `,/\?#%`) || strings.ContainsFunc(group, func(r rune) bool { return !unicode.IsPrint(r) })
		if !mangled && group == strings.TrimSpace(group) && strings.Trim(group, ".") != "" {
			pairs = append(pairs, cluster+"/"+group)
		}
	}
	return strings.Join(pairs, ",")
}
