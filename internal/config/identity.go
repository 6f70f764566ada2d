package config

import (
	"slices"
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

	// ClientID, if set, offers sign-in to the console through the provider.
	ClientID     string
	ClientSecret Secret   // empty for a public client
	Scopes       []string // to ask for besides openid; nil for the usual ones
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
		entry.secrets = entry.node.Get("client_secret") != nil
		entry.mapping(keys{
			"issuer":         issuerURL.into(&provider.Issuer),
			"audience":       anyName.into(&provider.Audience),
			"subject_claim":  anyName.into(&provider.SubjectClaim),
			"groups_claim":   anyName.into(&provider.GroupsClaim),
			"service_prefix": servicePrefix.into(&provider.ServicePrefix),
			"ca_file":        entry.path().into(&provider.CAFile),

			"client_id":          anyName.into(&provider.ClientID),
			"client_secret":      secretText.into(&provider.ClientSecret),
			"client_secret_file": secretText.fromFile("client_secret", entry, &provider.ClientSecret),
			"scopes":             func(v value) { provider.Scopes = append([]string{}, slices.Concat(scopeNames.list(v)...)...) },
		}, "issuer", "audience")
		checkSignIn(entry, provider)
		providers = append(providers, provider)
	}
	return providers
}

// scopeNames takes several in one text, as OAuth writes them or with commas.
var scopeNames = scalar[[]string]{"scopes, such as [profile, email, groups]", func(text string) ([]string, error) {
	return accept(strings.Fields(strings.ReplaceAll(text, ",", " ")), isName(text))
}}

func checkSignIn(entry value, provider OIDC) {
	switch {
	case entry.node.Get("client_id") == nil && (provider.ClientSecret != "" || provider.Scopes != nil):
		entry.fail(`has a client_secret or scopes, but no "client_id"; add that to offer sign-in, or remove them`)
	case provider.ClientID == "" || provider.Audience == "":
	case provider.ServicePrefix != "":
		entry.fail(`has both "client_id" and "service_prefix", but programs do not sign in; give people an entry of their own`)
	case provider.ClientID != provider.Audience && provider.SubjectClaim == "sub":
		entry.fail(`has a client_id that is not its audience, and goes by "sub". Some providers give a person another sub for each application, ` +
			`and with two names they could approve their own change; set a subject_claim that is the same everywhere, such as email or oid`)
	}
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
