package workerconfig

import (
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
)

func grantsOf(t *testing.T, text, target string) ([]change.Finding, []change.Operation, error) {
	t.Helper()
	file, err := Parse([]byte(text), "")
	if err != nil {
		t.Fatal(err)
	}
	workers, err := file.On(target, nil)
	if err != nil {
		t.Fatal(err)
	}
	return Grants(workers, "User:connect", "*")
}

func TestAGrantFollowsTheWorkersTransactions(t *testing.T) {
	const (
		plain   = "worker of Connect cluster g"
		once    = plain + ", exactly once"
		service = "    image: confluentinc/cp-kafka-connect\n    environment:\n      CONNECT_GROUP_ID: g\n      CONNECT_BOOTSTRAP_SERVERS: k:9092\n" +
			"      CONNECT_CONFIG_STORAGE_TOPIC: c\n      CONNECT_OFFSET_STORAGE_TOPIC: o\n      CONNECT_STATUS_STORAGE_TOPIC: s\n"
	)
	log := strings.Replace(sample(t, "startup.txt"), "\texactly.once.source.support = disabled\n", "", 1)
	log = strings.Replace(log, "DistributedConfig values: \n", "DistributedConfig values: \n\texactly.once.source.support = enabled\n", 1)
	for name, c := range map[string]struct{ text, target, want string }{
		"not set":   {sound, "", plain},
		"disabled":  {sound + keyExactlyOnce + "=disabled", "", plain},
		"preparing": {sound + keyExactlyOnce + "=preparing", "", once},
		"enabled":   {sound + keyExactlyOnce + "=ENABLED", "", once},
		"in a log":  {log, "", "worker of Connect cluster billing, exactly once"},
		"on one worker of two": {
			"services:\n  a:\n" + service + "  b:\n" + service + "      CONNECT_EXACTLY_ONCE_SOURCE_SUPPORT: preparing\n", "", once,
		},
		"MirrorMaker's target": {"clusters=a,b\na->b.enabled=true\nb." + keyExactlyOnce + "=enabled", "b", "worker of Connect cluster a-mm2, exactly once"},
	} {
		t.Run(name, func(t *testing.T) {
			findings, grants, err := grantsOf(t, c.text, c.target)
			if err != nil || len(findings) > 0 || len(grants) != 1 {
				t.Fatalf("findings %+v, grants %+v, %v", findings, grants, err)
			}
			if got := grants[0].Grant().String(); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestAGrantDoesNotGuessAtTransactionsInSilence(t *testing.T) {
	_, _, err := grantsOf(t, sound+keyExactlyOnce+"=${env:ONCE}", "")
	if !problem.Blocked.Is(err) || !strings.Contains(err.Error(), keyExactlyOnce+" at line 8") {
		t.Errorf("for a value that is filled in later got %v, want a refusal that names it", err)
	}
	const chart = "connect:\n  config:\n    group.id: g\n    config.storage.topic: c\n    offset.storage.topic: o\n    status.storage.topic: s\n"
	findings, grants, err := grantsOf(t, chart, "")
	if err != nil || len(grants) != 1 || len(findings) != 1 || !strings.Contains(findings[0].Message, "to be disabled") {
		t.Errorf("for a chart's values got %+v, %+v, %v, want a grant with a warning", findings, grants, err)
	}
}
