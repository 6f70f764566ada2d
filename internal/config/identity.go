package config

import (
	"strings"

	"github.com/topicgate/topicgate/internal/core/access"
)

// OIDC is a provider whose tokens are taken.
type OIDC struct {
	Issuer       string
	Audience     string
	SubjectClaim string
	GroupsClaim  string
	CAFile       string
	// ServicePrefix, if set, says that the provider's subjects are programs. It goes before each of their names.
	ServicePrefix string
}

// issuerURL is an address that paths are added to, and that messages may show.
var issuerURL = scalar[string]{"an https:// URL with no password, query or fragment; http:// is taken for loopback only", func(text string) (string, error) {
	return accept(text, IsSecureURL(text) && !strings.ContainsAny(text, "@?# "))
}}

// servicePrefix keeps a provider's subjects apart from other services, whose names it could otherwise choose.
var servicePrefix = scalar[string]{`"service:", a name and a colon, such as "service:github:"`, func(text string) (string, error) {
	name, starts := strings.CutPrefix(text, access.ServicePrefix)
	name, ends := strings.CutSuffix(name, ":")
	return accept(text, starts && ends && isName(name))
}}

func readOIDC(list value) []OIDC {
	var providers []OIDC
	for _, entry := range list.entries("provider") {
		provider := OIDC{SubjectClaim: "sub", GroupsClaim: "groups"}
		entry.mapping(keys{
			"issuer":         issuerURL.into(&provider.Issuer),
			"audience":       anyName.into(&provider.Audience),
			"subject_claim":  anyName.into(&provider.SubjectClaim),
			"groups_claim":   anyName.into(&provider.GroupsClaim),
			"service_prefix": servicePrefix.into(&provider.ServicePrefix),
			"ca_file":        entry.path().into(&provider.CAFile),
		}, "issuer", "audience")
		providers = append(providers, provider)
	}
	return providers
}

func readPeople(section value) access.People {
	var people access.People
	readPairs(section, func(v value) (_ struct{}, _ bool) {
		if _, err := parseOwnName(v.key); err != nil {
			v.fault(v.line, "a person's name must be %s", subject.want)
		} else if err := people.Add(v.key, readNames(v, subject)); err != nil {
			v.fault(v.line, "people: %v", err)
		}
		return
	})
	return people
}
