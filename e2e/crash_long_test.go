//go:build long

package e2e

import "testing"

func TestAnInterruptedActionEndsRightAtEveryPoint(t *testing.T) { runCrashTable(t, false) }
