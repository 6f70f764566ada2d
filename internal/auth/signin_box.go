package auth

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/json"
)

// secretUse keeps the two kinds of secret apart, so that a link's code is no cookie, and a cookie no link.
type secretUse string

const (
	forBrowser secretUse = "browser"
	forLink    secretUse = "link"
)

// secretBox is what a secret gives: the hash that finds its row, and the key to that row's credential.
// Neither can be had from the other, so a copy of the database signs nobody in and shows no token.
type secretBox struct {
	hash   []byte
	cipher cipher.AEAD
}

// box takes plain hashes, since a secret is 128 random bits and no password.
func (use secretUse) box(secret string) secretBox {
	hash := sha256.Sum256([]byte(string(use) + " row " + secret))
	key := sha256.Sum256([]byte(string(use) + " key " + secret))
	block, _ := aes.NewCipher(key[:])              // fails only for a key of another length
	aead, _ := cipher.NewGCMWithRandomNonce(block) // fails only for a cipher other than AES
	return secretBox{hash: hash[:], cipher: aead}
}

func (b secretBox) seal(held credential) []byte {
	plain, _ := json.Marshal(held) // strings only
	return b.cipher.Seal(nil, nil, plain, nil)
}

func (b secretBox) open(sealed []byte) (held credential, ok bool) {
	plain, err := b.cipher.Open(nil, nil, sealed, nil)
	ok = err == nil && json.Unmarshal(plain, &held) == nil
	return held, ok
}
