package wire

import (
	"encoding/json"
	"time"
)

type Problem struct {
	Code string `json:"code"`
}

type Page[T any] struct {
	Items      []T     `json:"items"`
	NextCursor *string `json:"next_cursor"`
}

type Listing[T any] struct {
	Page[T]
	Total int64 `json:"total"`
}

type ConfigValue struct{ text string }

type State string

const (
	Pending State = "pending"
	Applied State = "applied"
)

type Owner struct {
	Name   string `json:"name"`
	Deputy *Owner `json:"deputy,omitempty"`
}

type Summary struct {
	Partitions int32 `json:"partitions"`
}

type Topic struct {
	Summary
	Size    *int64                 `json:"size"`
	Created time.Time              `json:"created"`
	Deleted *time.Time             `json:"deleted,omitzero"`
	Owner   *Owner                 `json:"owner"`
	Maker   *Owner                 `json:"maker"` // Who made it.
	Configs map[string]ConfigValue `json:"configs,omitempty"`
	Before  *ConfigValue           `json:"before"`
	Offsets map[string][]*int64    `json:"offsets"`
	State   State                  `json:"state"`
	Last    *State                 `json:"last"` // The state before.
	Closed  *State                 `json:"closed" enums:"pending,applied"`
	Wait    time.Duration          `json:"wait" swaggertype:"string"`
	Data    json.RawMessage        `json:"data"`
	Extra   map[string]any         `json:"extra"`
	Fix     []Owner                `json:"fix" extensions:"x-nullable"`
	Hidden  string                 `json:"-"`
}

type Paging struct {
	Limit int `json:"limit" minimum:"1" maximum:"1000"`
}

type TopicQuery struct {
	Paging
	Labels  []string `json:"label"` // Labels to match.
	Special *bool    `form:"special"`
}
