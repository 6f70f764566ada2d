package auth

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/text/textfile"
)

// TokensFile is the file in the data folder that holds the local admins' tokens.
const TokensFile = "tokens.env"

const (
	localAdmin       = "local-admin"
	localApprover    = "local-approver"
	adminVariable    = "TOPICGATE_TOKEN"
	approverVariable = "TOPICGATE_APPROVER_TOKEN"
)

// assignment matches a token that is safe in a shell and was not cut to a guessable length.
var assignment = regexp.MustCompile(`(?m)^[ \t]*(?:export +)?(\w+) *= *["']?([\w.+/=-]{24,})["']?[ \t]*$`)

// LocalAdmins returns two admins for a service with no auth section: one to ask and one to approve.
// Their tokens are kept in the data folder. A token that is missing or damaged is replaced.
func LocalAdmins(dataDir string) (auth config.Auth, token, approverToken string, err error) {
	path := filepath.Join(dataDir, TokensFile)
	token, approverToken, err = keepTokens(path)
	if errors.Is(err, fs.ErrExist) { // another instance made the file first
		token, approverToken, err = keepTokens(path)
	}
	if err != nil {
		return config.Auth{}, "", "", fmt.Errorf("cannot keep the local admins' tokens in %s: %w; name a folder of your own with --data-dir", path, err)
	}
	return config.Auth{
		Tokens: []config.Token{
			{Subject: localAdmin, SHA256: sha256.Sum256([]byte(token))},
			{Subject: localApprover, SHA256: sha256.Sum256([]byte(approverToken))},
		},
		Grants: []access.Grant{{To: []string{localAdmin, localApprover}, Role: access.Admin}},
	}, token, approverToken, nil
}

func keepTokens(path string) (token, approverToken string, err error) {
	saved, err := os.ReadFile(path)
	exists := err == nil
	if !exists && !errors.Is(err, fs.ErrNotExist) {
		return "", "", err
	}
	token, approverToken = tokensFrom(saved)
	content := adminVariable + "=" + token + "\n" + approverVariable + "=" + approverToken + "\n"
	if content == string(saved) {
		return token, approverToken, os.Chmod(path, 0o600)
	}
	return token, approverToken, writePrivate(path, content, exists)
}

// tokensFrom keeps what is sound in a saved file, and makes up the rest.
func tokensFrom(saved []byte) (token, approverToken string) {
	text, _ := textfile.Decode(saved) // what is not text holds no tokens
	found := map[string]string{}
	for _, match := range assignment.FindAllStringSubmatch(text, -1) {
		found[match[1]] = match[2]
	}
	token, approverToken = found[adminVariable], found[approverVariable]
	if token == "" {
		token = rand.Text()
	}
	if approverToken == "" || approverToken == token {
		approverToken = rand.Text()
	}
	return token, approverToken
}

// writePrivate writes a whole file or nothing, with mode 0600. Unless it is to replace a file,
// it fails with fs.ErrExist when one has appeared.
func writePrivate(path, content string, replace bool) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "."+TokensFile+"-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = draft.WriteString(content)
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if !replace {
		// Any other failure is that of a file system with no links, where a rename has to do.
		if err := os.Link(draft.Name(), path); err == nil || errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return os.Rename(draft.Name(), path)
}
