package text

import (
	"strconv"

	"github.com/topicgate/topicgate/internal/wire"
)

// Entities shows topics under their names in Backstage.
func Entities(entities wire.List[wire.Entity]) string {
	var p page
	p.row("TOPIC", "ENTITY", "OWNER")
	for _, e := range entities.Items {
		p.row(e.Metadata.Title, "resource:"+e.Metadata.Namespace+"/"+e.Metadata.Name, e.Spec.Owner)
	}
	p.more(entities.NextCursor)
	return p.String()
}

// ConsumerOffsets shows what Backstage's Kafka tab is sent.
func ConsumerOffsets(group wire.ConsumerOffsets) string {
	var p page
	p.row("TOPIC", "PARTITION", "COMMITTED", "END")
	for _, o := range group.Offsets {
		p.row(o.Topic, strconv.Itoa(int(o.PartitionID)), o.GroupOffset, o.TopicOffset)
	}
	return p.String()
}
