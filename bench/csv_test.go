//go:build bench && linux

package bench

import (
	"bufio"
	"fmt"
	"net/http"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/testenv/benchtable"
)

// csvMemory compares the peaks of two new processes on one history. Reading a page over and over lets the
// garbage collector settle, as it does in a download.
func csvMemory(t *testing.T, filled *apitest.Service, events int, rows *benchtable.Table) {
	paged := filled.Replica()
	readPage := func() { call(t, paged, apitest.Admin, http.MethodGet, "/history?limit=1000", "", `"next_cursor":"`) }
	readPage()
	once := peakMB(paged)
	for range 100 {
		readPage()
	}
	baseline := peakMB(paged)
	paged.Stop()

	whole := filled.Replica()
	var lines, size int
	took := timed(func() { lines, size = countLines(t, whole.URL+apitest.Prefix+"/history?format=csv") })
	if lines <= events {
		t.Errorf("the CSV has %d lines for %d events", lines, events)
	}
	peak := peakMB(whole)
	whole.Stop()

	ratio := float64(peak) / float64(baseline)
	rows.Add("Peak memory for a CSV of 1,000,000 events", fmt.Sprintf("%d MB", peak), fmt.Sprintf("one page of JSON, 100 times %d MB", baseline),
		fmt.Sprintf("%.2f×", ratio), "within 1.1×", ratio <= 1.1, fmt.Sprintf("that page once %d MB; the file is %d MB, in %.0f s", once, size/1e6, took.Seconds()))
}

func peakMB(s *apitest.Service) int { return s.Program.PeakMemory() << 20 / 1e6 }

func countLines(t *testing.T, url string) (lines, size int) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	must(t, err)
	request.Header.Set("Authorization", "Bearer "+apitest.Token(apitest.Admin))
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	scanner := bufio.NewScanner(response.Body)
	for scanner.Scan() {
		lines++
		size += len(scanner.Bytes()) + len("\r\n")
	}
	must(t, scanner.Err())
	return lines, size
}
