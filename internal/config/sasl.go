package config

import (
	"regexp"
	"slices"
	"strings"
)

// The SASL mechanisms.
const (
	Plain       = "plain"
	ScramSHA256 = "scram-sha-256"
	ScramSHA512 = "scram-sha-512"
	OAuthBearer = "oauthbearer"
	AWSMSKIAM   = "aws-msk-iam"
)

// SASL is how the service proves itself to a Kafka cluster.
type SASL struct {
	Mechanism string

	// For plain and SCRAM.
	Username string
	Password Secret

	// For oauthbearer, which uses the client credentials grant.
	TokenURL     string
	ClientID     string
	ClientSecret Secret
	TokenCAFile  string
	Scopes       []string
	Audience     string
	Extensions   map[string]string

	// For aws-msk-iam. Without a key, the AWS SDK looks for credentials in its usual places.
	Region          string
	AccessKeyID     string
	SecretAccessKey Secret
	SessionToken    Secret
}

var (
	mechanisms = []string{Plain, ScramSHA256, ScramSHA512, OAuthBearer, AWSMSKIAM}
	mechanism  = scalar[string]{"one of " + strings.Join(mechanisms, ", "), func(text string) (string, error) {
		text = strings.ReplaceAll(strings.ToLower(text), "_", "-")
		return accept(text, slices.Contains(mechanisms, text))
	}}
	anyName   = scalar[string]{"some printable text", func(text string) (string, error) { return accept(text, isName(text)) }}
	awsRegion = matching(`^[a-z]+(-[a-z]+)+-\d+$`, "an AWS region, such as eu-west-1")

	// These two are from RFC 7628.
	extensionKey   = regexp.MustCompile(`^[A-Za-z]+$`)
	extensionValue = matching(`^[ -~]+$`, "printable ASCII")
)

// readSASL knows only the keys of the mechanism that is named, so that those of another are refused.
func readSASL(v value) *SASL {
	var s SASL
	v.secrets = true
	if node := v.node.Get("mechanism"); node != nil {
		s.Mechanism, _ = mechanism.read(value{reader: v.reader, node: node, key: "mechanism", line: node.Line})
	} else {
		v.fail(`lacks the key "mechanism"; add %s`, mechanism.want)
	}
	known := keys{"mechanism": func(value) {}}
	secret := func(name string, field *Secret) {
		known[name], known[name+"_file"] = secretText.into(field), secretText.fromFile(name, v, field)
	}
	switch s.Mechanism {
	case "":
		return nil
	case OAuthBearer:
		known["token_url"], known["client_id"] = secureURL.into(&s.TokenURL), anyName.into(&s.ClientID)
		known["scopes"] = func(v value) { s.Scopes = anyName.list(v) }
		known["audience"], known["token_ca_file"] = anyName.into(&s.Audience), v.path().into(&s.TokenCAFile)
		known["extensions"] = func(v value) { s.Extensions = readExtensions(v) }
		secret("client_secret", &s.ClientSecret)
		v.needs("token_url", "client_id", "client_secret")
	case AWSMSKIAM:
		known["region"], known["access_key_id"] = awsRegion.into(&s.Region), anyName.into(&s.AccessKeyID)
		secret("secret_access_key", &s.SecretAccessKey)
		secret("session_token", &s.SessionToken)
		v.needs("region")
		// Half a key must not fall back on whatever other credentials the machine has.
		parts := []string{"access_key_id", "secret_access_key", "secret_access_key_file", "session_token", "session_token_file"}
		if slices.ContainsFunc(parts, func(key string) bool { return v.node.Get(key) != nil }) {
			v.needs("access_key_id", "secret_access_key")
		}
	default:
		known["username"] = anyName.into(&s.Username)
		secret("password", &s.Password)
		v.needs("username", "password")
	}
	v.mapping(known)
	return &s
}

func readExtensions(v value) map[string]string {
	for _, field := range v.node.Fields {
		if field.Key == "auth" || !extensionKey.MatchString(field.Key) {
			v.fault(field.Line, `the name of an extension must be ASCII letters, such as logicalCluster, and not "auth"`)
		}
	}
	return readPairs(v, extensionValue.read)
}
