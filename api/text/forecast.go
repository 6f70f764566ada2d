package text

import (
	"fmt"

	"github.com/topicgate/topicgate/internal/wire"
)

func (p *page) forecast(f wire.Forecast) {
	p.field("To copy", f.Copies())
	p.gap()
	p.row("BROKER", "RACK", "SIZE", "REPLICAS", "PREFERRED LEADERS")
	for _, b := range f.Brokers {
		p.row(b.ID, or(b.Rack, none),
			fromTo(size(b.Before.SizeBytes), size(b.After.SizeBytes)),
			fromTo(b.Before.Replicas, b.After.Replicas),
			fromTo(b.Before.PreferredLeaders, b.After.PreferredLeaders))
	}
}

func fromTo[T comparable](before, after T) string {
	if before == after {
		return fmt.Sprint(before)
	}
	return fmt.Sprint(before, " -> ", after)
}

func progress(p wire.Progress) string {
	text := fmt.Sprintf("%d of %d partitions", p.Done, p.Total)
	if p.BytesTotal != nil && *p.BytesTotal > 0 {
		text += ", " + size(p.BytesDone) + " of " + size(p.BytesTotal)
	}
	return text
}
