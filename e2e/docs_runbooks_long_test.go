//go:build long

package e2e

import "github.com/topicgate/topicgate/internal/testenv/sandbox"

func init() { runbooksToRun = sandbox.Runbooks() }
