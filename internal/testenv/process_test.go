package testenv_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv"
)

func TestFailedProcessReportsItsStatusAndLog(t *testing.T) {
	err := testenv.StartProcess(t, exec.Command("sh", "-c", "echo last words >&2; exit 3")).Wait()
	if err == nil || !strings.Contains(err.Error(), "exit status 3") || !strings.Contains(err.Error(), "last words") {
		t.Errorf("Wait() = %v", err)
	}
}
