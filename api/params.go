package api

// These types only describe query parameters for the OpenAPI document. A test holds them to what the handlers read.

// FormatQuery is taken by every route.
type FormatQuery struct {
	// text gives a view for people, which may change.
	Format string `json:"format,omitempty" enums:"json,text"`
}

// FreshQuery is taken by what comes from a snapshot.
type FreshQuery struct {
	FormatQuery
	// Read Kafka first.
	Fresh bool `json:"fresh,omitempty"`
}

// PageQuery is taken by every list.
type PageQuery struct {
	Limit int `json:"limit,omitempty" minimum:"1" maximum:"1000" default:"100"`
	// The next_cursor of the page before.
	Cursor string `json:"cursor,omitempty"`
}

// PartsQuery is taken by what comes whole unless pages are asked for.
type PartsQuery struct {
	FormatQuery
	// The most items on a page. With neither limit nor cursor the reply is whole; with only a cursor it is 100.
	Limit int `json:"limit,omitempty" minimum:"1" maximum:"1000"`
	// The next_cursor of the page before.
	Cursor string `json:"cursor,omitempty"`
}

// ClustersQuery pages clusters.
type ClustersQuery struct {
	FreshQuery
	PageQuery
}

// TopicFilterQuery holds the filters that the list of topics and the export share.
type TopicFilterQuery struct {
	// Part of the name, in any case.
	Q string `json:"q,omitempty"`
	// The topics of a Streams application or Connect cluster.
	Application string `json:"application,omitempty"`
	Owner       string `json:"owner,omitempty"`
	Team        string `json:"team,omitempty"`
	Unowned     bool   `json:"unowned,omitempty"`
	// KEY or KEY=VALUE. A topic must have all that are given.
	Label []string `json:"label,omitempty"`
	// The topics that a manifest with this source last applied, whoever posted it.
	Source string `json:"source,omitempty"`
	// Topics with a replica on this broker.
	Broker int32 `json:"broker,omitempty" minimum:"0"`
	// Topics with an offline or under-replicated partition.
	Unhealthy bool `json:"unhealthy,omitempty"`
	// Topics with no write for this long, such as 30d.
	Idle string `json:"idle,omitempty"`
}

// TopicsQuery filters topics.
type TopicsQuery struct {
	FreshQuery
	PageQuery
	TopicFilterQuery
	Kind []string `json:"kind,omitempty"`
	// false leaves out the topics that other systems own; true lists only those.
	Special bool   `json:"special,omitempty"`
	Sort    string `json:"sort,omitempty" enums:"name,-name,size,-size,partitions,-partitions"`
}

// WaitQuery waits for a change.
type WaitQuery struct {
	FormatQuery
	// How long to wait for the change to end, such as 30s; at most 10m.
	Wait string `json:"wait,omitempty"`
}

// ChangesQuery filters changes.
type ChangesQuery struct {
	FormatQuery
	PageQuery
	Cluster     string   `json:"cluster,omitempty"`
	State       []string `json:"state,omitempty"`
	Risk        []string `json:"risk,omitempty"`
	Topic       string   `json:"topic,omitempty"`
	RequestedBy string   `json:"requested_by,omitempty"`
	// The changes that you could approve now.
	Awaiting string `json:"awaiting,omitempty" enums:"me"`
	// Filed at or after this: an RFC 3339 time, a date, or a duration before now such as 24h.
	Since string `json:"since,omitempty"`
	// Filed at or before this, written as since is.
	Until string `json:"until,omitempty"`
}

// HistoryQuery filters events.
type HistoryQuery struct {
	FormatQuery
	PageQuery
	Cluster string `json:"cluster,omitempty"`
	Topic   string `json:"topic,omitempty"`
	Actor   string `json:"actor,omitempty"`
	// An event type, or the start of some followed by *, such as change.*
	Type []string `json:"type,omitempty"`
	// A field of the diff, such as owner or configs.retention.ms.
	Field    string `json:"field,omitempty"`
	ChangeID string `json:"change_id,omitempty"`
	// An RFC 3339 time, a date, or a duration before now such as 24h.
	Since string `json:"since,omitempty"`
	// As since.
	Until string `json:"until,omitempty"`
	// outside is what Topicgate saw and did not do: other tools' edits, and findings.
	Origin string `json:"origin,omitempty" enums:"change,outside"`
	// true lists only the events of changes that skipped approval; false leaves those out.
	BreakGlass bool `json:"break_glass,omitempty"`
	// Follow the history from this position on, oldest first.
	After int64 `json:"after,omitempty" minimum:"0"`
}

// CatalogueQuery pages a list that has no filters.
type CatalogueQuery struct {
	FormatQuery
	PageQuery
}

// FindingsQuery filters findings.
type FindingsQuery struct {
	FreshQuery
	PageQuery
	Severity []string `json:"severity,omitempty"`
	Code     []string `json:"code,omitempty"`
	Topic    string   `json:"topic,omitempty"`
	// Answer 409 if any finding is this bad or worse.
	FailOn string `json:"fail_on,omitempty" enums:"critical,error,warning,info"`
}
