// Package benchtable collects and prints the rows of "make bench".
package benchtable

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/topicgate/topicgate/internal/testenv"
)

// Table is the rows so far.
type Table [][]string

// Target is a bound on a ratio: ours over the baseline or, where ours must be faster, the baseline over ours.
type Target struct {
	faster bool
	bound  float64
}

// Faster asks ours to be that many times faster.
func Faster(times float64) Target { return Target{true, times} }

// Within allows ours that many times the baseline.
func Within(times float64) Target { return Target{false, times} }

// Compare adds a row for two times.
func (rows *Table) Compare(work string, ours time.Duration, baselineName string, baseline time.Duration, want Target, beside string) {
	ratio := float64(ours) / float64(baseline)
	shown, wanted, met := fmt.Sprintf("%.2f×", ratio), fmt.Sprintf("within %g×", want.bound), ratio <= want.bound
	if want.faster {
		shown, wanted, met = fmt.Sprintf("%.0f× faster", 1/ratio), fmt.Sprintf("%g× faster", want.bound), 1/ratio >= want.bound
	}
	rows.Add(work, Millis(ours), baselineName+" "+Millis(baseline), shown, wanted, met, beside)
}

// Add adds a row.
func (rows *Table) Add(work, ours, baseline, ratio, wanted string, met bool, beside string) {
	*rows = append(*rows, []string{work, ours, baseline, ratio, wanted, map[bool]string{true: "yes", false: "NO"}[met], beside})
}

// Print writes the table in Markdown, unless it is empty.
func (rows Table) Print() {
	if len(rows) == 0 {
		return
	}
	fmt.Printf("\nKafka %s, %s, %d cores shared by all\n\n", testenv.DefaultVersion, runtime.Version(), runtime.NumCPU())
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 1, ' ', 0)
	header := []string{"Work", "Ours", "Baseline", "Ratio", "Target", "Met", "Beside it"}
	for _, row := range slices.Concat(Table{header, slices.Repeat([]string{"---"}, len(header))}, rows) {
		fmt.Fprintln(out, "| "+strings.Join(row, "\t| ")+"\t|")
	}
	_ = out.Flush()
}

// Millis writes a time in milliseconds.
func Millis(d time.Duration) string {
	if d < 10*time.Millisecond {
		return fmt.Sprintf("%.2f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.0f ms", d.Seconds()*1000)
}
