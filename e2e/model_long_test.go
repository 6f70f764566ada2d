//go:build long

package e2e

import (
	"flag"
	"strconv"
	"testing"
)

var modelSeeds = flag.Uint64("model-seeds", 4, "how many more seeds the model test runs")

func TestRandomWorkKeepsThePromisesOnMoreSeeds(t *testing.T) {
	t.Parallel()
	for i := range *modelSeeds {
		t.Run("seed "+strconv.FormatUint(i+2, 10), func(t *testing.T) { runModel(t, i+2, 70) })
	}
}
