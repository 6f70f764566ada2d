package connectors_test

import (
	"net/http"
	"testing"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

func TestAStateCanBeChangedWhereOffsetsCannot(t *testing.T) {
	k := apitest.Simulated(t)
	for version, want := range map[string][2]bool{"2.8.1": {false, false}, "3.4.0": {true, false}, "7.5.0-ccs": {true, true}} {
		worker := failedSink(`{"version":"` + version + `"}`)
		d := open(t, k, nil, config.Connect{Name: "etl", URL: mock(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet {
				worker(w, r)
			}
		})})
		for _, name := range []string{"out", "hidden", "away"} {
			status, err := d.LiveStatus(t.Context(), "etl", name)
			apitest.Equal(t, "error", err, nil)
			apitest.Equal(t, version+" restarts, and stops", [2]bool{status.CannotRestart == "", status.CannotStop == ""}, want)
			apitest.Equal(t, "pause", d.Controller().SetState(t.Context(), "etl", name, cluster.ConnectorPaused), nil)
		}
	}
}
