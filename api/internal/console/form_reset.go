package console

import (
	"strconv"
	"strings"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/wire"
)

func resetForm(v *visit) (*form, error) {
	f, err := v.newForm("Reset offsets", "groups")
	if err != nil {
		return nil, err
	}
	f.Intro = "Stop the group's members first: Kafka moves no offsets under a running group."
	if name := v.query.Get("group"); name != "" {
		f.Leave = link{Text: "Back to " + name, To: v.path("clusters", f.Cluster, "groups", name)}
	}
	group := f.add(field{Name: "group", Label: "Group", Required: true})
	topic := f.add(field{Name: "topic", Label: "Topic", Required: true})
	to := f.add(field{
		Name:     "to",
		Label:    "Move to",
		Required: true,
		Choices: []choice{
			{"", "Choose"},
			{"earliest", "The earliest record: read everything again"},
			{"latest", "The end: skip all that is unread"},
			{"time", "A time"},
			{"shift", "A number of records from where it is"},
		},
	})
	at := f.add(field{Name: "time", Label: "Time", Hint: `For a time: such as "2 hours ago", or 2026-01-31 09:00 in UTC.`})
	by := f.add(field{Name: "by", Label: "Number of records", Hint: "For a number: -100 goes back in each partition, and 100 skips ahead."})
	partitions := f.add(field{Name: "partitions", Label: "Partitions", Hint: "Such as 0, 2. Empty takes all of them."})
	f.read = func() {
		op := wire.Operation{
			Op:             string(change.OpResetOffsets),
			Group:          group.Value,
			Topic:          topic.Value,
			To:             to.Value,
			OnlyPartitions: partitions.numbers(partitions.Value),
		}
		if at.goesWith(to, "time") {
			op.Time = at.moment()
		}
		if by.goesWith(to, "shift") {
			records, err := strconv.ParseInt(by.Value, 10, 64)
			if err != nil {
				by.fail("Give a whole number, such as -100")
			}
			op.By = &records
		}
		f.blame(group)
		for member, input := range map[string]*field{"topic": topic, "to": to, "time": at, "by": by, "only_partitions": partitions} {
			f.blame(input, member)
		}
		f.ask(op)
	}
	return f, nil
}

// goesWith reports whether the target that this field is for has been chosen. A value beside another target is never just dropped.
func (f *field) goesWith(to *field, target string) bool {
	if to.Value != target && to.Value != "" && f.Value != "" {
		f.fail(`This does not go with your choice under "` + to.Label + `". Empty it, or change that`)
	}
	return to.Value == target
}

// moment reads a time in UTC or with its zone, or how long ago.
func (f *field) moment() *wire.Moment {
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04", time.DateOnly} {
		if at, err := time.Parse(layout, strings.TrimSuffix(f.Value, " UTC")); err == nil {
			return new(wire.Moment(at.Format(time.RFC3339Nano)))
		}
	}
	length, ok := span(strings.TrimSuffix(f.Value, " ago"))
	if !ok {
		f.fail(`Give how long ago, such as "90 minutes ago", or a time in UTC, such as 2026-01-31 09:00`)
	}
	return new(wire.Moment(length))
}
