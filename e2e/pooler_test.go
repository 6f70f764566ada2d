package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

// pooledDatabase returns the URL of a new database behind PgBouncer, which gives each transaction another connection.
func pooledDatabase(t *testing.T) string {
	binary, err := exec.LookPath("pgbouncer")
	if err != nil {
		binary, err = exec.LookPath("/usr/sbin/pgbouncer")
	}
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("needs pgbouncer")
	}
	overTCP, _ := testenv.ProxiedDatabase(t) // PgBouncer's user may not enter the socket's folder
	direct, err := pgconn.ParseConfig(overTCP)
	if err != nil {
		t.Fatal(err)
	}
	address := testenv.FreeAddr(t)
	_, port, _ := net.SplitHostPort(address)
	login := ""
	if direct.Password != "" {
		login = "password=" + direct.Password
	}
	settings := filepath.Join(filepath.Dir(apitest.DataDir(t)), "pgbouncer.ini")
	if err := os.WriteFile(settings, fmt.Appendf(nil, `[databases]
pooled = host=%s port=%d dbname=%s user=%s %s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 4
server_round_robin = 1
server_reset_query_always = 1
`, direct.Host, direct.Port, direct.Database, direct.User, login, port), 0o644); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(binary, settings)
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "-u", "nobody")
	}
	testenv.StartProcess(t, cmd).WaitForLog(t, "process up")
	return "postgres://" + direct.User + "@" + address + "/pooled?sslmode=disable"
}

func TestTwoReplicasWorkBehindPgBouncer(t *testing.T) {
	hook := newReceiver(t, 200)
	s, kafka, _ := onSimulated(t, apitest.Options{Database: pooledDatabase(t), Config: "webhooks:" + hook.entry("types: [topic.*]")})
	replicas := []*apitest.Service{s, s.Replica()}
	for i, reply := range atOnce(8, func(i int) apitest.Reply { return replicas[i%2].Requester.Request(create(fmt.Sprint("pooled-", i))) }) {
		replicas[1-i%2].Approver.Approve(reply.Change(202)).Want(200)
		apitest.Equal(t, "the topic exists", kafka.Exists(fmt.Sprint("pooled-", i)), true)
	}
	created := s.Admin.History("after=0&type=topic.created")
	apitest.Equal(t, "topics created, and announced", []int{len(created), len(hook.await(t, created))}, []int{8, 8})
	apitest.Contains(t, s.Admin.Get("/history/verify").Want(200).Body, `"ok":true`)
	apitest.Lacks(t, s.Log()+replicas[1].Log(), `"level":"ERROR"`, `"level":"WARN"`)
}
