package config

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
)

// Webhook is an endpoint that is sent the history's events.
type Webhook struct {
	// Name keeps its place in the history. By default it comes from the URL, so a new URL is a new endpoint.
	Name   string
	URL    Secret // Slack's holds a credential
	Secret Secret
	Slack  bool
	Types  []change.EventType // none: all
}

const keyPrefix = "whsec_"

// Key is the signing key. As in the receivers' libraries a secret is base64, with or without whsec_; other text is the key itself.
func (w Webhook) Key() []byte {
	if key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(w.Secret.Reveal(), keyPrefix)); err == nil {
		return key
	}
	return []byte(w.Secret)
}

var (
	signingSecret = scalar[Secret]{"a secret such as whsec_ followed by the output of: openssl rand -base64 32", func(text string) (Secret, error) {
		key := Webhook{Secret: Secret(text)}.Key()
		return accept(Secret(text), len(key) > 0 && !strings.HasPrefix(string(key), keyPrefix))
	}}
	webhookURL = scalar[Secret]{secureURL.want, func(text string) (Secret, error) { return accept(Secret(text), IsSecureURL(text)) }}
	isSlack    = scalar[bool]{"json or slack", func(text string) (bool, error) { return accept(text == "slack", text == "slack" || text == "json") }}
	eventTypes = scalar[[]change.EventType]{`an event's type or a pattern, such as "change.*"`, func(text string) ([]change.EventType, error) {
		types := slices.DeleteFunc(slices.Clone(change.EventTypes), func(t change.EventType) bool { ok, _ := path.Match(text, string(t)); return !ok })
		if len(types) == 0 {
			return nil, fmt.Errorf("%.64q matches no type of event; the types are %v", text, change.EventTypes)
		}
		return types, nil
	}}
)

func readWebhooks(list value) []Webhook {
	var hooks []Webhook
	for _, entry := range list.entries("webhook") {
		var hook Webhook
		entry.secrets = true
		entry.mapping(keys{
			"name":        clusterName.into(&hook.Name),
			"url":         webhookURL.into(&hook.URL),
			"url_file":    webhookURL.fromFile("url", entry, &hook.URL),
			"secret":      signingSecret.into(&hook.Secret),
			"secret_file": signingSecret.fromFile("secret", entry, &hook.Secret),
			"format":      isSlack.into(&hook.Slack),
			"types": func(v value) {
				if hook.Types = slices.Concat(eventTypes.list(v)...); v.isEmpty() {
					v.fail("is empty; list some, or leave it out for all")
				}
			},
		})
		if entry.needs("url"); !hook.Slack {
			entry.needs("secret")
		}
		if sum := sha256.Sum256([]byte(hook.URL.Reveal())); hook.Name == "" {
			hook.Name = "hook-" + hex.EncodeToString(sum[:6])
		}
		if hook.URL != "" && slices.ContainsFunc(hooks, func(other Webhook) bool { return other.Name == hook.Name }) {
			entry.fail("has the same url or name as an earlier one; give each a name of its own")
		}
		hooks = append(hooks, hook)
	}
	return hooks
}
