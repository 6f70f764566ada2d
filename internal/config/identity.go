package config

import (
	"strings"

	"github.com/topicgate/topicgate/internal/access"
)

// OIDC is a provider whose tokens are taken.
type OIDC struct {
	Issuer       string
	Audience     string
	SubjectClaim string
	GroupsClaim  string
	CAFile       string
}

// issuerURL is an address that paths are added to, and that messages may show.
var issuerURL = scalar[string]{"an https:// URL with no password, query or fragment; http:// is taken for loopback only", func(text string) (string, error) {
	return accept(text, IsSecureURL(text) && !strings.ContainsAny(text, "@?# "))
}}

func readOIDC(list value) []OIDC {
	var providers []OIDC
	for _, entry := range list.entries("provider") {
		provider := OIDC{SubjectClaim: "sub", GroupsClaim: "groups"}
		entry.mapping(keys{
			"issuer":        issuerURL.into(&provider.Issuer),
			"audience":      anyName.into(&provider.Audience),
			"subject_claim": anyName.into(&provider.SubjectClaim),
			"groups_claim":  anyName.into(&provider.GroupsClaim),
			"ca_file":       entry.path().into(&provider.CAFile),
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
