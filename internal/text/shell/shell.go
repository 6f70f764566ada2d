// Package shell writes commands for people to paste.
package shell

import "strings"

// Quote makes text one word for a POSIX shell.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// Curl calls the service. token is a shell expression, such as $TOPICGATE_TOKEN.
func Curl(token, url string) string {
	return `curl -sS --fail-with-body -H "Authorization: Bearer ` + token + `" ` + Quote(url)
}
