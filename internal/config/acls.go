package config

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/text/quote"
	"github.com/topicgate/topicgate/internal/text/yamldoc"
)

// Inside brackets, YAML splits a certificate's name at its commas.
var restOfCertificate = regexp.MustCompile(`^[^:]*=`)

var principal = scalar[string]{"a principal with its type, such as User:topicgate", func(text string) (string, error) {
	switch {
	case text == acl.Everyone:
		return "", errors.New("no client has the principal User:*; name each one")
	case acl.IsSeveral(text):
		return "", errors.New("write several principals as a list, such as [User:admin, User:kafka], with no semicolons")
	case restOfCertificate.MatchString(text):
		return "", fmt.Errorf(`%s has no type; write a certificate's whole name in quotes, such as "User:CN=kafka,O=Example"`, quote.Text(text))
	}
	return text, acl.CheckPrincipal(text)
}}

func readACLs(v value) (settings acl.Settings) {
	v.mapping(keys{
		"super_users":       func(v value) { settings.SuperUsers = readSuperUsers(v) },
		"principal":         principal.into(&settings.Principal),
		"broker_principals": func(v value) { settings.Brokers = principal.list(v) },
		"allow_everyone_if_no_acl_found": func(v value) {
			if allowed, ok := boolean.read(v); ok {
				settings.AllowEveryone = &allowed
			}
		},
	})
	return settings
}

// readSuperUsers tells [], which declares that there are none, from a key with no value.
func readSuperUsers(v value) []string {
	if v.node.Kind == yamldoc.List && v.isEmpty() {
		return []string{}
	}
	return principal.list(v)
}
