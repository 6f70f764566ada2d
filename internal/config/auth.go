package config

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/text/suggest"
	"github.com/topicgate/topicgate/internal/text/yamldoc"
)

// Auth is who may call the service, and with which rights.
type Auth struct {
	Tokens    []Token
	OIDC      []OIDC
	Backstage *Backstage // nil if its tokens are not taken
	People    access.People
	Grants    []access.Grant
}

// Token is a static bearer token, of which only the hash is kept.
type Token struct {
	Subject string
	Groups  []string
	SHA256  [32]byte
}

type hash = [sha256.Size]byte

var (
	subject = scalar[string]{`a name that does not start with "group:", such as alice or service:portal`, parseOwnName}
	group   = scalar[string]{`a group's name without "group:", such as platform`, parseOwnName}
	grantee = scalar[string]{"a subject or group:NAME", func(text string) (string, error) {
		return accept(text, isName(strings.TrimPrefix(text, access.GroupPrefix)))
	}}
	role = scalar[access.Role]{"a role, such as viewer or admin", func(text string) (access.Role, error) {
		return access.ParseRole(strings.ToLower(text))
	}}
	glob = scalar[string]{`a name or a pattern, such as "payments.*"`, func(text string) (string, error) {
		_, err := access.ParsePatterns(text)
		return text, err
	}}
	plainToken = scalar[hash]{"printable text with no spaces or curly quotes", func(text string) (hash, error) {
		return accept(sha256.Sum256([]byte(text)), isName(text) && !strings.Contains(text, " "))
	}}
	hashedToken = scalar[hash]{"the 64 hex digits of a token's SHA-256", func(text string) (hash, error) {
		sum, err := hex.DecodeString(text)
		if err != nil || len(sum) != sha256.Size {
			return hash{}, errUnwanted
		}
		if hash(sum) == sha256.Sum256(nil) || hash(sum) == sha256.Sum256([]byte("\n")) {
			return hash{}, errors.New("this is the hash of an empty token; hash the real one")
		}
		return hash(sum), nil
	}}
)

// isName refuses what would look like another name: invisible characters, and the quotes of a word processor.
func isName(text string) bool {
	return text != "" && text == strings.TrimSpace(text) && strings.Trim(text, "“”‘’") == text &&
		!strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
}

func parseOwnName(text string) (string, error) {
	return accept(text, isName(strings.TrimPrefix(text, access.ServicePrefix)) && !strings.HasPrefix(text, access.GroupPrefix))
}

func readAuth(section value, clusters []Cluster) *Auth {
	var auth Auth
	section.mapping(keys{
		"tokens":    func(v value) { auth.Tokens = readTokens(v) },
		"oidc":      func(v value) { auth.OIDC = readOIDC(v) },
		"backstage": func(v value) { auth.Backstage = readBackstage(v) },
		"people":    func(v value) { auth.People = readPeople(v) },
		"grants": func(v value) {
			for _, entry := range v.entries("grant") {
				auth.Grants = append(auth.Grants, readGrant(entry, clusters))
			}
		},
	}, "grants")
	if section.node.Get("tokens") == nil && section.node.Get("oidc") == nil && section.node.Get("backstage") == nil {
		section.fail(`lacks the key "tokens", "oidc" or "backstage", so nobody could call the service; add one`)
	}
	return &auth
}

func readTokens(list value) []Token {
	var tokens []Token
	lines := map[hash]int{}
	for _, entry := range list.entries("token") {
		token := readToken(entry)
		if first, taken := lines[token.SHA256]; !taken {
			lines[token.SHA256] = entry.line
		} else if token.SHA256 != (hash{}) {
			entry.fail("is the same as the one at line %d; give each entry its own", first)
		}
		tokens = append(tokens, token)
	}
	return tokens
}

func readToken(entry value) Token {
	var token Token
	required := []string{"subject"}
	if entry.node.Get("sha256") == nil && entry.node.Get("token_file") == nil {
		required = append(required, "token")
	} else if entry.node.Get("sha256") != nil && (entry.node.Get("token") != nil || entry.node.Get("token_file") != nil) {
		entry.fail(`has both "token" and "sha256"; keep one`)
	}
	entry.secrets = true
	entry.mapping(keys{
		"subject":    subject.into(&token.Subject),
		"groups":     func(v value) { token.Groups = readNames(v, group) },
		"token":      plainToken.into(&token.SHA256),
		"token_file": plainToken.fromFile("token", entry, &token.SHA256),
		"sha256":     hashedToken.into(&token.SHA256),
	}, required...)
	return token
}

func readGrant(entry value, clusters []Cluster) access.Grant {
	var grant access.Grant
	entry.mapping(keys{
		"to": func(v value) {
			if v.isEmpty() {
				v.fail("is empty; list subjects, and groups as group:NAME")
			}
			grant.To = readNames(v, grantee)
		},
		"role":     role.into(&grant.Role),
		"clusters": func(v value) { grant.Clusters = readPatterns(v, clusterGlob(clusters)) },
		"topics":   func(v value) { grant.Topics = readPatterns(v, glob) },
	}, "to", "role")
	return grant
}

// readNames does not split at commas, which the names of directory groups hold.
func readNames(v value, name scalar[string]) []string {
	names := name.list(v)
	refuseBareComma(v, names)
	return names
}

func refuseBareComma(v value, names []string) {
	if v.node.Kind == yamldoc.Scalar && len(names) == 1 && strings.Contains(names[0], ",") {
		v.fail(`has a comma outside a list; write [a, b] for two names, or ["a,b"] for one`)
	}
}

func readPatterns(v value, pattern scalar[string]) access.Patterns {
	if v.isEmpty() {
		v.fail(`is empty, so the grant would give nothing; list names or patterns, write ["*"] for all, or remove the grant`)
	}
	patterns, err := access.ParsePatterns(pattern.list(v)...)
	if err != nil {
		v.fault(v.line, "%s: %v", v.key, err)
	}
	return patterns
}

// clusterGlob is a glob that, if it has no wildcard, names one of the clusters.
func clusterGlob(clusters []Cluster) scalar[string] {
	var names []string
	for _, cluster := range clusters {
		names = append(names, cluster.Name)
	}
	allNamed := len(names) > 0 && !slices.Contains(names, "") // or else that fault is the one to fix
	return scalar[string]{"the name of a cluster in this file, or a pattern", func(text string) (string, error) {
		if _, err := glob.parse(text); err != nil {
			return "", err
		}
		if allNamed && !strings.ContainsAny(text, "*?[") && !slices.Contains(names, text) {
			return "", fmt.Errorf("there is no cluster %q; %s", text, suggest.Hint(text, names))
		}
		return text, nil
	}}
}
