package config

import (
	"errors"
	"strings"

	"github.com/topicgate/topicgate/internal/core/acl"
)

var principal = scalar[string]{"a principal with its type, such as User:topicgate", func(text string) (string, error) {
	switch {
	case text == acl.Everyone:
		return "", errors.New("User:* is no client's principal; name each one")
	case strings.Contains(text, ";User:"):
		return "", errors.New("write several principals as a list, such as [User:admin, User:kafka], and not with semicolons")
	}
	return text, acl.CheckPrincipal(text)
}}

func readACLs(v value) (settings acl.Settings) {
	v.mapping(keys{
		"super_users":       func(v value) { settings.SuperUsers = principal.list(v) },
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
