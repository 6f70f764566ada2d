// Package workerconfig reads Kafka Connect worker configs in the forms in which people keep them, and works out
// what Connect would do with them. It has no context, clock or I/O, so nothing that a file names is ever opened.
//
// Only group ids, names, counts, topic configs and the offsets file's path leave the package, and only when
// they look like what they should be: any other value may be a secret.
package workerconfig

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/text/textfile"
)

// The modes in which a worker runs.
const (
	Distributed = "distributed"
	Standalone  = "standalone"
	MirrorMaker = "mirror-maker"
	// UnknownMode is that of an excerpt which fits more than one mode.
	UnknownMode = "unknown"
)

// Modes lists the modes that a caller can give.
var Modes = []string{Distributed, Standalone, MirrorMaker}

// File is what a file says. Its findings are worst first.
type File struct {
	Workers  []Worker
	Findings []change.Finding
}

// Worker stands for all the workers of one Connect cluster, or for one standalone worker.
// What the file does not settle is empty, and named in Unknown.
type Worker struct {
	Mode    string
	Form    string   // properties, confluent, debezium, strimzi, ...
	Names   []string // of the services, resources or flows that run it
	Target  string   // MirrorMaker's alias for the Kafka cluster that holds its topics
	Line    int
	GroupID string
	// Topics holds the config, offset and status topic, in that order. A worker whose mode is standalone or unknown has none.
	Topics     []Topic
	OffsetFile string
	Unknown    []cluster.Unknown

	servers      []string
	fileLine     int // of offset.storage.file.filename in a distributed worker
	neverCreates bool
	exactlyOnce  exactlyOnce
	leftToChart  int // how many of Unknown are only counts that a chart may supply
}

// Topic is a storage topic as the worker would create it.
type Topic struct {
	Kind cluster.Kind
	Name string
	// Partitions and ReplicationFactor are -1 for the brokers' default.
	Partitions, ReplicationFactor int32
	Configs                       map[string]string

	prefix             string
	line, replicasLine int
	replicasName       string // how the file would spell the key
	replicasDefault    bool
	settled            bool // its name, counts and configs are all known
}

// ConnectCluster returns the worker's group and topics.
func (w Worker) ConnectCluster() cluster.ConnectCluster {
	c := cluster.ConnectCluster{GroupID: w.GroupID}
	if len(w.Topics) > 0 {
		c.ConfigTopic, c.OffsetTopic, c.StatusTopic = w.Topics[0].Name, w.Topics[1].Name, w.Topics[2].Name
	}
	return c
}

const (
	maxWorkers  = 400
	maxSpent    = 200_000
	maxFindings = 1000
)

// Parse reads a file as it was saved. An empty mode is detected. The error is a problem that names the cause, the line and the way out.
func Parse(data []byte, mode string) (File, error) {
	file, err := parseFile(data, mode)
	if err != nil {
		return File{}, offerLog(err)
	}
	return file, nil
}

func parseFile(data []byte, mode string) (File, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return File{}, unreadable(0, "%s", err)
	}
	text = unfence(text)
	r := &reader{mode: mode, text: text, typos: map[string]string{}}
	if err := r.read(data, text); err != nil {
		return File{}, err
	}
	if err := r.spend(0, r.found[len(r.found)-1].line); err != nil {
		return File{}, err
	}
	r.leaveOpen()
	var workers []Worker
	for _, s := range r.found {
		workers = r.join(workers, r.worker(s))
	}
	r.checkSharing(workers)
	return File{Workers: workers, Findings: r.sorted()}, nil
}

// reader gathers the settings of every worker in a file, and what is wrong with them.
type reader struct {
	report
	mode     string
	found    []*settings
	template template
	typos    map[string]string
	spent    int

	// For the refusal of a file in which no worker is found.
	text          string
	firstUnread   error
	connectorLine int
}

// spend bounds the work: through aliases, envFrom and flows, a small file can stand for very many settings.
func (r *reader) spend(settings, line int) error {
	if r.spent += settings; r.spent > maxSpent || len(r.found) > maxWorkers {
		return unreadable(line, "the file comes to more than %d workers or %d settings; send it in parts", maxWorkers, maxSpent)
	}
	return nil
}

// The codes of findings; the rules' catalogue describes them.
const (
	codeMissing         = "worker-setting-missing"
	codeInvalid         = "worker-setting-invalid"
	codeIgnored         = "worker-setting-ignored"
	codeTypo            = "worker-setting-typo"
	codeRepeated        = "worker-setting-repeated"
	codeUnresolved      = "worker-setting-unresolved"
	codeUnread          = "worker-settings-unread"
	codeUnprefixed      = "worker-client-setting-unprefixed"
	codeAssumed         = "worker-default-assumed"
	codeMisread         = "worker-file-misread"
	codeRefused         = "worker-topic-config-refused"
	codeEqual           = "worker-topics-equal"
	codeReplicasLow     = "worker-replication-low"
	codeReplicasHigh    = "worker-replication-too-high"
	codeFileUnused      = "worker-offset-file-unused"
	codeFileSourcesOnly = "worker-offset-file-sources-only"
	codeFileTemporary   = "worker-offset-file-temporary"
	codeShared          = "connect-topic-shared"
	codeGroupSplit      = "connect-group-split"
	codeTopicMissing    = "worker-topic-missing"
	codeTopicDiffers    = "worker-topic-differs"
	codeTopicTaken      = "worker-topic-taken"
	codeUnchecked       = "worker-topic-unchecked"
)

type report struct{ findings []change.Finding }

// note is a finding that still lacks its words.
type note struct {
	to *report
	change.Finding
}

func (r *report) note(severity change.Severity, code string, line int) note {
	return note{r, change.Finding{Severity: severity, Code: code, Line: line}}
}

func (n note) on(topic string) note {
	n.Topic = topic
	return n
}

func (n note) says(format string, args ...any) note {
	n.Message = fmt.Sprintf(format, args...)
	return n
}

// remedy completes the finding and files it.
func (n note) remedy(format string, args ...any) {
	n.Remedy = fmt.Sprintf(format, args...)
	n.to.findings = append(n.to.findings, n.Finding)
}

// sorted drops the repeats that come of workers which share their lines.
func (r *report) sorted() []change.Finding {
	order := func(a, b change.Finding) int {
		return cmp.Or(b.Severity.Rank()-a.Severity.Rank(), a.Line-b.Line, change.CompareFindings(a, b), strings.Compare(a.Message, b.Message))
	}
	slices.SortStableFunc(r.findings, order)
	findings := slices.CompactFunc(r.findings, func(a, b change.Finding) bool { return order(a, b) == 0 })
	return findings[:min(len(findings), maxFindings)]
}
