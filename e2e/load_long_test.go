//go:build long

package e2e

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"testing"

	"github.com/topicgate/topicgate/internal/app/localdb"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// restartablePostgres keeps its address, through a link to the folder of its socket.
type restartablePostgres struct {
	t         *testing.T
	dir, link string
	server    *localdb.Server
}

func (p *restartablePostgres) start() (address string) {
	var err error
	if p.server, err = localdb.Start(p.t.Context(), localdb.Options{Dir: p.dir, Throwaway: true}); err != nil {
		p.t.Fatal(err)
	}
	u, err := url.Parse(p.server.URL())
	if err != nil {
		p.t.Fatal(err)
	}
	query := u.Query()
	_ = os.Remove(p.link) // there is none at the first start
	if err := os.Symlink(query.Get("host"), p.link); err != nil {
		p.t.Fatal(err)
	}
	query.Set("host", p.link)
	u.RawQuery = query.Encode()
	return u.String()
}

func (p *restartablePostgres) stop() {
	if err := p.server.Stop(); err != nil {
		p.t.Error(err)
	}
}

// processLevels reads a replica's goroutines and open files, which include its connections.
func processLevels(t *testing.T, s *apitest.Service) (levels [2]int) {
	page := s.Admin.AtRoot().Get("/metrics").Want(200).Body
	for i, name := range []string{"go_goroutines", "process_open_fds"} {
		match := regexp.MustCompile(`(?m)^` + name + ` (\d+)$`).FindStringSubmatch(page)
		if match == nil {
			t.Fatalf("the metrics lack %s", name)
		}
		levels[i], _ = strconv.Atoi(match[1])
	}
	return levels
}

func TestFaultsUnderLoadLoseAndDoubleNothing(t *testing.T) {
	t.Parallel()
	brokers := testenv.StartKafka(t, testenv.KafkaOptions{Nodes: 2})
	kafka := apitest.Witness(t, brokers.Brokers)
	dir := apitest.DataDir(t)
	postgres := &restartablePostgres{t: t, dir: dir, link: filepath.Join(filepath.Dir(dir), "socket")}
	database := postgres.start()
	t.Cleanup(postgres.stop)
	survivor, _, link := behindProxy(t, kafka, apitest.Options{Binary: true, Database: database, Cluster: "refresh: 2s", Config: "{rate_limit: 0, executor: {lease: 8s}}"})
	terminated, killed := survivor.Replica(), survivor.Replica()
	load := newSteadyLoad(t, survivor, terminated, killed)

	load.start()
	load.awaitProgress()
	load.stop()
	calm := processLevels(t, survivor)
	load.start()

	postgres.stop()
	load.awaitRefusals("database-unavailable")
	postgres.start()
	load.awaitProgress()

	brokers.StopBroker(2)
	testenv.Eventually(t, "Kafka to drop the broker", func() bool {
		reply := survivor.Viewer.Get(apitest.Main)
		return reply.Status == 200 && len(apitest.Decode[wire.Cluster](reply, 200).Brokers) == 1
	})
	load.awaitProgress()
	load.stop() // a JVM needs the cores to start
	brokers.StartBroker(2)
	load.start()
	load.awaitProgress()

	link.Stall()
	load.awaitRefusals("kafka-unavailable")
	link.Restore()
	load.awaitProgress()

	load.expectToLose(terminated)
	terminated.Program.Signal(syscall.SIGTERM)
	apitest.Equal(t, "exit code after SIGTERM", terminated.Program.ExitCode(), 0)
	load.awaitProgress()

	load.expectToLose(killed)
	killed.Program.Kill()
	load.awaitProgress()
	load.stop()

	load.requireEachDoneOnce(survivor, kafka)
	apitest.Equal(t, "the chain holds", apitest.Decode[wire.Verification](survivor.Admin.Get("/history/verify"), 200).OK, true)
	// The database pool may keep as many more connections as it can hold.
	const slack = 10
	var now [2]int
	defer func() { t.Logf("goroutines and open files: %d before the faults, %d after", calm, now) }()
	testenv.Eventually(t, "goroutines and connections to return to their level", func() bool {
		now = processLevels(t, survivor)
		return now[0] <= calm[0]+slack && now[1] <= calm[1]+slack
	})
}
