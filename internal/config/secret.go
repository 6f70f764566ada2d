package config

import (
	"fmt"
	"io"
	"log/slog"
)

// Secret is text that masks itself when it is printed, logged or encoded. Keep it in exported
// fields: fmt calls no method on an unexported one.
type Secret string

// Reveal returns the text itself.
func (s Secret) Reveal() string { return string(s) }

// String returns a mask, or nothing for an empty secret.
func (s Secret) String() string {
	if s == "" {
		return ""
	}
	return "[redacted]"
}

// Format masks the secret under every verb.
func (s Secret) Format(state fmt.State, _ rune) { _, _ = io.WriteString(state, s.String()) }

// LogValue masks the secret in slog.
func (s Secret) LogValue() slog.Value { return slog.StringValue(s.String()) }

// MarshalText masks the secret in JSON and YAML.
func (s Secret) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

var secretText = scalar[Secret]{"some text", func(text string) (Secret, error) { return accept(Secret(text), text != "") }}
