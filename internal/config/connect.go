package config

import (
	"strings"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/text/yamldoc"
)

// Connect is a Kafka Connect cluster that stores its state in a Kafka cluster. Only its name is always set.
type Connect struct {
	Name     string
	URL      string // with no '/' at its end
	Username string
	Password Secret
	TLS      TLS

	// These outrank what WorkerConfig says.
	GroupID     string
	ConfigTopic string
	OffsetTopic string
	StatusTopic string

	WorkerConfig string // the path of a worker's config file
}

var (
	connectURL = scalar[string]{`one URL such as http://connect:8083, with no query; a login goes in "username" and "password"`, func(text string) (string, error) {
		address, err := publicURL.parse(text)
		return accept(address, err == nil && address != "" && !strings.Contains(address, ","))
	}}
	username = scalar[string]{"a user's name with no colon", func(text string) (string, error) {
		return accept(text, isName(text) && !strings.Contains(text, ":"))
	}}
	password  = scalar[Secret]{"text", func(text string) (Secret, error) { return accept(Secret(text), text != "") }}
	groupID   = scalar[string]{"the workers' group.id", func(text string) (string, error) { return accept(text, isName(text)) }}
	topicName = scalar[string]{"a topic's name", func(text string) (string, error) { return text, cluster.CheckName(text) }}
)

func readConnects(list value) []Connect {
	if list.isEmpty() {
		return nil
	}
	var all []Connect
	lines := map[[2]string]int{}
	for _, entry := range list.entries("Connect cluster") {
		connect := readConnect(entry)
		for _, own := range [][2]string{{"name", connect.Name}, {"group_id", connect.GroupID}} {
			if first, taken := lines[own]; !taken {
				lines[own] = entry.line
			} else if own[1] != "" {
				entry.fail("has the same %s as the one at line %d; list each Connect cluster once", own[0], first)
			}
		}
		all = append(all, connect)
	}
	return all
}

func readConnect(entry value) Connect {
	var connect Connect
	entry.secrets = entry.node.Get("password") != nil
	faults := len(entry.faults)
	entry.mapping(keys{
		"name":          clusterName.into(&connect.Name),
		"url":           connectURL.into(&connect.URL),
		"username":      username.into(&connect.Username),
		"password":      password.into(&connect.Password),
		"password_file": password.fromFile("password", entry, &connect.Password),
		"tls":           func(v value) { connect.TLS = readTLS(v) },
		"group_id":      groupID.into(&connect.GroupID),
		"config_topic":  topicName.into(&connect.ConfigTopic),
		"offset_topic":  topicName.into(&connect.OffsetTopic),
		"status_topic":  topicName.into(&connect.StatusTopic),
		"worker_config": entry.path().into(&connect.WorkerConfig),
	}, "name")
	if entry.node.Kind == yamldoc.Mapping && len(entry.faults) == faults {
		checkConnect(entry, connect)
	}
	return connect
}

// checkConnect refuses keys that are valid alone but not together.
func checkConnect(entry value, c Connect) {
	same := func(a, b string) bool { return a != "" && a == b }
	switch {
	case c == Connect{Name: c.Name}:
		entry.fail(`has only a name; add "url", "worker_config", or its group_id and topics`)
	case (c.Username == "") != (c.Password == ""):
		entry.fail(`needs "username" and "password" together; add the other`)
	case c.Username != "" && c.URL == "":
		entry.fail(`has a login but no "url"; add it`)
	case c.TLS != TLS{} && !strings.HasPrefix(strings.ToLower(c.URL), "https:"):
		entry.fail(`has "tls", which only an https:// url uses; change the url, or remove "tls"`)
	case same(c.ConfigTopic, c.OffsetTopic) || same(c.ConfigTopic, c.StatusTopic) || same(c.OffsetTopic, c.StatusTopic):
		entry.fail("names one topic twice; config_topic, offset_topic and status_topic are three topics")
	}
}
