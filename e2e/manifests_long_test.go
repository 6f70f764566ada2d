//go:build long

package e2e

import "testing"

func TestAManifestOfFiveThousandTopicsIsOneChange(t *testing.T) { applyManyTopics(t, 5000) }
