//go:build bench && linux

package bench

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/testenv/benchtable"
)

const (
	topicCount = 5000
	groupCount = 1000
	rigTeams   = 50
	scope      = "team-0*" // a fifth of the topics
)

// rig is a filled cluster, the service before it, and a bare client beside it.
type rig struct {
	t       *testing.T
	rows    *benchtable.Table
	brokers []string
	names   []string
	bare    *bare
	service *apitest.Service
}

// startRig starts a real broker that enforces ACLs.
func startRig(t *testing.T, rows *benchtable.Table) *rig {
	broker := testenv.StartKafka(t, testenv.KafkaOptions{
		JVMFlags:   []string{"-Xms4g", "-Xmx4g"},
		Properties: testenv.WithAuthorizer(map[string]string{"log.index.size.max.bytes": "4096", "broker.session.timeout.ms": "120000"}),
	})
	r := newRig(t, rows, broker.Brokers, topicCount, groupCount)
	kafka := apitest.Witness(t, r.brokers)
	for part := range slices.Chunk(rigEntries(r.names, groupCount), entriesPerWrite) {
		kafka.CreateACLs(part...)
	}
	medians(15, r.bare.readAll) // for the broker's compiler
	r.service = r.start(r.brokers, "30s")
	return r
}

// startSimulatedRig is startRig on kfake, at so many times the size, with no ACLs and no refresh in the background.
func startSimulatedRig(t *testing.T, rows *benchtable.Table, times int) *rig {
	fake, err := kfake.NewCluster(kfake.NumBrokers(1))
	must(t, err)
	t.Cleanup(fake.Close)
	r := newRig(t, rows, fake.ListenAddrs(), times*topicCount, times*groupCount)
	r.service = r.start(r.brokers, "1h")
	return r
}

func newRig(t *testing.T, rows *benchtable.Table, brokers []string, topics, groups int) *rig {
	r := &rig{t: t, rows: rows, brokers: brokers, bare: newBare(t, brokers)}
	for i := range topics {
		r.names = append(r.names, fmt.Sprintf("%s.%s-%05d", rigTeam(i), []string{"events", "commands", "state"}[i%3], i))
	}
	r.bare.fill(r.names, groups)
	return r
}

// rigTeam names the team of the i-th topic.
func rigTeam(i int) string { return fmt.Sprintf("team-%02d", i%rigTeams) }

// rigEntries lets each team write to its prefix, and each group's principal use the group and read its three topics.
func rigEntries(names []string, groups int) (entries []acl.Entry) {
	for i := range rigTeams {
		for _, operation := range []acl.Operation{acl.Write, acl.Describe} {
			entries = append(entries, apitest.Allow("User:"+rigTeam(i)+"-producer", operation, acl.Topic, rigTeam(i)+".*"))
		}
	}
	for i := range groups {
		principal := fmt.Sprintf("User:%s-consumer-%05d", rigTeam(i), i)
		entries = append(entries, apitest.Allow(principal, acl.Read, acl.Group, groupName(i)))
		for _, name := range topicsOfGroup(names, i) {
			entries = append(entries, apitest.Allow(principal, acl.Read, acl.Topic, name), apitest.Allow(principal, acl.Describe, acl.Topic, name))
		}
	}
	return entries
}

// rigConfig gives every topic of the rig a team, whose limits it does not reach.
func rigConfig() string {
	const team = `  - {name: %[1]s, members: ["group:%[1]s"], approvers: ["group:%[1]s-leads"],` +
		` topics: ["%[1]s.*"], principals: ["User:%[1]s-*"], limits: {topics: 5000, partitions: 10000}}` + "\n"
	var text strings.Builder
	text.WriteString("rate_limit: 0\nexecutor: {poll: 1s}\nteams:\n")
	for i := range rigTeams {
		fmt.Fprintf(&text, team, rigTeam(i))
	}
	return text.String()
}

// start returns once the service has looked at every topic's records, which it does only once.
func (r *rig) start(brokers []string, refresh string) *apitest.Service {
	s := apitest.Start(r.t, apitest.Options{
		Brokers: brokers,
		Binary:  !*inProcess,
		Scope:   scope,
		Cluster: "refresh: " + refresh + "\nacls: " + testenv.DeclaredACLs,
		Config:  rigConfig(),
	})
	testenv.Eventually(r.t, "a whole snapshot", func() bool { return len(s.Admin.Topics("fresh&limit=1").Unknown) == 0 })
	return s
}

func (r *rig) in(t *testing.T) *rig {
	inner := *r
	inner.t = t
	return &inner
}

var (
	client  = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 32, DisableCompression: true}, Timeout: 5 * time.Minute}
	buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}
)

// call reads a whole reply, which must hold the phrase, and returns its next cursor.
func call(t testing.TB, s *apitest.Service, subject, method, path, body, phrase string) (cursor string) {
	request, _ := http.NewRequest(method, s.URL+apitest.Prefix+path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+apitest.Token(subject))
	response, err := client.Do(request)
	if err != nil {
		t.Error(err)
		return ""
	}
	defer response.Body.Close()
	reply := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(reply)
	reply.Reset()
	if _, err := reply.ReadFrom(response.Body); err != nil || response.StatusCode != http.StatusOK || !bytes.Contains(reply.Bytes(), []byte(phrase)) {
		t.Errorf("%s: want 200 with %s, got %d %.500s (%v)", path, phrase, response.StatusCode, reply, err)
	}
	_, tail, _ := bytes.Cut(reply.Bytes()[max(0, reply.Len()-2000):], []byte(`"next_cursor":"`))
	next, _, _ := bytes.Cut(tail, []byte(`"`))
	return string(next)
}

func (r *rig) get(subject, path, phrase string) func() {
	return func() { call(r.t, r.service, subject, http.MethodGet, path, "", phrase) }
}

// pages reads a list to its end, in pages of 1,000. Only the first has the extra parameters.
func (r *rig) pages(path, extra, phrase string) func() {
	return func() {
		for more := extra; ; {
			cursor := call(r.t, r.service, apitest.Admin, http.MethodGet, path+"?limit=1000"+more, "", phrase)
			if more = "&cursor=" + cursor; cursor == "" {
				return
			}
		}
	}
}

// metric adds up the samples whose lines start with the text.
func (r *rig) metric(start string) (sum float64) {
	for line := range strings.Lines(r.service.Admin.AtRoot().Get("/metrics").Want(200).Body) {
		if strings.HasPrefix(line, start) {
			value, err := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]), 64)
			must(r.t, err)
			sum += value
		}
	}
	return sum
}

// peakMB returns the most memory that the service has had resident.
func (r *rig) peakMB() int { return r.service.Program.PeakMemory() << 20 / 1e6 }

// kafkaTopics times Kafka's own tool, the start of its JVM included.
func (r *rig) kafkaTopics(args ...string) time.Duration {
	return timed(func() {
		testenv.RunJava(r.t, "org.apache.kafka.tools.TopicCommand", append(args, "--bootstrap-server", r.brokers[0])...)
	})
}
