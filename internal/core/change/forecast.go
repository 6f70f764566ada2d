package change

// Forecast is what the moves of a plan do to the brokers. A nil figure is unknown.
type Forecast struct {
	Brokers []BrokerForecast `json:"brokers"`
	// Bytes is what the plan copies, and LeastBytes what no plan with the same aim can do without.
	Bytes      *int64 `json:"bytes,omitempty"`
	LeastBytes *int64 `json:"least_bytes,omitempty"`
	// Seconds is how long that takes at the throttle. It is nil without one, and if writes would outrun it.
	Seconds *int64 `json:"seconds,omitempty"`
}

// BrokerForecast is one broker before the moves and after them.
type BrokerForecast struct {
	ID     int32      `json:"id"`
	Rack   string     `json:"rack,omitempty"`
	Before BrokerLoad `json:"before"`
	After  BrokerLoad `json:"after"`
}

// BrokerLoad is what lies on a broker.
type BrokerLoad struct {
	Bytes            *int64 `json:"bytes,omitempty"`
	Replicas         int    `json:"replicas"`
	PreferredLeaders int    `json:"preferred_leaders"`
}
