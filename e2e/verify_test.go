package e2e

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func runVerify(t *testing.T, env []string, exit int, phrase string, args ...string) {
	t.Helper()
	program := apitest.Run(t, env, append([]string{"verify-history"}, args...)...)
	apitest.Equal(t, fmt.Sprint("the exit code of ", args), program.ExitCode(), exit)
	apitest.Contains(t, program.Log(), phrase)
}

func TestTheHistoryIsVerifiedOverHTTPAndByTheCommand(t *testing.T) {
	if testing.Short() {
		t.Skip("builds the program")
	}
	s, _, _ := onSimulated(t, apitest.Options{})
	s.Apply(create("verified"))
	verify := func(query string) wire.Verification {
		return apitest.Decode[wire.Verification](s.Viewer.Get("/history/verify?"+query), 200)
	}
	head := verify("")
	event := s.Admin.History(fmt.Sprint("after=", head.Position-1))[0]
	apitest.Equal(t, "the head", head, wire.Verification{OK: true, Position: event.Position, Hash: event.Hash})
	earlier := fmt.Sprintf("position=%d&hash=%s", head.Position, head.Hash)
	s.Apply(remove("verified"))
	if later := verify(earlier); !later.OK || later.Position <= head.Position {
		t.Errorf("a longer history: %+v", later)
	}
	apitest.Contains(t, s.Viewer.Get("/history/verify?format=text").Want(200).Body, "is intact")
	s.Viewer.Get("/history/verify?position=2").Problem(400, "bad-request", "go together")
	s.Viewer.Get("/history/verify?"+earlier[:len(earlier)-1]).Problem(400, "bad-request", "copy all of it")

	exec := func(sql string) {
		conn, err := pgx.Connect(t.Context(), s.Options.Database)
		if err == nil {
			_, err = conn.Exec(t.Context(), sql)
			err = errors.Join(err, conn.Close(t.Context()))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	env := []string{"DATABASE_URL=" + s.Options.Database, "PGOPTIONS=-c default_transaction_read_only=on"}
	kept := []string{"--position", strconv.FormatInt(head.Position, 10), "--hash", head.Hash}
	runVerify(t, env, 0, "is intact", kept...)
	runVerify(t, env, 2, "go together", kept[:2]...)
	runVerify(t, []string{"DATABASE_URL=" + testenv.Database(t)}, 1, "holds no Topicgate history")

	exec(`UPDATE history SET actor = 'nobody' WHERE position = 3`)
	if v := verify(""); v.OK || v.Position != 2 || v.Fault.Position != 3 {
		t.Errorf("an edited row: %+v", v)
	}
	s.Stop()
	file := apitest.WriteFile(t, "topicgate.yaml", fmt.Sprintf("database_url: %q\nclusters: [{name: main, brokers: %q}]", s.Options.Database, s.Options.Brokers[0]))
	runVerify(t, nil, 1, "history.actor was edited", "--config", file)
	exec(`DELETE FROM history WHERE position > 2; UPDATE history_head SET (position, hash) = (SELECT position, hash FROM history WHERE position = 2)`)
	runVerify(t, env, 0, "is intact")
	runVerify(t, env, 1, "cut off", kept...)
}

func TestTheEmbeddedHistoryIsVerifiedWhetherOrNotTheServiceRuns(t *testing.T) {
	if testing.Short() {
		t.Skip("builds the program")
	}
	t.Parallel()
	dir := apitest.DataDir(t)
	runVerify(t, nil, 1, "there is no database in", "--data-dir", dir)
	if _, err := os.Stat(dir); !os.IsNotExist(err) {
		t.Errorf("the command made the data folder: %v", err)
	}
	server := apitest.Run(t, nil, "--brokers", apitest.Simulated(t).Brokers[0], "--listen", "127.0.0.1:0", "--data-dir", dir)
	url := server.URL()
	runVerify(t, nil, 0, "is intact", "--data-dir", dir)
	apitest.NewClient(t, url, "").AtRoot().Get("/readyz").Want(200)
	server.Terminate()
	runVerify(t, nil, 0, "is intact", "--data-dir", dir)
}
