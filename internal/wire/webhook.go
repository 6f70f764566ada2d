package wire

import "time"

// Notification is the body of a webhook.
type Notification struct {
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      Event     `json:"data"`
}

// Webhook is an endpoint, and how far it has got.
type Webhook struct {
	Name string `json:"name"`
	// The URL's host. The rest of it can be a credential, and is never shown.
	Host   string `json:"host"`
	Format string `json:"format"`
	// The types of event that it is sent; empty for all.
	Types []string `json:"types"`
	// Nothing is left to send up to this position of the history.
	Position int64 `json:"position"`
	// The events that it has yet to be sent.
	Backlog         int64      `json:"backlog"`
	LastDeliveredAt *time.Time `json:"last_delivered_at"`
	// Failed tries since the last delivery.
	Failures int `json:"failures"`
	// It stays after the endpoint has recovered.
	LastError   *string    `json:"last_error"`
	LastErrorAt *time.Time `json:"last_error_at"`
	NextTryAt   *time.Time `json:"next_try_at"`
}
