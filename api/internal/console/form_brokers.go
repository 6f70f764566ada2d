package console

import (
	"strconv"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/wire"
)

func drainForm(v *visit) (*form, error) {
	f, err := v.newForm("Drain brokers", "overview")
	if err != nil {
		return nil, err
	}
	all, err := listBrokers.whole(v, f.Cluster)
	if err != nil {
		return nil, err
	}
	f.Intro = "Every replica on these brokers moves to the others, with the fewest bytes that it takes."
	brokers := f.add(field{Name: "brokers", Label: "Brokers to empty", Several: true, Choices: wire.Each(all.Items, brokerChoice)})
	throttle := addThrottleField(f)
	f.read = func() {
		if len(brokers.Values) == 0 {
			brokers.fail("Tick at least one broker")
		}
		f.blame(brokers, "brokers")
		op := wire.Operation{Op: string(change.OpDrainBrokers), Brokers: brokers.numbers(strings.Join(brokers.Values, ","))}
		op.Throttle = throttle.rate(f)
		f.ask(op)
	}
	return f, nil
}

func brokerChoice(b wire.BrokerState) choice {
	id := strconv.Itoa(int(b.ID))
	about := []string{b.State, plural(b.Replicas, "replica")}
	if b.Rack != nil {
		about = append(about, "rack "+*b.Rack)
	}
	return choice{Value: id, Text: "Broker " + id + " (" + strings.Join(about, ", ") + ")"}
}

func rebalanceForm(v *visit) (*form, error) {
	f, err := v.newForm("Rebalance", "overview")
	if err != nil {
		return nil, err
	}
	f.Intro = "Replicas move until the brokers are evenly loaded, with the fewest bytes that it takes."
	topics := f.add(field{Name: "topic", Label: "Topics", Hint: "A pattern, such as orders.*. Empty takes all of them."})
	throttle := addThrottleField(f)
	f.read = func() {
		f.blame(topics, "topic")
		op := wire.Operation{Op: string(change.OpRebalance), Topic: topics.Value}
		op.Throttle = throttle.rate(f)
		f.ask(op)
	}
	return f, nil
}

func addThrottleField(f *form) *field {
	return f.add(field{Name: "throttle", Label: "Throttle", Hint: `The most that a broker copies in a second, such as "50 MiB". Empty sets no limit.`})
}

// rate takes no bare number, which would be bytes.
func (f *field) rate(in *form) *wire.Rate {
	if f.Value == "" {
		return nil
	}
	if strings.Trim(f.Value, "0123456789.,") == "" {
		f.fail(`Add a unit, such as "50 MiB"`)
	}
	if strings.HasSuffix(strings.TrimSuffix(f.Value, "/s"), "b") {
		f.fail(`A small b could mean bits. Give bytes, such as "50 MB"`)
	}
	if pointedThousands.MatchString(f.Value) {
		f.fail("Give it with no separator of thousands")
	}
	in.blame(f, "throttle")
	return new(wire.Rate(f.Value))
}
