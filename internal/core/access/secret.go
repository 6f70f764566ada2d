package access

import (
	"crypto/rand"
	"crypto/sha256"
	"regexp"
)

// MintedPrefix lets secret scanners, and the service, tell a minted token at a glance.
const MintedPrefix = "tgm_"

var mintedSecret = regexp.MustCompile(MintedPrefix + `[A-Z2-7]{26,}`)

// MaskSecrets hides minted tokens in text for the log, such as the path of a revocation by secret instead of by id.
func MaskSecrets(text string) string { return mintedSecret.ReplaceAllString(text, MintedPrefix+"***") }

// NewSecret returns a token's secret, and the hash under which it is stored.
func NewSecret() (secret string, hash []byte) {
	secret = MintedPrefix + rand.Text() + rand.Text()
	sum := sha256.Sum256([]byte(secret))
	return secret, sum[:]
}
