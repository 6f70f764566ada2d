package console

import (
	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/wire"
)

// accessFields name who writes a topic and who reads it.
type accessFields struct{ producer, consumer, group *field }

func addAccessFields(f *form) accessFields {
	return accessFields{
		producer: f.add(field{Heading: "Access", Name: "producer", Label: "Producer", Hint: "The principal that writes it, such as User:checkout."}),
		consumer: f.add(field{Name: "consumer", Label: "Consumer", Hint: "The principal that reads it, such as User:billing."}),
		group:    f.add(field{Name: "group", Label: "Consumer's group", Hint: "A name that ends in * is a prefix."}),
	}
}

func (a accessFields) ask(f *form, topic string) {
	grant := func(as acl.Purpose, principal *field, group string) {
		f.blame(principal)
		f.blame(a.group, "group")
		f.ask(wire.Operation{
			Op:           string(change.OpGrant),
			Topic:        topic,
			Group:        group,
			AccessFields: wire.AccessFields{Principal: principal.Value, As: string(as)},
		})
	}
	if a.producer.Value != "" {
		grant(acl.Producer, a.producer, "")
	}
	switch {
	case a.consumer.Value != "" && a.group.Value == "":
		a.group.fail("Name the group in which the consumer reads")
	case a.consumer.Value != "":
		grant(acl.Consumer, a.consumer, a.group.Value)
	case a.group.Value != "":
		a.consumer.fail("Name the principal that reads in this group")
	}
}

func grantForm(v *visit) (*form, error) {
	name := v.call.Param("topic")
	f, err := v.topicForm("Grant access to "+name, name)
	if err != nil {
		return nil, err
	}
	clients := addAccessFields(f)
	clients.producer.Heading = ""
	f.read = func() {
		clients.ask(f, name)
		if len(f.operations) == 0 && !f.Faulty() {
			clients.producer.fail("Name a producer, a consumer or both")
		}
	}
	return f, nil
}
