package kafka

import "github.com/twmb/franz-go/pkg/kmsg"

// configsDecoder reads a reply to DescribeConfigs, of version 1 or later, to the same values as kmsg.
//
// Each topic's list repeats some forty settings, and most lists of a reply are the same, byte for byte.
// kmsg would take 5 kB for each of them. Here a repeated list is decoded once, and its topics share it.
type configsDecoder struct {
	replyDecoder
	lists repeatedLists[configEntry]
}

// decodeConfigs fills the response, whose version must be set. It keeps no part of src, and leaves out unknown tags.
func decodeConfigs(response *kmsg.DescribeConfigsResponse, src []byte) error {
	d := configsDecoder{replyDecoder: newReplyDecoder(response, src)}
	response.ThrottleMillis = d.Int32()
	response.Resources = decodeList(&d.replyDecoder, d.resource)
	d.skipTags()
	return d.Complete()
}

func (d *configsDecoder) resource() (r kmsg.DescribeConfigsResponseResource) {
	r.ErrorCode = d.Int16()
	r.ErrorMessage = d.optionalText()
	r.ResourceType = kmsg.ConfigResourceType(d.Int8())
	r.ResourceName = d.text()
	r.Configs = d.lists.decode(&d.replyDecoder, d.entry)
	return r
}

func (d *configsDecoder) entry() (e configEntry) {
	e.Name = d.text()
	e.Value = d.optionalText()
	e.ReadOnly = d.Bool()
	e.Source = kmsg.ConfigSource(d.Int8())
	e.IsSensitive = d.Bool()
	e.ConfigSynonyms = decodeList(&d.replyDecoder, d.synonym)
	if d.version >= 3 {
		e.ConfigType = kmsg.ConfigType(d.Int8())
		e.Documentation = d.optionalText()
	}
	return e
}

func (d *configsDecoder) synonym() (s kmsg.DescribeConfigsResponseResourceConfigConfigSynonym) {
	s.Name = d.text()
	s.Value = d.optionalText()
	s.Source = kmsg.ConfigSource(d.Int8())
	return s
}
