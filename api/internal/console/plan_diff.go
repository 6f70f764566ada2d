package console

import (
	"math"
	"strconv"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
	"github.com/topicgate/topicgate/internal/text/units"
	"github.com/topicgate/topicgate/internal/wire"
)

// diffRow is one field's change.
type diffRow struct {
	Label         string
	Before, After value
}

// value is a field's value for people, with how Kafka holds it where that differs.
type value struct {
	Text      string
	Raw       string
	Absent    bool
	Inherited bool
}

func newDiffRow(d wire.Diff) diffRow {
	row := diffRow{Label: fieldLabel(d.Field), Before: valueOf(d.Field, d.Before), After: valueOf(d.Field, d.After)}
	switch {
	case d.Inherited != nil && d.After == nil:
		row.After = valueOf(d.Field, d.Inherited)
		row.After.Inherited = true
	case d.Inherited != nil:
		row.Before.Inherited = true
	}
	return row
}

// partitionLabels is for the fields that end in a partition's number.
var partitionLabels = map[string]string{
	change.ReplicasPrefix:    "brokers",
	change.LeaderPrefix:      "leader",
	change.StartOffsetPrefix: "first offset",
	change.EndOffsetPrefix:   "end offset",
}

func fieldLabel(field string) string {
	if place, ok := change.ParseOffsetField(field); ok {
		return "offset in " + place.Topic + ", partition " + strconv.Itoa(int(place.Partition))
	}
	prefix, rest, dotted := strings.Cut(field, ".")
	switch prefix += "."; {
	case !dotted:
		return spaced(field)
	case prefix == change.ConfigPrefix:
		return rest
	case prefix == change.LabelPrefix:
		return "label " + rest
	case partitionLabels[prefix] != "":
		return "partition " + rest + ", " + partitionLabels[prefix]
	case prefix == "tasks.":
		return "task " + rest
	case prefix == "access.":
		return "access to " + strings.Replace(rest, ".", " ", 1)
	}
	return field
}

func valueOf(field string, text *string) value {
	key, isConfig := strings.CutPrefix(field, change.ConfigPrefix)
	switch {
	case text == nil:
		return value{Text: "none", Absent: true}
	case *text == "":
		return value{Text: "empty", Absent: true}
	case isConfig:
		return configValue(key, *text)
	case strings.HasPrefix(field, change.ReplicasPrefix):
		return value{Text: strings.ReplaceAll(*text, ",", ", ")}
	}
	return value{Text: *text}
}

// configValue words a config: "7 days", "1 GiB", "unlimited". Where it has to round, it says so.
func configValue(key, raw string) value {
	shown := topicconfig.Display(key, raw)
	amount, _ := topicconfig.Int(raw)
	switch digits := strings.TrimRight(shown, "KMGTPEiB"); {
	case amount == -2 && strings.HasPrefix(key, "local."):
		shown = "as " + strings.TrimPrefix(key, "local.")
	case shown == raw && amount == math.MaxInt64:
		shown = "unlimited"
	case shown == raw && amount > 0 && strings.HasSuffix(key, ".bytes"):
		shown = units.FormatBytes(amount)
		if amount >= 1024 {
			shown = "about " + shown
		}
	case shown == raw:
		return value{Text: raw}
	case shown != "unlimited" && strings.HasSuffix(key, ".ms"):
		shown = exactSpan(amount)
	case digits != shown:
		shown = digits + " " + shown[len(digits):]
	}
	return value{Text: shown, Raw: raw}
}
